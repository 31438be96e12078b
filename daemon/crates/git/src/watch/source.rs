//! The questions that a view answers, asked in the same way of a scan and of a watched worktree.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;

use crate::git::repository::Repository;
use crate::git::scan::{self, Filters, Scan};
use crate::git::{Changes, Environment, Fault, Snapshot, WorkSince, Worktree, in_worktree};

pub trait Source {
    /// The snapshot with `lines` status lines, and the fault that left a part of it unknown.
    fn snapshot(&mut self, lines: usize, deadline: Instant) -> (Arc<Snapshot>, Option<Fault>);

    fn work_since(
        &mut self,
        file: &Path,
        modified: Timestamp,
        deadline: Instant,
    ) -> Result<WorkSince, Fault>;

    fn fingerprint(&mut self, deadline: Instant) -> Result<u64, Fault>;
}

/// A worktree read once, for one request.
pub struct Scanned {
    repository: Repository,
    outline: Snapshot,
    scan: Result<Scan, Fault>,
}

impl Scanned {
    pub fn read(
        worktree: &Worktree,
        environment: &Environment,
        filters: Filters,
        deadline: Instant,
    ) -> Result<Self, Fault> {
        // The status takes longest, so the rest is read while git works on it.
        let started = Scan::start(worktree, environment, filters, deadline);
        let mut repository = Repository::open(worktree, environment, deadline)?;
        let outline = repository.outline(deadline);
        Ok(Self { repository, outline, scan: started.and_then(|started| started.finish(deadline)) })
    }
}

impl Source for Scanned {
    fn snapshot(&mut self, lines: usize, _: Instant) -> (Arc<Snapshot>, Option<Fault>) {
        let scan = self.scan.as_ref().map_err(Fault::clone);
        with_changes(&self.outline, scan.map(|scan| self.repository.changes(&scan.status, lines)))
    }

    fn work_since(
        &mut self,
        file: &Path,
        modified: Timestamp,
        deadline: Instant,
    ) -> Result<WorkSince, Fault> {
        let scan = self.scan.as_mut().map_err(|fault| fault.clone())?;
        let files = scan.measured(&self.repository, deadline)?;
        let path = in_worktree(&self.repository.worktree.root, file);
        let repo = &self.repository.history.repo;
        let covered = |path: &Vec<u8>| scan::ignores(&self.repository)?.cover(path, false, repo);
        let is_ignored = path.as_ref().map_or(Ok(false), covered)?;
        self.repository.work_since(path.as_deref(), is_ignored, modified, files, deadline)
    }

    fn fingerprint(&mut self, deadline: Instant) -> Result<u64, Fault> {
        let scan = self.scan.as_mut().map_err(|fault| fault.clone())?;
        Ok(scan.measured(&self.repository, deadline)?.1.fingerprint(self.repository.head))
    }
}

/// Completes an outline, in the form that [`Source::snapshot`] returns.
pub fn with_changes(
    outline: &Snapshot,
    changes: Result<Changes, Fault>,
) -> (Arc<Snapshot>, Option<Fault>) {
    let fault = changes.as_ref().err().cloned();
    (Arc::new(Snapshot { changes: changes.into(), ..outline.clone() }), fault)
}
