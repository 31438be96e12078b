//! Each session's ledger, and the messages that are waiting to go into it.

use std::io;
use std::sync::Arc;

use jiff::Timestamp;
use planpin_agents::transcript::FollowedLedger;
use planpin_base::files::{self, Stamp};
use planpin_core::session::{Pending, SessionId};
use serde::{Deserialize, Serialize};

use super::folder::{Record, Store};
use super::format::{load, save};
use super::format1;
use super::journal::{self, Entry};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StoredLedger {
    #[serde(rename = "ledger")]
    pub followed: Arc<FollowedLedger>,
    /// The pending messages up to this time are in the ledger.
    pub noted_until: Option<Timestamp>,
}

impl Store {
    pub fn ledger(&self, id: &SessionId) -> Option<StoredLedger> {
        load(&self.path(Record::Ledger, id))
    }

    /// Changes whenever the ledger is stored, by any process.
    pub fn ledger_stamp(&self, id: &SessionId) -> Option<Stamp> {
        Stamp::at(&self.path(Record::Ledger, id))
    }

    /// Stores the ledger, and empties the pending messages if it has them all.
    pub fn save_ledger(&self, id: &SessionId, ledger: &StoredLedger) -> io::Result<()> {
        save(&self.path(Record::Ledger, id), ledger)?;
        journal::empty_if(&self.path(Record::Pending, id), |pending: &Pending| {
            Some(pending.at) <= ledger.noted_until
        })
    }

    /// Deletes the files that mix a session's words with inherited ones. Its transcript gives its
    /// own back.
    pub fn delete_inherited(&self, heir: &SessionId) -> io::Result<()> {
        files::remove(&self.path(Record::Ledger, heir))?;
        files::remove(&self.path(Record::Handoff, heir))
    }

    pub fn add_pending(&self, id: &SessionId, message: Pending) -> io::Result<()> {
        journal::append(&self.path(Record::Pending, id), &Entry::new(message.at, "", vec![message]))
    }

    /// The messages that the stored ledger may lack, oldest first.
    pub fn pending(&self, id: &SessionId) -> Vec<Pending> {
        let bytes = std::fs::read(self.path(Record::Pending, id)).unwrap_or_default();
        Entry::all(&bytes).flat_map(|entry| entry.events).collect()
    }

    /// The same for what an earlier format left in the journal. That does not change, so it needs
    /// reading only when the ledger is loaded.
    pub fn pending_in_journal(&self, id: &SessionId) -> Vec<Pending> {
        format1::messages(&std::fs::read(self.path(Record::Journal, id)).unwrap_or_default())
    }
}
