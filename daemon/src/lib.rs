//! The planpin daemon and commands. `docs/architecture.md` maps the modules and the crates below.
//!
//! This library serves the `planpin` program, its tests and its benchmarks. It is not a stable
//! interface.

mod api;
pub mod app;
pub mod cli;
mod config;
mod doctor;
pub mod install;
mod logging;
mod one_shot;
mod server;
mod store;
mod waits;
