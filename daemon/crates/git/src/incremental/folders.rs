//! Which folders of a worktree are watched, and which are waiting to be. Each is known by its prefix.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::paths::{on_disk, under, without_slash};
use crate::watcher::Watcher;
use crate::worktree::Worktree;

/// Folders watched in one exchange with the watcher's thread, and listed between looks at the time.
const BATCH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum FolderKind {
    Plain,
    /// Ignored, and watched for its tracked files alone.
    Ignored,
    /// Another repository's, and watched for its `.git` alone.
    Foreign,
}

pub struct Folders {
    root: PathBuf,
    /// Folders to watch and list.
    queued: BTreeMap<Vec<u8>, FolderKind>,
    /// Each is a real folder, reached through no link.
    watched: BTreeMap<Vec<u8>, FolderKind>,
    /// Whether each folder with a `.git` is a repository. Files that are not watched decide that.
    with_dot_git: BTreeMap<Vec<u8>, bool>,
}

/// The names in one folder, each with its metadata unless it has gone.
pub type Listing = HashMap<Vec<u8>, Option<Metadata>>;

impl Folders {
    /// Starts with the root in the queue.
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            queued: BTreeMap::from([(Vec::new(), FolderKind::Plain)]),
            watched: BTreeMap::new(),
            with_dot_git: BTreeMap::new(),
        }
    }

    pub fn queue(&mut self, prefix: Vec<u8>, kind: FolderKind) {
        self.queued.insert(prefix, kind);
    }

    pub fn has_queued(&self) -> bool {
        !self.queued.is_empty()
    }

    pub fn knows(&self, prefix: &[u8]) -> bool {
        self.queued.contains_key(prefix) || self.watched.contains_key(prefix)
    }

    pub fn watches(&self) -> usize {
        self.watched.len()
    }

    /// The kind of a watched folder, unless it is another repository's.
    pub fn own_kind(&self, prefix: &[u8]) -> Option<FolderKind> {
        self.watched.get(prefix).copied().filter(|&kind| kind != FolderKind::Foreign)
    }

    /// Watches some of the queued folders, and returns them to be listed.
    pub fn watch_some(&mut self, watcher: &mut Watcher) -> Result<Vec<(Vec<u8>, FolderKind)>> {
        let batch: Vec<_> = std::iter::from_fn(|| self.queued.pop_first()).take(BATCH).collect();
        watcher.watch(batch.iter().map(|(prefix, _)| place(&self.root, prefix)))?;
        self.watched.extend(batch.iter().cloned());
        Ok(batch)
    }

    pub fn watch_foreign(&mut self, prefix: &[u8], watcher: &mut Watcher) -> Result<()> {
        watcher.watch([place(&self.root, prefix)])?;
        self.mark_foreign(prefix);
        Ok(())
    }

    pub fn mark_foreign(&mut self, prefix: &[u8]) {
        self.watched.insert(prefix.to_vec(), FolderKind::Foreign);
    }

    /// Drops every folder under `prefix`, and its watch.
    pub fn forget(&mut self, prefix: &[u8], watcher: &mut Watcher) -> Result<()> {
        self.queued.extract_if(under(prefix), |_, _| true).for_each(drop);
        self.with_dot_git.extract_if(under(prefix), |_, _| true).for_each(drop);
        let dropped = self.watched.extract_if(under(prefix), |_, _| true);
        watcher.unwatch(dropped.map(|(prefix, _)| place(&self.root, &prefix)))
    }

    /// Stops watching every folder but the root, which a submodule shares with its parent.
    pub fn unwatch(mut self, watcher: &mut Watcher) -> Result<()> {
        self.watched.remove([].as_slice());
        self.forget(b"", watcher)
    }

    /// The repository in a watched folder. While a `.git` is there, [`Self::poll`] asks again.
    pub fn repository_in(&mut self, prefix: &[u8]) -> Option<Worktree> {
        let place = place(&self.root, prefix);
        fs::symlink_metadata(place.join(".git")).ok()?;
        let worktree = Worktree::at(&place);
        self.with_dot_git.insert(prefix.to_vec(), worktree.is_some());
        worktree
    }

    pub fn stop_polling(&mut self, prefix: &[u8]) {
        self.with_dot_git.remove(prefix);
    }

    /// The paths of the folders that have become, or have ceased to be, repositories.
    pub fn poll(&self) -> impl Iterator<Item = Vec<u8>> {
        self.with_dot_git.iter().filter_map(|(prefix, &was_repository)| {
            let is_repository = Worktree::at(&on_disk(&self.root, prefix)).is_some();
            (is_repository != was_repository).then(|| without_slash(prefix).to_vec())
        })
    }

    /// Adds every name in a folder but `.git`. After an error, the names read so far stay.
    pub fn read(&self, prefix: &[u8], listing: &mut Listing) -> io::Result<()> {
        for entry in fs::read_dir(on_disk(&self.root, prefix))? {
            let entry = entry?;
            let name = entry.file_name().into_encoded_bytes();
            if name == b".git" {
                continue;
            }
            let found = match entry.metadata() {
                Ok(metadata) => Some(metadata),
                Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                Err(error) => return Err(error),
            };
            listing.insert(name, found);
        }
        Ok(())
    }
}

fn place(root: &Path, prefix: &[u8]) -> PathBuf {
    on_disk(root, without_slash(prefix))
}
