//! One worktree's status, and the work that keeps it current.
//!
//! Work waits in two queues, of paths to check and of folders to list, so it can stop at a deadline
//! and go on later. The first reading is the same work, starting from the root folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::Path;
use std::time::Instant;

use planpin_base::files::Stamp;

use super::details::details;
use super::folders::{FolderKind, Folders, Listing};
use super::rows::{LazyRules, conflict};
use super::staged::{Detect, Differ, StagedChange, StagedChanges};
use super::tracking::{Shared, Tracking};
use super::untracked::Untracked;
use crate::error::{ReadError, Result};
use crate::index::GitIndex;
use crate::paths::{on_disk, prefix_of, split, under, without_slash};
use crate::repository::Repository;
use crate::status::{Row, SAME, ShowUntracked, Status};
use crate::uncommitted::{Uncommitted, Version};
use crate::watcher::reports_changes;

/// An edit of one of these changes the meaning of everything in its folder.
const RULE_FILES: [&[u8]; 3] = [b".gitignore", b".gitattributes", b".gitmodules"];
/// Past this, a list of every untracked file would outweigh the rest of the daemon.
const MAX_UNTRACKED: usize = 200_000;

pub struct Tree<Submodule> {
    pub status: Status,
    pub uncommitted: Uncommitted,
    submodules: BTreeMap<Vec<u8>, Submodule>,
    /// Paths to check.
    changed: BTreeSet<Vec<u8>>,
    folders: Folders,
    index: GitIndex,
    differ: Differ,
    staged: Result<StagedChanges>,
    untracked: Untracked,
    rules: LazyRules,
    /// Paths that only git can judge, each with the reason.
    doubts: BTreeMap<Vec<u8>, ReadError>,
    /// Paths marked with `git add --intent-to-add`.
    intended: BTreeSet<Vec<u8>>,
    /// Files with a second name, through which they can change without an event.
    linked: BTreeSet<Vec<u8>>,
}

/// What a step of work needs from outside the tree.
pub struct Step<'a> {
    pub repository: &'a Repository,
    pub shared: &'a mut Shared,
    pub deadline: Instant,
}

impl<Submodule: Tracking> Tree<Submodule> {
    pub fn new(repository: &Repository) -> Result<Self> {
        Ok(Self {
            status: Status::default(),
            uncommitted: Uncommitted::default(),
            submodules: BTreeMap::new(),
            changed: BTreeSet::new(),
            folders: Folders::new(&repository.worktree.root),
            index: read_index(repository)?,
            differ: Differ::default(),
            staged: Ok(StagedChanges::new()),
            untracked: Untracked::new(ShowUntracked::of(&repository.config)),
            rules: LazyRules::default(),
            doubts: BTreeMap::new(),
            intended: BTreeSet::new(),
            linked: BTreeSet::new(),
        })
    }

    /// Queues the work that an event at `path` calls for.
    pub fn note(&mut self, path: &[u8]) {
        let (folder, name) = split(path);
        let is_rule_file = RULE_FILES.contains(&name);
        if is_rule_file {
            self.rules.forget();
        }
        let target = if is_rule_file || name == b".git" { without_slash(folder) } else { path };
        self.changed.insert(target.to_vec());
    }

    /// Offers an event to the submodules, and says whether it concerned one.
    pub fn note_in_submodule(&mut self, place: &Path) -> bool {
        for (path, submodule) in &mut self.submodules {
            if submodule.note(place) {
                self.changed.insert(path.clone());
                return true;
            }
        }
        false
    }

    /// Queues what may have changed without an event.
    pub fn poll(&mut self) {
        self.changed.extend(self.linked.iter().cloned());
        self.changed.extend(self.folders.poll());
        for (path, submodule) in &mut self.submodules {
            if submodule.poll() {
                self.changed.insert(path.clone());
            }
        }
    }

    pub fn reload_index(&mut self, repository: &Repository) -> Result<()> {
        let index = read_index(repository)?;
        let differences = self.index.differences(&index);
        self.index = index;
        for path in differences {
            let (_, name) = split(&path);
            if RULE_FILES.contains(&name) {
                self.rules.forget();
                // A rule file's index entry counts only while the file is missing from the disk.
                if repository.worktree.metadata(&path).is_none() {
                    self.note(&path);
                }
            }
            self.changed.insert(path);
        }
        Ok(())
    }

    /// Compares the index with HEAD, after either has changed.
    pub fn restage(&mut self, repository: &Repository, deadline: Instant) -> Result<()> {
        let staged = self.differ.changes(repository, &self.index, deadline);
        if staged == Err(ReadError::Late) {
            return Err(ReadError::Late);
        }
        let none = StagedChanges::new();
        let old = self.staged.as_ref().unwrap_or(&none);
        let new = staged.as_ref().unwrap_or(&none);
        self.changed.extend(not_in(old, new).chain(not_in(new, old)));
        self.staged = staged;
        Ok(())
    }

    pub fn has_work(&self) -> bool {
        !self.changed.is_empty() || self.folders.has_queued()
    }

    /// Works through the queues. After running late, it can be called again.
    pub fn advance(&mut self, step: &mut Step<'_>) -> Result<()> {
        while self.has_work() {
            if Instant::now() >= step.deadline {
                return Err(ReadError::Late);
            }
            let Some(path) = self.changed.pop_first() else {
                self.list_some(step)?;
                continue;
            };
            if let Err(error) = self.recheck(&path, step) {
                self.changed.insert(path);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Fails with the reason why the status may differ from git's, if it may.
    pub fn ensure_exact(&self, repository: &Repository) -> Result<()> {
        if let Some(doubt) = self.staged.as_ref().err().or(self.doubts.values().next()) {
            return Err(doubt.clone());
        }
        if self.intended.is_empty() {
            return Ok(());
        }
        // Git pairs a file that is yet to be added with the one that it was renamed or copied from.
        let source_letters: &[u8] = match Detect::of(&repository.config) {
            Detect::Nothing => return Ok(()),
            Detect::Renames => b"D",
            Detect::Copies => b"DMT",
        };
        if self.status.tracked.values().any(|row| source_letters.contains(&row.unstaged)) {
            return Err(ReadError::failed("an unstaged rename is possible"));
        }
        Ok(())
    }

    pub fn is_ignored(
        &mut self,
        path: &[u8],
        is_dir: bool,
        repository: &Repository,
    ) -> Result<bool> {
        self.rules.get(repository, &self.index)?.ignores.cover(path, is_dir, repository)
    }

    pub fn lists_a_submodule(&self) -> bool {
        self.submodules.keys().any(|path| self.status.tracked.contains_key(path))
    }

    pub fn watches(&self) -> usize {
        self.folders.watches() + self.submodules.values().map(Submodule::watches).sum::<usize>()
    }

    pub fn unwatch(mut self, shared: &mut Shared) -> Result<()> {
        self.drop_submodules(b"", shared)?;
        self.folders.unwatch(&mut shared.watcher)
    }

    /// Reads a changed path again, with everything below it.
    fn recheck(&mut self, path: &[u8], step: &mut Step<'_>) -> Result<()> {
        if path.is_empty() {
            self.forget(b"", step.shared)?;
            self.folders.queue(Vec::new(), FolderKind::Plain);
            return Ok(());
        }
        let (folder, _) = split(path);
        let (parent, found) = match self.folders.own_kind(folder) {
            Some(kind) => (kind, step.repository.worktree.metadata(path)),
            // Outside the watched folders, nothing is there for git to see.
            None => (FolderKind::Ignored, None),
        };
        let is_followed_submodule = found.as_ref().is_some_and(Metadata::is_dir)
            && self.index.is_submodule(path)
            && self.submodules.get(path).is_some_and(|submodule| !submodule.needs_restart());
        if !is_followed_submodule {
            self.forget(&prefix_of(path), step.shared)?;
        }
        let linked_before = self.linked.len();
        self.check(path, found.as_ref(), parent, step)?;
        if self.linked.len() > linked_before {
            // The whole tree is read again, because a new link raises no event at the first name.
            self.changed.insert(Vec::new());
        }
        Ok(())
    }

    /// Drops what was learnt from the disk under `prefix`. Rows stay until their paths are checked.
    fn forget(&mut self, prefix: &[u8], shared: &mut Shared) -> Result<()> {
        self.doubts.remove(prefix);
        if !self.folders.knows(prefix) {
            return Ok(());
        }
        self.drop_submodules(prefix, shared)?;
        self.folders.forget(prefix, &mut shared.watcher)?;
        self.doubts.extract_if(under(prefix), |_, _| true).for_each(drop);
        self.linked.extract_if(under(prefix), |_| true).for_each(drop);
        for path in self.untracked.take(prefix, &self.index, &mut self.status.untracked) {
            let is_staged = self.staged_change(&path).is_some();
            self.uncommitted.set(&path, is_staged.then_some(Version::NameOnly));
        }
        Ok(())
    }

    fn drop_submodules(&mut self, prefix: &[u8], shared: &mut Shared) -> Result<()> {
        let within = self.submodules.extract_if(.., |path, _| prefix_of(path).starts_with(prefix));
        for (_, submodule) in within {
            submodule.unwatch(shared)?;
        }
        Ok(())
    }

    /// Watches before listing, so that a change is either in the listing or in an event.
    fn list_some(&mut self, step: &mut Step<'_>) -> Result<()> {
        let batch = self.folders.watch_some(&mut step.shared.watcher)?;
        // Rule files are read again, because a folder may have come with some that raised no event.
        self.rules.rewind(step.repository)?;
        for (prefix, kind) in batch {
            self.list(&prefix, kind, step)?;
        }
        if self.untracked.count() > MAX_UNTRACKED {
            return Err(ReadError::failed(format_args!(
                "more than {MAX_UNTRACKED} files are untracked"
            )));
        }
        Ok(())
    }

    fn list(&mut self, prefix: &[u8], kind: FolderKind, step: &mut Step<'_>) -> Result<()> {
        let has_tracked = self.index.holds(prefix);
        if !prefix.is_empty() && !has_tracked && self.folders.repository_in(prefix).is_some() {
            self.folders.mark_foreign(prefix);
            self.untracked.set(prefix, true, &self.index, &mut self.status.untracked);
            self.uncommitted.set(prefix, Some(Version::NameOnly));
            return Ok(());
        }
        let mut listing = Listing::new();
        if let Err(error) = self.folders.read(prefix, &mut listing)
            && has_tracked
        {
            self.doubts.insert(prefix.to_vec(), error.into());
        }
        self.match_with_index(prefix, &mut listing, step.repository)?;
        for (name, found) in listing {
            let path = [prefix, &name].concat();
            match self.check(&path, found.as_ref(), kind, step) {
                Err(ReadError::Late) => {
                    self.changed.insert(path);
                }
                result => result?,
            }
        }
        Ok(())
    }

    /// Adds the tracked names that are missing, and drops those that need no closer look.
    fn match_with_index(
        &mut self,
        prefix: &[u8],
        listing: &mut Listing,
        repository: &Repository,
    ) -> Result<()> {
        let comparer = &self.rules.get(repository, &self.index)?.comparer;
        for tracked in self.index.children(self.index.under(prefix), prefix.len()) {
            let Some(found) = listing.get(tracked.name) else {
                listing.insert(tracked.name.to_vec(), None);
                continue;
            };
            let entry = &tracked.entries[0];
            let path = self.index.path(entry);
            if !tracked.is_dir
                && let Some(found) = found
                && comparer.is_plainly_same(&self.index, entry, found)
                && !self.status.tracked.contains_key(path)
                && !self.staged.as_ref().is_ok_and(|staged| staged.contains_key(path))
            {
                listing.remove(tracked.name);
            }
        }
        Ok(())
    }

    /// Judges `path`, where `found` is, and sees to whatever is or should be below it.
    fn check(
        &mut self,
        path: &[u8],
        found: Option<&Metadata>,
        parent: FolderKind,
        step: &mut Step<'_>,
    ) -> Result<()> {
        match found.filter(|found| found.is_dir()) {
            Some(_) if self.index.is_submodule(path) => self.follow_submodule(path, step)?,
            Some(folder) => self.queue_folder(path, folder, parent, step)?,
            None => self.check_missing(&prefix_of(path), step)?,
        }
        self.judge(path, found, parent, step)
    }

    /// Brings a submodule up to date, and starts following it if it is new and checked out.
    fn follow_submodule(&mut self, path: &[u8], step: &mut Step<'_>) -> Result<()> {
        let submodule = match self.submodules.get_mut(path) {
            Some(submodule) => submodule,
            None => {
                let prefix = prefix_of(path);
                self.folders.watch_foreign(&prefix, &mut step.shared.watcher)?;
                let Some(worktree) = self.folders.repository_in(&prefix) else { return Ok(()) };
                let environment = &step.repository.environment;
                let opened = Submodule::open(&worktree, environment, step.shared, step.deadline)?;
                // Its own watches now report on its `.git`.
                self.folders.stop_polling(&prefix);
                self.submodules.entry(path.to_vec()).or_insert(opened)
            }
        };
        submodule.advance(step.shared, step.deadline)?;
        if submodule.needs_restart() {
            self.changed.insert(path.to_vec());
        }
        Ok(())
    }

    /// Queues a folder that has been found, unless git has no reason to look into it.
    fn queue_folder(
        &mut self,
        path: &[u8],
        found: &Metadata,
        parent: FolderKind,
        step: &Step<'_>,
    ) -> Result<()> {
        let prefix = prefix_of(path);
        let is_ignored = parent == FolderKind::Ignored || self.hides_untracked(path, true, step)?;
        if is_ignored && !self.index.holds(&prefix) {
            return Ok(());
        }
        if Stamp::of(found).device() != step.shared.device
            && !reports_changes(&on_disk(&step.repository.worktree.root, path))
        {
            return Err(ReadError::failed(
                "a folder is on a filesystem that may not report changes",
            ));
        }
        if self.index.at(&prefix).is_empty() {
            let kind = if is_ignored { FolderKind::Ignored } else { FolderKind::Plain };
            self.folders.queue(prefix, kind);
        } else {
            let doubt = ReadError::failed("a folder outside the sparse index is present");
            self.doubts.insert(prefix, doubt);
        }
        Ok(())
    }

    /// Judges the tracked files under `prefix`, where there is no folder of ours.
    fn check_missing(&mut self, prefix: &[u8], step: &Step<'_>) -> Result<()> {
        let entries = self.index.under(prefix);
        let paths: Vec<_> = entries.iter().map(|entry| self.index.path(entry).to_vec()).collect();
        for path in paths {
            self.judge(&path, None, FolderKind::Ignored, step)?;
        }
        Ok(())
    }

    /// Sets one path's line in the status, and its place among the uncommitted files.
    fn judge(
        &mut self,
        path: &[u8],
        found: Option<&Metadata>,
        parent: FolderKind,
        step: &Step<'_>,
    ) -> Result<()> {
        let row = self.row(path, found, step)?;
        let is_tracked = !self.index.at(path).is_empty();
        let is_untracked = !is_tracked
            && parent == FolderKind::Plain
            && found.is_some_and(|found| found.is_file() || found.is_symlink())
            && !self.hides_untracked(path, false, step)?;
        self.untracked.set(path, is_untracked, &self.index, &mut self.status.untracked);

        let has_line = row.staged != SAME || row.unstaged != SAME;
        let is_gone = if is_tracked { row.is_deleted_on_disk() } else { !is_untracked };
        let version = if !has_line && !is_untracked && self.staged_change(path).is_none() {
            None
        } else if is_gone {
            Some(Version::NameOnly)
        } else if let Some(submodule) = self.submodules.get(path) {
            Some(Version::Submodule(submodule.current_fingerprint()))
        } else if is_untracked {
            Some(Version::of_untracked(found))
        } else {
            Some(Version::of(found))
        };
        self.uncommitted.set(path, version);

        let is_linked = found.is_some_and(|found| details(found).has_other_names);
        set_member(&mut self.linked, path, is_linked && (is_tracked || is_untracked));
        set_member(&mut self.intended, path, row.unstaged == b'A');
        if has_line {
            self.status.tracked.insert(path.to_vec(), row);
        } else {
            self.status.tracked.remove(path);
        }
        Ok(())
    }

    /// The path's line. Where only git can tell its second letter, that is noted as a doubt.
    fn row(&mut self, path: &[u8], found: Option<&Metadata>, step: &Step<'_>) -> Result<Row> {
        self.doubts.remove(path);
        let mut row = Row { staged: SAME, unstaged: SAME, from: None };
        if let Some(change) = self.staged_change(path) {
            row.staged = change.code.unwrap_or(SAME);
            row.from = change.from.clone();
        }
        match self.letters(path, row.staged, found, step) {
            Ok(letters) => [row.staged, row.unstaged] = letters,
            Err(ReadError::Late) => return Err(ReadError::Late),
            Err(doubt) => {
                self.doubts.insert(path.to_vec(), doubt);
            }
        }
        Ok(row)
    }

    fn letters(
        &mut self,
        path: &[u8],
        staged: u8,
        found: Option<&Metadata>,
        step: &Step<'_>,
    ) -> Result<[u8; 2]> {
        let Step { repository, deadline, .. } = *step;
        match self.index.at(path) {
            [] => Ok([staged, SAME]),
            [entry] if entry.stage_raw() == 0 => {
                let rules = self.rules.get(repository, &self.index)?;
                let submodule = self.submodules.get(path);
                let unstaged =
                    rules.unstaged(repository, &self.index, entry, found, submodule, deadline)?;
                Ok([staged, unstaged])
            }
            _ if found.is_some_and(Metadata::is_dir) => {
                Err(ReadError::failed("a conflict involves a folder"))
            }
            stages => Ok(conflict(stages)),
        }
    }

    fn staged_change(&self, path: &[u8]) -> Option<&StagedChange> {
        self.staged.as_ref().ok()?.get(path)
    }

    fn hides_untracked(&mut self, path: &[u8], is_dir: bool, step: &Step<'_>) -> Result<bool> {
        Ok(self.untracked.show == ShowUntracked::No
            || self.is_ignored(path, is_dir, step.repository)?)
    }
}

fn read_index(repository: &Repository) -> Result<GitIndex> {
    GitIndex::read(&repository.worktree, repository.gix().object_hash())
}

/// The paths whose change in `these` is missing or different in `those`.
fn not_in<'a>(these: &'a StagedChanges, those: &'a StagedChanges) -> impl Iterator<Item = Vec<u8>> {
    let differing = these.iter().filter(|&(path, change)| those.get(path) != Some(change));
    differing.map(|(path, _)| path.clone())
}

fn set_member(set: &mut BTreeSet<Vec<u8>>, path: &[u8], is_member: bool) {
    if is_member {
        set.insert(path.to_vec());
    } else {
        set.remove(path);
    }
}
