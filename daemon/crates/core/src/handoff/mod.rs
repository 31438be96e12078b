//! A ledger as text: the full handoff, and the part of a brief that recalls the session.
//!
//! Everything here is pure, and the same input always gives the same text.

mod calls;
mod conversation;
mod document;
mod page;
mod paths;
mod quote;
mod recap;
mod section;
mod standing;
mod words;

pub use self::document::{Document, conversation, document};
pub use self::recap::{Recalled, Recap, Reset, recap};

/// The UTF-16 units that a handoff takes at most, unless the user has chosen otherwise.
pub const DEFAULT_BUDGET: usize = 80_000;
/// A smaller budget is raised to this, which holds the headings and the newest exchange.
pub const MIN_BUDGET: usize = 4_000;

/// What a handoff says besides the ledger. Its text is redacted as it is quoted.
#[derive(Clone, Debug)]
pub struct Context<'a> {
    pub session: &'a str,
    /// The project's root, to which paths are made relative.
    pub worktree: &'a str,
    /// The user's home folder, which is shown as `~`.
    pub home: &'a str,
    /// They are never shortened, even if they alone are past the budget.
    pub pins: Vec<&'a str>,
    pub plan: Option<PlanFacts<'a>>,
    /// The snapshot, ready to show.
    pub git: Option<&'a str>,
    pub model_written: Option<&'a str>,
    /// The handoff file that the work began with.
    pub from_file: Option<&'a str>,
    pub budget: usize,
    /// The reader has the conversation from this place on, so it is left out.
    pub kept_from: Option<u64>,
    /// The reader has the plan that the user approved, so it is left out.
    pub has_approved_plan: bool,
}

#[derive(Clone, Debug, Default)]
pub struct PlanFacts<'a> {
    pub path: &'a str,
    pub goal: Option<&'a str>,
    pub next: Option<&'a str>,
    /// What `next` is, such as "First open step".
    pub next_caption: &'a str,
    pub decisions: Vec<&'a str>,
    pub done: Vec<&'a str>,
    pub open: Vec<&'a str>,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self {
            session: "",
            worktree: "",
            home: "",
            pins: Vec::new(),
            plan: None,
            git: None,
            model_written: None,
            from_file: None,
            budget: DEFAULT_BUDGET,
            kept_from: None,
            has_approved_plan: false,
        }
    }
}
