//! A status that is kept current by checking only the paths that changed.
//!
//! `tracker` sorts the events of one repository, and `tree` keeps its status. `staged` gives the
//! first column of a line, `rows` and `compare` the second, and `untracked` the `??` lines.

mod compare;
mod details;
mod folders;
mod rows;
mod staged;
mod submodule;
mod tracker;
mod tracking;
mod tree;
mod untracked;

use std::path::Path;
use std::time::Instant;

use planpin_base::files::Stamp;
use tracker::Tracker;
use tracking::{Shared, Tracking};

use crate::error::Result;
use crate::program::Environment;
use crate::reading::Reading;
use crate::watcher::{Barrier, Inputs, Watcher};
use crate::worktree::Worktree;

/// A watched worktree, from the start of its watcher until something calls for a fresh start.
pub struct Watched {
    tracker: Tracker,
    shared: Shared,
}

impl Watched {
    pub fn start(
        watcher: Watcher,
        worktree: &Worktree,
        environment: &Environment,
        deadline: Instant,
    ) -> Result<Self> {
        let mut inputs = Inputs::default();
        inputs.add_folder(&worktree.root);
        if !worktree.common_dir.starts_with(&worktree.root) {
            inputs.add_folder(&worktree.common_dir);
        }
        let device = Stamp::at(&worktree.root).map_or(0, |stamp| stamp.device());
        let mut shared = Shared { watcher, inputs, device };
        let tracker = Tracker::open(worktree, environment, &mut shared, deadline)?;
        Ok(Self { tracker, shared })
    }

    /// Queues the work for every change made before the barrier was started.
    pub fn sync(&mut self, barrier: &Barrier, deadline: Instant) -> Result<()> {
        // Any other watcher is an earlier one, so everything here was read after that barrier.
        if !barrier.belongs_to(&self.shared.watcher.inbox) {
            return Ok(());
        }
        // What raises no event is checked first, while the cookie is still on its way.
        if !self.shared.inputs.are_unchanged() {
            self.tracker.require_restart();
        }
        self.tracker.poll();
        let Some(paths) = barrier.collect(deadline)? else {
            self.tracker.require_restart();
            return Ok(());
        };
        for path in &paths {
            self.tracker.note(Path::new(path));
        }
        Ok(())
    }

    /// Does the work that is queued. After running late, it can be called again.
    pub fn advance(&mut self, deadline: Instant) -> Result<()> {
        self.tracker.advance(&mut self.shared, deadline)
    }

    pub fn needs_restart(&self) -> bool {
        self.tracker.needs_restart()
    }

    pub fn watches(&self) -> usize {
        self.tracker.watches()
    }

    /// The state to answer from, or why it may differ from git's.
    pub fn reading(&mut self) -> Result<&mut dyn Reading> {
        self.tracker.ensure_exact()?;
        Ok(&mut self.tracker)
    }
}
