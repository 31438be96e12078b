//! A worktree's git state, read without changing the repository or using the network.
//!
//! [`Snapshots`] gives a [`View`] for each request. The view's answers come from one of two
//! readings, which always agree. `docs/freshness.md` gives the guarantees.
//!
//! - `scan` reads a whole status through the git program, which defines the right answer.
//! - `incremental` keeps a status current, by checking the paths that `watcher` reports.
//!
//! Both take config, references and history from `repository`.

mod cached;
mod config;
mod documents;
mod error;
mod filters;
mod heap;
mod history;
mod incremental;
mod index;
mod paths;
mod program;
mod reading;
mod repository;
mod rules;
mod scan;
mod small_files;
mod snapshots;
mod status;
mod uncommitted;
mod view;
mod watcher;
mod worktree;

pub use cached::{Mode, WarmWorktree};
pub use heap::tune_heap;
pub use program::Environment;
pub use snapshots::{Limits, Snapshots};
pub use view::View;
pub use worktree::Worktree;
