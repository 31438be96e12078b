//! Which folders a tree watches, and reading what they hold.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use super::{Folder, Job, Rules, Tree};
use crate::git::rules::rewind;
use crate::git::status::ShowUntracked;
use crate::git::uncommitted::Version;
use crate::git::{Fault, Worktree, child, on_disk};
use crate::watch::platform::reports_changes;
use crate::watch::tracker::Shared;
use crate::watch::untracked::under;
use planpin_base::files::Stamp;

/// Folders watched in one exchange with the watcher's thread, and listed between looks at the time.
const BATCH: usize = 64;
/// Past this, a list of every untracked file would outweigh the rest of the daemon.
const MAX_UNTRACKED: usize = 200_000;

/// The names in one folder, each with its metadata unless it has gone.
type Names = HashMap<Vec<u8>, Option<Metadata>>;

impl Tree {
    /// Watches before listing, so that a change is either in the listing or in an event.
    pub(super) fn list_some(&mut self, job: &mut Job<'_>) -> Result<(), Fault> {
        let batch: Vec<_> = std::iter::from_fn(|| self.unlisted.pop_first()).take(BATCH).collect();
        let root = &job.repository.worktree.root;
        job.shared
            .events
            .watch(batch.iter().map(|(prefix, _)| on_disk(root, unslashed(prefix))))?;
        // A folder may have come with rule files that raised no event of their own.
        if let Some(rules) = &mut self.rules {
            rewind(&mut rules.ignores.0, &job.repository.history.repo)?;
            rewind(&mut rules.comparer.attributes, &job.repository.history.repo)?;
        }
        for (prefix, kind) in batch {
            self.folders.insert(prefix.clone(), kind);
            self.list(&prefix, kind, job)?;
        }
        if self.untracked.files.len() > MAX_UNTRACKED {
            return Err(Fault::failed(format_args!(
                "more than {MAX_UNTRACKED} files are untracked"
            )));
        }
        Ok(())
    }

    /// Queues a folder that has been found, unless git has no reason to look into it.
    pub(super) fn enter(
        &mut self,
        path: &[u8],
        found: &Metadata,
        parent: Folder,
        job: &mut Job<'_>,
    ) -> Result<(), Fault> {
        let (prefix, repository) = (child(path, b""), job.repository);
        let ignored = parent == Folder::Ignored || self.hides_untracked(path, true, job)?;
        if ignored && !self.index.holds(&prefix) {
            return Ok(());
        }
        let place = on_disk(&repository.worktree.root, path);
        if Stamp::of(found).identity.0 != job.shared.device && !reports_changes(&place) {
            return Err(Fault::failed("a folder is on a filesystem that may not report changes"));
        }
        if !self.index.at(&prefix).is_empty() {
            self.doubts
                .insert(prefix, Fault::failed("a folder outside the sparse index is present"));
            return Ok(());
        }
        self.unlisted.insert(prefix, if ignored { Folder::Ignored } else { Folder::Plain });
        Ok(())
    }

    /// The repository in a watched folder. Requests check the answer while a `.git` is there.
    pub(super) fn repository_in(&mut self, prefix: &[u8], job: &Job<'_>) -> Option<Worktree> {
        let place = on_disk(&job.repository.worktree.root, unslashed(prefix));
        fs::symlink_metadata(place.join(".git")).ok()?;
        let worktree = Worktree::at(&place);
        self.nested.insert(prefix.to_vec(), worktree.is_some());
        worktree
    }

    pub(super) fn hides_untracked(
        &mut self,
        path: &[u8],
        is_dir: bool,
        job: &Job<'_>,
    ) -> Result<bool, Fault> {
        if self.untracked.show == ShowUntracked::No {
            return Ok(true);
        }
        let rules = Rules::current(&mut self.rules, job.repository, &self.index)?;
        rules.ignores.cover(path, is_dir, &job.repository.history.repo)
    }

    /// Drops what was learnt from the disk under `prefix`. Rows stay until their paths are checked.
    pub(super) fn forget(&mut self, prefix: &[u8], job: &mut Job<'_>) -> Result<(), Fault> {
        self.doubts.remove(prefix);
        if self.unlisted.remove(prefix).is_none() && !self.folders.contains_key(prefix) {
            return Ok(());
        }
        self.unwatch_under(prefix, &job.repository.worktree, job.shared)?;
        self.unlisted.extract_if(under(prefix), |_, _| true).for_each(drop);
        self.doubts.extract_if(under(prefix), |_, _| true).for_each(drop);
        self.nested.extract_if(under(prefix), |_, _| true).for_each(drop);
        self.linked.extract_if(under(prefix), |_| true).for_each(drop);
        for path in self.untracked.take(prefix, &self.index, &mut self.status.untracked) {
            self.uncommitted.set(&path, self.staged_change(&path).map(|_| Version::NameOnly));
        }
        Ok(())
    }

    pub(super) fn unwatch_under(
        &mut self,
        prefix: &[u8],
        worktree: &Worktree,
        shared: &mut Shared,
    ) -> Result<(), Fault> {
        let within = self.submodules.extract_if(.., |path, _| child(path, b"").starts_with(prefix));
        for (_, submodule) in within {
            submodule.unwatch(shared)?;
        }
        let folders = self.folders.extract_if(under(prefix), |_, _| true);
        shared
            .events
            .unwatch(folders.map(|(prefix, _)| on_disk(&worktree.root, unslashed(&prefix))))
    }

    /// Checks the tracked files under `prefix`, where there is no folder of ours.
    pub(super) fn check_missing(&mut self, prefix: &[u8], job: &mut Job<'_>) -> Result<(), Fault> {
        let paths = self.index.under(prefix).iter().map(|entry| self.index.path(entry).to_vec());
        paths
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|path| self.judge(path, None, Folder::Ignored, job))
    }

    fn list(&mut self, prefix: &[u8], kind: Folder, job: &mut Job<'_>) -> Result<(), Fault> {
        if !prefix.is_empty()
            && !self.index.holds(prefix)
            && self.repository_in(prefix, job).is_some()
        {
            self.folders.insert(prefix.to_vec(), Folder::Foreign);
            self.untracked.set(prefix, true, &self.index, &mut self.status.untracked);
            self.uncommitted.set(prefix, Some(Version::NameOnly));
            return Ok(());
        }
        let mut names = Names::new();
        if let Err(error) = read_folder(&on_disk(&job.repository.worktree.root, prefix), &mut names)
            && self.index.holds(prefix)
        {
            self.doubts.insert(prefix.to_vec(), error.into());
        }
        self.match_with_index(prefix, &mut names, job)?;
        for (name, found) in names {
            let path = [prefix, &name].concat();
            match self.check(&path, found.as_ref(), kind, job) {
                Err(Fault::Late) => _ = self.changed.insert(path),
                result => result?,
            }
        }
        Ok(())
    }

    /// Adds the tracked names that are missing, and drops those that need no closer look.
    fn match_with_index(
        &mut self,
        prefix: &[u8],
        names: &mut Names,
        job: &Job<'_>,
    ) -> Result<(), Fault> {
        let comparer = &Rules::current(&mut self.rules, job.repository, &self.index)?.comparer;
        let staged = self.staged.as_ref().ok();
        for tracked in self.index.children(self.index.under(prefix), prefix.len()) {
            let Some(found) = names.get(tracked.name) else {
                names.insert(tracked.name.to_vec(), None);
                continue;
            };
            let entry = &tracked.entries[0];
            let path = self.index.path(entry);
            if !tracked.is_dir
                && found
                    .as_ref()
                    .is_some_and(|found| comparer.is_plainly_same(&self.index, entry, found))
                && !self.status.tracked.contains_key(path)
                && staged.is_none_or(|staged| !staged.contains_key(path))
            {
                names.remove(tracked.name);
            }
        }
        Ok(())
    }
}

/// Adds every name in a folder but `.git`.
fn read_folder(place: &Path, names: &mut Names) -> io::Result<()> {
    for entry in fs::read_dir(place)? {
        let entry = entry?;
        let name = entry.file_name().into_encoded_bytes();
        match entry.metadata() {
            _ if name == b".git" => {}
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            found => _ = names.insert(name, found.ok()),
        }
    }
    Ok(())
}

fn unslashed(prefix: &[u8]) -> &[u8] {
    prefix.strip_suffix(b"/").unwrap_or(prefix)
}
