//! Words after a compaction, handoffs, blocking, costs and jobs, through the built programs.

mod any_agent;
mod blocking;
mod check;
mod costs;
mod forget;
mod handoff;
#[cfg(target_os = "linux")]
mod jobs;
mod log;
#[cfg(target_os = "linux")]
mod model;
mod offers;
mod opt_out;
mod overview;
mod pins;
mod privacy;
mod recall;
mod standing;
mod start;
mod talk;
mod words;
mod world;
