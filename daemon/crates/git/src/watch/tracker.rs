//! Following one repository: sorting its events, and reading again only what they concern.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use gix::bstr::ByteSlice;
use jiff::Timestamp;

use super::events::Events;
use super::git_folders::GitFolders;
use super::inputs::Inputs;
use super::platform::reports_changes;
use super::source::{Source, with_changes};
use super::tree::{Job, Tree};
use crate::git::repository::Repository;
use crate::git::settings::Settings;
use crate::git::{Changes, Environment, Fault, Snapshot, WorkSince, Worktree, in_worktree, rules};

/// What a worktree and its submodules have in common.
pub struct Shared {
    pub events: Events,
    pub inputs: Inputs,
    /// The device of the top worktree, whose filesystem is known to report changes.
    pub device: u64,
}

pub struct Tracker {
    pub repository: Repository,
    pub tree: Tree,
    /// Something changed that everything else rests on, so a new tracker is needed.
    pub is_broken: bool,
    git_folders: GitFolders,
    outdated: Outdated,
    outline: Option<Snapshot>,
    snapshot: Option<Arc<Snapshot>>,
}

/// What must be read again. A flag is cleared only once that has succeeded.
#[derive(Default, PartialEq)]
struct Outdated {
    git_folders: bool,
    settings: bool,
    refs: bool,
    index: bool,
    staged: bool,
}

impl Tracker {
    /// Reads git's state. The worktree is read by [`Self::advance`].
    pub fn open(
        worktree: &Worktree,
        environment: &Environment,
        shared: &mut Shared,
        deadline: Instant,
    ) -> Result<Self, Fault> {
        let mut git_folders = GitFolders::default();
        git_folders.watch(worktree, &mut shared.events)?;
        let repository = Repository::open(worktree, environment, deadline)?;
        if let Some(reason) = obstacle(&repository) {
            return Err(Fault::failed(reason));
        }
        let is_watched = |file: &Path| {
            let in_git_folder = file.starts_with(&worktree.common_dir) && !file.is_symlink();
            in_git_folder
                && ["config", "config.worktree", "info/exclude", "info/attributes"]
                    .iter()
                    .any(|name| file.ends_with(name))
        };
        let files =
            repository.settings.files.iter().cloned().chain(rules::shared_files(&repository));
        files.filter(|file| !is_watched(file)).for_each(|file| shared.inputs.add_file(file));
        let tree = Tree::new(&repository)?;
        // The settings named their files only once read, so they are read again now that those count.
        let outdated = Outdated { settings: true, staged: true, ..Outdated::default() };
        Ok(Self {
            repository,
            tree,
            is_broken: false,
            git_folders,
            outdated,
            outline: None,
            snapshot: None,
        })
    }

    /// Takes note of an event, and says whether it concerned this repository.
    pub fn note(&mut self, path: &Path) -> bool {
        for (at, submodule) in &mut self.tree.submodules {
            if submodule.note(path) {
                self.tree.changed.insert(at.clone());
                return true;
            }
        }
        let Worktree { root, git_dir, common_dir } = &self.repository.worktree;
        let [in_root, in_own, in_common] = [root, git_dir, common_dir].map(|top| below(top, path));
        // One of these folders may hold another. The innermost has the event.
        let Some(rest) = [in_root, in_own, in_common].into_iter().flatten().min_by_key(|r| r.len())
        else {
            return false;
        };
        match rest {
            b"" | b".git" => self.is_broken = true,
            _ if in_root == Some(rest) => self.tree.note(rest),
            b"index" => self.outdated.index |= in_own == Some(rest),
            b"config" | b"config.worktree" => self.outdated.settings = true,
            b"info" | b"info/exclude" | b"info/attributes" => self.is_broken = true,
            _ if rest.ends_with(b".lock") || rest.starts_with(b"sharedindex") => {}
            _ => {
                self.outdated.refs = true;
                self.outdated.git_folders |= self.git_folders.are_affected_by(path);
            }
        }
        true
    }

    /// Looks for changes that raise no event, and says whether there is work to do.
    pub fn poll(&mut self) -> bool {
        self.tree.poll(&self.repository.worktree);
        self.tree.has_work()
    }

    /// Does the work that is queued. After [`Fault::Late`] it can be called again.
    pub fn advance(&mut self, shared: &mut Shared, deadline: Instant) -> Result<(), Fault> {
        if self.is_broken || self.outdated == Outdated::default() && !self.tree.has_work() {
            return Ok(());
        }
        self.snapshot = None;
        self.read_git_state(shared, deadline)?;
        if self.is_broken {
            return Ok(());
        }
        self.tree.advance(&mut Job { repository: &self.repository, shared, deadline })
    }

    pub fn fingerprint(&self) -> u64 {
        self.tree.uncommitted.fingerprint(self.repository.head)
    }

    pub fn watches(&self) -> usize {
        self.git_folders.0.len() + self.tree.watches()
    }

    pub fn unwatch(self, shared: &mut Shared) -> Result<(), Fault> {
        shared.events.unwatch(self.git_folders.0.into_iter())?;
        self.tree.unwatch(&self.repository.worktree, shared)
    }

    fn read_git_state(&mut self, shared: &mut Shared, deadline: Instant) -> Result<(), Fault> {
        let Self { repository, outdated, .. } = self;
        if outdated.git_folders {
            self.git_folders.watch(&repository.worktree, &mut shared.events)?;
            outdated.git_folders = false;
        }
        let follows_branch =
            || repository.settings.keys_after("includeif.onbranch:").next().is_some();
        if outdated.settings || outdated.refs && follows_branch() {
            let settings = Settings::read(&repository.worktree, &repository.environment, deadline)?;
            let old = std::mem::replace(&mut repository.settings, settings);
            self.is_broken =
                !old.same_status_as(&repository.settings) || old.files != repository.settings.files;
            (outdated.settings, outdated.refs) = (false, true);
        }
        if outdated.refs {
            let head = repository.head;
            self.outline = None;
            repository.reload(deadline)?;
            outdated.staged |= head != repository.head;
            outdated.refs = false;
        }
        if outdated.index {
            self.tree.reload_index(repository)?;
            (outdated.index, outdated.staged) = (false, true);
        }
        if outdated.staged {
            self.tree.restage(repository, deadline)?;
            outdated.staged = false;
        }
        Ok(())
    }
}

impl Source for Tracker {
    fn snapshot(&mut self, lines: usize, deadline: Instant) -> (Arc<Snapshot>, Option<Fault>) {
        if let Some(snapshot) = self.snapshot.as_ref().filter(|_| lines == Changes::SHOWN) {
            return (Arc::clone(snapshot), None);
        }
        let outline = self.outline.take().unwrap_or_else(|| self.repository.outline(deadline));
        // Past the deadline, a part may be unknown for that reason alone, and must not be kept.
        if Instant::now() >= deadline {
            return with_changes(&outline, Err(Fault::Late));
        }
        let answer = with_changes(&outline, Ok(self.repository.changes(&self.tree.status, lines)));
        self.outline = Some(outline);
        self.snapshot = (lines == Changes::SHOWN).then(|| Arc::clone(&answer.0));
        answer
    }

    fn work_since(
        &mut self,
        file: &Path,
        modified: Timestamp,
        deadline: Instant,
    ) -> Result<WorkSince, Fault> {
        let path = in_worktree(&self.repository.worktree.root, file);
        let is_ignored =
            path.as_ref().map_or(Ok(false), |path| self.tree.is_ignored(&self.repository, path))?;
        let files = (&self.tree.status, &self.tree.uncommitted);
        self.repository.work_since(path.as_deref(), is_ignored, modified, files, deadline)
    }

    fn fingerprint(&mut self, _: Instant) -> Result<u64, Fault> {
        Ok(Self::fingerprint(self))
    }
}

/// Why a repository's status cannot be kept by watching, if it cannot.
fn obstacle(Repository { worktree, settings, .. }: &Repository) -> Option<&'static str> {
    let in_plain_sight = |folder: &Path| {
        folder.starts_with(&worktree.root) && !folder.starts_with(worktree.root.join(".git"))
    };
    if !reports_changes(&worktree.root) {
        Some("it is on a filesystem that may not report changes")
    } else if settings.flag("core.ignorecase") == Some(true) {
        Some("core.ignoreCase is set")
    } else if settings.get("attr.tree").is_some() {
        Some("attr.tree is set")
    } else if in_plain_sight(&worktree.git_dir) || in_plain_sight(&worktree.common_dir) {
        Some("its git folder is among its files")
    } else {
        None
    }
}

/// What follows `top` in `path`. Both are canonical, so bytes can be compared.
fn below<'a>(top: &Path, path: &'a Path) -> Option<&'a [u8]> {
    let rest =
        path.as_os_str().as_encoded_bytes().strip_prefix(top.as_os_str().as_encoded_bytes())?;
    if rest.is_empty() { Some(rest) } else { rest.starts_with_str("/").then(|| &rest[1..]) }
}
