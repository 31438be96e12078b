//! The planpin engine, daemon and commands. `docs/architecture.md` maps the modules.
//!
//! This library serves the `planpin` program, its tests and its benchmarks. It is not a stable
//! interface.

mod binding;
mod brief;
mod briefing;
pub mod cli;
mod client;
pub mod config;
mod cost;
pub mod engine;
pub mod handoff;
pub mod hooks;
pub mod install;
mod jobs;
pub mod ledger;
mod logging;
mod readiness;
mod reports;
mod request;
mod server;
mod session;
mod store;

pub use planpin_base::{files, memo, redact, text};
pub use planpin_git::{git, watch};
pub use planpin_plan as plan;
