//! The state folder: plain, versioned, owner-only files. `docs/storage.md` lists them.

mod clock;
mod forget;
mod index;
mod journal;
mod marks;
mod moves;
mod plans;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use planpin_base::private;

pub use index::{Deed, Index, Row};
pub use journal::{Entry, Fold, Journals};
pub use marks::{Mark, Marks};
pub use plans::SeenPlan;

use crate::memo::Memo;
use crate::session::{Event, Session, SessionId};

/// The version of every stored JSON value. A file with a later one is treated as absent.
const FORMAT: u32 = 1;

pub struct Store {
    folder: PathBuf,
    pub sessions: Journals<Session>,
    indexes: Journals<Index>,
    marks: Journals<Marks>,
    folders: Memo<moves::Folders>,
}

/// The files that are kept for a session.
#[derive(Clone, Copy, Debug)]
pub enum Record {
    Journal,
    Ledger,
    /// The small part of the ledger that `log` and `recall` read.
    Digest,
    Summary,
    Handoff,
    ModelHandoff,
    /// The plan as the session last saw it.
    SeenPlan,
}

/// The user's `planpin use` for one worktree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    pub plan: PathBuf,
    pub at: Timestamp,
    /// If it was made in or for one session, no other running session is moved by it.
    pub session: Option<SessionId>,
    /// The plan-mode file that the plan was copied from.
    pub saved_from: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    data: T,
}

impl Record {
    const ALL: [Self; 7] = [
        Self::Journal,
        Self::Ledger,
        Self::Digest,
        Self::Summary,
        Self::Handoff,
        Self::ModelHandoff,
        Self::SeenPlan,
    ];

    /// The folder and the file name's ending.
    fn layout(self) -> (&'static str, &'static str) {
        match self {
            Self::Journal => ("sessions", ".jsonl"),
            Self::Ledger => ("ledgers", ".json"),
            Self::Digest => ("digests", ".json"),
            Self::Summary => ("summaries", ".md"),
            Self::Handoff => ("handoffs", ".md"),
            Self::ModelHandoff => ("handoffs", ".model.md"),
            Self::SeenPlan => ("seen", ".md"),
        }
    }
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        if let Err(error) = private::restrict(&folder) {
            tracing::warn!("the state folder is not private: {error}");
        }
        Self {
            folder,
            sessions: Journals::default(),
            indexes: Journals::default(),
            marks: Journals::default(),
            folders: Memo::new(1),
        }
    }

    pub fn path(&self, record: Record, session: &SessionId) -> PathBuf {
        let (folder, ending) = record.layout();
        self.folder.join(format!("{folder}/{session}{ending}"))
    }

    /// A file of a job, such as its result or its lock, for one worktree or for all.
    pub fn job_path(&self, root: Option<&Path>, name: &str) -> PathBuf {
        let owner = root.map_or("all".to_owned(), key);
        self.folder.join(format!("jobs/{owner}.{name}"))
    }

    pub fn session(&self, session: &SessionId) -> Arc<Session> {
        self.sessions.read(&self.path(Record::Journal, session), "").state
    }

    /// Adds events to a session's journal from outside its own hooks.
    pub fn record(&self, session: &SessionId, at: Timestamp, events: Vec<Event>) -> io::Result<()> {
        self.sessions.append(&self.path(Record::Journal, session), at, events)
    }

    pub fn index(&self) -> Arc<Index> {
        self.indexes.read(&self.index_path(), "").state
    }

    pub fn add_to_index(&self, at: Timestamp, row: Row) -> io::Result<()> {
        // Only the order of summaries is looked up, so a repeat adds nothing.
        if row.did == Deed::Summarised && self.index().latest(row.did) == Some(&row) {
            return Ok(());
        }
        self.indexes.append(&self.index_path(), at, vec![row])
    }

    pub fn choice(&self, root: &Path) -> Option<Choice> {
        load(&self.choice_path(root))
    }

    /// Sets or, with `None`, removes the worktree's choice.
    pub fn choose(&self, root: &Path, choice: Option<&Choice>) -> io::Result<()> {
        let path = self.choice_path(root);
        choice.map_or_else(|| forget::remove(&path), |choice| save(&path, choice))
    }

    fn index_path(&self) -> PathBuf {
        self.folder.join("index.jsonl")
    }

    fn choice_path(&self, root: &Path) -> PathBuf {
        self.folder.join(format!("choices/{}.json", key(root)))
    }
}

/// A stored value, or `None` if it is missing, damaged or from a later release.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let value = decode(&std::fs::read(path).ok()?);
    if value.is_none() {
        tracing::warn!("{} is damaged or from a later release, so it is not used", path.display());
    }
    value
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let stored: Versioned<T> = serde_json::from_slice(bytes).ok()?;
    (stored.v <= FORMAT).then_some(stored.data)
}

pub fn save<T: Serialize>(path: &Path, data: &T) -> io::Result<()> {
    private::replace(path, &serde_json::to_vec(&Versioned { v: FORMAT, data })?)
}

fn key(root: &Path) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(root.as_os_str().as_encoded_bytes()))
}
