//! The text that an agent is given after a reset.

mod build;
mod git;
mod layout;
mod plan;
mod read_first;

pub use self::build::{Built, Occasion, Reach, build, for_subagent};
pub use self::git::GitPart;
pub use self::layout::{Brief, CAP, Section, TITLE};
pub use self::plan::{PlanPart, ShownPlan};
