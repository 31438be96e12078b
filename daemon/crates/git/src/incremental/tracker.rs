//! Following one repository: sorting its events, and reading again only what they concern.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use gix::ObjectId;
use jiff::Timestamp;
use planpin_base::snapshot::{Changes, Documents, Snapshot, WorkSince};

use super::submodule::IgnoreLevel;
use super::tracking::{Shared, Tracking};
use super::tree::{Step, Tree};
use crate::config::GitConfig;
use crate::documents;
use crate::error::{ReadError, Result};
use crate::paths::in_worktree;
use crate::program::Environment;
use crate::reading::{Reading, SnapshotRead};
use crate::repository::{Repository, Subject};
use crate::rules;
use crate::watcher::{GitFolders, reports_changes};
use crate::worktree::Worktree;

pub struct Tracker {
    repository: Repository,
    tree: Tree<Self>,
    needs_restart: bool,
    git_folders: GitFolders,
    outdated: Outdated,
    /// The snapshot without its changes, until a reference changes.
    outline: Option<Snapshot>,
    /// The snapshot with the usual number of lines, until anything changes.
    snapshot: Option<Arc<Snapshot>>,
}

/// What must be read again. A flag is cleared only once that has succeeded.
#[derive(Default, PartialEq)]
struct Outdated {
    git_folders: bool,
    config: bool,
    refs: bool,
    index: bool,
    staged: bool,
}

impl Tracker {
    pub fn require_restart(&mut self) {
        self.needs_restart = true;
    }

    /// Fails with the reason why the status may differ from git's, if it may.
    pub fn ensure_exact(&self) -> Result<()> {
        self.tree.ensure_exact(&self.repository)
    }

    fn has_work(&self) -> bool {
        self.outdated != Outdated::default() || self.tree.has_work()
    }

    fn read_git_state(&mut self, shared: &mut Shared, deadline: Instant) -> Result<()> {
        if self.outdated.git_folders {
            self.git_folders.watch(&self.repository.worktree, &mut shared.watcher)?;
            self.outdated.git_folders = false;
        }
        if self.outdated.config || (self.outdated.refs && self.repository.config.follows_branch()) {
            self.reload_config(deadline)?;
            self.outdated.config = false;
            self.outdated.refs = true;
        }
        if self.outdated.refs {
            let old_head = self.repository.head;
            self.outline = None;
            self.repository.reload(deadline)?;
            self.outdated.staged |= old_head != self.repository.head;
            self.outdated.refs = false;
        }
        if self.outdated.index {
            self.tree.reload_index(&self.repository)?;
            self.outdated.index = false;
            self.outdated.staged = true;
        }
        if self.outdated.staged {
            self.tree.restage(&self.repository, deadline)?;
            self.outdated.staged = false;
        }
        Ok(())
    }

    fn reload_config(&mut self, deadline: Instant) -> Result<()> {
        let Repository { worktree, environment, config, .. } = &mut self.repository;
        let new = GitConfig::read(worktree, environment, deadline)?;
        self.needs_restart = !config.same_status_as(&new) || config.files != new.files;
        *config = new;
        Ok(())
    }
}

impl Tracking for Tracker {
    fn open(
        worktree: &Worktree,
        environment: &Environment,
        shared: &mut Shared,
        deadline: Instant,
    ) -> Result<Self> {
        let mut git_folders = GitFolders::default();
        git_folders.watch(worktree, &mut shared.watcher)?;
        let repository = Repository::open(worktree, environment, deadline)?;
        if let Some(reason) = reason_not_to_track(&repository) {
            return Err(ReadError::failed(reason));
        }
        let config_files = repository.config.files.iter().cloned();
        for file in config_files.chain(rules::shared_files(&repository)) {
            if !raises_events(worktree, &file) {
                shared.inputs.add_file(file);
            }
        }
        Ok(Self {
            tree: Tree::new(&repository)?,
            repository,
            needs_restart: false,
            git_folders,
            // The config is read once more, because its files were not yet checked while it was
            // read the first time.
            outdated: Outdated { config: true, staged: true, ..Outdated::default() },
            outline: None,
            snapshot: None,
        })
    }

    fn note(&mut self, path: &Path) -> bool {
        if self.tree.note_in_submodule(path) {
            return true;
        }
        let worktree = &self.repository.worktree;
        let in_root = below(&worktree.root, path);
        let in_git_dir = below(&worktree.git_dir, path);
        let in_common_dir = below(&worktree.common_dir, path);
        // The event belongs to the innermost of these folders, since one may hold another.
        let candidates = [in_root, in_git_dir, in_common_dir].into_iter().flatten();
        let Some(rest) = candidates.min_by_key(|rest| rest.len()) else { return false };
        match rest {
            b"" | b".git" => self.needs_restart = true,
            _ if in_root == Some(rest) => self.tree.note(rest),
            b"index" => self.outdated.index |= in_git_dir == Some(rest),
            b"config" | b"config.worktree" => self.outdated.config = true,
            b"info" | b"info/exclude" | b"info/attributes" => self.needs_restart = true,
            _ if rest.ends_with(b".lock") || rest.starts_with(b"sharedindex") => {}
            _ => {
                self.outdated.refs = true;
                self.outdated.git_folders |= self.git_folders.are_affected_by(path);
            }
        }
        true
    }

    fn poll(&mut self) -> bool {
        self.tree.poll();
        self.tree.has_work()
    }

    fn advance(&mut self, shared: &mut Shared, deadline: Instant) -> Result<()> {
        if self.needs_restart || !self.has_work() {
            return Ok(());
        }
        self.snapshot = None;
        self.read_git_state(shared, deadline)?;
        if self.needs_restart {
            return Ok(());
        }
        self.tree.advance(&mut Step { repository: &self.repository, shared, deadline })
    }

    fn needs_restart(&self) -> bool {
        self.needs_restart
    }

    fn differs_from(&self, commit: ObjectId, ignore: IgnoreLevel) -> Result<bool> {
        if ignore < IgnoreLevel::Dirty {
            self.ensure_exact()?;
        }
        let is_dirty = match ignore {
            IgnoreLevel::Nothing => self.tree.status.total() > 0,
            // The lines of inner submodules may not count, because git passes this setting down.
            IgnoreLevel::Untracked if self.tree.lists_a_submodule() => {
                return Err(ReadError::failed("an inner submodule has changes"));
            }
            IgnoreLevel::Untracked => !self.tree.status.tracked.is_empty(),
            IgnoreLevel::Dirty | IgnoreLevel::All => false,
        };
        Ok(is_dirty || self.repository.head.is_some_and(|head| head != commit))
    }

    fn current_fingerprint(&self) -> u64 {
        self.tree.uncommitted.fingerprint(self.repository.head)
    }

    fn watches(&self) -> usize {
        self.git_folders.count() + self.tree.watches()
    }

    fn unwatch(self, shared: &mut Shared) -> Result<()> {
        self.git_folders.unwatch(&mut shared.watcher)?;
        self.tree.unwatch(shared)
    }
}

impl Reading for Tracker {
    fn snapshot(&mut self, lines: usize, deadline: Instant) -> SnapshotRead {
        let is_usual = lines == Changes::SHOWN;
        if is_usual && let Some(snapshot) = &self.snapshot {
            return SnapshotRead { snapshot: Arc::clone(snapshot), error: None };
        }
        let outline = self.outline.take().unwrap_or_else(|| self.repository.outline(deadline));
        // Nothing is kept past the deadline, because a part may be unknown for that reason alone.
        if Instant::now() >= deadline {
            return SnapshotRead::new(&outline, Err(ReadError::Late));
        }
        let changes = self.repository.changes(&self.tree.status, lines);
        let read = SnapshotRead::new(&outline, Ok(changes));
        self.outline = Some(outline);
        self.snapshot = is_usual.then(|| Arc::clone(&read.snapshot));
        read
    }

    fn work_since(
        &mut self,
        file: &Path,
        modified: Timestamp,
        deadline: Instant,
    ) -> Result<WorkSince> {
        let path = in_worktree(&self.repository.worktree.root, file);
        let mut subject = Subject::outside(modified);
        if let Some(path) = &path {
            subject.path = Some(path);
            subject.is_ignored = self.tree.is_ignored(path, false, &self.repository)?;
            subject.has_changes = self.tree.status.tracked.contains_key(path);
        }
        let age = self.repository.age(&subject, deadline)?;
        Ok(age.with_files(&self.tree.uncommitted, subject.path))
    }

    fn fingerprint(&mut self, _: Instant) -> Result<u64> {
        Ok(self.current_fingerprint())
    }

    fn documents(&mut self, files: &[PathBuf], commits: usize, _: Instant) -> Result<Documents> {
        documents::judge(&self.repository, &self.tree.uncommitted, files, commits)
    }
}

/// Why a repository's status cannot be kept by watching, if it cannot.
fn reason_not_to_track(repository: &Repository) -> Option<&'static str> {
    let Repository { worktree, config, .. } = repository;
    if !reports_changes(&worktree.root) {
        Some("it is on a filesystem that may not report changes")
    } else if config.flag("core.ignorecase") == Some(true) {
        Some("core.ignoreCase is set")
    } else if config.get("attr.tree").is_some() {
        Some("attr.tree is set")
    } else if is_among_files(worktree, &worktree.git_dir)
        || is_among_files(worktree, &worktree.common_dir)
    {
        Some("its git folder is among its files")
    } else {
        None
    }
}

fn is_among_files(worktree: &Worktree, folder: &Path) -> bool {
    folder.starts_with(&worktree.root) && !folder.starts_with(worktree.root.join(".git"))
}

/// Whether the watches on git's own folders report a change to this config or rule file.
fn raises_events(worktree: &Worktree, file: &Path) -> bool {
    const NAMES: [&str; 4] = ["config", "config.worktree", "info/exclude", "info/attributes"];
    file.starts_with(&worktree.common_dir)
        && !file.is_symlink()
        && NAMES.iter().any(|name| file.ends_with(name))
}

/// What follows `top` in `path`. Bytes are compared, since both are canonical.
fn below<'a>(top: &Path, path: &'a Path) -> Option<&'a [u8]> {
    let top = top.as_os_str().as_encoded_bytes();
    let rest = path.as_os_str().as_encoded_bytes().strip_prefix(top)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(b"/") }
}
