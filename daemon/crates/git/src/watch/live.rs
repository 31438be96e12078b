//! A watched worktree, from the start of its watcher until something calls for a fresh start.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::events::{Events, Inbox, Ticket};
use super::inputs::Inputs;
use super::tracker::{Shared, Tracker};
use crate::git::{Environment, Fault, Worktree};
use planpin_base::files::Stamp;

pub struct Live {
    pub tracker: Tracker,
    shared: Shared,
}

/// A barrier that was started on one watcher.
pub struct Barrier(pub Arc<Inbox>, pub Ticket);

impl Live {
    pub fn start(
        events: Events,
        worktree: &Worktree,
        environment: &Environment,
        deadline: Instant,
    ) -> Result<Self, Fault> {
        let mut inputs = Inputs::default();
        inputs.add_folder(worktree.root.clone());
        if !worktree.common_dir.starts_with(&worktree.root) {
            inputs.add_folder(worktree.common_dir.clone());
        }
        let device = Stamp::at(&worktree.root).map_or(0, |stamp| stamp.identity.0);
        let mut shared = Shared { events, inputs, device };
        let tracker = Tracker::open(worktree, environment, &mut shared, deadline)?;
        Ok(Self { tracker, shared })
    }

    /// Queues the work for every change made before the barrier was started.
    pub fn sync(
        &mut self,
        Barrier(inbox, ticket): &Barrier,
        deadline: Instant,
    ) -> Result<(), Fault> {
        // Any other watcher is an earlier one, so everything here was read after that barrier.
        if !Arc::ptr_eq(inbox, &self.shared.events.inbox) {
            return Ok(());
        }
        // These checks come first because the cookie is still on its way.
        self.tracker.is_broken |= !self.shared.inputs.are_unchanged();
        self.tracker.poll();
        match inbox.collect(*ticket, deadline)? {
            Some(paths) => paths.iter().for_each(|path| _ = self.tracker.note(Path::new(path))),
            None => self.tracker.is_broken = true,
        }
        Ok(())
    }

    pub fn advance(&mut self, deadline: Instant) -> Result<(), Fault> {
        self.tracker.advance(&mut self.shared, deadline)
    }
}
