//! Reading a whole status through the git program, and the version of each file that it covers.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::time::Instant;

use crate::error::{ReadError, Result};
use crate::filters::{self, Filters};
use crate::paths::{child, on_disk, prefix_of};
use crate::program::{Environment, RunningGit};
use crate::repository::Repository;
use crate::rules::Ignores;
use crate::status::{ShowUntracked, Status};
use crate::uncommitted::{Uncommitted, Version};
use crate::worktree::Worktree;

/// A status that git is working on.
pub struct RunningStatus {
    git: RunningGit,
    refuses_filters: bool,
}

impl RunningStatus {
    pub fn start(
        worktree: &Worktree,
        environment: &Environment,
        filters: Filters,
        deadline: Instant,
    ) -> Result<Self> {
        let refused = match filters {
            Filters::Run => BTreeSet::new(),
            Filters::Refuse => filters::names(worktree, environment, deadline)?,
        };
        let git = filters::refuse(worktree.git(environment), refused.iter().map(Vec::as_slice))?;
        let git = git.args(["status", "--porcelain", "-z"]).start()?;
        Ok(Self { git, refuses_filters: !refused.is_empty() })
    }

    pub fn finish(self, deadline: Instant) -> Result<Status> {
        match self.git.finish(deadline) {
            Ok(output) => Ok(Status::parse(&output)),
            // Any failure is put down to a filter. A scan that runs them will name another cause.
            Err(ReadError::Failed(_)) if self.refuses_filters => Err(ReadError::NeedsFilter),
            Err(error) => Err(error),
        }
    }
}

/// The version of every file that `status` covers.
pub fn measure(
    repository: &Repository,
    status: &Status,
    filters: Filters,
    deadline: Instant,
) -> Result<Uncommitted> {
    let mut uncommitted = Uncommitted::default();
    let mut untracked_folders = Vec::new();
    for source in status.tracked.values().filter_map(|row| row.from.as_ref()) {
        uncommitted.set(source, Some(Version::NameOnly));
    }
    for (path, row) in &status.tracked {
        let found = repository.worktree.metadata(path);
        let is_dir = found.as_ref().is_some_and(Metadata::is_dir);
        let version = if row.is_deleted() {
            Version::NameOnly
        } else if is_dir {
            submodule_version(repository, path, filters, deadline)?
        } else {
            Version::of(found.as_ref())
        };
        uncommitted.set(path, Some(version));
        // Git does not list an untracked folder that has taken a tracked file's name.
        if is_dir && version == Version::NameOnly && row.unstaged == b'D' {
            untracked_folders.push(path.clone());
        }
    }
    for path in &status.untracked {
        if let Some(folder) = path.strip_suffix(b"/") {
            untracked_folders.push(folder.to_vec());
        } else {
            uncommitted.set(
                path,
                Some(Version::of_untracked(repository.worktree.metadata(path).as_ref())),
            );
        }
    }
    if !untracked_folders.is_empty() && ShowUntracked::of(&repository.config) != ShowUntracked::No {
        measure_folders(repository, untracked_folders, &mut uncommitted, deadline)?;
    }
    Ok(uncommitted)
}

fn submodule_version(
    parent: &Repository,
    path: &[u8],
    filters: Filters,
    deadline: Instant,
) -> Result<Version> {
    let Some(worktree) = Worktree::at(&on_disk(&parent.worktree.root, path)) else {
        return Ok(Version::NameOnly);
    };
    let running = RunningStatus::start(&worktree, &parent.environment, filters, deadline)?;
    let repository = Repository::open(&worktree, &parent.environment, deadline)?;
    let uncommitted = measure(&repository, &running.finish(deadline)?, filters, deadline)?;
    Ok(Version::Submodule(uncommitted.fingerprint(repository.head)))
}

fn measure_folders(
    repository: &Repository,
    mut folders: Vec<Vec<u8>>,
    uncommitted: &mut Uncommitted,
    deadline: Instant,
) -> Result<()> {
    let mut ignores = Ignores::without_index(repository)?;
    while let Some(folder) = folders.pop() {
        if Instant::now() >= deadline {
            return Err(ReadError::Late);
        }
        let place = on_disk(&repository.worktree.root, &folder);
        if Worktree::at(&place).is_some() {
            uncommitted.set(&prefix_of(&folder), Some(Version::NameOnly));
            continue;
        }
        let Ok(entries) = fs::read_dir(place) else { continue };
        for entry in entries.flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            let name = entry.file_name();
            let path = child(&folder, name.as_encoded_bytes());
            if name == ".git" || ignores.cover(&path, kind.is_dir(), repository)? {
                continue;
            }
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                uncommitted.set(&path, Some(Version::of_untracked(entry.metadata().ok().as_ref())));
            }
        }
    }
    Ok(())
}
