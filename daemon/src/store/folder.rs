//! The store itself, and where each record is.

use std::path::{Path, PathBuf};

use planpin_base::memo::Memo;
use planpin_base::private;
use planpin_core::session::{Index, SessionId, SessionState};

use super::identity::Folders;
use super::journal::Journals;
use super::mark::Marks;

/// The log's name in the state folder.
pub const LOG: &str = "planpin.log";

pub struct Store {
    pub(super) folder: PathBuf,
    pub(super) sessions: Journals<SessionState>,
    pub(super) indexes: Journals<Index>,
    pub(super) marks: Journals<Marks>,
    pub(super) folders: Memo<Folders>,
}

/// The files that are kept for a session.
#[derive(Clone, Copy, Debug)]
pub(super) enum Record {
    Journal,
    Pending,
    Ledger,
    Digest,
    Summary,
    Handoff,
    ModelAccount,
    SeenPlan,
    Pins,
    /// A summary that the client has made, and may be about to use.
    ReadySummary,
}

impl Record {
    pub const ALL: [Self; 10] = [
        Self::Journal,
        Self::Pending,
        Self::Ledger,
        Self::Digest,
        Self::Summary,
        Self::Handoff,
        Self::ModelAccount,
        Self::SeenPlan,
        Self::Pins,
        Self::ReadySummary,
    ];

    pub fn folder(self) -> &'static str {
        match self {
            Self::Journal => "sessions",
            Self::Pending => "pending",
            Self::Ledger => "ledgers",
            Self::Digest => "digests",
            Self::Summary | Self::ReadySummary => "summaries",
            Self::Handoff | Self::ModelAccount => "handoffs",
            Self::SeenPlan => "seen",
            Self::Pins => "pins",
        }
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Journal | Self::Pending => ".jsonl",
            Self::Ledger | Self::Digest | Self::Pins => ".json",
            Self::Summary | Self::Handoff | Self::SeenPlan => ".md",
            Self::ModelAccount => ".model.md",
            Self::ReadySummary => ".ready.md",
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

    pub(super) fn path(&self, record: Record, session: &SessionId) -> PathBuf {
        self.folder.join(format!("{}/{session}{}", record.folder(), record.ending()))
    }

    pub(super) fn index_path(&self) -> PathBuf {
        self.folder.join("index.jsonl")
    }
}

/// The name under which a worktree's records are filed.
pub(super) fn key(root: &Path) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(root.as_os_str().as_encoded_bytes()))
}
