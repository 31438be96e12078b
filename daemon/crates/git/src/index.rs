//! Git's index: looking it up by path and by folder, and comparing two of them.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use gix::bstr::ByteSlice;
use gix::index::{Entry, State};
use planpin_base::files::Stamp;

use crate::error::Result;
use crate::paths::without_slash;
use crate::worktree::Worktree;

pub struct GitIndex {
    pub state: State,
    /// The stamp that the file had before it was read.
    stamp: Option<Stamp>,
}

/// One name in a folder, with the entries at it or below it.
pub struct Child<'a> {
    pub name: &'a [u8],
    pub is_dir: bool,
    pub entries: &'a [Entry],
}

impl GitIndex {
    /// Reads the index without checking its checksum, as git does. A new repository has none.
    pub fn read(worktree: &Worktree, hash: gix::hash::Kind) -> Result<Self> {
        let path = worktree.git_dir.join("index");
        let stamp = Stamp::at(&path);
        if stamp.is_none() && !path.try_exists()? {
            return Ok(Self { state: State::new(hash), stamp });
        }
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        Ok(Self { state: gix::index::File::at(path, hash, true, options)?.into(), stamp })
    }

    /// Whether the file is still the one that was read.
    pub fn is_current(&self, worktree: &Worktree) -> bool {
        Stamp::at(&worktree.git_dir.join("index")) == self.stamp
    }

    pub fn is_submodule(&self, path: &[u8]) -> bool {
        matches!(self.at(path), [entry] if entry.mode.is_submodule())
    }

    pub fn path(&self, entry: &Entry) -> &[u8] {
        entry.path(&self.state)
    }

    /// One entry, none, or the stages of a conflict.
    pub fn at(&self, path: &[u8]) -> &[Entry] {
        let rest = self.starting_at(path);
        &rest[..rest.iter().take_while(|entry| self.path(entry) == path).count()]
    }

    /// The entries whose paths start with `prefix`, which is empty or ends in a slash.
    pub fn under(&self, prefix: &[u8]) -> &[Entry] {
        let rest = self.starting_at(prefix);
        &rest[..rest.partition_point(|entry| self.path(entry).starts_with(prefix))]
    }

    pub fn holds(&self, prefix: &[u8]) -> bool {
        self.starting_at(prefix).first().is_some_and(|entry| self.path(entry).starts_with(prefix))
    }

    /// Groups `entries`, which share a prefix of this length, by the name that follows it.
    pub fn children<'a>(
        &'a self,
        mut entries: &'a [Entry],
        prefix: usize,
    ) -> impl Iterator<Item = Child<'a>> {
        std::iter::from_fn(move || {
            let path = self.path(entries.first()?);
            let slash = path[prefix..].find_byte(b'/').map(|at| prefix + at);
            let count = match slash {
                Some(at) => entries.partition_point(|e| self.path(e).starts_with(&path[..=at])),
                None => entries.iter().take_while(|entry| self.path(entry) == path).count(),
            };
            let name = &path[prefix..slash.unwrap_or(path.len())];
            Some(Child {
                name,
                is_dir: slash.is_some(),
                entries: entries.split_off(..count.max(1))?,
            })
        })
    }

    /// The paths whose entries differ, and the folders that gained a first or lost a last entry.
    pub fn differences(&self, new: &Self) -> BTreeSet<Vec<u8>> {
        let mut found = BTreeSet::new();
        let mut before = self.state.entries();
        let mut after = new.state.entries();
        // Both lists are sorted, so they are walked side by side.
        loop {
            let order = match (before.first(), after.first()) {
                (None, None) => return found,
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(fresh)) => self.path(old).cmp(new.path(fresh)),
            };
            match order {
                Ordering::Less => {
                    self.note_lone_path(new, self.path(&before[0]), &mut found);
                    before = &before[1..];
                }
                Ordering::Greater => {
                    self.note_lone_path(new, new.path(&after[0]), &mut found);
                    after = &after[1..];
                }
                Ordering::Equal => {
                    if !same(&before[0], &after[0]) {
                        found.insert(without_slash(self.path(&before[0])).to_vec());
                    }
                    before = &before[1..];
                    after = &after[1..];
                }
            }
        }
    }

    /// Adds a path that only one index has, and the topmost of its folders that only one has.
    fn note_lone_path(&self, other: &Self, path: &[u8], found: &mut BTreeSet<Vec<u8>>) {
        // A sparse index names a whole folder with a final slash.
        found.insert(without_slash(path).to_vec());
        let prefixes = path.rfind_iter("/").map(|slash| &path[..=slash]);
        let lone = prefixes.take_while(|prefix| self.holds(prefix) != other.holds(prefix));
        if let Some(topmost) = lone.last() {
            found.insert(without_slash(topmost).to_vec());
        }
    }

    fn starting_at(&self, path: &[u8]) -> &[Entry] {
        let entries = self.state.entries();
        &entries[entries.partition_point(|entry| self.path(entry) < path)..]
    }
}

fn same(a: &Entry, b: &Entry) -> bool {
    a.stat == b.stat && a.id == b.id && a.mode == b.mode && a.flags == b.flags
}
