//! The ledger and the handoff, against transcripts written to real files.

mod calls;
mod faults;
mod reading;
mod rendering;
mod runners;
mod script;
mod stored;
mod usage;
mod words;
mod work;
