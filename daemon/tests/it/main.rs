//! Tests of the built programs and of the library against real files, linked as one binary.
#![cfg(unix)]

mod agent;
mod sandbox;

mod boundary;
mod briefs;
mod exact;
mod handover;
mod install;
mod manual;
mod reliability;
mod snapshots;
