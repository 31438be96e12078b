//! The two letters of one path's line in the status.

use std::fs::Metadata;
use std::time::Instant;

use gix::index::Entry;

use super::compare::Comparer;
use super::submodule::{IgnoreLevel, IgnoreLevels};
use super::tracking::Tracking;
use crate::error::{ReadError, Result};
use crate::index::GitIndex;
use crate::paths::on_disk;
use crate::repository::Repository;
use crate::rules::Ignores;
use crate::status::SAME;
use crate::worktree::Worktree;

/// What the rule files say: `.gitignore`, `.gitattributes` and `.gitmodules`.
pub struct Rules {
    pub ignores: Ignores,
    pub comparer: Comparer,
    submodules: Result<IgnoreLevels>,
}

/// Rules that are read when first needed.
#[derive(Default)]
pub struct LazyRules(Option<Rules>);

impl LazyRules {
    pub fn get(&mut self, repository: &Repository, index: &GitIndex) -> Result<&mut Rules> {
        match &mut self.0 {
            Some(rules) => Ok(rules),
            empty => Ok(empty.insert(Rules {
                ignores: Ignores::new(repository, &index.state)?,
                comparer: Comparer::new(repository, index)?,
                submodules: IgnoreLevels::read(repository, index),
            })),
        }
    }

    pub fn forget(&mut self) {
        self.0 = None;
    }

    /// Forgets only the files below the root, which is cheap.
    pub fn rewind(&mut self, repository: &Repository) -> Result<()> {
        if let Some(rules) = &mut self.0 {
            rules.ignores.rewind(repository)?;
            rules.comparer.rewind(repository)?;
        }
        Ok(())
    }
}

impl Rules {
    /// The second letter for an entry with no conflict. An error means that only git can tell.
    pub fn unstaged(
        &mut self,
        repository: &Repository,
        index: &GitIndex,
        entry: &Entry,
        found: Option<&Metadata>,
        submodule: Option<&impl Tracking>,
        deadline: Instant,
    ) -> Result<u8> {
        let path = index.path(entry);
        let ignore = if entry.mode.is_submodule() {
            self.submodules.as_ref().map_err(ReadError::clone)?.of(path)
        } else {
            IgnoreLevel::Nothing
        };
        if ignore == IgnoreLevel::All || self.comparer.skips(entry, found.is_some()) {
            return Ok(SAME);
        }
        let Some(found) = found else { return Ok(b'D') };
        if !found.is_dir() {
            return self.comparer.code(repository, index, entry, found, deadline);
        }
        if entry.mode.is_submodule() {
            return match submodule {
                Some(submodule) if submodule.differs_from(entry.id, ignore)? => Ok(b'M'),
                _ => Ok(SAME),
            };
        }
        if Worktree::at(&on_disk(&repository.worktree.root, path)).is_some() {
            return Err(ReadError::failed("a repository has taken a file's name"));
        }
        Ok(b'D')
    }
}

/// The two letters of a conflict, from which of its three stages the index holds.
pub fn conflict(stages: &[Entry]) -> [u8; 2] {
    let [base, ours, theirs] =
        [1, 2, 3].map(|stage| stages.iter().any(|entry| entry.stage_raw() == stage));
    match (base, ours, theirs) {
        (true, false, false) => *b"DD",
        (false, true, false) => *b"AU",
        (true, true, false) => *b"UD",
        (false, false, true) => *b"UA",
        (true, false, true) => *b"DU",
        (false, true, true) => *b"AA",
        (true, true, true) | (false, false, false) => *b"UU",
    }
}
