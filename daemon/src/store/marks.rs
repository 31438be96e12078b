//! What limits the storing of one session. It holds no words, and outlives `forget` and expiry.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use planpin_core::config::Limit;
use planpin_core::session::SessionId;

use super::folder::Store;
use super::journal::Entry;
use super::mark::{Mark, Marks};

const FOLDER: &str = "private";

impl Store {
    /// A file that cannot be understood, such as a full disk leaves, still forbids words.
    pub fn marks(&self, session: &SessionId) -> Arc<Marks> {
        let reading = self.marks.read(&self.marks_path(session), "");
        if reading.exists() && !reading.state.has_any {
            return Arc::new(Marks { limit: Limit::NoWords, ..Marks::default() });
        }
        reading.state
    }

    pub fn mark(&self, session: &SessionId, marks: Vec<Mark>) -> io::Result<()> {
        self.marks.append(&self.marks_path(session), Timestamp::now(), marks)
    }

    /// Records that `call` tells the user of `fault`. False if another call has, or if it cannot
    /// be recorded.
    pub fn mark_told(&self, session: &SessionId, call: &str, fault: &str) -> bool {
        let (path, fault) =
            (self.marks_path(session), xxhash_rust::xxh3::xxh3_64(fault.as_bytes()));
        let reading = self.marks.read(&path, call);
        if reading.state.told == Some(fault) {
            return false;
        }
        let entry = Entry::new(Timestamp::now(), call, vec![Mark::Told { fault }]);
        reading.replayed || self.marks.append_if_unchanged(&path, reading, &entry).unwrap_or(false)
    }

    pub fn marked_sessions(&self) -> impl Iterator<Item = SessionId> {
        self.sessions_in(FOLDER, ".jsonl")
    }

    pub fn is_marked(&self, session: &SessionId) -> bool {
        self.marks_path(session).exists()
    }

    fn marks_path(&self, session: &SessionId) -> PathBuf {
        self.folder.join(format!("{FOLDER}/{session}.jsonl"))
    }
}
