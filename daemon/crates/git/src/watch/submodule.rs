//! How much of a submodule's state its parent reports.

use gix::bstr::ByteSlice;

use super::index::Index;
use crate::git::repository::Repository;
use crate::git::status::ShowUntracked;
use crate::git::{Fault, parse_config, read_small};

/// The settings `submodule.NAME.ignore` and `diff.ignoreSubmodules`, from least ignored to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Ignore {
    Nothing,
    Untracked,
    Dirty,
    All,
}

/// What `.gitmodules` and the config say for each submodule.
pub struct Modules {
    by_path: Vec<(Vec<u8>, Ignore)>,
    default: Ignore,
}

impl Modules {
    pub fn read(repository: &Repository, index: &Index) -> Result<Self, Fault> {
        let settings = &repository.settings;
        let text = match read_small(&repository.worktree.root.join(".gitmodules")) {
            Some(text) => text,
            None => match index.at(b".gitmodules") {
                [entry] => repository.history.repo.find_blob(entry.id)?.take_data(),
                _ => Vec::new(),
            },
        };
        let file = parse_config(&text).ok_or(Fault::failed(".gitmodules is malformed"))?;
        let sections = file.sections_by_name("submodule").into_iter().flatten();
        let by_path = sections.filter_map(|section| {
            let name = section.header().subsection_name()?;
            let configured = settings.get([b"submodule.", name.as_bytes(), b".ignore"].concat());
            let level = configured.map(level).or_else(|| Some(level(&section.value("ignore")?)))?;
            Some((section.value("path")?.to_vec(), level))
        });
        let lists_untracked = ShowUntracked::of(settings) != ShowUntracked::No;
        let usual = if lists_untracked { Ignore::Nothing } else { Ignore::Untracked };
        let default = settings.get("diff.ignoresubmodules").map(level);
        let default = default.filter(|&level| level > usual).unwrap_or(usual);
        Ok(Self { by_path: by_path.collect(), default })
    }

    pub fn ignore(&self, path: &[u8]) -> Ignore {
        self.by_path.iter().rfind(|(at, _)| at == path).map_or(self.default, |&(_, level)| level)
    }
}

fn level(word: &[u8]) -> Ignore {
    match word {
        b"all" => Ignore::All,
        b"dirty" => Ignore::Dirty,
        b"untracked" => Ignore::Untracked,
        _ => Ignore::Nothing,
    }
}
