//! What outlives a request: the store, the caches, and the work that no answer waits for.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use planpin_core::survey::Surveys;
use planpin_git::Snapshots;
use planpin_proto::Dirs;

use super::checkout::Checkout;
use super::chores::Chores;
use super::ledgers::{Ledgers, Reader};
use super::sources::ProjectFiles;
use crate::config::{ConfigFile, Settings};
use crate::store::Store;

/// The client writes its transcript up to this long after a hook. Waiting also batches bursts.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(400);
/// The daemon reads a long transcript in slices this long, and hooks get the ledger between them.
const SLICE: Duration = Duration::from_millis(50);

pub struct Engine {
    pub dirs: Dirs,
    pub store: Store,
    pub snapshots: Snapshots,
    pub(super) files: ProjectFiles,
    pub(super) surveys: Surveys,
    pub(super) ledgers: Ledgers,
    pub(super) chores: Chores,
    config: ConfigFile,
}

impl Engine {
    pub fn new(dirs: Dirs, snapshots: Snapshots) -> Self {
        Self {
            store: Store::new(dirs.state.clone()),
            snapshots,
            files: ProjectFiles::default(),
            surveys: Surveys::default(),
            ledgers: Ledgers::default(),
            chores: Chores::default(),
            config: ConfigFile::new(&dirs),
            dirs,
        }
    }

    pub fn one_shot(dirs: Dirs) -> Self {
        Self::new(dirs, Snapshots::one_shot())
    }

    /// The config file as it is now.
    pub fn settings(&self) -> Arc<Settings> {
        self.config.read()
    }

    /// Brings a place's state to it, if the place has been moved or another put at its path.
    pub fn follow_move(&self, checkout: &Checkout, will_store: bool, deadline: Instant) {
        let place = &checkout.place;
        match self.store.follow_folder(&place.root, &place.repo, will_store, deadline) {
            Ok(false) => {}
            Ok(true) => {
                if let Some(main) = checkout.main().and_then(|main| Checkout::at(&main, None)) {
                    self.follow_move(&main, false, deadline);
                }
            }
            Err(error) => tracing::warn!("could not note where a worktree is: {error}"),
        }
    }

    /// Stores the ledgers that are due and deletes what has expired. Transcripts are read for no
    /// longer than `deadline`.
    pub fn do_chores(&self, deadline: Instant) {
        let batch = self.chores.take();
        for (id, &store_words) in &batch.due {
            let reader = self.reader(deadline);
            // A worker will read on, so it stores a ledger only when that is whole.
            match self.ledgers.store(&reader, id, store_words, !self.chores.has_worker()) {
                Ok(true) => {}
                Ok(false) => self.chores.add(id, store_words),
                Err(error) => tracing::warn!("could not store the ledger of session {id}: {error}"),
            }
        }
        if let Err(error) = self.store.expire(self.settings().keep_days()) {
            tracing::warn!("could not delete expired records: {error}");
        }
    }

    /// The daemon's worker. It sleeps until there is something to do.
    pub fn do_chores_forever(&self) -> ! {
        loop {
            self.chores.wait();
            std::thread::sleep(TRANSCRIPT_LAG);
            let _ = catch_unwind(AssertUnwindSafe(|| self.do_chores(Instant::now() + SLICE)));
        }
    }

    pub(super) fn reader(&self, deadline: Instant) -> Reader<'_> {
        Reader { store: &self.store, config: &self.config, deadline }
    }
}
