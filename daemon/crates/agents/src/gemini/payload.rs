//! Gemini CLI's hook payloads, and the events that they mean.

use planpin_core::event::{
    Caller, EndReason, HookEvent, Prompt, Start, ToolAction, ToolDone, TurnEnd,
};
use serde::Deserialize;

use super::transcript::without_files;
use crate::hooks::{EventKind, start_kind};
use crate::wire::{Field, Text};

const WRITERS: [&str; 2] = ["write_file", "replace"];
const SHELL: &str = "run_shell_command";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Text<'a>,
    pub source: Text<'a>,
    session_id: Text<'a>,
    cwd: Text<'a>,
    transcript_path: Text<'a>,
    prompt: Text<'a>,
    reason: Text<'a>,
    tool_name: Text<'a>,
    tool_input: Field<'a, ToolInput<'a>>,
    tool_response: Field<'a, ToolResponse<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolInput<'a> {
    command: Text<'a>,
    file_path: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolResponse<'a> {
    error: Field<'a, ToolError<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolError<'a> {
    message: Text<'a>,
}

impl<'a> Payload<'a> {
    pub fn caller(&self) -> Caller {
        Caller {
            session: self.session_id.owned().map(Into::into),
            is_subagent: false,
            cwd: self.cwd.absolute_path(),
            transcript: self.transcript_path.path(),
        }
    }

    pub fn event(&self, kind: EventKind) -> Result<HookEvent<'a>, String> {
        Ok(match kind {
            EventKind::Start => {
                let kind = start_kind(self.source)?;
                HookEvent::Start(Start { kind, has_title: false, cache: None })
            }
            EventKind::Prompt => HookEvent::Prompt(Prompt::Typed(self.typed().into())),
            EventKind::ToolSucceeded => HookEvent::ToolDone(ToolDone {
                action: self.action(),
                window: None,
                is_in_plan_mode: false,
            }),
            // The transcript has the reply already.
            EventKind::TurnEnd => HookEvent::TurnEnd(TurnEnd::default()),
            EventKind::End => {
                let reason =
                    if self.reason.is("clear") { EndReason::Clear } else { EndReason::Exit };
                HookEvent::End { reason, prompt_id: None }
            }
            _ => HookEvent::Irrelevant,
        })
    }

    /// The prompt without the files that it mentions, which the client appends.
    fn typed(&self) -> String {
        let prompt = self.prompt.text().unwrap_or_default();
        without_files(&prompt).to_owned()
    }

    fn action(&self) -> ToolAction<'a> {
        let input = self.tool_input.or_empty();
        if self.tool_name.is(SHELL)
            && let Some(command) = input.command.text()
        {
            return ToolAction::Ran { command, duration_ms: None };
        }
        if WRITERS.iter().any(|writer| self.tool_name.is(writer))
            && self.tool_response.or_empty().error.or_empty().message.text().is_none()
            && let Some(path) = input.file_path.path()
        {
            return ToolAction::Wrote { path, edit: Box::new(|| None) };
        }
        ToolAction::Other
    }
}
