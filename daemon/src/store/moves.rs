//! Lets state follow a worktree that is moved, and keeps it from whatever is put in its place.
//!
//! State is filed under paths. `folders.json` says which folder each path was, and when that has
//! changed the stored paths are rewritten. Each step can be repeated, so a killed one is no loss.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use planpin_base::files::Stamp;
use serde_json::Value;

use super::folder::{Record, Store};
use super::format::{load, save};
use super::identity::{Folder, Folders, Identity};
use super::{journal, lock};

/// The fields of a journal's events that name a place in the worktree.
const PATH_FIELDS: [&str; 5] = ["root", "repo", "path", "project_dir", "set_aside"];

struct Move<'a> {
    from: &'a Path,
    to: &'a Path,
    repo_from: &'a Path,
    repo_to: &'a Path,
}

impl Store {
    /// Brings the state of the folder at `root` to that path. Returns whether anything changed.
    ///
    /// A folder that is new to the store is noted only if `will_store`, or if it has state.
    pub fn follow_folder(
        &self,
        root: &Path,
        repo: &Path,
        will_store: bool,
        deadline: Instant,
    ) -> io::Result<bool> {
        let Some(identity) = Identity::of(root) else { return Ok(false) };
        let known = self.folders();
        let is_settled = match known.get(root) {
            Some(folder) => folder.identity == identity && folder.repo == repo,
            None => !(will_store || moved_from(&known, identity).is_some() || self.has_state(root)),
        };
        if is_settled || root.to_str().and(repo.to_str()).is_none() {
            return Ok(false);
        }
        let _lock = self.lock_folders(deadline)?;
        let mut folders = Folders::clone(&self.folders());
        let repo_born = fs::metadata(repo.join("description")).and_then(|it| it.created()).ok();
        let here = Folder { identity, repo: repo.to_owned(), repo_born };
        if let Some(replaced) = folders.get(root).filter(|it| !it.lives_on_as(&here)).cloned() {
            self.set_aside(&mut folders, root, replaced)?;
        }
        let from = moved_from(&folders, identity).unwrap_or(root).to_owned();
        if let Some(before) = folders.remove(&from)
            && (from != root || before.repo != repo)
        {
            self.rewrite(&Move { from: &from, to: root, repo_from: &before.repo, repo_to: repo })?;
        }
        folders.insert(root.to_owned(), here);
        save(&self.folders_path(), &folders)?;
        Ok(true)
    }

    /// Files a folder's state under a path that nothing has, until the folder turns up again.
    fn set_aside(&self, folders: &mut Folders, root: &Path, folder: Folder) -> io::Result<()> {
        let born = jiff::Timestamp::try_from(folder.identity.born).unwrap_or_default();
        let aside =
            PathBuf::from(format!("{} (gone; made {})", root.display(), born.as_nanosecond()));
        let repo = rebase(&folder.repo, root, &aside).unwrap_or(folder.repo.clone());
        self.rewrite(&Move { from: root, to: &aside, repo_from: &folder.repo, repo_to: &repo })?;
        folders.remove(root);
        folders.insert(aside, Folder { repo, ..folder });
        save(&self.folders_path(), folders)
    }

    fn rewrite(&self, moved: &Move) -> io::Result<()> {
        // The repository's other worktrees have a new path for it too.
        let index = self.index();
        for session in index.sessions(|row| row.root == moved.from || moved.takes_repo(&row.repo)) {
            journal::edit(&self.path(Record::Journal, session), |event| moved.edit_event(event))?;
        }
        let mut choices = self.choices(moved.from);
        if !choices.is_empty() && moved.from != moved.to {
            for choice in &mut choices {
                for path in choice.plan.iter_mut().chain(&mut choice.saved_from) {
                    *path = moved.path(path);
                }
            }
            self.set_choices(moved.to, &choices)?;
            self.delete_worktree_files(moved.from)?;
        }
        journal::edit(&self.index_path(), |row| moved.edit_row(row))
    }

    pub(super) fn forget_unused_folders(&self) -> io::Result<()> {
        let _lock = self.lock_folders(Instant::now() + Duration::from_secs(1))?;
        let mut folders = Folders::clone(&self.folders());
        folders.retain(|root, _| self.has_state(root));
        save(&self.folders_path(), &folders)
    }

    fn has_state(&self, root: &Path) -> bool {
        !self.choices(root).is_empty() || self.index().in_worktree(root).next().is_some()
    }

    fn folders(&self) -> Arc<Folders> {
        let path = self.folders_path();
        let Some(stamp) = Stamp::at(&path) else { return Arc::default() };
        self.folders.get(&path, stamp, |_| Arc::new(load(&path).unwrap_or_default()))
    }

    fn lock_folders(&self, deadline: Instant) -> io::Result<File> {
        lock::take(&self.folder.join("folders.lock"), deadline)
    }

    pub(super) fn folders_path(&self) -> PathBuf {
        self.folder.join("folders.json")
    }
}

/// A folder that is still at its old path has not moved: it is mounted in two places.
fn moved_from(folders: &Folders, identity: Identity) -> Option<&Path> {
    let has_left = |root: &Path| Identity::of(root) != Some(identity);
    let found = folders.iter().find(|(root, folder)| folder.identity == identity && has_left(root));
    found.map(|(root, _)| root.as_path())
}

fn rebase(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let inside = path.strip_prefix(from).ok()?;
    Some(to.components().chain(inside.components()).collect())
}

impl Move<'_> {
    fn path(&self, path: &Path) -> PathBuf {
        let is_done = self.to.starts_with(self.from) && path.starts_with(self.to);
        match rebase(path, self.from, self.to) {
            Some(moved) if !is_done => moved,
            _ => path.to_owned(),
        }
    }

    fn takes_repo(&self, repo: &Path) -> bool {
        repo == self.repo_from && repo.starts_with(self.from)
    }

    fn edit_event(&self, event: &mut Value) {
        for name in PATH_FIELDS {
            let Some(Value::String(text)) = event.get_mut(name) else { continue };
            let old = Path::new(text);
            let is_repo = name == "repo" && old == self.repo_from;
            let new = if is_repo { self.repo_to.to_owned() } else { self.path(old) };
            *text = new.to_string_lossy().into_owned();
        }
    }

    fn edit_row(&self, row: &mut Value) {
        let field = |name| PathBuf::from(row[name].as_str().unwrap_or_default());
        let (is_here, is_of_repo) = (field("root") == self.from, self.takes_repo(&field("repo")));
        if is_here {
            row["root"] = self.to.to_string_lossy().into();
        }
        if is_here || is_of_repo {
            row["repo"] = self.repo_to.to_string_lossy().into();
        }
    }
}
