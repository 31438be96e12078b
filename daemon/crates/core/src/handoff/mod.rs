//! A ledger as text: the full handoff, and the part of a brief that recalls the session.
//!
//! Everything here is pure, and the same input always gives the same text.

mod document;
mod markdown;
mod recap;
mod words;

pub use self::document::document;
pub use self::recap::{continuation, recap};

use crate::ledger::{Kind, Outcome, Said};

/// What a handoff says besides the ledger. Its text is redacted as it is quoted.
#[derive(Clone, Debug, Default)]
pub struct Context<'a> {
    pub session: &'a str,
    pub worktree: &'a str,
    pub plan: Option<PlanFacts<'a>>,
    /// The snapshot, ready to show.
    pub git: Option<&'a str>,
    pub model_written: Option<&'a str>,
}

#[derive(Clone, Debug, Default)]
pub struct PlanFacts<'a> {
    pub path: &'a str,
    pub goal: Option<&'a str>,
    pub next: Option<&'a str>,
    pub next_is_guess: bool,
    pub decisions: Vec<&'a str>,
    pub done: Vec<&'a str>,
    pub open: Vec<&'a str>,
}

/// How a message relates to its `question`.
fn relation(said: &Said) -> &'static str {
    if said.kind == Kind::Refusal { "refusing" } else { "replying to" }
}

fn verdict(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Ok => "exit 0",
        Outcome::Failed => "failed",
        Outcome::Refused => "refused by the user",
        Outcome::Unknown => "outcome unknown",
    }
}
