//! Passing work to a fresh session: the handoff, offers of it, and whether a plan is ready.

pub mod document;
pub mod file;
pub mod offers;
pub mod readiness;
pub mod recent;
