//! Claude Code's hook payloads, and the events that they mean.

use jiff::Timestamp;
use planpin_core::cost;
use planpin_core::event::{
    CacheReport, Caller, Edit, EndReason, HookEvent, ModelSwitch, Prompt, Start, StatusLine,
    ToolAction, ToolDone, TurnEnd,
};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::tools;
use crate::hooks::EventKind;
use crate::wire::{Field, Flag, Number, Text};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    pub hook_event_name: Text<'a>,
    pub source: Text<'a>,
    session_id: Text<'a>,
    agent_id: Text<'a>,
    agent_type: Text<'a>,
    cwd: Text<'a>,
    transcript_path: Text<'a>,
    timestamp: Text<'a>,
    prompt_id: Text<'a>,
    permission_mode: Text<'a>,
    context_window: Field<'a, ContextWindow<'a>>,

    session_title: Text<'a>,
    model: Text<'a>,
    context_tokens: Number<'a>,
    seconds_since_last_response: Number<'a>,
    prompt_cache_likely_expired: Flag<'a>,
    estimated_cache_write_usd: Number<'a>,

    prompt: Text<'a>,
    last_assistant_message: Text<'a>,
    session_crons: Field<'a, Vec<IgnoredAny>>,
    reason: Text<'a>,
    trigger: Text<'a>,
    compact_summary: Text<'a>,

    tool_name: Text<'a>,
    tool_input: Field<'a, ToolInput<'a>>,
    tool_response: Field<'a, ToolResponse<'a>>,
    duration_ms: Number<'a>,

    from_model: Text<'a>,
    to_model: Text<'a>,
    cache_ttl: Text<'a>,
    prompt_cache: Field<'a, PromptCache<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ContextWindow<'a> {
    context_window_size: Number<'a>,
    used_percentage: Number<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PromptCache<'a> {
    warm: Flag<'a>,
    expires_at: Number<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ToolInput<'a> {
    command: Text<'a>,
    file_path: Text<'a>,
    #[serde(rename = "planFilePath")]
    plan_file_path: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ToolResponse<'a> {
    file_path: Text<'a>,
    original_file: Text<'a>,
    old_string: Text<'a>,
    new_string: Text<'a>,
    replace_all: Flag<'a>,
}

impl<'a> Payload<'a> {
    /// Copilot CLI also runs the hooks in a project's `.claude/`. It dates its payloads, and names
    /// no transcript after the session.
    pub fn is_another_clients(&self) -> bool {
        self.timestamp.text().is_some()
            && self.transcript_path.path().is_none_or(|path| path.ends_with("events.jsonl"))
    }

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
            EventKind::Start => HookEvent::Start(self.start()?),
            EventKind::SubagentStart => HookEvent::SubagentStart,
            EventKind::SubagentEnd => self.summary_made(),
            EventKind::Prompt => HookEvent::Prompt(self.prompt()),
            EventKind::BeforeTool => self.proposal(),
            EventKind::ToolSucceeded => self.tool_done(self.action()),
            EventKind::ToolFailed => self.tool_done(self.command()),
            EventKind::TurnEnd => HookEvent::TurnEnd(TurnEnd {
                reply: self.last_assistant_message.text(),
                window: self.window(),
                nothing_scheduled: self.session_crons.get().is_some_and(|crons| crons.is_empty()),
            }),
            EventKind::BeforeCompact => {
                HookEvent::BeforeCompact { is_manual: self.trigger.is("manual") }
            }
            EventKind::AfterCompact => HookEvent::AfterCompact {
                is_manual: self.trigger.is("manual"),
                summary: self.compact_summary.text().map(|reply| summary_in(&reply).to_owned()),
            },
            EventKind::BeforeModelSwitch => HookEvent::BeforeModelSwitch(self.model_switch()),
            EventKind::AfterModelSwitch => HookEvent::AfterModelSwitch(self.model_switch()),
            EventKind::End => {
                HookEvent::End { reason: self.end_reason(), prompt_id: self.prompt_id.owned() }
            }
        })
    }

    pub fn status_line(&self) -> StatusLine {
        let cache = self.prompt_cache.or_empty();
        let expires_at = cache.expires_at.count().map(|second| second as i64);
        StatusLine {
            context_percent: self.context_window.or_empty().used_percentage.amount(),
            cache_expires_at: expires_at.and_then(|second| Timestamp::from_second(second).ok()),
            is_cache_warm: cache.warm.get(),
        }
    }

    fn start(&self) -> Result<Start, String> {
        let cache = self.prompt_cache_likely_expired.get().map(|has_expired| CacheReport {
            has_expired,
            model: self.model.owned().unwrap_or_default(),
            context_tokens: self.context_tokens.count(),
            idle_secs: self.seconds_since_last_response.count(),
            write_usd: self.estimated_cache_write_usd.amount(),
        });
        let kind = crate::hooks::start_kind(self.source)?;
        Ok(Start { kind, has_title: self.session_title.text().is_some(), cache })
    }

    fn prompt(&self) -> Prompt<'a> {
        let text = self.prompt.text().unwrap_or_default();
        if text.starts_with("<task-notification>") {
            Prompt::Automatic
        } else {
            Prompt::Typed(text)
        }
    }

    /// The summariser ends like a subagent that has no type, before the session starts again.
    fn summary_made(&self) -> HookEvent<'a> {
        if self.agent_type.text().is_none()
            && let Some(reply) = self.last_assistant_message.text()
            && reply.contains("<summary>")
        {
            return HookEvent::SummaryMade(summary_in(&reply).to_owned());
        }
        HookEvent::Irrelevant
    }

    fn proposal(&self) -> HookEvent<'a> {
        match self.tool_input.or_empty().plan_file_path.path() {
            Some(path) if self.tool_name.is(tools::EXIT_PLAN_MODE) => {
                HookEvent::PlanProposed { path, prompt_id: self.prompt_id.owned() }
            }
            _ => HookEvent::Irrelevant,
        }
    }

    fn tool_done(&self, action: ToolAction<'a>) -> HookEvent<'a> {
        let is_in_plan_mode = self.permission_mode.is("plan");
        HookEvent::ToolDone(ToolDone { action, window: self.window(), is_in_plan_mode })
    }

    fn action(&self) -> ToolAction<'a> {
        let tool = self.tool_name.text().unwrap_or_default();
        let response = self.tool_response;
        if tool == tools::EXIT_PLAN_MODE {
            return ToolAction::ApprovedPlan { path: response.or_empty().file_path.path() };
        }
        if tools::WRITERS.contains(&&*tool)
            && let Some(path) = self.tool_input.or_empty().file_path.path()
        {
            return ToolAction::Wrote { path, edit: Box::new(move || response.or_empty().edit()) };
        }
        self.command()
    }

    /// A command that failed may still have written a file.
    fn command(&self) -> ToolAction<'a> {
        if tools::SHELLS.iter().any(|shell| self.tool_name.is(shell))
            && let Some(command) = self.tool_input.or_empty().command.text()
        {
            return ToolAction::Ran { command, duration_ms: self.duration_ms.count() };
        }
        ToolAction::Other
    }

    fn window(&self) -> Option<u64> {
        self.context_window.or_empty().context_window_size.count()
    }

    fn model_switch(&self) -> ModelSwitch {
        ModelSwitch {
            from: self.from_model.owned().unwrap_or_default(),
            to: self.to_model.owned().unwrap_or_default(),
            was_asked_for: !self.source.is("resume") && !self.source.is("auto"),
            context_tokens: self.context_tokens.count().unwrap_or(0),
            cache_lifetime_secs: cost::lifetime_secs(self.cache_ttl.text().as_deref()),
            write_usd: self.estimated_cache_write_usd.amount(),
        }
    }

    fn end_reason(&self) -> EndReason {
        if self.reason.is("clear") {
            EndReason::Clear
        } else if self.reason.is("resume") {
            EndReason::Switch
        } else {
            EndReason::Exit
        }
    }
}

impl ToolResponse<'_> {
    fn edit(&self) -> Option<Edit> {
        let before = self.original_file.owned()?;
        let old = self.old_string.text()?;
        let times = if self.replace_all.get() == Some(true) { usize::MAX } else { 1 };
        let after = before.replacen(&*old, &self.new_string.text().unwrap_or_default(), times);
        Some(Edit { before, after })
    }
}

/// The part of the summariser's reply that the agent goes on with.
fn summary_in(reply: &str) -> &str {
    let mut summary = reply.trim_start();
    if summary.starts_with("<analysis>")
        && let Some((_, rest)) = summary.split_once("</analysis>")
    {
        summary = rest;
    }
    if let Some((_, inner)) = summary.split_once("<summary>") {
        summary = inner;
    }
    if let Some((inner, _)) = summary.rsplit_once("</summary>") {
        summary = inner;
    }
    summary.trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summarisers_own_notes_are_dropped() {
        let reply =
            "<analysis>I will write a <summary>.</analysis>\n<summary>\nKept <b>.\n</summary>";
        assert_eq!(summary_in(reply), "Kept <b>.");
        assert_eq!(summary_in("No tags."), "No tags.");
    }
}
