//! Reading a whole status through the git program.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Instant;

use gix::bstr::ByteSlice;

use super::program::Running;
use super::repository::Repository;
use super::rules::Ignores;
use super::settings::Settings;
use super::status::{SAME, ShowUntracked, Status};
use super::uncommitted::{Uncommitted, Version};
use super::{Environment, Fault, Worktree, child, on_disk};

/// Whether git may run the filter programs that config names.
#[derive(Clone, Copy, PartialEq)]
pub enum Filters {
    Run,
    /// A status that needs one fails with [`Fault::Filter`].
    Refuse,
}

/// One reading of a worktree's files.
pub struct Scan {
    pub status: Status,
    filters: Filters,
    /// Measured when first asked for, since that means walking the untracked folders.
    uncommitted: Option<Uncommitted>,
}

/// A scan that git is working on.
pub struct Started {
    running: Running,
    filters: Filters,
    refused_any: bool,
}

impl Started {
    pub fn finish(self, deadline: Instant) -> Result<Scan, Fault> {
        match self.running.finish(deadline) {
            Ok(output) => Ok(Scan {
                status: Status::parse(&output),
                filters: self.filters,
                uncommitted: None,
            }),
            // Git may have failed for another cause. A scan that runs the filters will name it.
            Err(Fault::Failed(_)) if self.refused_any => Err(Fault::Filter),
            Err(fault) => Err(fault),
        }
    }
}

impl Scan {
    pub fn start(
        worktree: &Worktree,
        environment: &Environment,
        filters: Filters,
        deadline: Instant,
    ) -> Result<Started, Fault> {
        let mut names = BTreeSet::new();
        if filters == Filters::Refuse {
            collect_filters(worktree, environment, &mut names, deadline)?;
        }
        let mut command = environment.git(worktree);
        refuse_filters(&mut command, names.iter().map(Vec::as_slice))?;
        let running = Running::start(command.args(["status", "--porcelain", "-z"]))?;
        Ok(Started { running, filters, refused_any: !names.is_empty() })
    }

    /// The status, with the version of every file that it covers.
    pub fn measured(
        &mut self,
        repository: &Repository,
        deadline: Instant,
    ) -> Result<(&Status, &Uncommitted), Fault> {
        let uncommitted = match self.uncommitted.take() {
            Some(uncommitted) => uncommitted,
            None => self.measure(repository, deadline)?,
        };
        Ok((&self.status, self.uncommitted.insert(uncommitted)))
    }

    fn measure(&self, repository: &Repository, deadline: Instant) -> Result<Uncommitted, Fault> {
        let root = &repository.worktree.root;
        let metadata = |path: &[u8]| fs::symlink_metadata(on_disk(root, path)).ok();
        let (mut uncommitted, mut folders) = (Uncommitted::default(), Vec::new());
        for source in self.status.tracked.values().filter_map(|row| row.from.as_ref()) {
            uncommitted.set(source, Some(Version::NameOnly));
        }
        for (path, row) in &self.status.tracked {
            let found = metadata(path);
            let is_dir = found.as_ref().is_some_and(|found| found.is_dir());
            let version = match (row.staged, row.unstaged) {
                (b'D', SAME) | (_, b'D') if row.staged != b'U' => Version::NameOnly,
                _ if is_dir => self.submodule(repository, path, deadline)?,
                _ => Version::of(found.as_ref()),
            };
            uncommitted.set(path, Some(version));
            // Git does not list an untracked folder that has taken a tracked file's name.
            if is_dir && version == Version::NameOnly && row.unstaged == b'D' {
                folders.push(path.clone());
            }
        }
        for path in &self.status.untracked {
            match path.strip_suffix(b"/") {
                Some(folder) => folders.push(folder.to_vec()),
                None => uncommitted.set(path, Some(Version::of(metadata(path).as_ref()))),
            }
        }
        if !folders.is_empty() && ShowUntracked::of(&repository.settings) != ShowUntracked::No {
            measure_folders(repository, folders, &mut uncommitted, deadline)?;
        }
        Ok(uncommitted)
    }

    fn submodule(
        &self,
        parent: &Repository,
        path: &[u8],
        deadline: Instant,
    ) -> Result<Version, Fault> {
        let Some(worktree) = Worktree::at(&on_disk(&parent.worktree.root, path)) else {
            return Ok(Version::NameOnly);
        };
        let started = Self::start(&worktree, &parent.environment, self.filters, deadline)?;
        let repository = Repository::open(&worktree, &parent.environment, deadline)?;
        let uncommitted = started.finish(deadline)?.measure(&repository, deadline)?;
        Ok(Version::Submodule(uncommitted.fingerprint(repository.head)))
    }
}

/// The ignore rules, for use without an index.
pub fn ignores(repository: &Repository) -> Result<Ignores, Fault> {
    Ignores::new(repository, &gix::index::State::new(repository.history.repo.object_hash()))
}

/// Empties each named filter and makes it required, so git fails where it would have run one.
pub fn refuse_filters<'a>(
    command: &mut Command,
    names: impl Iterator<Item = &'a [u8]>,
) -> Result<(), Fault> {
    for name in names {
        // `-c` cannot spell such a name.
        let name = name.to_str().ok().filter(|name| !name.contains('=')).ok_or(Fault::Filter)?;
        for setting in ["clean=", "smudge=", "process=", "required=true"] {
            command.arg("-c").arg(format!("filter.{name}.{setting}"));
        }
    }
    Ok(())
}

/// Reads the index without checking its checksum, as git does. A new repository has none.
pub fn read_index(worktree: &Worktree, hash: gix::hash::Kind) -> Result<gix::index::State, Fault> {
    let path = worktree.git_dir.join("index");
    if !path.try_exists()? {
        return Ok(gix::index::State::new(hash));
    }
    let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
    Ok(gix::index::File::at(path, hash, true, options)?.into())
}

/// Adds the filters of a repository and of its submodules, in each of which git runs a status.
fn collect_filters(
    worktree: &Worktree,
    environment: &Environment,
    names: &mut BTreeSet<Vec<u8>>,
    deadline: Instant,
) -> Result<(), Fault> {
    let settings = Settings::read(worktree, environment, deadline)?;
    names.extend(settings.filters().map(<[u8]>::to_vec));
    let sha256 = settings.is("extensions.objectformat", "sha256");
    let hash = if sha256 { gix::hash::Kind::Sha256 } else { gix::hash::Kind::Sha1 };
    let index = read_index(worktree, hash)?;
    for entry in index.entries().iter().filter(|entry| entry.mode.is_submodule()) {
        if let Some(submodule) = Worktree::at(&on_disk(&worktree.root, entry.path(&index))) {
            collect_filters(&submodule, environment, names, deadline)?;
        }
    }
    Ok(())
}

fn measure_folders(
    repository: &Repository,
    mut folders: Vec<Vec<u8>>,
    uncommitted: &mut Uncommitted,
    deadline: Instant,
) -> Result<(), Fault> {
    let mut ignores = ignores(repository)?;
    while let Some(folder) = folders.pop() {
        if Instant::now() >= deadline {
            return Err(Fault::Late);
        }
        let place = on_disk(&repository.worktree.root, &folder);
        if Worktree::at(&place).is_some() {
            uncommitted.set(&child(&folder, b""), Some(Version::NameOnly));
            continue;
        }
        for entry in fs::read_dir(place).into_iter().flatten().flatten() {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let path = child(&folder, name.as_encoded_bytes());
            if name == ".git" || ignores.cover(&path, kind.is_dir(), &repository.history.repo)? {
                continue;
            }
            if kind.is_dir() {
                folders.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                uncommitted.set(&path, Some(Version::of(entry.metadata().ok().as_ref())));
            }
        }
    }
    Ok(())
}
