//! Where HEAD and its upstream point: through gix, or through git for a reftable, which gix lacks.

use std::time::Instant;

use gix::ObjectId;
use gix::bstr::ByteSlice;

use crate::config::GitConfig;
use crate::error::Result;
use crate::program::Environment;
use crate::worktree::Worktree;

pub enum Refs<'a> {
    Files(&'a gix::Repository),
    Reftable { worktree: &'a Worktree, environment: &'a Environment, deadline: Instant },
}

impl Refs<'_> {
    /// The full name of the branch that HEAD is on.
    pub fn head_name(&self) -> Result<Option<Vec<u8>>> {
        match self {
            Self::Files(repo) => Ok(repo.head_name()?.map(|name| name.as_bstr().to_vec())),
            Self::Reftable { worktree, environment, deadline } => {
                let output =
                    worktree.git(environment).args(["branch", "--show-current"]).run(*deadline)?;
                Ok(output.lines().next().map(|name| [b"refs/heads/", name].concat()))
            }
        }
    }

    /// What the reference with this full name leads to, if it exists.
    pub fn resolve(&self, name: &[u8]) -> Result<Option<ObjectId>> {
        match self {
            Self::Files(repo) => match repo.try_find_reference(name.as_bstr())? {
                Some(mut reference) => Ok(Some(reference.follow_to_object()?.detach())),
                None => Ok(None),
            },
            Self::Reftable { worktree, environment, deadline } => {
                let output = worktree
                    .git(environment)
                    .args(["rev-parse", "--revs-only", "--end-of-options"])
                    .args([name.to_os_str_lossy()])
                    .run(*deadline)?;
                Ok(output.lines().find_map(|line| ObjectId::from_hex(line).ok()))
            }
        }
    }
}

/// The full name of the reference that stands for the upstream of the branch with this full name.
pub fn upstream_of(branch: &[u8], config: &GitConfig) -> Option<Vec<u8>> {
    let branch = short_name(branch);
    let remote = config.get([b"branch.", branch, b".remote"].concat())?;
    let merge = config.all([b"branch.", branch, b".merge"].concat()).next()?;
    if remote == b"." {
        let folder: &[u8] = if merge.starts_with(b"refs/") { b"" } else { b"refs/heads/" };
        return Some([folder, merge].concat());
    }
    config.all([b"remote.", remote, b".fetch"].concat()).find_map(|spec| fetched_as(merge, spec))
}

pub fn short_name(full: &[u8]) -> &[u8] {
    let folders = ["refs/heads/", "refs/remotes/"];
    folders.iter().find_map(|folder| full.strip_prefix(folder.as_bytes())).unwrap_or(full)
}

/// The local name that a fetch refspec gives to the remote's reference `name`.
fn fetched_as(name: &[u8], spec: &[u8]) -> Option<Vec<u8>> {
    let (source, destination) = spec.strip_prefix(b"+").unwrap_or(spec).split_once_str(":")?;
    match source.split_once_str("*") {
        Some((start, end)) => {
            Some(destination.replacen("*", name.strip_prefix(start)?.strip_suffix(end)?, 1))
        }
        None => (source == name).then(|| destination.to_vec()),
    }
}
