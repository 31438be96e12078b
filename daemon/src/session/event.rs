//! What a session's journal records. These types are a stored format: add to them, never rename.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::SessionId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Event {
    /// Where and how the session runs, recorded whenever that changes.
    Seated(Seat),
    Started {
        source: Source,
    },
    Briefed {
        units: usize,
        parts: Vec<String>,
    },
    Bound(Binding),
    Unbound,
    /// Plan mode asked for approval of this file, during this prompt.
    Proposed(Proposal),
    ProposalClosed,
    /// The agent knows this version of its plan.
    SawPlan {
        version: u64,
    },
    /// A notice was sent. `key` says what about, so that it is sent once; `summary` is for the log.
    Noticed {
        kind: Notice,
        key: String,
        summary: Option<String>,
    },
    /// The texts are here because the transcript lags behind the hooks.
    Prompted {
        text: Option<Arc<str>>,
    },
    Replied {
        text: Option<Arc<str>>,
    },
    /// A tool has run since the handoff was saved.
    Worked,
    /// The client said, as a turn ended, that no prompt is scheduled.
    NothingScheduled,
    Window {
        tokens: u64,
    },
    /// The cache-write price, per million tokens, that the client's own estimate implies.
    Priced {
        model: String,
        write: f64,
    },
    /// The user chose another model, whose window is not known yet.
    Switched {
        model: String,
    },
    /// A prompt was held back, so that the user could weigh its cost.
    PromptHeld,
    Blocked,
    /// A manual compaction was let through while blocking is on.
    Passed,
    Compacted,
    HandoffSaved {
        words: usize,
    },
    Offered(Offer),
    OfferTaken,
    /// This session was given another's handoff.
    Received {
        from: SessionId,
    },
    /// A session whose words this one had inherited was forgotten.
    Disinherited,
    /// `approved` marks a /clear that was really the approval of a plan.
    Ended {
        exited: bool,
        approved: bool,
    },
    /// Written by another release.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub root: PathBuf,
    pub agent: String,
    /// The client's process id, which links a session to the one before it in the same client.
    pub client: Option<u32>,
    pub attended: Option<bool>,
    pub transcript: Option<PathBuf>,
    /// The value of `PLANPIN_PLAN`.
    pub plan_variable: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Startup,
    Resume,
    Clear,
    Compact,
    Fork,
}

/// The plan that a session is on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub path: PathBuf,
    pub origin: Origin,
    pub at: Timestamp,
    /// The worktree and repository that the session was in.
    pub root: PathBuf,
    pub repo: PathBuf,
    pub project_dir: Option<PathBuf>,
    pub set_aside: Option<PathBuf>,
    /// Plan mode has rewritten the file since it was approved, and the new text is not approved.
    #[serde(default)]
    pub is_redrafted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Variable,
    Chosen,
    Found,
    Approved,
    Written,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub path: PathBuf,
    pub prompt_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    Config,
    PlanChanged,
    Stale,
    /// Not shown: when the plan's age was last checked, where that takes a scan.
    StaleCheck,
    /// Not shown: when a version of the plan last changed, as git had it.
    PlanAge,
    Cost,
    ModelSwitch,
    Tests,
    Ticket,
    /// What a model wrote for the handoff that the session was given.
    Account,
    /// Not shown: how far Gemini CLI's transcript has been searched for compressions.
    Compression,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// The user asked for it to go to the next session, whether or not this one has exited.
    pub next: bool,
    /// The client's process could be seen, so its absence later means that it has exited.
    pub client_seen: bool,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Startup => "startup",
            Self::Resume => "resume",
            Self::Clear => "clear",
            Self::Compact => "compact",
            Self::Fork => "fork",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Startup, Self::Resume, Self::Clear, Self::Compact, Self::Fork];
        all.into_iter().find(|source| source.name().eq_ignore_ascii_case(name.trim()))
    }
}

impl Origin {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Variable => "named by PLANPIN_PLAN",
            Self::Chosen => "chosen with `planpin use`",
            Self::Found => "the first plan found from the working folder up",
            Self::Approved => "approved in plan mode",
            Self::Written => "written by the session",
        }
    }
}
