//! A row of an agent's table of hooks, which serves both to install them and to answer them.

use planpin_base::text;
use planpin_core::session::StartKind;
use planpin_proto::Agent;

use crate::version::Version;
use crate::wire::Text;

/// For the events that build a brief or a handoff, which may have to scan a large worktree.
const RESET_SECONDS: u32 = 10;
/// For the events that fire during a turn, where the user is waiting. It is longer than the wait
/// for the daemon and a one-shot answer together.
const TURN_SECONDS: u32 = 5;
const NAME_UNITS: usize = 40;

pub struct HookSpec {
    /// The agent's own name for the event.
    pub event: &'static str,
    pub kind: EventKind,
    pub matcher: Option<&'static str>,
    /// The first version of the agent that knows the event. An earlier one rejects the file.
    pub since: Version,
    /// A timeout that an earlier planpin wrote, and so is not the user's own choice.
    pub outdated_timeout: Option<u64>,
    /// How many tokens the hook may give the model, for an agent that lets a hook raise its limit.
    pub context_limit: Option<u32>,
    /// The longest timeout that the agent takes for the event without a warning.
    pub max_seconds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EventKind {
    Start,
    SubagentStart,
    SubagentEnd,
    Prompt,
    BeforeTool,
    ToolSucceeded,
    ToolFailed,
    TurnEnd,
    BeforeCompact,
    AfterCompact,
    BeforeModelSwitch,
    AfterModelSwitch,
    End,
}

impl HookSpec {
    pub const fn new(event: &'static str, kind: EventKind) -> Self {
        Self {
            event,
            kind,
            matcher: None,
            since: Version::OLDEST,
            outdated_timeout: None,
            context_limit: None,
            max_seconds: u32::MAX,
        }
    }

    pub const fn matching(self, matcher: &'static str) -> Self {
        Self { matcher: Some(matcher), ..self }
    }

    pub const fn since(self, since: Version) -> Self {
        Self { since, ..self }
    }

    pub fn timeout_seconds(&self, agent: Agent) -> u32 {
        let is_reset = agent.is_slow(self.event) || self.kind == EventKind::AfterCompact;
        let seconds = if is_reset { RESET_SECONDS } else { TURN_SECONDS };
        seconds.min(self.max_seconds)
    }
}

/// The row for a payload's event. One typed by hand may have only a `source`, and is then a start.
pub(crate) fn look_up(
    table: &'static [HookSpec],
    name: Text,
    source: Text,
) -> Result<&'static HookSpec, String> {
    if let Some(name) = name.text() {
        return table.iter().find(|spec| spec.event == name).ok_or_else(|| {
            format!("the event {:?} is not one that planpin handles", text::line(&name, NAME_UNITS))
        });
    }
    match table.iter().find(|spec| spec.kind == EventKind::Start) {
        Some(start) if source.text().is_some() => Ok(start),
        _ => Err("the payload has no `hook_event_name`".to_owned()),
    }
}

pub(crate) fn start_kind(source: Text) -> Result<StartKind, String> {
    let Some(name) = source.text() else { return Ok(StartKind::Startup) };
    StartKind::named(&name).ok_or_else(|| "SessionStart has an unknown `source`".to_owned())
}
