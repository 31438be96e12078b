//! Tells which of many files may have changed lately, by comparing two commits.
//!
//! Dating one file can take a walk over a thousand commits. This spares that for all the old ones.

use std::collections::HashMap;
use std::path::PathBuf;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use planpin_base::snapshot::{Documents, Recency};

use crate::error::Result;
use crate::history::MAX_COMMITS;
use crate::paths::in_worktree;
use crate::repository::Repository;
use crate::uncommitted::Uncommitted;

/// The files of one commit. Each folder is read once, however many of its files are asked for.
struct Contents<'a> {
    repo: &'a gix::Repository,
    root: Option<ObjectId>,
    folders: HashMap<ObjectId, HashMap<Vec<u8>, ObjectId>>,
}

pub fn judge(
    repository: &Repository,
    uncommitted: &Uncommitted,
    files: &[PathBuf],
    commits: usize,
) -> Result<Documents> {
    let fingerprint = uncommitted.documents_fingerprint(repository.head);
    let mut recency = Vec::with_capacity(files.len());
    if files.is_empty() {
        return Ok(Documents { fingerprint, recency });
    }
    let earlier = match repository.head {
        Some(head) if commits < MAX_COMMITS => repository.history.ancestor(head, commits + 1)?,
        _ => None,
    };
    let mut now = Contents::of(repository, repository.head)?;
    let mut then = Contents::of(repository, earlier)?;
    for file in files {
        recency.push(match in_worktree(&repository.worktree.root, file) {
            None => Recency::Unseen,
            Some(path) if uncommitted.contains(&path) => Recency::Recent,
            Some(path) => match now.id_at(&path)? {
                None => Recency::Unseen,
                id if id == then.id_at(&path)? => Recency::Old,
                Some(_) => Recency::Recent,
            },
        });
    }
    Ok(Documents { fingerprint, recency })
}

impl<'a> Contents<'a> {
    fn of(repository: &'a Repository, commit: Option<ObjectId>) -> Result<Self> {
        let root = commit.map(|commit| repository.history.tree_of(commit)).transpose()?;
        Ok(Self { repo: repository.gix(), root, folders: HashMap::new() })
    }

    fn id_at(&mut self, path: &[u8]) -> Result<Option<ObjectId>> {
        let mut id = self.root;
        let mut names = path.split_str("/").peekable();
        while let (Some(folder), Some(name)) = (id, names.next()) {
            // A folder is listed with its slash, so that a link or a submodule is never opened as one.
            let name = if names.peek().is_some() { [name, b"/"].concat() } else { name.to_vec() };
            id = self.entries(folder)?.get(&name).copied();
        }
        Ok(id)
    }

    fn entries(&mut self, folder: ObjectId) -> Result<&HashMap<Vec<u8>, ObjectId>> {
        if !self.folders.contains_key(&folder) {
            let mut entries = HashMap::new();
            for entry in self.repo.find_tree(folder)?.decode()?.entries {
                let mut name = entry.filename.to_vec();
                if entry.mode.is_tree() {
                    name.push(b'/');
                }
                entries.insert(name, entry.oid.to_owned());
            }
            self.folders.insert(folder, entries);
        }
        Ok(&self.folders[&folder])
    }
}
