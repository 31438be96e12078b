//! One thing that limits the storing of a session, and what such marks add up to.

use std::path::PathBuf;

use jiff::Timestamp;
use planpin_core::config::Limit;
use serde::{Deserialize, Serialize};

use super::journal::Fold;

/// A stored format: add to it, never rename.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Mark {
    /// An opt-out has applied to the session, or it was forgotten.
    Limited {
        to: Limit,
    },
    /// It ran here while the config could not say whether the folder is private.
    RanIn {
        folder: PathBuf,
    },
    /// The config has since been asked about those folders.
    FoldersChecked,
    /// It began as a copy of a conversation, which may be a private one.
    Forked,
    ForkChecked,
    /// The user was told of the fault in the config that has this hash.
    Told {
        fault: u64,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub limit: Limit,
    pub unchecked_folders: Vec<PathBuf>,
    pub is_unchecked_fork: bool,
    pub told: Option<u64>,
    pub(super) has_any: bool,
}

impl Fold for Marks {
    type Event = Mark;

    fn apply(&mut self, _: Timestamp, mark: &Mark) {
        self.has_any = true;
        match mark {
            Mark::Limited { to } => self.limit = self.limit.max(*to),
            Mark::RanIn { folder } => self.unchecked_folders.push(folder.clone()),
            Mark::FoldersChecked => self.unchecked_folders.clear(),
            Mark::Forked => self.is_unchecked_fork = true,
            Mark::ForkChecked => self.is_unchecked_fork = false,
            Mark::Told { fault } => self.told = Some(*fault),
        }
    }
}
