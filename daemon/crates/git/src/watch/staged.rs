//! The first column of a status: how the index differs from HEAD.

use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::Entry;
use gix::index::entry::{Flags, Mode};
use gix::index::extension::Tree as CacheTree;

use super::index::Index;
use crate::git::Fault;
use crate::git::program::run;
use crate::git::repository::Repository;
use crate::git::scan::refuse_filters;
use crate::git::settings::Settings;
use planpin_base::files::Stamp;

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// `None` for the source of a rename, which has no line of its own.
    pub code: Option<u8>,
    pub from: Option<Vec<u8>>,
}

pub type Changes = BTreeMap<Vec<u8>, Change>;

/// Which pairs of paths git looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Detect {
    Nothing,
    Renames,
    Copies,
}

impl Detect {
    pub fn of(settings: &Settings) -> Self {
        let key = if settings.get("status.renames").is_some() {
            "status.renames"
        } else {
            "diff.renames"
        };
        match settings.flag(key) {
            Some(false) => Self::Nothing,
            _ if settings.is(key, "copies") || settings.is(key, "copy") => Self::Copies,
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

type Content = (Mode, ObjectId);

#[derive(Clone, PartialEq)]
struct Difference {
    path: Vec<u8>,
    old: Option<Content>,
    new: Option<Content>,
}

#[derive(Clone)]
struct Pair {
    code: u8,
    from: Vec<u8>,
    to: Vec<u8>,
}

impl Differ {
    /// `read_as` is the stamp that the index file had before `index` was read from it.
    pub fn changes(
        &mut self,
        repository: &Repository,
        (index, read_as): (&Index, Option<Stamp>),
        deadline: Instant,
    ) -> Result<Changes, Fault> {
        let tree = repository.head.map(|head| repository.history.tree_of(head)).transpose()?;
        let mut walk = Walk { repo: &repository.history.repo, index, found: Vec::new() };
        walk.folder(b"", tree, index.0.tree(), index.0.entries())?;
        let mut changes: Changes = walk.found.iter().map(Difference::as_change).collect();

        let detect = Detect::of(&repository.settings);
        walk.found.retain(|d| detect == Detect::Copies || d.old.is_none() || d.new.is_none());
        walk.found.sort_by(|a, b| a.path.cmp(&b.path));
        let (candidates, Some(tree)) = (walk.found, tree) else { return Ok(changes) };
        let added = candidates.iter().filter(|difference| difference.old.is_none()).count();
        if detect == Detect::Nothing || added == 0 || added == candidates.len() {
            return Ok(changes);
        }
        if candidates != self.candidates {
            let exact = exact_renames(&candidates).filter(|_| detect == Detect::Renames);
            self.pairs = exact.map_or_else(|| ask_git(repository, tree, detect, deadline), Ok)?;
            // Git may have read a later index. Its event will bring us here again.
            let same_index = Stamp::at(&repository.worktree.git_dir.join("index")) == read_as;
            self.candidates = if same_index { candidates } else { Vec::new() };
        }
        for Pair { code, from, to } in self.pairs.iter().cloned() {
            if let Some(source) = changes.get_mut(&from).filter(|source| source.code == Some(b'D'))
            {
                source.code = None;
            }
            changes.insert(to, Change { code: Some(code), from: Some(from) });
        }
        Ok(changes)
    }
}

impl Difference {
    fn as_change(&self) -> (Vec<u8>, Change) {
        let kind = |mode: Mode| mode.bits() & 0o170_000;
        let code = match (self.old, self.new) {
            (None, _) => b'A',
            (_, None) => b'D',
            (Some((old, _)), Some((new, _))) if kind(old) != kind(new) => b'T',
            _ => b'M',
        };
        (self.path.clone(), Change { code: Some(code), from: None })
    }
}

struct Walk<'a> {
    repo: &'a gix::Repository,
    index: &'a Index,
    found: Vec<Difference>,
}

impl Walk<'_> {
    /// The index caches each folder's tree id, so only folders with a staged change are read.
    fn folder(
        &mut self,
        prefix: &[u8],
        tree: Option<ObjectId>,
        cache: Option<&CacheTree>,
        entries: &[Entry],
    ) -> Result<(), Fault> {
        if cache.is_some_and(|cache| cache.num_entries.is_some() && Some(cache.id) == tree) {
            return Ok(());
        }
        if let Some(sparse) = entries.first().filter(|entry| self.index.path(entry) == prefix) {
            let unchanged = Some(sparse.id) == tree;
            return unchanged.then_some(()).ok_or(Fault::failed("a sparse folder has changes"));
        }
        let tree = tree.map(|id| self.repo.find_tree(id)).transpose()?;
        let listing = tree.as_ref().map(|tree| tree.decode()).transpose()?;
        let mut committed: HashMap<(&[u8], bool), Content> = (listing
            .iter()
            .flat_map(|l| &l.entries))
        .map(|e| ((e.filename.as_bytes(), e.mode.is_tree()), (e.mode.into(), e.oid.to_owned())))
        .collect();
        let caches: HashMap<&[u8], &CacheTree> = cache
            .iter()
            .flat_map(|cache| &cache.children)
            .map(|c| (c.name.as_slice(), c))
            .collect();

        for child in self.index.children(entries, prefix.len()) {
            let (old, entry) = (committed.remove(&(child.name, child.is_dir)), &child.entries[0]);
            if child.is_dir {
                let (prefix, cache) = ([prefix, child.name, b"/"].concat(), caches.get(child.name));
                self.folder(&prefix, old.map(|(_, id)| id), cache.copied(), child.entries)?;
                continue;
            }
            let new =
                (!entry.flags.contains(Flags::INTENT_TO_ADD)).then_some((entry.mode, entry.id));
            // A conflict's line comes from its stages alone.
            if old != new && entry.stage_raw() == 0 {
                self.found.push(Difference { path: [prefix, child.name].concat(), old, new });
            }
        }
        for ((name, is_dir), old) in committed {
            if is_dir {
                self.folder(&[prefix, name, b"/"].concat(), Some(old.1), None, &[])?;
            } else {
                self.found.push(Difference {
                    path: [prefix, name].concat(),
                    old: Some(old),
                    new: None,
                });
            }
        }
        Ok(())
    }
}

/// The pairs, if each added file is plainly one deleted file, as after `git mv`.
fn exact_renames(candidates: &[Difference]) -> Option<Vec<Pair>> {
    let mut deleted = HashMap::new();
    for difference in candidates {
        if let Some((mode, id)) = difference.old
            && deleted.insert(id, (mode, &difference.path)).is_some()
        {
            return None;
        }
    }
    let pair = |(to, (mode, id)): (&Vec<u8>, Content)| {
        let (_, from) = deleted.remove(&id).filter(|source| source.0 == mode)?;
        Some(Pair { code: b'R', from: from.clone(), to: to.clone() })
    };
    candidates.iter().filter_map(|added| Some((&added.path, added.new?))).map(pair).collect()
}

/// Similarity and its tie-breaks are git's own, so git finds the other pairs.
fn ask_git(
    repository: &Repository,
    tree: ObjectId,
    detect: Detect,
    deadline: Instant,
) -> Result<Vec<Pair>, Fault> {
    let mut command = repository.git();
    refuse_filters(&mut command, repository.settings.filters())?;
    command.args(["diff-index", "--cached", "--ita-invisible-in-index", "--name-status", "-z"]);
    command.args(["--diff-filter=RC", if detect == Detect::Copies { "-C" } else { "-M" }]);
    if let Some(limit) = repository.settings.get("status.renamelimit") {
        command.arg(format!("-l{}", limit.as_bstr()));
    }
    let output = run(command.args([&tree.to_string(), "--"]), deadline)?;
    let fields: Vec<_> = output.split_str("\0").collect();
    let pair = |[code, from, to]: &[&[u8]; 3]| {
        Some(Pair { code: *code.first()?, from: from.to_vec(), to: to.to_vec() })
    };
    Ok(fields.as_chunks().0.iter().filter_map(pair).collect())
}
