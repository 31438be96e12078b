//! Work that no answer waits for: storing ledgers and deleting expired records.
//!
//! The daemon does it on a thread of its own. A one-shot process does it before it exits.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::Engine;
use crate::session::SessionId;

/// The client writes its transcript up to this long after a hook. Waiting also batches bursts.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(400);
/// A long transcript is read in slices this long, and hooks get the ledger between them.
const SLICE: Duration = Duration::from_millis(50);
/// Records must expire even where no ledger ever falls due, as with Codex and Gemini CLI.
const LONGEST_SLEEP: Duration = Duration::from_secs(3_600);

#[derive(Default)]
pub(super) struct Chores {
    /// The sessions whose ledger is due, and whether its words may be stored.
    due: Mutex<BTreeMap<SessionId, bool>>,
    arrived: Condvar,
    has_worker: AtomicBool,
    /// Held while chores are being done, so that a flush waits for those already taken.
    working: Mutex<()>,
}

impl Chores {
    pub(super) fn has_worker(&self) -> bool {
        self.has_worker.load(Ordering::Relaxed)
    }
}

fn slice() -> Instant {
    Instant::now() + SLICE
}

impl Engine {
    /// Asks for the session's ledger to be brought up to date and stored.
    pub fn follow_later(&self, id: &SessionId, store_words: bool) {
        let mut due = self.chores.due.lock();
        if due.insert(id.clone(), store_words).is_none() && due.len() == 1 {
            self.chores.arrived.notify_one();
        }
    }

    /// Does the chores that are due, reading transcripts for no longer than `deadline`.
    pub fn flush(&self, deadline: Instant) {
        let _working = self.chores.working.lock();
        let due = std::mem::take(&mut *self.chores.due.lock());
        for (id, store_words) in due {
            match self.store_ledger(&id, store_words, deadline) {
                Ok(true) => {}
                Ok(false) => self.follow_later(&id, store_words),
                Err(error) => tracing::warn!("could not store the ledger of session {id}: {error}"),
            }
        }
        if let Err(error) = self.store.expire(self.settings().keep_days()) {
            tracing::warn!("could not delete expired records: {error}");
        }
    }

    /// The daemon's worker. It sleeps until there is something to do.
    pub fn do_chores_forever(&self) -> ! {
        self.chores.has_worker.store(true, Ordering::Relaxed);
        loop {
            let mut due = self.chores.due.lock();
            self.chores.arrived.wait_while_for(&mut due, |due| due.is_empty(), LONGEST_SLEEP);
            drop(due);
            std::thread::sleep(TRANSCRIPT_LAG);
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.flush(slice())));
        }
    }
}
