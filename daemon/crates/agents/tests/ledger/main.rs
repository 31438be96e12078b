//! The ledger and the handoff, against transcripts written to real files.

mod calls;
mod codex;
mod faults;
mod gemini;
mod other_agents;
mod reading;
mod rendering;
mod runners;
mod script;
mod stored;
mod usage;
mod words;
mod work;
