//! Finds the place that a folder is in, and the config that applies there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_base::files;
use planpin_core::config::Config;
use planpin_core::place::Place;
use planpin_git::Worktree;

use crate::config::Settings;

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
        let worktree = Worktree::discover(&cwd);
        let root = match &worktree {
            Some(worktree) => worktree.root.clone(),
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

/// The project's real path, if `cwd` is in it.
fn enclosing(project_dir: Option<&Path>, cwd: &Path) -> Option<PathBuf> {
    files::canonical(project_dir?).ok().filter(|project| cwd.starts_with(project))
}
