//! The queue of ledgers that are to be stored.
//!
//! The daemon works it off on a thread of its own. A one-shot process does so before it exits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use planpin_core::session::SessionId;

/// Records must expire even where no ledger ever falls due.
const LONGEST_WAIT: Duration = Duration::from_secs(3_600);

/// The sessions whose ledger is due, and whether its words may be stored.
type Due = BTreeMap<SessionId, bool>;

#[derive(Default)]
pub struct Chores {
    due: Mutex<Due>,
    arrived: Condvar,
    has_worker: AtomicBool,
    working: Mutex<()>,
}

/// While this lives, [`Chores::take`] waits. So a daemon that leaves waits for chores under way.
pub struct Batch<'a> {
    pub due: Due,
    _working: MutexGuard<'a, ()>,
}

impl Chores {
    pub fn add(&self, id: &SessionId, store_words: bool) {
        let mut due = self.due.lock();
        let was_empty = due.is_empty();
        due.insert(id.clone(), store_words);
        if was_empty {
            self.arrived.notify_one();
        }
    }

    pub fn take(&self) -> Batch<'_> {
        let working = self.working.lock();
        Batch { due: std::mem::take(&mut *self.due.lock()), _working: working }
    }

    /// Sleeps until something is due. The caller counts as the worker from then on.
    pub fn wait(&self) {
        self.has_worker.store(true, Ordering::Relaxed);
        self.arrived.wait_while_for(&mut self.due.lock(), |due| due.is_empty(), LONGEST_WAIT);
    }

    pub fn has_worker(&self) -> bool {
        self.has_worker.load(Ordering::Relaxed)
    }
}
