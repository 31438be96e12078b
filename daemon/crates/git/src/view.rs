//! One request's look at one worktree.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::Mutex;
use planpin_base::snapshot::{Changes, Documents, Known, NeedsOneShot, Snapshot, WorkSince};

use crate::cached::CachedView;
use crate::error::{ReadError, Result, known};
use crate::filters::Filters;
use crate::program::Environment;
use crate::reading::{Reading, SnapshotRead};
use crate::scan::Scanned;
use crate::worktree::Worktree;

/// Every answer includes each change that was made before the view was.
pub struct View<'a> {
    worktree: Worktree,
    environment: &'a Environment,
    deadline: Instant,
    /// Only the daemon has one.
    cached: Option<CachedView>,
    /// Read at the first question that no watched state can answer.
    scanned: Mutex<Option<Result<Scanned>>>,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        worktree: &Worktree,
        environment: &'a Environment,
        cached: Option<CachedView>,
        deadline: Instant,
    ) -> Self {
        Self {
            worktree: worktree.clone(),
            environment,
            deadline,
            cached,
            scanned: Mutex::default(),
        }
    }

    pub fn snapshot(&self) -> Result<Arc<Snapshot>, NeedsOneShot> {
        self.snapshot_with(Changes::SHOWN)
    }

    /// The snapshot with up to `lines` status lines.
    pub fn snapshot_with(&self, lines: usize) -> Result<Arc<Snapshot>, NeedsOneShot> {
        let read = self
            .ask(|reading| Ok(reading.snapshot(lines, self.deadline)))
            .unwrap_or_else(SnapshotRead::failed);
        self.check_one_shot(read.error.as_ref())?;
        Ok(read.snapshot)
    }

    /// The work done since `file` last changed. The path is canonical, and may be anywhere.
    pub fn work_since(
        &self,
        file: &Path,
        modified: Timestamp,
    ) -> Result<Known<WorkSince>, NeedsOneShot> {
        self.known(self.ask(|reading| reading.work_since(file, modified, self.deadline)))
    }

    /// A number that changes with HEAD and with the size or time of any uncommitted file.
    pub fn fingerprint(&self) -> Result<Known<u64>, NeedsOneShot> {
        self.known(self.ask(|reading| reading.fingerprint(self.deadline)))
    }

    /// Which of `files` may have changed within the last `commits`, which takes no long walk.
    pub fn documents(
        &self,
        files: &[PathBuf],
        commits: usize,
    ) -> Result<Known<Documents>, NeedsOneShot> {
        self.known(self.ask(|reading| reading.documents(files, commits, self.deadline)))
    }

    fn is_in_daemon(&self) -> bool {
        self.cached.is_some()
    }

    fn ask<T>(&self, question: impl Fn(&mut dyn Reading) -> Result<T>) -> Result<T> {
        if let Some(cached) = &self.cached
            && let Some(answer) = cached.ask(&question, self.deadline)
        {
            return answer;
        }
        match self.scanned.lock().get_or_insert_with(|| self.scan()) {
            Ok(scanned) => question(scanned),
            Err(error) => Err(error.clone()),
        }
    }

    fn scan(&self) -> Result<Scanned> {
        let filters = if self.is_in_daemon() { Filters::Refuse } else { Filters::Run };
        Scanned::read(&self.worktree, self.environment, filters, self.deadline)
    }

    fn known<T>(&self, answer: Result<T>) -> Result<Known<T>, NeedsOneShot> {
        self.check_one_shot(answer.as_ref().err())?;
        Ok(known(answer))
    }

    /// Fails if this is the daemon, and a one-shot process might not meet the same error.
    fn check_one_shot(&self, error: Option<&ReadError>) -> Result<(), NeedsOneShot> {
        if !self.is_in_daemon() {
            return Ok(());
        }
        match error {
            Some(ReadError::Late) => Err(NeedsOneShot("the snapshot was not ready in time")),
            Some(ReadError::NeedsFilter) => Err(NeedsOneShot("the status needs a git filter")),
            Some(ReadError::NoGit) => Err(NeedsOneShot("the daemon could not start git")),
            Some(ReadError::Failed(_)) | None => Ok(()),
        }
    }
}
