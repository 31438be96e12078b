//! What the bridge sends, and the events that it means.

use planpin_core::event::{
    Caller, EndReason, HookEvent, Prompt, Start, ToolAction, ToolDone, TurnEnd,
};
use serde::Deserialize;

use crate::hooks::{EventKind, start_kind};
use crate::wire::{Field, Text};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Text<'a>,
    pub source: Text<'a>,
    session_id: Text<'a>,
    /// A subagent has a session of its own, below this one.
    parent_id: Text<'a>,
    cwd: Text<'a>,
    tool: Text<'a>,
    args: Field<'a, Arguments<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Arguments<'a> {
    command: Text<'a>,
    file_path: Text<'a>,
    patch_text: Text<'a>,
}

impl<'a> Payload<'a> {
    pub fn caller(&self) -> Caller {
        let parent = self.parent_id.owned();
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
                let kind = start_kind(self.source)?;
                HookEvent::Start(Start { kind, has_title: false, cache: None })
            }
            // No words are kept for this agent, so the bridge sends none.
            EventKind::Prompt => HookEvent::Prompt(Prompt::Typed("".into())),
            EventKind::ToolSucceeded => HookEvent::ToolDone(ToolDone {
                action: self.action(),
                window: None,
                is_in_plan_mode: false,
            }),
            EventKind::TurnEnd => HookEvent::TurnEnd(TurnEnd::default()),
            EventKind::End => HookEvent::End { reason: EndReason::Exit, prompt_id: None },
            _ => HookEvent::Irrelevant,
        })
    }

    fn action(&self) -> ToolAction<'a> {
        let arguments = self.args.or_empty();
        if self.tool.is("bash")
            && let Some(command) = arguments.command.text()
        {
            return ToolAction::Ran { command, duration_ms: None };
        }
        let written = if self.tool.is("write") || self.tool.is("edit") {
            arguments.file_path.path()
        } else {
            arguments.patch_text.text().and_then(|patch| crate::patch::markdown_file(&patch))
        };
        match written {
            Some(path) => ToolAction::Wrote { path, edit: Box::new(|| None) },
            None => ToolAction::Other,
        }
    }
}
