//! Copilot CLI's hook payloads, and the events that they mean.

use planpin_core::event::{
    Caller, EndReason, HookEvent, Prompt, Start, ToolAction, ToolDone, TurnEnd,
};
use planpin_core::session::StartKind;
use serde::Deserialize;

use crate::hooks::{EventKind, start_kind};
use crate::wire::{Field, Text};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Text<'a>,
    pub source: Text<'a>,
    session_id: Text<'a>,
    /// A subagent has a session id of its own.
    parent_agent_id: Text<'a>,
    cwd: Text<'a>,
    prompt: Text<'a>,
    trigger: Text<'a>,
    tool_name: Text<'a>,
    tool_input: Field<'a, ToolInput<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolInput<'a> {
    command: Text<'a>,
    path: Text<'a>,
}

impl<'a> Payload<'a> {
    pub fn caller(&self) -> Caller {
        let parent = self.parent_agent_id.owned();
        Caller {
            is_subagent: parent.is_some(),
            session: parent.or_else(|| self.session_id.owned()).map(Into::into),
            cwd: self.cwd.absolute_path(),
            transcript: None,
        }
    }

    pub fn event(&self, kind: EventKind) -> Result<HookEvent<'a>, String> {
        Ok(match kind {
            EventKind::Start => {
                // A session that follows /clear is "new" too.
                let kind = if self.source.is("new") {
                    StartKind::Startup
                } else {
                    start_kind(self.source)?
                };
                HookEvent::Start(Start { kind, has_title: false, cache: None })
            }
            EventKind::Prompt => {
                HookEvent::Prompt(Prompt::Typed(self.prompt.text().unwrap_or_default()))
            }
            EventKind::ToolSucceeded => HookEvent::ToolDone(ToolDone {
                action: self.action(),
                window: None,
                is_in_plan_mode: false,
            }),
            EventKind::AfterCompact => {
                HookEvent::AfterCompact { is_manual: self.trigger.is("manual"), summary: None }
            }
            EventKind::TurnEnd => HookEvent::TurnEnd(TurnEnd::default()),
            EventKind::End => HookEvent::End { reason: EndReason::Exit, prompt_id: None },
            _ => HookEvent::Irrelevant,
        })
    }

    fn action(&self) -> ToolAction<'a> {
        let input = self.tool_input.or_empty();
        if self.tool_name.is("Bash")
            && let Some(command) = input.command.text()
        {
            return ToolAction::Ran { command, duration_ms: None };
        }
        if (self.tool_name.is("Write") || self.tool_name.is("Edit"))
            && let Some(path) = input.path.path()
        {
            return ToolAction::Wrote { path, edit: Box::new(|| None) };
        }
        ToolAction::Other
    }
}
