//! A worktree's git state, read without changing the repository or using the network.
//!
//! History is read through gix. A whole status is read through the git program, which is as fast
//! as gix at that and is the definition of the right answer. [`crate::watch`] keeps a status
//! current between requests, in the same types.

pub mod history;
mod operation;
pub mod program;
pub mod refs;
pub mod repository;
pub mod rules;
pub mod scan;
pub mod settings;
mod snapshot;
pub mod status;
pub mod uncommitted;
mod worktree;

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub use program::Environment;
pub use snapshot::{
    Changes, Commit, Divergence, FileState, Head, Known, Snapshot, Upstream, WorkSince,
};
pub use worktree::{Worktree, parse_config, read_small};

/// Why something could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The deadline passed.
    Late,
    /// The answer depends on a filter program, which the daemon must not run.
    Filter,
    /// The git program could not be started.
    NoGit,
    Failed(String),
}

impl Fault {
    /// A reason is part of one line of the brief.
    const MAX_REASON: usize = 160;

    pub fn failed(cause: impl Display) -> Self {
        Self::Failed(planpin_base::text::line(&cause.to_string(), Self::MAX_REASON))
    }

    pub fn reason(&self) -> &str {
        match self {
            Self::Late => "git took too long",
            Self::Filter => "a git filter has to run",
            Self::NoGit => "the git program could not be started",
            Self::Failed(reason) => reason,
        }
    }
}

impl<E: std::error::Error> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::failed(error)
    }
}

/// The place on disk of a path that git stores or prints, which may be relative to `base`.
pub fn on_disk(base: &Path, path: &[u8]) -> PathBuf {
    match path {
        [] => base.to_owned(),
        _ => base.join(gix::bstr::ByteSlice::to_path_lossy(path)),
    }
}

/// `path` as git names it in the worktree at `root`, or `None` if it lies outside.
pub fn in_worktree(root: &Path, path: &Path) -> Option<Vec<u8>> {
    let names = path.strip_prefix(root).ok()?.iter().map(|name| name.as_encoded_bytes());
    Some(gix::bstr::join("/", names))
}

/// The path of `name` in `folder`. The root folder's path is empty.
pub fn child(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}
