//! The ignore and attribute rules of a worktree, evaluated by gix.

use std::path::PathBuf;

use gix::attrs::search::MetadataCollection;
use gix::bstr::ByteSlice;
use gix::index::entry::Mode;
use gix::worktree::Stack;
use gix::worktree::stack::State;
use gix::worktree::stack::state::{Attributes, Ignore, attributes, ignore};

use super::Fault;
use super::repository::Repository;
use super::settings::expand;

/// Which paths git ignores. It remembers the files it has read, so an edit needs a new one.
pub struct Ignores(pub Stack);

impl Ignores {
    /// `index` supplies the ignore files that a sparse checkout leaves off the disk.
    pub fn new(repository: &Repository, index: &gix::index::State) -> Result<Self, Fault> {
        let [user, _] = ignore_files(repository);
        let (folder, syntax) = (&repository.worktree.common_dir, Default::default());
        let shared = gix::ignore::Search::from_git_dir(folder, user, &mut Vec::new(), syntax)?;
        let source = ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let rules = Ignore::new(Default::default(), shared, None, source, syntax);
        Ok(Self(stack(repository, State::IgnoreStack(rules), index)))
    }

    pub fn cover(
        &mut self,
        path: &[u8],
        is_dir: bool,
        repo: &gix::Repository,
    ) -> Result<bool, Fault> {
        let mode = if is_dir { Mode::DIR } else { Mode::FILE };
        Ok(self.0.at_entry(path.as_bstr(), Some(mode), &repo.objects)?.is_excluded())
    }
}

/// Makes a stack forget the rule files that it has read below the root.
pub fn rewind(stack: &mut Stack, repo: &gix::Repository) -> Result<(), Fault> {
    // A stack holds only the folders that lead to the last path it was asked about.
    Ok(stack.at_entry(".gitignore", Some(Mode::FILE), &repo.objects).map(drop)?)
}

/// The attribute rules. `index` supplies the attribute files that are missing from the disk.
pub fn attributes(repository: &Repository, index: &gix::index::State) -> Result<Stack, Fault> {
    let [system, user, local] = attribute_files(repository);
    let mut names = MetadataCollection::default();
    let files = [system, user].into_iter().flatten();
    let shared = gix::attrs::Search::new_globals(files, &mut Vec::new(), &mut names)?;
    let source = attributes::Source::WorktreeThenIdMapping;
    let rules = Attributes::new(shared, local, source, names);
    Ok(stack(repository, State::AttributesStack(rules), index))
}

/// The rule files that are not part of the worktree. They need not exist.
pub fn shared_files(repository: &Repository) -> impl Iterator<Item = PathBuf> + use<> {
    ignore_files(repository).into_iter().chain(attribute_files(repository)).flatten()
}

fn ignore_files(repository: &Repository) -> [Option<PathBuf>; 2] {
    let local = repository.worktree.common_dir.join("info/exclude");
    [user_file(repository, "core.excludesfile", "ignore"), Some(local)]
}

fn attribute_files(repository: &Repository) -> [Option<PathBuf>; 3] {
    let use_system = repository.environment.get("GIT_ATTR_NOSYSTEM").is_none();
    [
        use_system.then(|| "/etc/gitattributes".into()),
        user_file(repository, "core.attributesfile", "attributes"),
        Some(repository.worktree.common_dir.join("info/attributes")),
    ]
}

fn user_file(repository: &Repository, key: &str, usual_name: &str) -> Option<PathBuf> {
    match repository.settings.get(key) {
        Some([]) => None,
        Some(value) => expand(value, &repository.worktree.root, &repository.environment),
        None => repository.environment.user_file(usual_name),
    }
}

fn stack(repository: &Repository, state: State, index: &gix::index::State) -> Stack {
    let ignore_case = repository.settings.flag("core.ignorecase") == Some(true);
    let root = &repository.worktree.root;
    Stack::from_state_and_ignore_case(root, ignore_case, state, index, index.path_backing())
}
