//! What a hook announces, in terms that fit every agent.

use std::borrow::Cow;
use std::path::PathBuf;

use jiff::Timestamp;

use crate::bridge::BridgeEvent;
use crate::session::{SessionId, StartKind};

/// Who sent a hook.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    /// A payload typed by hand has none. It is answered, and nothing is remembered.
    pub session: Option<SessionId>,
    /// A subagent shares its parent's session id.
    pub is_subagent: bool,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
}

pub enum HookEvent<'a> {
    Start(Start),
    SubagentStart,
    Prompt(Prompt<'a>),
    /// Plan mode asks for approval of a file.
    PlanProposed {
        path: PathBuf,
        prompt_id: Option<String>,
    },
    ToolDone(ToolDone<'a>),
    TurnEnd(TurnEnd<'a>),
    BeforeCompact {
        is_manual: bool,
    },
    /// The client has made a summary, which it may use for the compaction that it announced.
    SummaryMade(String),
    AfterCompact {
        is_manual: bool,
        summary: Option<String>,
    },
    /// The user is choosing another model, and may still decline.
    BeforeModelSwitch(ModelSwitch),
    AfterModelSwitch(ModelSwitch),
    End {
        reason: EndReason,
        prompt_id: Option<String>,
    },
    StatusLine(StatusLine),
    Bridge(BridgeEvent),
    /// An event that is registered, in a form that means nothing to planpin.
    Irrelevant,
}

#[derive(Clone, Debug)]
pub struct Start {
    pub kind: StartKind,
    /// The session has a title already.
    pub has_title: bool,
    /// What the client says of its cache, on a resume.
    pub cache: Option<CacheReport>,
}

#[derive(Clone, Debug, Default)]
pub struct CacheReport {
    pub has_expired: bool,
    pub model: String,
    pub context_tokens: Option<u64>,
    pub idle_secs: Option<u64>,
    /// The client's own estimate for writing the context to the cache.
    pub write_usd: Option<f64>,
}

#[derive(Clone, Debug)]
pub enum Prompt<'a> {
    Typed(Cow<'a, str>),
    /// The client woke the agent itself, as at the end of a background task.
    Automatic,
}

pub struct ToolDone<'a> {
    pub action: ToolAction<'a>,
    /// The size of the model's window, in tokens.
    pub window: Option<u64>,
    /// In plan mode a file is a draft until it is approved.
    pub is_in_plan_mode: bool,
}

/// A path here may be relative to the caller's folder.
pub enum ToolAction<'a> {
    /// `edit` decodes the edit only when asked, since it holds the whole file.
    Wrote {
        path: PathBuf,
        edit: Box<dyn Fn() -> Option<Edit> + 'a>,
    },
    Ran {
        command: Cow<'a, str>,
        duration_ms: Option<u64>,
    },
    ApprovedPlan {
        path: Option<PathBuf>,
    },
    Other,
}

/// A file's text before and after the agent's edit.
#[derive(Clone, Debug)]
pub struct Edit {
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Default)]
pub struct TurnEnd<'a> {
    pub reply: Option<Cow<'a, str>>,
    pub window: Option<u64>,
    /// The client says that no prompt is scheduled, so a person will send the next one.
    pub nothing_scheduled: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ModelSwitch {
    pub from: String,
    pub to: String,
    /// False for a switch that the client makes by itself, as on a resume.
    pub was_asked_for: bool,
    pub context_tokens: u64,
    pub cache_lifetime_secs: u64,
    pub write_usd: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndReason {
    Clear,
    /// The client goes on with another session.
    Switch,
    Exit,
}

#[derive(Clone, Debug, Default)]
pub struct StatusLine {
    pub context_percent: Option<f64>,
    pub cache_expires_at: Option<Timestamp>,
    pub is_cache_warm: Option<bool>,
}
