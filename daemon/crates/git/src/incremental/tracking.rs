//! What the owner of a tracked repository may ask of it.
//!
//! A tracker holds a tree, and a tree holds a tracker for each submodule. The tree knows them only
//! through [`Tracking`].

use std::path::Path;
use std::time::Instant;

use gix::ObjectId;

use super::submodule::IgnoreLevel;
use crate::error::Result;
use crate::program::Environment;
use crate::watcher::{Inputs, Watcher};
use crate::worktree::Worktree;

/// What a worktree and its submodules have in common.
pub struct Shared {
    pub watcher: Watcher,
    pub inputs: Inputs,
    /// The device of the top worktree, whose filesystem is known to report changes.
    pub device: u64,
}

pub trait Tracking: Sized {
    /// Reads git's state. The worktree is read by [`Self::advance`].
    fn open(
        worktree: &Worktree,
        environment: &Environment,
        shared: &mut Shared,
        deadline: Instant,
    ) -> Result<Self>;

    /// Takes note of an event, and says whether it concerned this repository.
    fn note(&mut self, path: &Path) -> bool;

    /// Looks for changes that raise no event, and says whether there is work to do.
    fn poll(&mut self) -> bool;

    /// Does the work that is queued. After running late, it can be called again.
    fn advance(&mut self, shared: &mut Shared, deadline: Instant) -> Result<()>;

    /// Whether something changed that everything else rests on, so that it must be opened anew.
    fn needs_restart(&self) -> bool;

    /// Whether a parent that records `commit` for this repository lists it as modified.
    fn differs_from(&self, commit: ObjectId, ignore: IgnoreLevel) -> Result<bool>;

    /// A number that stands for HEAD and the uncommitted files.
    fn current_fingerprint(&self) -> u64;

    /// How many folders it watches.
    fn watches(&self) -> usize;

    fn unwatch(self, shared: &mut Shared) -> Result<()>;
}
