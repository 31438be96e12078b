//! All that a decision may depend on, besides the session and the event.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use planpin_proto::vars::Vars;

use crate::config::Config;
use crate::place::Place;
use crate::session::{Pins, Session};
use crate::sources::{Files, Git, Records, Transcripts};
use crate::survey::Surveys;

/// Values, and read-only sources for the facts that are too slow to gather in advance.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub place: &'a Place,
    pub config: &'a Config,
    pub now: Timestamp,
    pub home: &'a Path,
    /// The caller's variables. The core reads only planpin's own.
    pub vars: &'a Vars,
    pub environment: &'a Environment,
    pub files: &'a dyn Files,
    pub git: &'a dyn Git,
    pub records: &'a dyn Records,
    pub transcripts: &'a dyn Transcripts,
    pub surveys: &'a Surveys,
}

/// What a client says about itself through its variables.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub pid: Option<u32>,
    /// Whether a person is at the session.
    pub attended: Option<bool>,
    /// The folder that the client was started in.
    pub project_dir: Option<PathBuf>,
    /// The prompt cache's lifetime, if the user chose one.
    pub cache_lifetime_secs: Option<u64>,
}

/// How an agent differs from the others, where that changes a decision.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// The most that a hook may print, for an agent whose limit is in UTF-8 bytes.
    pub max_bytes: Option<usize>,
    /// The brief is given with the next prompt, because one given at a start is lost or does harm.
    pub briefs_at_prompt: bool,
    /// A brief that is given at a start is not stored with the conversation.
    pub loses_brief_on_resume: bool,
    /// No start follows a compaction, so its brief is given at the next prompt or tool event.
    pub briefs_late_after_compaction: bool,
    /// Prompt or tool events are sure to follow a start, so news can wait for them.
    pub has_turn_events: bool,
    /// Its transcript is read into a ledger, so it can give handoffs.
    pub has_ledger: bool,
    /// After a summary it restores the plan that was approved in its plan mode.
    pub restores_approved_plan: bool,
    /// Its cache's prices and lifetimes are known.
    pub has_cache_prices: bool,
    pub whole_handoff: WholeHandoff,
}

/// When an agent can be given the whole of a handoff, which is far longer than a brief.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WholeHandoff {
    /// No hook may print that much, so the brief recalls the handoff and gives its path.
    Never,
    WithBrief,
    /// Only the prompt's hook may print that much.
    AtFirstPrompt,
}

impl Context<'_> {
    /// Most sessions have none, and their state says so without a look at the store.
    pub fn pins(&self, session: &Session) -> Pins {
        if session.state.has_pins { self.records.pins(&session.id) } else { Pins::default() }
    }

    pub fn seconds_since(&self, then: Timestamp) -> i64 {
        self.now.duration_since(then).as_secs()
    }
}
