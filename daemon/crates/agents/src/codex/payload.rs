//! Codex's hook payloads, and the events that they mean.

use planpin_core::event::{
    Caller, EndReason, HookEvent, Prompt, Start, ToolAction, ToolDone, TurnEnd,
};
use serde::Deserialize;

use crate::hooks::{EventKind, start_kind};
use crate::patch;
use crate::wire::{Field, Text};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Text<'a>,
    pub source: Text<'a>,
    session_id: Text<'a>,
    agent_id: Text<'a>,
    cwd: Text<'a>,
    transcript_path: Text<'a>,
    prompt: Text<'a>,
    tool_name: Text<'a>,
    tool_input: Field<'a, ToolInput<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolInput<'a> {
    /// A shell command or a patch.
    command: Text<'a>,
}

impl<'a> Payload<'a> {
    pub fn caller(&self) -> Caller {
        Caller {
            session: self.session_id.owned().map(Into::into),
            is_subagent: self.agent_id.text().is_some(),
            cwd: self.cwd.absolute_path(),
            transcript: self.transcript_path.absolute_path(),
        }
    }

    pub fn event(&self, kind: EventKind) -> Result<HookEvent<'a>, String> {
        Ok(match kind {
            EventKind::Start => {
                let kind = start_kind(self.source)?;
                HookEvent::Start(Start { kind, has_title: false, cache: None })
            }
            EventKind::Prompt => {
                HookEvent::Prompt(Prompt::Typed(self.prompt.text().unwrap_or_default()))
            }
            EventKind::ToolSucceeded => HookEvent::ToolDone(ToolDone {
                action: self.action().unwrap_or(ToolAction::Other),
                window: None,
                is_in_plan_mode: false,
            }),
            // The transcript has the reply already.
            EventKind::TurnEnd => HookEvent::TurnEnd(TurnEnd::default()),
            EventKind::End => HookEvent::End { reason: EndReason::Exit, prompt_id: None },
            _ => HookEvent::Irrelevant,
        })
    }

    fn action(&self) -> Option<ToolAction<'a>> {
        let command = self.tool_input.or_empty().command.text()?;
        if self.tool_name.is("apply_patch") {
            let path = patch::markdown_file(&command)?;
            return Some(ToolAction::Wrote { path, edit: Box::new(|| None) });
        }
        self.tool_name.is("Bash").then_some(ToolAction::Ran { command, duration_ms: None })
    }
}
