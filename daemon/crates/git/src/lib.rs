//! A worktree's git state: scanned, or kept current by a watcher.

pub mod git;
pub mod watch;
