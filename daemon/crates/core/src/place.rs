//! Where a request is: its folder, and the worktree or project around it.

use std::path::{Path, PathBuf};

use planpin_base::text;

/// No path that people use comes near this length, and a brief has other things to say.
const SHOWN_PATH_UNITS: usize = 240;

/// Every path but `project_dir` is canonical.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub cwd: PathBuf,
    /// The worktree's root or, outside git, the folder that the client was started in.
    pub root: PathBuf,
    /// What all of a repository's worktrees share: its git folder or, outside git, the root.
    pub repo: PathBuf,
    pub is_in_git: bool,
    /// The folder that the client was started in, as the client wrote it.
    pub project_dir: Option<PathBuf>,
}

impl Place {
    /// A path as the reader can use it: relative if it is under their folder, else absolute.
    pub fn show(&self, path: &Path) -> String {
        let shown = path.strip_prefix(&self.cwd).unwrap_or(path).to_string_lossy();
        text::inert(&text::shorten(&shown, SHOWN_PATH_UNITS)).replace('\n', "\u{FFFD}")
    }
}
