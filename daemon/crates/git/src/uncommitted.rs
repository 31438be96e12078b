//! The size and time of every uncommitted file, arranged so that no question visits them all.

use std::collections::{BTreeSet, HashMap};
use std::fs::Metadata;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::history::Count;

/// Past this many files a plan is stale by any setting.
const MAX_FILES: usize = 500;

/// One version of an uncommitted path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    File {
        size: u64,
        modified: Timestamp,
    },
    /// A file that git does not track. Tools leave such files behind, so it is no sign of work.
    Untracked {
        size: u64,
        modified: Timestamp,
    },
    /// A submodule, by its own fingerprint.
    Submodule(u64),
    /// A deleted file, or a repository nested in this one, which git does not look into.
    NameOnly,
}

impl Version {
    pub fn of(metadata: Option<&Metadata>) -> Self {
        match metadata.filter(|metadata| !metadata.is_dir()).map(Stamp::of) {
            Some(stamp) => Self::File { size: stamp.size, modified: stamp.modified_at() },
            None => Self::NameOnly,
        }
    }

    pub fn of_untracked(metadata: Option<&Metadata>) -> Self {
        match Self::of(metadata) {
            Self::File { size, modified } => Self::Untracked { size, modified },
            other => other,
        }
    }

    fn digest(self, name: u64) -> u64 {
        let (number, time) = match self {
            Self::File { size, modified } | Self::Untracked { size, modified } => {
                (size, modified.as_nanosecond())
            }
            Self::Submodule(fingerprint) => (fingerprint, i128::MAX),
            Self::NameOnly => (0, i128::MIN),
        };
        xxh3_64_with_seed(&time.to_le_bytes(), xxh3_64_with_seed(&number.to_le_bytes(), name))
    }
}

/// Paths are kept as hashes, since none is ever read back.
#[derive(Default)]
pub struct Uncommitted {
    versions: HashMap<u64, Version>,
    by_time: BTreeSet<(Timestamp, u64)>,
    /// The digests of all versions, combined in a way that order does not affect.
    combined: u64,
    /// The same for the Markdown files alone.
    documents: u64,
}

impl Uncommitted {
    /// Records a path's version, or with `None` that it has nothing to commit.
    pub fn set(&mut self, path: &[u8], version: Option<Version>) {
        let name = xxh3_64(path);
        if let Some(old) = self.versions.remove(&name) {
            self.toggle(path, old.digest(name));
            if let Version::File { modified, .. } = old {
                self.by_time.remove(&(modified, name));
            }
        }
        let Some(new) = version else { return };
        self.versions.insert(name, new);
        self.toggle(path, new.digest(name));
        if let Version::File { modified, .. } = new {
            self.by_time.insert((modified, name));
        }
    }

    /// A number that stands for these files on top of the commit `head`.
    pub fn fingerprint(&self, head: Option<gix::ObjectId>) -> u64 {
        xxh3_64_with_seed(head.as_ref().map_or(&[], |id| id.as_slice()), self.combined)
    }

    /// A number that stands for the Markdown files on top of the commit `head`.
    pub fn documents_fingerprint(&self, head: Option<gix::ObjectId>) -> u64 {
        xxh3_64_with_seed(head.as_ref().map_or(&[], |id| id.as_slice()), self.documents)
    }

    pub fn contains(&self, path: &[u8]) -> bool {
        self.versions.contains_key(&xxh3_64(path))
    }

    /// How many tracked files were modified after `time`.
    pub fn modified_after(&self, time: Timestamp, except: Option<&[u8]>) -> Count {
        let except = except.map(xxh3_64);
        let later =
            self.by_time.range((time, u64::MAX)..).filter(|(_, name)| Some(*name) != except);
        Count::up_to(MAX_FILES, later.take(MAX_FILES + 1).count())
    }

    /// Adds a version's digest to the totals, or takes it out again.
    fn toggle(&mut self, path: &[u8], digest: u64) {
        self.combined ^= digest;
        if path.ends_with(b".md") {
            self.documents ^= digest;
        }
    }
}
