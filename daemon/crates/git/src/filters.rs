//! Keeping git from running the filter programs that config names.

use std::collections::BTreeSet;
use std::time::Instant;

use gix::bstr::ByteSlice;

use crate::config::GitConfig;
use crate::error::{ReadError, Result};
use crate::index::GitIndex;
use crate::paths::on_disk;
use crate::program::{Environment, Git};
use crate::worktree::Worktree;

/// Whether git may run filter programs.
#[derive(Clone, Copy, PartialEq)]
pub enum Filters {
    Run,
    /// A status that needs one fails with [`ReadError::NeedsFilter`].
    Refuse,
}

/// Empties each named filter and makes it required, so git fails where it would have run one.
pub fn refuse<'a>(mut git: Git, names: impl Iterator<Item = &'a [u8]>) -> Result<Git> {
    for name in names {
        // A name that `-c` cannot spell cannot be turned off.
        let name = name.to_str().ok().filter(|name| !name.contains('='));
        let name = name.ok_or(ReadError::NeedsFilter)?;
        for setting in ["clean=", "smudge=", "process=", "required=true"] {
            git = git.args(["-c", &format!("filter.{name}.{setting}")]);
        }
    }
    Ok(git)
}

/// The filters of a repository and of its submodules, in each of which git runs a status.
pub fn names(
    worktree: &Worktree,
    environment: &Environment,
    deadline: Instant,
) -> Result<BTreeSet<Vec<u8>>> {
    let config = GitConfig::read(worktree, environment, deadline)?;
    let mut found: BTreeSet<_> = config.filters().map(<[u8]>::to_vec).collect();
    let is_sha256 = config.is("extensions.objectformat", "sha256");
    let hash = if is_sha256 { gix::hash::Kind::Sha256 } else { gix::hash::Kind::Sha1 };
    let index = GitIndex::read(worktree, hash)?;
    for entry in index.state.entries().iter().filter(|entry| entry.mode.is_submodule()) {
        if let Some(submodule) = Worktree::at(&on_disk(&worktree.root, index.path(entry))) {
            found.extend(names(&submodule, environment, deadline)?);
        }
    }
    Ok(found)
}
