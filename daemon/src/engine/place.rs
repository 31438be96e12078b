//! Where a request is: its folder, and the worktree or project around it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_proto::vars::Vars;

use crate::config::{Config, Settings};
use crate::files;
use crate::git::Worktree;
use crate::session::SessionId;
use crate::store::{Deed, Row};

/// Every path here is canonical.
#[derive(Clone, Debug)]
pub struct Place {
    pub cwd: PathBuf,
    pub worktree: Option<Worktree>,
    /// The worktree's root or, outside git, the folder that the client was started in.
    pub root: PathBuf,
    /// The folder that the client was started in, as the client wrote it.
    pub project_dir: Option<PathBuf>,
}

impl Place {
    /// `None` if neither `cwd` nor the project's folder exists.
    pub fn at(cwd: &Path, vars: &Vars) -> Option<Self> {
        let project_dir = vars.get("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        // The daemon would take a relative path to be from its own folder.
        let project_dir = project_dir.filter(|project| project.is_absolute());
        let project = || files::canonical(project_dir.as_ref()?).ok();
        // The agent may have removed the folder that it was in; the client then goes back too.
        let removed = || project().filter(|project| cwd.starts_with(project));
        let cwd = files::canonical(cwd).ok().or_else(removed)?;
        let worktree = Worktree::discover(&cwd);
        let root = match &worktree {
            Some(worktree) => worktree.root.clone(),
            None => project().filter(|project| cwd.starts_with(project)).unwrap_or(cwd.clone()),
        };
        Some(Self { cwd, worktree, root, project_dir })
    }

    /// What all of a repository's worktrees have in common.
    pub fn repo(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.root, |worktree| &worktree.common_dir)
    }

    pub fn main_checkout(&self) -> Option<PathBuf> {
        self.worktree.as_ref()?.main_checkout()
    }

    pub fn branch(&self) -> Option<String> {
        self.worktree.as_ref()?.branch()
    }

    pub fn config(&self, settings: &Settings) -> Arc<Config> {
        // A linked worktree has its main checkout's config, unless a table names the worktree.
        let is_named =
            || settings.project(&self.cwd).is_some_and(|(it, _)| it.starts_with(&self.root));
        let has_projects = settings.project_folders().next().is_some();
        let main = (has_projects && !is_named()).then(|| self.main_checkout()).flatten();
        let own = settings.project(&self.cwd).map(|(_, config)| config);
        match main.and_then(|main| settings.project(&main)) {
            // An opt-out of the folder that the worktree lies in holds too.
            Some((_, config)) => config.limited(own.map(|own| own.limit()).unwrap_or_default()),
            None => own.unwrap_or(&settings.base).clone(),
        }
    }

    /// A path as the reader can use it: relative if it is under their folder, else absolute.
    pub fn show(&self, path: &Path) -> String {
        // No path that people use comes near this length, and a brief has other things to say.
        const MAX_UNITS: usize = 240;
        let shown = path.strip_prefix(&self.cwd).unwrap_or(path).to_string_lossy();
        crate::text::inert(&crate::text::shorten(&shown, MAX_UNITS)).replace('\n', "\u{FFFD}")
    }

    pub fn row(&self, session: &SessionId, did: Deed, client: Option<u32>) -> Row {
        let (root, repo) = (self.root.clone(), self.repo().to_owned());
        Row { session: session.clone(), did, root, repo, client }
    }
}
