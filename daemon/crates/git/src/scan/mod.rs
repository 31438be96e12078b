//! A worktree read once, for one request. The status comes from the git program.

mod files;

use std::path::{Path, PathBuf};
use std::time::Instant;

use files::RunningStatus;
use jiff::Timestamp;
use planpin_base::snapshot::{Documents, Snapshot, WorkSince};

use crate::documents;
use crate::error::{ReadError, Result};
use crate::filters::Filters;
use crate::paths::in_worktree;
use crate::program::Environment;
use crate::reading::{Reading, SnapshotRead};
use crate::repository::{Repository, Subject};
use crate::rules::Ignores;
use crate::status::Status;
use crate::uncommitted::Uncommitted;
use crate::worktree::Worktree;

pub struct Scanned {
    repository: Repository,
    outline: Snapshot,
    status: Result<Status>,
    filters: Filters,
    /// Measured when first needed, because that means walking the untracked folders.
    uncommitted: Option<Uncommitted>,
}

impl Scanned {
    pub fn read(
        worktree: &Worktree,
        environment: &Environment,
        filters: Filters,
        deadline: Instant,
    ) -> Result<Self> {
        // The rest is read while git works on the status, which takes longest.
        let running = RunningStatus::start(worktree, environment, filters, deadline);
        let mut repository = Repository::open(worktree, environment, deadline)?;
        let outline = repository.outline(deadline);
        let status = running.and_then(|running| running.finish(deadline));
        Ok(Self { repository, outline, status, filters, uncommitted: None })
    }

    fn status(&self) -> Result<&Status> {
        self.status.as_ref().map_err(ReadError::clone)
    }

    fn uncommitted(&mut self, deadline: Instant) -> Result<&Uncommitted> {
        let uncommitted = self.take_uncommitted(deadline)?;
        Ok(self.uncommitted.insert(uncommitted))
    }

    fn take_uncommitted(&mut self, deadline: Instant) -> Result<Uncommitted> {
        match self.uncommitted.take() {
            Some(uncommitted) => Ok(uncommitted),
            None => files::measure(&self.repository, self.status()?, self.filters, deadline),
        }
    }
}

impl Reading for Scanned {
    fn snapshot(&mut self, lines: usize, _: Instant) -> SnapshotRead {
        let changes = self.status().map(|status| self.repository.changes(status, lines));
        SnapshotRead::new(&self.outline, changes)
    }

    fn work_since(
        &mut self,
        file: &Path,
        modified: Timestamp,
        deadline: Instant,
    ) -> Result<WorkSince> {
        self.uncommitted(deadline)?;
        let path = in_worktree(&self.repository.worktree.root, file);
        let mut subject = Subject::outside(modified);
        if let Some(path) = &path {
            let mut ignores = Ignores::without_index(&self.repository)?;
            subject.path = Some(path);
            subject.is_ignored = ignores.cover(path, false, &self.repository)?;
            subject.has_changes = self.status()?.tracked.contains_key(path);
        }
        let age = self.repository.age(&subject, deadline)?;
        Ok(age.with_files(self.uncommitted(deadline)?, subject.path))
    }

    fn fingerprint(&mut self, deadline: Instant) -> Result<u64> {
        let head = self.repository.head;
        Ok(self.uncommitted(deadline)?.fingerprint(head))
    }

    fn documents(
        &mut self,
        files: &[PathBuf],
        commits: usize,
        deadline: Instant,
    ) -> Result<Documents> {
        let uncommitted = self.take_uncommitted(deadline)?;
        documents::judge(&self.repository, self.uncommitted.insert(uncommitted), files, commits)
    }
}
