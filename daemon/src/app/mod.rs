//! Joins the pure core to the world: reads for it, and carries out what it decides.
//!
//! The daemon and a one-shot process run the same code here. Being warm changes how long an answer
//! takes, never what it says.

pub mod calls;
pub mod checkout;
pub mod choose;
mod chores;
pub mod engine;
pub mod forget;
pub mod handoff_file;
pub mod handoffs;
pub mod hooks;
pub mod init;
pub mod jobs;
mod ledgers;
pub mod pins;
pub mod privacy;
pub mod reports;
pub mod request;
pub mod sessions;
mod sources;
pub mod start;
mod summaries;
