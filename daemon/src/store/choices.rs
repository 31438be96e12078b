//! Each worktree's `planpin use`.

use std::io;
use std::path::{Path, PathBuf};

use planpin_base::files;
use planpin_core::session::Choice;

use super::folder::{Store, key};
use super::format::{load, save};

impl Store {
    pub fn choice(&self, root: &Path) -> Option<Choice> {
        load(&self.choice_path(root))
    }

    /// Sets or, with `None`, removes the worktree's choice.
    pub fn choose(&self, root: &Path, choice: Option<&Choice>) -> io::Result<()> {
        match choice {
            Some(choice) => save(&self.choice_path(root), choice),
            None => files::remove(&self.choice_path(root)),
        }
    }

    fn choice_path(&self, root: &Path) -> PathBuf {
        self.folder.join(format!("choices/{}.json", key(root)))
    }
}
