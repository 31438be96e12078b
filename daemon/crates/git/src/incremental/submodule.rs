//! How much of a submodule's state its parent reports.

use std::collections::HashMap;

use gix::bstr::ByteSlice;

use crate::error::{ReadError, Result};
use crate::index::GitIndex;
use crate::repository::Repository;
use crate::small_files::{parse_config, read_small};
use crate::status::ShowUntracked;

/// The settings `submodule.NAME.ignore` and `diff.ignoreSubmodules`, from least ignored to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum IgnoreLevel {
    Nothing,
    Untracked,
    Dirty,
    All,
}

/// What `.gitmodules` and the config say for each submodule.
pub struct IgnoreLevels {
    by_path: HashMap<Vec<u8>, IgnoreLevel>,
    default: IgnoreLevel,
}

impl IgnoreLevels {
    pub fn read(repository: &Repository, index: &GitIndex) -> Result<Self> {
        let config = &repository.config;
        let text = match read_small(&repository.worktree.root.join(".gitmodules")) {
            Some(text) => text,
            None => match index.at(b".gitmodules") {
                [entry] => repository.gix().find_blob(entry.id)?.take_data(),
                _ => Vec::new(),
            },
        };
        let file = parse_config(&text).ok_or(ReadError::failed(".gitmodules is malformed"))?;
        let mut by_path = HashMap::new();
        for section in file.sections_by_name("submodule").into_iter().flatten() {
            let Some(name) = section.header().subsection_name() else { continue };
            let Some(path) = section.value("path") else { continue };
            if let Some(word) = config.get([b"submodule.", name.as_bytes(), b".ignore"].concat()) {
                by_path.insert(path.to_vec(), level(word));
            } else if let Some(word) = section.value("ignore") {
                by_path.insert(path.to_vec(), level(&word));
            }
        }
        let mut default = config.get("diff.ignoresubmodules").map_or(IgnoreLevel::Nothing, level);
        if ShowUntracked::of(config) == ShowUntracked::No {
            default = default.max(IgnoreLevel::Untracked);
        }
        Ok(Self { by_path, default })
    }

    pub fn of(&self, path: &[u8]) -> IgnoreLevel {
        self.by_path.get(path).copied().unwrap_or(self.default)
    }
}

fn level(word: &[u8]) -> IgnoreLevel {
    match word {
        b"all" => IgnoreLevel::All,
        b"dirty" => IgnoreLevel::Dirty,
        b"untracked" => IgnoreLevel::Untracked,
        _ => IgnoreLevel::Nothing,
    }
}
