//! Finding the worktree that a folder belongs to, by git's rules. This runs on every hook.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use gix::bstr::ByteSlice;
use planpin_base::files::{Stamp, canonical};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::paths::on_disk;
use crate::program::{Environment, Git};
use crate::small_files::{parse_config, read_small};

/// The variables that change which repository git finds.
const DISCOVERY_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_CEILING_DIRECTORIES",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
];
/// How long git may take to name a worktree or a branch. It needs milliseconds unless its disk hangs.
const PATIENCE: Duration = Duration::from_secs(1);
/// What HEAD names when the real HEAD is in a reftable.
const REFTABLE_PLACEHOLDER: &[u8] = b"refs/heads/.invalid";

/// A checkout and its git folders. Every path is canonical.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
pub struct Worktree {
    #[schema(value_type = String)]
    pub root: PathBuf,
    /// Holds this worktree's HEAD and index.
    #[schema(value_type = String)]
    pub git_dir: PathBuf,
    /// Holds the objects, branches and config, which linked worktrees share.
    #[schema(value_type = String)]
    pub common_dir: PathBuf,
}

/// What the search for a worktree meets in one folder.
enum Found {
    Worktree(Worktree),
    /// The search ends with no worktree.
    DeadEnd,
    /// The search goes on upwards.
    Nothing,
}

impl Worktree {
    /// The worktree that git would use in `cwd`, which must be canonical.
    pub fn discover(cwd: &Path) -> Option<Self> {
        static REDIRECTED: LazyLock<bool> =
            LazyLock::new(|| DISCOVERY_VARIABLES.iter().any(|v| std::env::var_os(v).is_some()));
        if *REDIRECTED {
            return Self::discover_through_git(cwd, &Environment::of_process());
        }
        for folder in cwd.ancestors() {
            match look_in(folder) {
                Found::Nothing => {}
                // Git does not search beyond the filesystem that it starts on.
                Found::Worktree(worktree) if folder == cwd || device(folder) == device(cwd) => {
                    return worktree.configured();
                }
                Found::Worktree(_) | Found::DeadEnd => return None,
            }
        }
        None
    }

    /// The worktree that the git program reports in `cwd`.
    pub fn discover_through_git(cwd: &Path, environment: &Environment) -> Option<Self> {
        let output = Git::in_folder(cwd, environment)
            .args(["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"])
            .run(Instant::now() + PATIENCE)
            .ok()?;
        let mut paths = output.lines().map_while(|line| canonical(&on_disk(cwd, line)).ok());
        Some(Self { root: paths.next()?, git_dir: paths.next()?, common_dir: paths.next()? })
    }

    /// The repository whose `.git` is directly in `folder`, if there is one.
    pub fn at(folder: &Path) -> Option<Self> {
        match through_dot_git(folder) {
            Found::Worktree(worktree) => Some(worktree),
            Found::DeadEnd | Found::Nothing => None,
        }
    }

    /// For a linked worktree, the checkout that it was added from.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        if self.git_dir == self.common_dir {
            return None;
        }
        let root = self.common_dir.parent()?.to_owned();
        let main = Self { root, git_dir: self.common_dir.clone(), ..self.clone() };
        let root = main.configured()?.root;
        (Self::at(&root)?.git_dir == self.common_dir).then_some(root)
    }

    /// The branch that is checked out, born or not.
    pub fn branch(&self) -> Option<String> {
        let head = read_small(&self.git_dir.join("HEAD"))?;
        let mut name = head.strip_prefix(b"ref:")?.trim_ascii().to_vec();
        if name == REFTABLE_PLACEHOLDER {
            let git = self.git(&Environment::minimal()).args(["symbolic-ref", "HEAD"]);
            name = git.run(Instant::now() + PATIENCE).ok()?;
        }
        Some(name.trim_ascii().strip_prefix(b"refs/heads/")?.to_str_lossy().into_owned())
    }

    /// What a git command prints in this worktree, if it succeeds before `deadline`.
    pub fn ask_git(&self, args: &[&str], deadline: Instant) -> Option<String> {
        let output = self.git(&Environment::of_process()).args(args).run(deadline).ok()?;
        Some(String::from_utf8_lossy(&output).into_owned())
    }

    /// A git command for this worktree.
    ///
    /// Git is left to find the repository where it can, because naming one skips its check of the
    /// owner.
    pub(crate) fn git(&self, environment: &Environment) -> Git {
        if environment.get("GIT_DIR").is_some() || environment.get("GIT_WORK_TREE").is_some() {
            return Git::in_folder(&self.root, environment)
                .env("GIT_DIR", &self.git_dir)
                .env("GIT_WORK_TREE", &self.root);
        }
        let is_found_from_root = Self::at(&self.root).as_ref() == Some(self);
        Git::in_folder(if is_found_from_root { &self.root } else { &self.git_dir }, environment)
    }

    /// What is at a path that git names. A link is not followed.
    pub(crate) fn metadata(&self, path: &[u8]) -> Option<Metadata> {
        fs::symlink_metadata(on_disk(&self.root, path)).ok()
    }

    /// Applies `core.bare` and `core.worktree`, which linked worktrees do not inherit.
    fn configured(mut self) -> Option<Self> {
        if self.git_dir != self.common_dir {
            return Some(self);
        }
        let mut text = read_small(&self.git_dir.join("config")).unwrap_or_default();
        let lower = text.to_ascii_lowercase();
        // Most configs plainly set neither, and are not parsed.
        let may_be_bare =
            lower.find_iter("bare").any(|at| !lower[at..].starts_with(b"bare = false"));
        if !may_be_bare && !lower.contains_str("worktree") {
            return Some(self);
        }
        if lower.contains_str("worktreeconfig") {
            text.push(b'\n');
            text.extend(read_small(&self.git_dir.join("config.worktree")).unwrap_or_default());
        }
        let Some(config) = parse_config(&text) else { return Some(self) };
        if config.boolean("core.bare").is_ok_and(|bare| bare == Some(true)) {
            return None;
        }
        if let Some(root) = config.string("core.worktree") {
            self.root = canonical(&on_disk(&self.git_dir, &root)).ok()?;
        }
        Some(self)
    }
}

fn device(path: &Path) -> Option<u64> {
    Stamp::at(path).map(|stamp| stamp.device())
}

fn look_in(folder: &Path) -> Found {
    match through_dot_git(folder) {
        // Inside a git folder, bare or not, git has no worktree.
        Found::Nothing if common_dir_of(folder).is_some() => Found::DeadEnd,
        found => found,
    }
}

/// Follows `folder/.git`. Git passes over a folder that is not valid, but stops at such a file.
fn through_dot_git(folder: &Path) -> Found {
    let dot_git = folder.join(".git");
    let Ok(metadata) = fs::symlink_metadata(&dot_git) else { return Found::Nothing };
    let (git_dir, if_invalid) = if metadata.is_dir() {
        (Some(dot_git), Found::Nothing)
    } else if let Some(link) = read_small(&dot_git) {
        (link.strip_prefix(b"gitdir: ").and_then(|to| resolve(folder, to)), Found::DeadEnd)
    } else {
        (canonical(&dot_git).ok(), Found::Nothing)
    };
    if let Some(git_dir) = git_dir
        && let Some(common_dir) = common_dir_of(&git_dir)
    {
        return Found::Worktree(Worktree { root: folder.to_owned(), git_dir, common_dir });
    }
    if_invalid
}

/// The shared folder of `git_dir`, if that is a git folder.
fn common_dir_of(git_dir: &Path) -> Option<PathBuf> {
    let head = read_small(&git_dir.join("HEAD"))?;
    let symbolic =
        head.strip_prefix(b"ref:").is_some_and(|to| to.trim_ascii().starts_with(b"refs/"));
    if !symbolic && !head.get(..40)?.iter().all(u8::is_ascii_hexdigit) {
        return None;
    }
    let common_dir = match read_small(&git_dir.join("commondir")) {
        Some(path) => resolve(git_dir, &path)?,
        None => git_dir.to_owned(),
    };
    ["objects", "refs"].iter().all(|name| common_dir.join(name).is_dir()).then_some(common_dir)
}

fn resolve(base: &Path, line: &[u8]) -> Option<PathBuf> {
    canonical(&on_disk(base, line.trim_end_with(|c| c == '\n' || c == '\r'))).ok()
}
