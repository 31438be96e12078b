//! Looking up git's index by path and by folder, and comparing two of them. Everything is pure.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use gix::bstr::ByteSlice;
use gix::index::{Entry, State};

pub struct Index(pub State);

/// One name in a folder, with the entries at it or below it.
pub struct Child<'a> {
    pub name: &'a [u8],
    pub is_dir: bool,
    pub entries: &'a [Entry],
}

impl Index {
    pub fn path(&self, entry: &Entry) -> &[u8] {
        entry.path(&self.0)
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
        let (mut before, mut after) = (self.0.entries(), new.0.entries());
        loop {
            let (path, order) = match (before.first(), after.first()) {
                (None, None) => return found,
                (Some(old), None) => (self.path(old), Ordering::Less),
                (None, Some(fresh)) => (new.path(fresh), Ordering::Greater),
                (Some(old), Some(fresh)) => match self.path(old).cmp(new.path(fresh)) {
                    Ordering::Greater => (new.path(fresh), Ordering::Greater),
                    order => (self.path(old), order),
                },
            };
            let old = order.is_le().then(|| before.split_off_first()).flatten();
            let fresh = order.is_ge().then(|| after.split_off_first()).flatten();
            if old.zip(fresh).is_some_and(|(old, fresh)| same(old, fresh)) {
                continue;
            }
            // A sparse index names a whole folder with a final slash.
            found.insert(path.strip_suffix(b"/").unwrap_or(path).to_vec());
            if order.is_ne() {
                let flipped = |&at: &usize| self.holds(&path[..=at]) != new.holds(&path[..=at]);
                let topmost = path.rfind_iter("/").take_while(flipped).last();
                found.extend(topmost.map(|at| path[..at].to_vec()));
            }
        }
    }

    fn starting_at(&self, path: &[u8]) -> &[Entry] {
        let entries = self.0.entries();
        &entries[entries.partition_point(|entry| self.path(entry) < path)..]
    }
}

fn same(a: &Entry, b: &Entry) -> bool {
    a.stat == b.stat && a.id == b.id && a.mode == b.mode && a.flags == b.flags
}
