//! The store, read-only.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use planpin_core::job::{Job, Outcome};
use planpin_core::session::{Choice, Index, Pins, Session, SessionId};
use planpin_core::sources::{ModelAccount, Records};

use crate::app::privacy;
use crate::config::Settings;
use crate::store::Store;

pub struct StoredRecords<'a> {
    pub store: &'a Store,
    pub settings: Arc<Settings>,
}

impl Records for StoredRecords<'_> {
    fn session(&self, id: &SessionId) -> Session {
        self.store.session(id)
    }

    fn is_private(&self, id: &SessionId) -> bool {
        !privacy::may_store_words(self.store, &self.settings, id)
    }

    fn index(&self) -> Arc<Index> {
        self.store.index()
    }

    fn active_sessions(&self, root: &Path, since: Timestamp) -> Vec<SessionId> {
        self.store.active_sessions(root, since)
    }

    fn choices(&self, root: &Path) -> Vec<Choice> {
        self.store.choices(root)
    }

    fn seen_plan(&self, id: &SessionId, version: u64) -> Option<String> {
        self.store.seen_plan(id, version).map(|seen| seen.text)
    }

    fn pins(&self, id: &SessionId) -> Pins {
        self.store.pins(id)
    }

    fn ready_summary(&self, id: &SessionId) -> Option<String> {
        self.store.ready_summary(id)
    }

    fn handoff_path(&self, id: &SessionId) -> PathBuf {
        self.store.handoff_path(id)
    }

    fn handoff(&self, id: &SessionId) -> Option<String> {
        self.store.handoff(id)
    }

    fn handoff_saved_at(&self, id: &SessionId) -> Option<Timestamp> {
        self.store.handoff_saved_at(id)
    }

    fn model_account(&self, id: &SessionId) -> Option<ModelAccount> {
        self.store.model_account(id)
    }

    fn job_outcome(&self, job: Job, root: &Path) -> Option<Outcome> {
        self.store.job_outcome(job, root)
    }

    fn is_job_running(&self, job: Job, root: &Path) -> bool {
        self.store.is_job_running(job, root)
    }
}
