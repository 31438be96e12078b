//! A status that is kept current by checking only the paths that changed.
//!
//! Work waits in two queues, so it can stop at a deadline and go on later. The first reading is
//! the same work, starting from the root folder. `folders` finds what is on disk, and `rows` judges
//! each path.

mod folders;
mod rows;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Instant;

use gix::bstr::ByteSlice;

use super::compare::Comparer;
use super::index::Index;
use super::staged::{Changes, Detect, Differ};
use super::submodule::Modules;
use super::tracker::{Shared, Tracker};
use super::untracked::Untracked;
use crate::git::repository::Repository;
use crate::git::rules::Ignores;
use crate::git::scan::read_index;
use crate::git::status::{ShowUntracked, Status};
use crate::git::uncommitted::Uncommitted;
use crate::git::{Fault, Worktree, child, on_disk};
use planpin_base::files::Stamp;

/// An edit of one of these changes the meaning of everything in its folder.
const RULE_FILES: [&[u8]; 3] = [b".gitignore", b".gitattributes", b".gitmodules"];

pub struct Tree {
    pub status: Status,
    pub uncommitted: Uncommitted,
    pub submodules: BTreeMap<Vec<u8>, Tracker>,
    /// Paths to check.
    pub changed: BTreeSet<Vec<u8>>,
    /// Folders to watch and list. Here and in `folders`, a path ends in a slash or is empty.
    unlisted: BTreeMap<Vec<u8>, Folder>,
    /// The watched folders. Each is a real folder, reached through no link.
    folders: BTreeMap<Vec<u8>, Folder>,
    index: Index,
    index_stamp: Option<Stamp>,
    differ: Differ,
    staged: Result<Changes, Fault>,
    untracked: Untracked,
    /// Dropped when a rule file changes, and read again when needed.
    rules: Option<Rules>,
    /// Paths that only git can judge.
    doubts: BTreeMap<Vec<u8>, Fault>,
    /// Paths marked with `git add --intent-to-add`.
    intended: BTreeSet<Vec<u8>>,
    /// Files with a second name, through which they can change without an event.
    linked: BTreeSet<Vec<u8>>,
    /// Whether each folder with a `.git` is a repository, which unwatched files decide.
    nested: BTreeMap<Vec<u8>, bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Folder {
    Plain,
    /// Ignored, and watched for its tracked files alone.
    Ignored,
    /// Another repository's, and watched for its `.git` alone.
    Foreign,
}

struct Rules {
    ignores: Ignores,
    comparer: Comparer,
    modules: Result<Modules, Fault>,
}

/// What a step of work needs from outside the tree.
pub struct Job<'a> {
    pub repository: &'a Repository,
    pub shared: &'a mut Shared,
    pub deadline: Instant,
}

impl Tree {
    pub fn new(repository: &Repository) -> Result<Self, Fault> {
        let (index, index_stamp) = load(repository)?;
        Ok(Self {
            status: Status::default(),
            uncommitted: Uncommitted::default(),
            submodules: BTreeMap::new(),
            changed: BTreeSet::new(),
            unlisted: BTreeMap::from([(Vec::new(), Folder::Plain)]),
            folders: BTreeMap::new(),
            index,
            index_stamp,
            differ: Differ::default(),
            staged: Ok(Changes::new()),
            untracked: Untracked {
                files: BTreeSet::new(),
                show: ShowUntracked::of(&repository.settings),
            },
            rules: None,
            doubts: BTreeMap::new(),
            intended: BTreeSet::new(),
            linked: BTreeSet::new(),
            nested: BTreeMap::new(),
        })
    }

    /// Queues the work that an event at `path` calls for.
    pub fn note(&mut self, path: &[u8]) {
        let (folder, name) = split(path);
        let is_rule_file = RULE_FILES.contains(&name);
        if is_rule_file {
            self.rules = None;
        }
        let whole_folder = is_rule_file || name == b".git";
        let target = if whole_folder { folder.strip_suffix(b"/").unwrap_or(folder) } else { path };
        self.changed.insert(target.to_vec());
    }

    /// Queues what may have changed without an event.
    pub fn poll(&mut self, worktree: &Worktree) {
        self.changed.extend(self.linked.iter().cloned());
        for (prefix, &was_repository) in &self.nested {
            if Worktree::at(&on_disk(&worktree.root, prefix)).is_some() != was_repository {
                self.changed.insert(prefix[..prefix.len() - 1].to_vec());
            }
        }
        for (path, submodule) in &mut self.submodules {
            if submodule.poll() {
                self.changed.insert(path.clone());
            }
        }
    }

    pub fn reload_index(&mut self, repository: &Repository) -> Result<(), Fault> {
        let (index, stamp) = load(repository)?;
        let differences = self.index.differences(&index);
        (self.index, self.index_stamp) = (index, stamp);
        for path in differences {
            // A rule file's index entry counts only while the file is missing from the disk.
            if RULE_FILES.contains(&split(&path).1) {
                self.rules = None;
                if fs::symlink_metadata(on_disk(&repository.worktree.root, &path)).is_err() {
                    self.note(&path);
                }
            }
            self.changed.insert(path);
        }
        Ok(())
    }

    /// Compares the index with HEAD, after either has changed.
    pub fn restage(&mut self, repository: &Repository, deadline: Instant) -> Result<(), Fault> {
        let staged = self.differ.changes(repository, (&self.index, self.index_stamp), deadline);
        if staged == Err(Fault::Late) {
            return Err(Fault::Late);
        }
        let none = Changes::new();
        let [old, new] = [&self.staged, &staged].map(|staged| staged.as_ref().unwrap_or(&none));
        for (one, other) in [(old, new), (new, old)] {
            let differing = one.iter().filter(|&(path, change)| other.get(path) != Some(change));
            self.changed.extend(differing.map(|(path, _)| path.clone()));
        }
        self.staged = staged;
        Ok(())
    }

    pub fn has_work(&self) -> bool {
        !self.changed.is_empty() || !self.unlisted.is_empty()
    }

    /// Works through the queues. After [`Fault::Late`] it can be called again.
    pub fn advance(&mut self, job: &mut Job<'_>) -> Result<(), Fault> {
        while self.has_work() {
            if Instant::now() >= job.deadline {
                return Err(Fault::Late);
            }
            let Some(path) = self.changed.pop_first() else {
                self.list_some(job)?;
                continue;
            };
            if let Err(fault) = self.recheck(&path, job) {
                self.changed.insert(path);
                return Err(fault);
            }
        }
        Ok(())
    }

    /// Why the status may differ from git's, if it may.
    pub fn doubt(&self, repository: &Repository) -> Option<Fault> {
        if let Some(fault) = self.staged.as_ref().err().or(self.doubts.values().next()) {
            return Some(fault.clone());
        }
        // Git pairs a file that is yet to be added with the one that it was renamed or copied from.
        let sources: &[u8] = match Detect::of(&repository.settings) {
            _ if self.intended.is_empty() => return None,
            Detect::Nothing => return None,
            Detect::Renames => b"D",
            Detect::Copies => b"DMT",
        };
        let may_pair = self.status.tracked.values().any(|row| sources.contains(&row.unstaged));
        may_pair.then(|| Fault::failed("an unstaged rename is possible"))
    }

    pub fn is_ignored(&mut self, repository: &Repository, path: &[u8]) -> Result<bool, Fault> {
        Rules::current(&mut self.rules, repository, &self.index)?.ignores.cover(
            path,
            false,
            &repository.history.repo,
        )
    }

    pub fn watches(&self) -> usize {
        self.folders.len() + self.submodules.values().map(Tracker::watches).sum::<usize>()
    }

    /// Stops watching every folder but the root, which a submodule shares with its parent.
    pub fn unwatch(mut self, worktree: &Worktree, shared: &mut Shared) -> Result<(), Fault> {
        self.folders.remove([].as_slice());
        self.unwatch_under(b"", worktree, shared)
    }

    fn recheck(&mut self, path: &[u8], job: &mut Job<'_>) -> Result<(), Fault> {
        if path.is_empty() {
            self.forget(b"", job)?;
            self.unlisted.insert(Vec::new(), Folder::Plain);
            return Ok(());
        }
        // Outside the watched folders, nothing is there for git to see.
        let parent =
            self.folders.get(split(path).0).copied().filter(|&kind| kind != Folder::Foreign);
        let place = on_disk(&job.repository.worktree.root, path);
        let found = parent.and_then(|_| fs::symlink_metadata(place).ok());
        let is_dir = found.as_ref().is_some_and(|found| found.is_dir());
        let is_submodule = matches!(self.index.at(path), [entry] if entry.mode.is_submodule());
        let intact = self.submodules.get(path).is_some_and(|submodule| !submodule.is_broken);
        if !(is_dir && is_submodule && intact) {
            self.forget(&child(path, b""), job)?;
        }
        let linked_before = self.linked.len();
        self.check(path, found.as_ref(), parent.unwrap_or(Folder::Ignored), job)?;
        if self.linked.len() > linked_before {
            // Making a link raises no event at the file's first name, so that has to be found.
            self.changed.insert(Vec::new());
        }
        Ok(())
    }
}

impl Rules {
    fn current<'a>(
        slot: &'a mut Option<Self>,
        repository: &Repository,
        index: &Index,
    ) -> Result<&'a mut Self, Fault> {
        Ok(match slot {
            Some(rules) => rules,
            None => slot.insert(Self {
                ignores: Ignores::new(repository, &index.0)?,
                comparer: Comparer::new(repository, index)?,
                modules: Modules::read(repository, index),
            }),
        })
    }
}

fn load(repository: &Repository) -> Result<(Index, Option<Stamp>), Fault> {
    let stamp = Stamp::at(&repository.worktree.git_dir.join("index"));
    Ok((Index(read_index(&repository.worktree, repository.history.repo.object_hash())?), stamp))
}

/// The folder, with its slash, and the name.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}
