//! The first column of a status: how the index differs from HEAD.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CacheTree;

use crate::config::GitConfig;
use crate::error::{ReadError, Result};
use crate::filters;
use crate::index::GitIndex;
use crate::repository::Repository;

#[derive(Clone, Debug, PartialEq)]
pub struct StagedChange {
    /// `None` for the source of a rename, which has no line of its own.
    pub code: Option<u8>,
    pub from: Option<Vec<u8>>,
}

pub type StagedChanges = BTreeMap<Vec<u8>, StagedChange>;

/// Which pairs of paths git looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Detect {
    Nothing,
    Renames,
    Copies,
}

impl Detect {
    pub fn of(config: &GitConfig) -> Self {
        let key =
            if config.get("status.renames").is_some() { "status.renames" } else { "diff.renames" };
        match config.flag(key) {
            Some(false) => Self::Nothing,
            _ if config.is(key, "copies") || config.is(key, "copy") => Self::Copies,
            _ => Self::Renames,
        }
    }
}

/// Remembers the pairs that git last found, which hold until their candidates change.
#[derive(Default)]
pub struct Differ {
    candidates: Vec<Difference>,
    pairs: Vec<Pair>,
}

#[derive(Clone, Copy, PartialEq)]
struct Content {
    mode: Mode,
    id: ObjectId,
}

#[derive(Clone, PartialEq)]
struct Difference {
    path: Vec<u8>,
    old: Option<Content>,
    new: Option<Content>,
}

/// A rename or a copy.
struct Pair {
    code: u8,
    from: Vec<u8>,
    to: Vec<u8>,
}

impl Differ {
    pub fn changes(
        &mut self,
        repository: &Repository,
        index: &GitIndex,
        deadline: Instant,
    ) -> Result<StagedChanges> {
        let tree = repository.head.map(|head| repository.history.tree_of(head)).transpose()?;
        let mut walk = Walk { repo: repository.gix(), index, found: Vec::new() };
        walk.folder(b"", tree, index.state.tree(), index.state.entries())?;
        let mut changes = StagedChanges::new();
        for difference in &walk.found {
            let change = StagedChange { code: Some(difference.code()), from: None };
            changes.insert(difference.path.clone(), change);
        }

        let Some(tree) = tree else { return Ok(changes) };
        let detect = Detect::of(&repository.config);
        let Some(candidates) = candidates_for_pairs(walk.found, detect) else { return Ok(changes) };
        if candidates != self.candidates {
            let exact = if detect == Detect::Renames { exact_renames(&candidates) } else { None };
            self.pairs = match exact {
                Some(pairs) => pairs,
                None => ask_git(repository, tree, detect, deadline)?,
            };
            // The pairs are not kept if git may have read a later index, whose event is on its way.
            let is_current = index.is_current(&repository.worktree);
            self.candidates = if is_current { candidates } else { Vec::new() };
        }
        for pair in &self.pairs {
            if let Some(source) = changes.get_mut(&pair.from)
                && source.code == Some(b'D')
            {
                source.code = None;
            }
            let change = StagedChange { code: Some(pair.code), from: Some(pair.from.clone()) };
            changes.insert(pair.to.clone(), change);
        }
        Ok(changes)
    }
}

impl Difference {
    fn code(&self) -> u8 {
        /// The bits of a mode that tell a file, a link and a submodule apart.
        const TYPE_BITS: u32 = 0o170_000;
        let Some(old) = self.old else { return b'A' };
        let Some(new) = self.new else { return b'D' };
        if old.mode.bits() & TYPE_BITS == new.mode.bits() & TYPE_BITS { b'M' } else { b'T' }
    }
}

/// The differences that git might pair, sorted, or `None` if it can pair none.
fn candidates_for_pairs(mut found: Vec<Difference>, detect: Detect) -> Option<Vec<Difference>> {
    match detect {
        Detect::Nothing => return None,
        Detect::Renames => found.retain(|difference| matches!(difference.code(), b'A' | b'D')),
        Detect::Copies => {}
    }
    let has_target = found.iter().any(|difference| difference.old.is_none());
    let has_source = found.iter().any(|difference| difference.old.is_some());
    if !has_target || !has_source {
        return None;
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Some(found)
}

struct Walk<'a> {
    repo: &'a gix::Repository,
    index: &'a GitIndex,
    found: Vec<Difference>,
}

impl Walk<'_> {
    /// Reads only folders with a staged change. For the others, the index caches the tree's id.
    fn folder(
        &mut self,
        prefix: &[u8],
        tree: Option<ObjectId>,
        cache: Option<&CacheTree>,
        entries: &[Entry],
    ) -> Result<()> {
        if cache.is_some_and(|cache| cache.num_entries.is_some() && Some(cache.id) == tree) {
            return Ok(());
        }
        if let Some(sparse) = entries.first().filter(|entry| self.index.path(entry) == prefix) {
            if Some(sparse.id) != tree {
                return Err(ReadError::failed("a sparse folder has changes"));
            }
            return Ok(());
        }
        let tree = tree.map(|id| self.repo.find_tree(id)).transpose()?;
        // By name and by whether it is a folder.
        let mut committed = HashMap::new();
        if let Some(tree) = &tree {
            for entry in tree.decode()?.entries {
                let content = Content { mode: entry.mode.into(), id: entry.oid.to_owned() };
                committed.insert((entry.filename.as_bytes(), entry.mode.is_tree()), content);
            }
        }
        let subfolders = cache.map(|cache| cache.children.as_slice()).unwrap_or_default();
        let caches: HashMap<_, _> =
            subfolders.iter().map(|cache| (cache.name.as_slice(), cache)).collect();

        for child in self.index.children(entries, prefix.len()) {
            let old = committed.remove(&(child.name, child.is_dir));
            if child.is_dir {
                let prefix = [prefix, child.name, b"/"].concat();
                let cache = caches.get(child.name).copied();
                self.folder(&prefix, old.map(|old| old.id), cache, child.entries)?;
                continue;
            }
            let entry = &child.entries[0];
            let is_added = !entry.flags.contains(Flags::INTENT_TO_ADD);
            let new = is_added.then_some(Content { mode: entry.mode, id: entry.id });
            // A conflict is left out, because its line comes from its stages alone.
            if old != new && entry.stage_raw() == 0 {
                self.found.push(Difference { path: [prefix, child.name].concat(), old, new });
            }
        }
        for ((name, is_dir), old) in committed {
            if is_dir {
                self.folder(&[prefix, name, b"/"].concat(), Some(old.id), None, &[])?;
            } else {
                let path = [prefix, name].concat();
                self.found.push(Difference { path, old: Some(old), new: None });
            }
        }
        Ok(())
    }
}

/// The pairs, if each added file is plainly one deleted file, as after `git mv`.
fn exact_renames(candidates: &[Difference]) -> Option<Vec<Pair>> {
    let mut deleted = HashMap::new();
    for difference in candidates {
        if let Some(old) = difference.old
            && deleted.insert(old.id, difference).is_some()
        {
            return None;
        }
    }
    let mut pairs = Vec::new();
    for target in candidates {
        let Some(new) = target.new else { continue };
        let source = deleted.remove(&new.id)?;
        if source.old != target.new {
            return None;
        }
        pairs.push(Pair { code: b'R', from: source.path.clone(), to: target.path.clone() });
    }
    Some(pairs)
}

/// Git finds the other pairs, because similarity and its tie-breaks are its own.
fn ask_git(
    repository: &Repository,
    tree: ObjectId,
    detect: Detect,
    deadline: Instant,
) -> Result<Vec<Pair>> {
    let mut git = filters::refuse(repository.git(), repository.config.filters())?
        .args(["diff-index", "--cached", "--ita-invisible-in-index", "--name-status", "-z"])
        .args(["--diff-filter=RC", if detect == Detect::Copies { "-C" } else { "-M" }]);
    if let Some(limit) = repository.config.get("status.renamelimit") {
        git = git.args([format!("-l{}", limit.as_bstr())]);
    }
    let output = git.args([&tree.to_string(), "--"]).run(deadline)?;
    let fields: Vec<_> = output.split_str("\0").collect();
    let (records, _) = fields.as_chunks();
    let pairs = records.iter().filter_map(|[code, from, to]| {
        Some(Pair { code: *code.first()?, from: from.to_vec(), to: to.to_vec() })
    });
    Ok(pairs.collect())
}
