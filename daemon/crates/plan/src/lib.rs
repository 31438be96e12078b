//! Reads a plan as people write it, and fits it into a budget. `docs/plan-format.md` lists the
//! marks that are understood.
//!
//! Everything here is pure, cannot fail, and takes time in step with the plan's size. Passages keep
//! the plan's own words. Nothing is claimed that the plan does not mark.

mod blocks;
mod compare;
mod decisions;
mod diff;
mod document;
mod fit;
mod front_matter;
mod labels;
mod marks;
mod plan;
mod reading;
mod standing;
mod statements;
mod steps;
mod types;
mod words;

pub use plan::{MAX_BYTES, Plan, TEMPLATE};
pub use types::{Decision, Fitted, Progress, SectionCost, State, Step};
