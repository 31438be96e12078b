//! The questions that a view answers, asked in the same way of a scan and of a watched worktree.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use planpin_base::snapshot::{Changes, Documents, Snapshot, WorkSince};

use crate::error::{ReadError, Result, known};

pub trait Reading {
    /// The snapshot with up to `lines` status lines.
    fn snapshot(&mut self, lines: usize, deadline: Instant) -> SnapshotRead;

    fn work_since(
        &mut self,
        file: &Path,
        modified: Timestamp,
        deadline: Instant,
    ) -> Result<WorkSince>;

    fn fingerprint(&mut self, deadline: Instant) -> Result<u64>;

    fn documents(
        &mut self,
        files: &[PathBuf],
        commits: usize,
        deadline: Instant,
    ) -> Result<Documents>;
}

pub struct SnapshotRead {
    pub snapshot: Arc<Snapshot>,
    /// What left the changes unknown, if they are.
    pub error: Option<ReadError>,
}

impl SnapshotRead {
    /// Completes a snapshot that lacks only its changes.
    pub fn new(outline: &Snapshot, changes: Result<Changes>) -> Self {
        let error = changes.as_ref().err().cloned();
        Self { snapshot: Arc::new(Snapshot { changes: known(changes), ..outline.clone() }), error }
    }

    pub fn failed(error: ReadError) -> Self {
        Self { snapshot: Arc::new(Snapshot::unknown(error.reason())), error: Some(error) }
    }
}
