//! Each worktree's `planpin use`, branch by branch.

use std::io;
use std::path::{Path, PathBuf};

use planpin_base::files;
use planpin_core::session::Choice;
use serde::Deserialize;

use super::folder::{Store, key};
use super::format::{load, save};

#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    ByBranch(Vec<Choice>),
    /// Format 1 kept one choice for the whole worktree.
    Single(Choice),
}

impl Store {
    /// The latest first.
    pub fn choices(&self, root: &Path) -> Vec<Choice> {
        match load(&self.choices_path(root)) {
            Some(Stored::ByBranch(choices)) => choices,
            Some(Stored::Single(choice)) => vec![choice],
            None => Vec::new(),
        }
    }

    /// Replaces the choice that holds on `branch` or, with `None`, removes it.
    pub fn choose(&self, root: &Path, branch: &str, choice: Option<Choice>) -> io::Result<()> {
        let others = self.choices(root).into_iter().filter(|other| !other.holds_on(branch));
        self.set_choices(root, &choice.into_iter().chain(others).collect::<Vec<_>>())
    }

    pub(super) fn set_choices(&self, root: &Path, choices: &[Choice]) -> io::Result<()> {
        let path = self.choices_path(root);
        if choices.is_empty() { files::remove(&path) } else { save(&path, &choices) }
    }

    fn choices_path(&self, root: &Path) -> PathBuf {
        self.folder.join(format!("choices/{}.json", key(root)))
    }
}
