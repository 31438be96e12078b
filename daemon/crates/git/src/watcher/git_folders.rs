//! Watching git's own state: HEAD, the index, references, config and operations in progress.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::events::Watcher;
use super::filesystem::reports_changes;
use crate::error::{ReadError, Result};
use crate::worktree::Worktree;

/// The folders whose content matters. Objects and logs are busy, and do not.
const SUBFOLDERS: [&str; 6] =
    ["info", "rebase-apply", "rebase-merge", "refs", "reftable", "sequencer"];
/// These must not be links, because a change to the target raises no event where the link is.
const NEVER_LINKS: [&str; 3] = ["HEAD", "index", "packed-refs"];

/// The watched folders. Folders are watched, not files, because git replaces a file by renaming.
#[derive(Default)]
pub struct GitFolders(BTreeSet<PathBuf>);

impl GitFolders {
    /// Watches each folder before listing it, so that no new subfolder can slip between.
    pub fn watch(&mut self, worktree: &Worktree, watcher: &mut Watcher) -> Result<()> {
        let tops = BTreeSet::from([worktree.git_dir.clone(), worktree.common_dir.clone()]);
        if tops.iter().any(|top| NEVER_LINKS.iter().any(|name| top.join(name).is_symlink())) {
            return Err(ReadError::failed("git's files are symbolic links"));
        }
        if !tops.iter().all(|top| reports_changes(top)) {
            return Err(ReadError::failed(
                "git's folder is on a filesystem that may not report changes",
            ));
        }
        watcher.watch(tops.iter().cloned())?;
        let candidates = tops.iter().flat_map(|top| SUBFOLDERS.map(|name| top.join(name)));
        let mut level: Vec<_> = candidates.filter(|folder| folder.is_dir()).collect();
        self.0 = tops;
        while !level.is_empty() {
            watcher.watch(level.iter().cloned())?;
            let below = level.iter().flat_map(|folder| subfolders(folder)).collect();
            self.0.extend(level);
            level = below;
        }
        Ok(())
    }

    pub fn unwatch(self, watcher: &mut Watcher) -> Result<()> {
        watcher.unwatch(self.0)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Whether an event at `path` may have changed which folders there are to watch.
    pub fn are_affected_by(&self, path: &Path) -> bool {
        self.0.contains(path) || path.is_dir()
    }
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
}
