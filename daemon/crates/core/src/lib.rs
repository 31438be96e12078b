//! The pure logic: no I/O, no clock, and no question of which agent is asking.
//!
//! [`hooks::handle`] takes a [`context::Context`], a session and an agent-neutral event, and returns
//! a [`decision::Decision`]. Facts that are slow to gather come through the read-only traits in
//! [`sources`].

pub mod activity;
pub mod bridge;
pub mod brief;
pub mod config;
pub mod context;
pub mod cost;
pub mod decision;
pub mod event;
pub mod handoff;
pub mod handover;
pub mod hooks;
pub mod instant;
pub mod job;
pub mod job_results;
pub mod ledger;
pub mod outlook;
pub mod place;
pub mod plan_file;
pub mod plans;
pub mod session;
pub mod sources;
pub mod survey;
pub mod ticket;
