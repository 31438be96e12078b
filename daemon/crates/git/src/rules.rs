//! The ignore and attribute rules of a worktree, evaluated by gix.

use std::path::PathBuf;

use gix::attrs::search::MetadataCollection;
use gix::bstr::ByteSlice;
use gix::index::entry::Mode;
use gix::worktree::Stack;
use gix::worktree::stack::State;
use gix::worktree::stack::state::{Attributes, Ignore, attributes, ignore};

use crate::config::expand;
use crate::error::Result;
use crate::repository::Repository;

/// Which paths git ignores. It remembers the files it has read, so an edit needs a new one.
pub struct Ignores(Stack);

impl Ignores {
    /// `index` supplies the ignore files that a sparse checkout leaves off the disk.
    pub fn new(repository: &Repository, index: &gix::index::State) -> Result<Self> {
        let user = user_ignore_file(repository);
        let syntax = Default::default();
        let folder = &repository.worktree.common_dir;
        let shared = gix::ignore::Search::from_git_dir(folder, user, &mut Vec::new(), syntax)?;
        let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let rules = Ignore::new(Default::default(), shared, None, source, syntax);
        Ok(Self(stack(repository, State::IgnoreStack(rules), index)))
    }

    pub fn without_index(repository: &Repository) -> Result<Self> {
        Self::new(repository, &gix::index::State::new(repository.gix().object_hash()))
    }

    pub fn cover(&mut self, path: &[u8], is_dir: bool, repository: &Repository) -> Result<bool> {
        let mode = if is_dir { Mode::DIR } else { Mode::FILE };
        Ok(self.0.at_entry(path.as_bstr(), Some(mode), &repository.gix().objects)?.is_excluded())
    }

    pub fn rewind(&mut self, repository: &Repository) -> Result<()> {
        rewind(&mut self.0, repository)
    }
}

/// Makes a stack forget the rule files that it has read below the root.
pub fn rewind(stack: &mut Stack, repository: &Repository) -> Result<()> {
    // Any name in the root will do: a stack holds only the folders that lead to its last path.
    let _ = stack.at_entry(".gitignore", Some(Mode::FILE), &repository.gix().objects)?;
    Ok(())
}

/// The attribute rules. `index` supplies the attribute files that are missing from the disk.
pub fn attributes(repository: &Repository, index: &gix::index::State) -> Result<Stack> {
    let mut names = MetadataCollection::default();
    let files = global_attribute_files(repository);
    let shared = gix::attrs::Search::new_globals(files, &mut Vec::new(), &mut names)?;
    let source = attributes::Source::WorktreeThenIdMapping;
    let rules = Attributes::new(shared, Some(local_attribute_file(repository)), source, names);
    Ok(stack(repository, State::AttributesStack(rules), index))
}

/// The rule files that are not part of the worktree. They need not exist.
pub fn shared_files(repository: &Repository) -> Vec<PathBuf> {
    let mut files = global_attribute_files(repository);
    files.push(local_attribute_file(repository));
    files.extend(user_ignore_file(repository));
    files.push(repository.worktree.common_dir.join("info/exclude"));
    files
}

fn user_ignore_file(repository: &Repository) -> Option<PathBuf> {
    user_file(repository, "core.excludesfile", "ignore")
}

/// The system's file and then the user's, which outranks it.
fn global_attribute_files(repository: &Repository) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if repository.environment.get("GIT_ATTR_NOSYSTEM").is_none() {
        files.push("/etc/gitattributes".into());
    }
    files.extend(user_file(repository, "core.attributesfile", "attributes"));
    files
}

fn local_attribute_file(repository: &Repository) -> PathBuf {
    repository.worktree.common_dir.join("info/attributes")
}

fn user_file(repository: &Repository, key: &str, usual_name: &str) -> Option<PathBuf> {
    match repository.config.get(key) {
        Some([]) => None,
        Some(value) => expand(value, &repository.worktree.root, &repository.environment),
        None => repository.environment.user_file(usual_name),
    }
}

fn stack(repository: &Repository, state: State, index: &gix::index::State) -> Stack {
    let ignore_case = repository.config.flag("core.ignorecase") == Some(true);
    let root = &repository.worktree.root;
    Stack::from_state_and_ignore_case(root, ignore_case, state, index, index.path_backing())
}
