//! What limits the storing of one session. It holds no words, and outlives `forget` and expiry.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use planpin_core::config::Limit;
use planpin_core::session::SessionId;

use super::folder::Store;
use super::journal::{Entry, Fold};

const FOLDER: &str = "private";

/// A stored format: add to it, never rename.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Mark {
    /// An opt-out has applied to the session, or it was forgotten.
    Limited {
        to: Limit,
    },
    /// It ran here while the config could not say whether the folder is private.
    RanIn {
        folder: PathBuf,
    },
    /// The config has since been asked about those folders.
    FoldersChecked,
    /// It began as a copy of a conversation, which may be a private one.
    Forked,
    ForkChecked,
    /// The user was told of the fault in the config that has this hash.
    Told {
        fault: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub limit: Limit,
    pub unchecked_folders: Vec<PathBuf>,
    pub is_unchecked_fork: bool,
    pub told: Option<u64>,
    has_any: bool,
}

impl Fold for Marks {
    type Event = Mark;

    fn apply(&mut self, _: Timestamp, mark: &Mark) {
        self.has_any = true;
        match mark {
            Mark::Limited { to } => self.limit = self.limit.max(*to),
            Mark::RanIn { folder } => self.unchecked_folders.push(folder.clone()),
            Mark::FoldersChecked => self.unchecked_folders.clear(),
            Mark::Forked => self.is_unchecked_fork = true,
            Mark::ForkChecked => self.is_unchecked_fork = false,
            Mark::Told { fault } => self.told = Some(*fault),
        }
    }
}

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
