//! The values that a plan is reported in.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One unit of work in a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Step {
    /// Its wording on one line, without its box.
    pub text: String,
    pub state: State,
    /// Counted from 1.
    pub line: usize,
    /// How many steps enclose it.
    pub depth: usize,
}

/// How far a step has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = StepState)]
pub enum State {
    Done,
    Active,
    Open,
    Blocked,
    Skipped,
    /// The plan does not say.
    Unmarked,
}

/// A decision, constraint, non-goal or rejected option.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Decision {
    /// Its wording on one line, with its reason. A non-goal or rejected option starts with the
    /// name of its list in square brackets.
    pub text: String,
    /// Counted from 1.
    pub line: usize,
}

/// How many steps are done. Skipped steps count on neither side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// The result of [`Plan::fit`].
#[derive(Clone, Debug)]
pub struct Fitted {
    pub text: String,
    /// Whether `text` holds the whole plan as written.
    pub whole: bool,
    pub sections: Vec<SectionCost>,
}

/// What one section of a fitted plan cost, and what became of its entries.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct SectionCost {
    pub name: String,
    /// In UTF-16 units.
    pub units: usize,
    /// Entries shown, including the shortened ones.
    pub kept: usize,
    pub shortened: usize,
    pub dropped: usize,
}

impl State {
    /// Whether the plan marks the step as still to be finished.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Active | Self::Open | Self::Blocked)
    }

    /// Whether the step needs no more work.
    pub(crate) fn is_settled(self) -> bool {
        matches!(self, Self::Done | Self::Skipped)
    }
}
