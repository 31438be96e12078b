//! What the config file says: the settings for each project, and what was wrong in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_base::files;
use planpin_core::config::{Config, Limit};

#[derive(Debug, Default)]
pub struct Settings {
    pub base: Arc<Config>,
    /// Sorted, so each comes after those that enclose it.
    pub(super) projects: Vec<Project>,
    /// One message that names the file and the line.
    pub problem: Option<String>,
    /// The file could not be read or parsed, so nothing is known of any folder.
    pub is_unreadable: bool,
    /// planpin is off somewhere because of `problem`, and not by the user's wish.
    pub is_off_by_fault: bool,
}

/// One `[projects."PATH"]` table.
#[derive(Debug)]
pub struct Project {
    /// The path as it was written.
    pub(super) written: PathBuf,
    /// Where that led, with every link resolved.
    pub folder: PathBuf,
    pub config: Arc<Config>,
}

impl Settings {
    /// Whether any folder is opted out.
    pub fn has_limits(&self) -> bool {
        let mut configs = self.projects.iter().map(|project| &project.config).chain([&self.base]);
        configs.any(|config| config.limit() != Limit::None)
    }

    /// Whether each project's path still leads where it did. Folders and links come and go.
    pub fn is_current(&self) -> bool {
        self.projects.iter().all(|project| resolve(&project.written) == project.folder)
    }

    /// `keep_days`, or 0 while the file has any fault, since that may be in this very setting.
    pub fn keep_days(&self) -> u32 {
        if self.problem.is_some() { 0 } else { self.base.keep_days }
    }

    /// The deepest project that holds `folder`.
    pub fn project(&self, folder: &Path) -> Option<&Project> {
        self.projects.iter().rfind(|project| folder.starts_with(&project.folder))
    }

    pub fn project_folders(&self) -> impl Iterator<Item = &Path> {
        self.projects.iter().map(|project| project.folder.as_path())
    }
}

/// Where a project's path leads now. One that does not exist yet is taken as it is written.
pub(super) fn resolve(written: &Path) -> PathBuf {
    files::canonical(written).unwrap_or_else(|_| written.to_owned())
}
