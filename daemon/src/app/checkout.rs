//! Finds the place that a folder is in, and the config that applies there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_base::files;
use planpin_core::config::Config;
use planpin_core::place::Place;
use planpin_git::Worktree;

use crate::config::Settings;

/// What marks the root of another version control system's checkout.
const FOREIGN_MARKS: [&str; 3] = [".jj", ".hg", ".sl"];
/// A folder with more repositories than this holds unrelated projects, and none of them is told of.
const MOST_MEMBERS: usize = 8;
/// A folder with more entries than this is not searched for repositories.
const MOST_ENTRIES: usize = 200;

/// A place, with its git worktree if it has one.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub place: Place,
    pub worktree: Option<Worktree>,
}

impl Checkout {
    /// `project_dir` is the folder that the client was started in. `None` if neither exists.
    pub fn at(cwd: &Path, project_dir: Option<&Path>) -> Option<Self> {
        // The daemon would take a relative path to be from its own folder.
        let project_dir = project_dir.filter(|project| project.is_absolute());
        let cwd = match files::canonical(cwd) {
            Ok(cwd) => cwd,
            // The agent has removed the folder that it was in. The client then goes back too.
            Err(_) => enclosing(project_dir, cwd)?,
        };
        let mut worktree = Worktree::discover(&cwd);
        let root = match &worktree {
            Some(around) => match foreign_checkout(&cwd, &around.root) {
                // Git would tell of the outer checkout, whose changes are not this one's.
                Some(root) => {
                    worktree = None;
                    root.to_owned()
                }
                None => around.root.clone(),
            },
            None => enclosing(project_dir, &cwd).unwrap_or_else(|| cwd.clone()),
        };
        let place = Place {
            cwd,
            repo: worktree.as_ref().map_or(&root, |worktree| &worktree.common_dir).clone(),
            root,
            is_in_git: worktree.is_some(),
            project_dir: project_dir.map(Path::to_owned),
        };
        Some(Self { place, worktree })
    }

    /// The repository's main checkout, if this is a linked worktree.
    pub fn main(&self) -> Option<PathBuf> {
        self.worktree.as_ref()?.main_checkout()
    }

    /// The repositories that lie directly in the root, by name, except where planpin is off.
    pub fn members(&self, settings: &Settings) -> Vec<Worktree> {
        let entries = std::fs::read_dir(&self.place.root).into_iter().flatten().flatten();
        let entries: Vec<_> = entries.take(MOST_ENTRIES + 1).collect();
        let mut members = Vec::new();
        if entries.len() > MOST_ENTRIES {
            return members;
        }
        for entry in entries {
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !entry.file_name().as_encoded_bytes().starts_with(b".")
                && entry.path().join(".git").exists()
                && let Some(member) = Self::at(&entry.path(), None)
                && member.config(settings).enabled
            {
                members.extend(member.worktree);
            }
            if members.len() > MOST_MEMBERS {
                return Vec::new();
            }
        }
        members.sort_by(|one, other| one.root.cmp(&other.root));
        members
    }

    /// A linked worktree has its main checkout's config, unless a table names the worktree.
    pub fn config(&self, settings: &Settings) -> Arc<Config> {
        let own = settings.project(&self.place.cwd);
        let is_named = own.is_some_and(|own| own.folder.starts_with(&self.place.root));
        if !is_named
            && settings.project_folders().next().is_some()
            && let Some(main) = self.main()
            && let Some(project) = settings.project(&main)
        {
            // An opt-out of the folder that the worktree lies in holds too.
            return project.config.limited(own.map(|own| own.config.limit()).unwrap_or_default());
        }
        own.map_or(&settings.base, |own| &own.config).clone()
    }
}

/// The root of a checkout of another kind that holds `cwd`, and lies inside the worktree at `root`.
fn foreign_checkout<'a>(cwd: &'a Path, root: &Path) -> Option<&'a Path> {
    let mut inside =
        cwd.ancestors().take_while(|folder| *folder != root && folder.starts_with(root));
    inside.find(|folder| FOREIGN_MARKS.iter().any(|mark| folder.join(mark).is_dir()))
}

/// The project's real path, if `cwd` is in it.
fn enclosing(project_dir: Option<&Path>, cwd: &Path) -> Option<PathBuf> {
    files::canonical(project_dir?).ok().filter(|project| cwd.starts_with(project))
}
