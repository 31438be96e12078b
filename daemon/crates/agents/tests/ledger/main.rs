//! The ledger and the handoff, against transcripts written to real files.

mod reading;
mod rendering;
mod runners;
mod script;
mod usage;
mod words;
mod work;
