//! Judging one path: its line in the status, and its place among the uncommitted files.

use std::collections::BTreeSet;
use std::fs::Metadata;

use gix::index::Entry;

use super::{Folder, Job, Rules, Tree};
use crate::git::status::{Row, SAME};
use crate::git::uncommitted::Version;
use crate::git::{Fault, Worktree, child, on_disk};
use crate::watch::compare::conflict;
use crate::watch::platform::details;
use crate::watch::staged::Change;
use crate::watch::submodule::Ignore;
use crate::watch::tracker::Tracker;

impl Tree {
    /// Judges `path`, where `found` is, and sees to whatever is or should be below it.
    pub(super) fn check(
        &mut self,
        path: &[u8],
        found: Option<&Metadata>,
        parent: Folder,
        job: &mut Job<'_>,
    ) -> Result<(), Fault> {
        match found.filter(|found| found.is_dir()) {
            Some(_) if matches!(self.index.at(path), [entry] if entry.mode.is_submodule()) => {
                self.follow_submodule(path, job)?;
            }
            Some(folder) => self.enter(path, folder, parent, job)?,
            None => self.check_missing(&child(path, b""), job)?,
        }
        self.judge(path, found, parent, job)
    }

    pub(super) fn judge(
        &mut self,
        path: &[u8],
        found: Option<&Metadata>,
        parent: Folder,
        job: &mut Job<'_>,
    ) -> Result<(), Fault> {
        self.doubts.remove(path);
        let change = self.staged_change(path).cloned();
        let (staged, from) =
            change.clone().map_or((SAME, None), |c| (c.code.unwrap_or(SAME), c.from));
        let is_tracked = !self.index.at(path).is_empty();
        let [staged, unstaged] = match self.letters(path, staged, found, job) {
            Err(Fault::Late) => return Err(Fault::Late),
            Err(doubt) => {
                self.doubts.insert(path.to_vec(), doubt);
                [staged, SAME]
            }
            Ok(letters) => letters,
        };
        let is_untracked = !is_tracked
            && parent == Folder::Plain
            && found.is_some_and(|found| found.is_file() || found.is_symlink())
            && !self.hides_untracked(path, false, job)?;
        self.untracked.set(path, is_untracked, &self.index, &mut self.status.untracked);

        let has_row = [staged, unstaged] != [SAME; 2];
        if has_row {
            self.status.tracked.insert(path.to_vec(), Row { staged, unstaged, from });
        } else {
            self.status.tracked.remove(path);
        }
        let is_gone = !is_tracked || unstaged == b'D' && staged != b'U';
        let version = || match self.submodules.get(path) {
            _ if is_gone && !is_untracked => Version::NameOnly,
            Some(submodule) => Version::Submodule(submodule.fingerprint()),
            None => Version::of(found),
        };
        let version = (has_row || is_untracked || change.is_some()).then(version);
        self.uncommitted.set(path, version);

        let is_linked = found.is_some_and(|found| details(found).has_other_names);
        set_member(&mut self.linked, path, is_linked && (is_tracked || is_untracked));
        set_member(&mut self.intended, path, unstaged == b'A');
        Ok(())
    }

    pub(super) fn staged_change(&self, path: &[u8]) -> Option<&Change> {
        self.staged.as_ref().ok()?.get(path)
    }

    /// Both columns of the path's line. An error is a doubt.
    fn letters(
        &mut self,
        path: &[u8],
        staged: u8,
        found: Option<&Metadata>,
        job: &Job<'_>,
    ) -> Result<[u8; 2], Fault> {
        let is_dir = found.is_some_and(Metadata::is_dir);
        let entry = match self.index.at(path) {
            [] => return Ok([staged, SAME]),
            [entry] if entry.stage_raw() == 0 => entry,
            _ if is_dir => return Err(Fault::failed("a conflict involves a folder")),
            stages => return Ok(conflict(stages)),
        };
        let rules = Rules::current(&mut self.rules, job.repository, &self.index)?;
        let ignore = match &rules.modules {
            _ if !entry.mode.is_submodule() => Ignore::Nothing,
            modules => modules.as_ref().map_err(Fault::clone)?.ignore(path),
        };
        let unstaged = match found {
            _ if ignore == Ignore::All || rules.comparer.skips(entry, found.is_some()) => SAME,
            None => b'D',
            Some(found) if !is_dir => {
                rules.comparer.code(job.repository, &self.index, entry, found, job.deadline)?
            }
            Some(_) if entry.mode.is_submodule() => self
                .submodules
                .get(path)
                .map_or(Ok(SAME), |inner| submodule_code(inner, entry, ignore))?,
            Some(_) if Worktree::at(&on_disk(&job.repository.worktree.root, path)).is_some() => {
                return Err(Fault::failed("a repository has taken a file's name"));
            }
            Some(_) => b'D',
        };
        Ok([staged, unstaged])
    }

    /// Brings a submodule up to date, and starts following it if it is new and checked out.
    fn follow_submodule(&mut self, path: &[u8], job: &mut Job<'_>) -> Result<(), Fault> {
        let prefix = child(path, b"");
        if !self.submodules.contains_key(path) {
            let place = on_disk(&job.repository.worktree.root, path);
            job.shared.events.watch([place].into_iter())?;
            self.folders.insert(prefix.clone(), Folder::Foreign);
            let Some(worktree) = self.repository_in(&prefix, job) else { return Ok(()) };
            let environment = &job.repository.environment;
            let submodule = Tracker::open(&worktree, environment, job.shared, job.deadline)?;
            self.submodules.insert(path.to_vec(), submodule);
            // Its own watches now report on its `.git`.
            self.nested.remove(&prefix);
        }
        let Some(submodule) = self.submodules.get_mut(path) else { return Ok(()) };
        submodule.advance(job.shared, job.deadline)?;
        if submodule.is_broken {
            self.changed.insert(path.to_vec());
        }
        Ok(())
    }
}

fn submodule_code(submodule: &Tracker, entry: &Entry, ignore: Ignore) -> Result<u8, Fault> {
    let (tree, repository) = (&submodule.tree, &submodule.repository);
    if ignore < Ignore::Dirty {
        tree.doubt(repository).map_or(Ok(()), Err)?;
    }
    let is_dirty = match ignore {
        Ignore::Nothing => tree.status.total() > 0,
        // Git passes this setting down, so the rows of inner submodules may not count.
        Ignore::Untracked
            if tree.submodules.keys().any(|at| tree.status.tracked.contains_key(at)) =>
        {
            return Err(Fault::failed("an inner submodule has changes"));
        }
        Ignore::Untracked => !tree.status.tracked.is_empty(),
        Ignore::Dirty | Ignore::All => false,
    };
    Ok(if is_dirty || repository.head.is_some_and(|head| head != entry.id) { b'M' } else { SAME })
}

fn set_member(set: &mut BTreeSet<Vec<u8>>, path: &[u8], is_member: bool) {
    _ = if is_member { set.insert(path.to_vec()) } else { set.remove(path) };
}
