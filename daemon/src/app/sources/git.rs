//! One request's look at its worktree, begun at the first question.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_base::snapshot::{NeedsOneShot, Snapshot, WorkSince};
use planpin_core::sources::Git;
use planpin_git::{Mode, Snapshots, View, Worktree};

/// An index of this size lists about 10,000 files, which take tens of milliseconds to scan.
const LARGE_INDEX_BYTES: u64 = 1 << 20;

pub struct LiveGit<'a> {
    snapshots: &'a Snapshots,
    worktree: Option<Worktree>,
    deadline: Instant,
    view: OnceCell<View<'a>>,
}

impl<'a> LiveGit<'a> {
    pub fn new(snapshots: &'a Snapshots, worktree: Option<Worktree>, deadline: Instant) -> Self {
        Self { snapshots, worktree, deadline, view: OnceCell::new() }
    }

    fn view(&self) -> Option<&View<'a>> {
        let worktree = self.worktree.as_ref()?;
        Some(self.view.get_or_init(|| self.snapshots.view(worktree, self.deadline)))
    }
}

impl Git for LiveGit<'_> {
    fn prepare(&self) {
        self.view();
    }

    fn branch(&self) -> Option<String> {
        self.worktree.as_ref()?.branch()
    }

    fn main_checkout(&self) -> Option<PathBuf> {
        self.worktree.as_ref()?.main_checkout()
    }

    fn is_slow(&self) -> bool {
        let Some(worktree) = &self.worktree else { return false };
        let index = Stamp::at(&worktree.git_dir.join("index"));
        if index.is_none_or(|index| index.size <= LARGE_INDEX_BYTES) {
            return false;
        }
        let warm = self.snapshots.report();
        !warm.iter().any(|warm| warm.root == worktree.root && warm.mode == Mode::Watched)
    }

    fn snapshot(&self) -> Result<Option<Arc<Snapshot>>, NeedsOneShot> {
        self.view().map(View::snapshot).transpose()
    }

    fn work_since(
        &self,
        file: &Path,
        modified: Timestamp,
    ) -> Result<Option<WorkSince>, NeedsOneShot> {
        let Some(view) = self.view() else { return Ok(None) };
        Ok(view.work_since(file, modified)?.known().ok().cloned())
    }

    fn fingerprint(&self) -> Result<Option<u64>, NeedsOneShot> {
        let Some(view) = self.view() else { return Ok(None) };
        Ok(view.fingerprint()?.known().ok().copied())
    }
}
