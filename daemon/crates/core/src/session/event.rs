//! What a session's journal records. It holds none of the conversation's words.
//!
//! These types are a stored format: add to them, and never change a stored name.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::id::SessionId;
use crate::job::Job;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Event {
    /// Where and how the session runs, recorded whenever that changes.
    #[serde(rename = "seated")]
    RunsIn(Client),
    Started {
        #[serde(rename = "source")]
        kind: StartKind,
    },
    Briefed {
        units: usize,
        parts: Vec<String>,
    },
    Bound(PlanRef),
    Unbound,
    Proposed(Proposal),
    ProposalClosed,
    /// The agent knows this version of its plan.
    SawPlan {
        version: u64,
        /// A hash of its title, which tells it from another plan where no text is kept.
        #[serde(default)]
        title: Option<u64>,
    },
    /// The agent has itself written its plan's file.
    WrotePlan,
    /// The plans that could be found were judged.
    LookedForPlan,
    /// The branch that is checked out, and whether the agent has been told of it.
    OnBranch {
        name: String,
        was_told: bool,
    },
    /// The agent knows that its plan's file is gone.
    SawPlanRemoved,
    PlanDated(PlanDate),
    /// A slow worktree was scanned to date the plan.
    Scanned,
    /// The transcript was searched this far for a compaction.
    Searched(TranscriptMark),
    /// A notice was sent. `summary` is for the log.
    Told {
        notice: Notice,
        summary: Option<String>,
    },
    /// The user has made or revoked this pin.
    PinChanged {
        number: u32,
    },
    InheritedPins,
    /// The client has announced a compaction, and is about to make its summary.
    SummaryAwaited,
    SummaryReady,
    Prompted,
    Replied,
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
    /// The session is on another model, whose window is not known yet.
    Switched {
        model: String,
    },
    /// A prompt was held back, so that the user could weigh its cost.
    PromptHeld,
    Blocked,
    /// A manual compaction was let through while blocking is on.
    Passed,
    Compacted,
    /// The client runs planpin's bridge.
    Bridged,
    /// The bridge was given the text of an instant compaction.
    InstantPrepared,
    /// The client took that text.
    InstantMade,
    HandoffSaved {
        words: usize,
    },
    Offered(Offer),
    OfferTaken,
    /// This session was given another's handoff.
    Received {
        from: SessionId,
    },
    /// The work began with a handoff file, which is stored as the handoff of `copy`.
    CameFromFile {
        copy: SessionId,
    },
    /// The session is an iteration of the loop that `PLANPIN_LOOP` names.
    JoinedLoop {
        name: String,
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

/// The program that runs a session, and where.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub root: PathBuf,
    pub agent: String,
    /// The process id, which links a session to the one before it in the same client.
    #[serde(rename = "client")]
    pub pid: Option<u32>,
    /// The process could be seen when its id was recorded, as one in a container cannot.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_seen: bool,
    pub attended: Option<bool>,
    pub transcript: Option<PathBuf>,
    /// The value of `PLANPIN_PLAN`.
    pub plan_variable: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartKind {
    Startup,
    Resume,
    Clear,
    Compact,
    Fork,
}

/// The plan that a session is on, and how it came to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanRef {
    pub path: PathBuf,
    pub origin: Origin,
    pub at: Timestamp,
    /// The worktree and repository that the session was in.
    pub root: PathBuf,
    pub repo: PathBuf,
    pub project_dir: Option<PathBuf>,
    /// The plan that this one took the place of.
    pub set_aside: Option<PathBuf>,
    /// Plan mode has rewritten the file since it was approved, and the new text is not approved.
    #[serde(default)]
    pub is_redrafted: bool,
    /// Another session has put a different plan in the file, so this copy stands for it.
    #[serde(default)]
    pub kept: Option<KeptCopy>,
}

/// A version of a plan whose text is stored with a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptCopy {
    pub session: SessionId,
    pub version: u64,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Variable,
    Chosen,
    Found,
    Approved,
    Written,
    Mentioned,
}

/// Plan mode asked for approval of this file, during this prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub path: PathBuf,
    pub prompt_id: Option<String>,
}

/// When a version of the plan last changed, as git had it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanDate {
    pub version: u64,
    pub changed_at: Timestamp,
}

/// A place in a transcript.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TranscriptMark {
    /// A hash of the file's path.
    pub file: u64,
    pub offset: u64,
}

/// What a notice was about, in enough detail to send it only once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "about", rename_all = "snake_case")]
pub enum Notice {
    Config {
        problem: String,
    },
    /// What the agent knows of its plan is recorded apart, and decides whether this is sent.
    Plan,
    Stale {
        version: u64,
    },
    /// The cost of going on after this reply's cache has expired.
    Cost {
        reply: String,
    },
    ModelSwitch,
    Branch,
    Pins,
    /// An instant compaction was wanted, and the client's summary is used instead.
    Summarised,
    /// `result` is a hash of the job's text.
    Job {
        job: Job,
        result: u64,
    },
    /// What a model wrote, at this time, for the handoff that the session was given.
    Account {
        at: Timestamp,
    },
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

impl StartKind {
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
        all.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name.trim()))
    }
}

impl PlanRef {
    /// Whether the user or the session took it up. One that was only found must be live.
    pub fn is_own(&self) -> bool {
        self.origin != Origin::Found
    }
}

impl Origin {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Variable => "named by PLANPIN_PLAN",
            Self::Chosen => "chosen with `planpin use`",
            Self::Found => "found in the project",
            Self::Approved => "approved in plan mode",
            Self::Written => "written by the session",
            Self::Mentioned => "named in a prompt",
        }
    }
}

impl Notice {
    /// Whether one of the two supersedes the other.
    pub fn has_topic_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Job { job, .. }, Self::Job { job: other, .. }) => job == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}
