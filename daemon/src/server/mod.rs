//! The daemon: its listeners, its threads, and when it leaves.

pub mod claim;
mod daemon;
mod http;
mod identity;
mod openapi;
mod routes;
mod run;
#[cfg(unix)]
mod unix;
mod wire;

pub use self::run::serve;
