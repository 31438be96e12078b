//! Which folder a path is, in terms that a rename keeps.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use planpin_base::files::Stamp;
use serde::{Deserialize, Serialize};

/// By worktree root.
pub(super) type Folders = BTreeMap<PathBuf, Folder>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Folder {
    pub identity: Identity,
    pub repo: PathBuf,
    /// When the repository was made, by a file that git never writes again.
    pub repo_born: Option<SystemTime>,
}

/// A rename keeps this, and a copy does not. An inode alone would not do, since they are reused.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    inode: u64,
    pub born: SystemTime,
}

impl Identity {
    /// `None` where the filesystem keeps no time of creation.
    pub fn of(folder: &Path) -> Option<Self> {
        let metadata = fs::metadata(folder).ok()?;
        let born = metadata.created().ok().filter(|born| *born > SystemTime::UNIX_EPOCH)?;
        Some(Self { inode: Stamp::of(&metadata).identity.1, born })
    }
}

impl Folder {
    /// Whether `now`, at the same path, is still this folder. Some mounts renumber their inodes,
    /// and a container's overlay gives a folder a new time of creation at its first write.
    pub fn lives_on_as(&self, now: &Self) -> bool {
        self.identity.born == now.identity.born
            || match self.repo_born {
                Some(_) => self.repo_born == now.repo_born,
                None => self.identity.inode != 0 && self.identity.inode == now.identity.inode,
            }
    }
}
