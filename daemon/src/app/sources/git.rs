//! One request's look at its worktree, begun at the first question.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_base::snapshot::{Documents, NeedsOneShot, Snapshot, WorkSince};
use planpin_core::sources::{Git, Member};
use planpin_git::{Mode, Snapshots, View, Worktree};

use crate::app::checkout::Checkout;
use crate::config::Settings;

/// An index of this size lists about 10,000 files, which take tens of milliseconds to scan.
const LARGE_INDEX_BYTES: u64 = 1 << 20;

pub struct LiveGit<'a> {
    snapshots: &'a Snapshots,
    checkout: Checkout,
    settings: Arc<Settings>,
    deadline: Instant,
    /// The worktree or, in a folder of repositories, each of them.
    worktrees: OnceCell<Vec<Worktree>>,
    views: OnceCell<Vec<View<'a>>>,
}

impl<'a> LiveGit<'a> {
    pub fn new(
        snapshots: &'a Snapshots,
        checkout: Checkout,
        settings: Arc<Settings>,
        deadline: Instant,
    ) -> Self {
        Self {
            snapshots,
            checkout,
            settings,
            deadline,
            worktrees: OnceCell::new(),
            views: OnceCell::new(),
        }
    }

    fn worktrees(&self) -> &[Worktree] {
        match &self.checkout.worktree {
            Some(worktree) => std::slice::from_ref(worktree),
            None => self.worktrees.get_or_init(|| self.checkout.members(&self.settings)),
        }
    }

    fn views(&self) -> &[View<'a>] {
        self.views.get_or_init(|| {
            self.worktrees().iter().map(|it| self.snapshots.view(it, self.deadline)).collect()
        })
    }

    /// The view of the request's own worktree.
    fn view(&self) -> Option<&View<'a>> {
        self.checkout.worktree.as_ref()?;
        self.views().first()
    }

    fn is_scanned_slowly(&self, worktree: &Worktree) -> bool {
        let index = Stamp::at(&worktree.git_dir.join("index"));
        if index.is_none_or(|index| index.size <= LARGE_INDEX_BYTES) {
            return false;
        }
        let warm = self.snapshots.report();
        !warm.iter().any(|warm| warm.root == worktree.root && warm.mode == Mode::Watched)
    }
}

impl Git for LiveGit<'_> {
    fn prepare(&self) {
        self.view();
    }

    fn branch(&self) -> Option<String> {
        self.checkout.worktree.as_ref()?.branch()
    }

    fn main_checkout(&self) -> Option<PathBuf> {
        self.checkout.worktree.as_ref()?.main_checkout()
    }

    fn is_slow(&self) -> bool {
        self.worktrees().iter().any(|worktree| self.is_scanned_slowly(worktree))
    }

    fn snapshot(&self) -> Result<Option<Arc<Snapshot>>, NeedsOneShot> {
        self.view().map(View::snapshot).transpose()
    }

    fn work_since(
        &self,
        file: &Path,
        modified: Timestamp,
    ) -> Result<Option<WorkSince>, NeedsOneShot> {
        let mut total: Option<WorkSince> = None;
        for view in self.views() {
            let Ok(mut work) = view.work_since(file, modified)?.known().cloned() else {
                return Ok(None);
            };
            if let Some(others) = total {
                work.commits += others.commits;
                work.files += others.files;
                work.capped |= others.capped;
            }
            total = Some(work);
        }
        Ok(total)
    }

    fn members(&self) -> Result<Vec<Member>, NeedsOneShot> {
        let mut members = Vec::new();
        if self.checkout.worktree.is_none() {
            for (worktree, view) in self.worktrees().iter().zip(self.views()) {
                members.push(Member { root: worktree.root.clone(), snapshot: view.snapshot()? });
            }
        }
        Ok(members)
    }

    fn documents(
        &self,
        files: &[PathBuf],
        commits: usize,
    ) -> Result<Option<Documents>, NeedsOneShot> {
        let Some(view) = self.view() else { return Ok(None) };
        Ok(view.documents(files, commits)?.known().ok().cloned())
    }

    fn fingerprint(&self) -> Result<Option<u64>, NeedsOneShot> {
        let Some(view) = self.view() else { return Ok(None) };
        Ok(view.fingerprint()?.known().ok().copied())
    }
}
