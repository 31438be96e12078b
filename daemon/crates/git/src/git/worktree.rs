//! Finding the worktree that a folder belongs to, by git's rules. This runs on every hook.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use gix::bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::program::run;
use super::{Environment, on_disk};
use planpin_base::files::{Stamp, canonical, open_regular};

/// The variables that change which repository git finds.
const DISCOVERY_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_CEILING_DIRECTORIES",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
];
/// Git answers these questions in milliseconds unless its disk hangs.
const PATIENCE: Duration = Duration::from_secs(1);
/// Far more than any HEAD, link or config file holds.
const MAX_FILE: u64 = 16 << 20;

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

impl Worktree {
    /// The worktree that git would use in `cwd`, which must be canonical.
    pub fn discover(cwd: &Path) -> Option<Self> {
        static REDIRECTED: LazyLock<bool> =
            LazyLock::new(|| DISCOVERY_VARIABLES.iter().any(|v| std::env::var_os(v).is_some()));
        if *REDIRECTED {
            return Self::discover_through_git(cwd, &Environment::of_process());
        }
        let (folder, found) = cwd.ancestors().find_map(|at| Some((at, look_in(at)?)))?;
        let device = |path| Stamp::at(path).map(|stamp| stamp.identity.0);
        // Git does not search beyond the filesystem that it starts on.
        found.filter(|_| folder == cwd || device(folder) == device(cwd))?.configured()
    }

    /// The worktree that the git program reports in `cwd`.
    pub fn discover_through_git(cwd: &Path, environment: &Environment) -> Option<Self> {
        let mut command = environment.git_in(cwd);
        command.args(["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"]);
        let output = run(&mut command, Instant::now() + PATIENCE).ok()?;
        let mut paths = output.lines().map(|line| canonical(&on_disk(cwd, line)).ok());
        Some(Self { root: paths.next()??, git_dir: paths.next()??, common_dir: paths.next()?? })
    }

    /// The repository whose `.git` is directly in `folder`, if there is one.
    pub fn at(folder: &Path) -> Option<Self> {
        through_dot_git(folder)?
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
        // This placeholder means that the real HEAD is in a reftable.
        if name == b"refs/heads/.invalid" {
            let path = std::env::var_os("PATH").unwrap_or_default();
            let bare =
                Environment::from_iter([("PATH", path), ("GIT_CONFIG_NOSYSTEM", "1".into())]);
            let deadline = Instant::now() + PATIENCE;
            name = run(bare.git(self).args(["symbolic-ref", "HEAD"]), deadline).ok()?;
        }
        Some(name.trim_ascii().strip_prefix(b"refs/heads/")?.to_str_lossy().into_owned())
    }

    /// Applies `core.bare` and `core.worktree`, which linked worktrees do not inherit.
    fn configured(mut self) -> Option<Self> {
        if self.git_dir != self.common_dir {
            return Some(self);
        }
        let mut text = read_small(&self.git_dir.join("config")).unwrap_or_default();
        let lower = text.to_ascii_lowercase();
        let plainly_not_bare = |at: usize| lower[at..].starts_with(b"bare = false");
        if !lower.contains_str("worktree") && lower.find_iter("bare").all(plainly_not_bare) {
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

/// The content of one of git's small files.
pub fn read_small(path: &Path) -> Option<Vec<u8>> {
    let (file, metadata) = open_regular(path).ok()?;
    let size = metadata.len().min(MAX_FILE);
    let mut content = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut content).ok()?;
    Some(content)
}

/// One file in git's config format, without its includes.
pub fn parse_config(text: &[u8]) -> Option<gix::config::File> {
    let origin = gix::config::file::Metadata::api();
    gix::config::File::from_bytes_no_includes(text, origin, Default::default()).ok()
}

/// `None` lets the search go on upwards; `Some(None)` ends it with no worktree.
fn look_in(folder: &Path) -> Option<Option<Worktree>> {
    // Inside a git folder, bare or not, git has no worktree.
    through_dot_git(folder).or_else(|| common_dir_of(folder).map(|_| None))
}

/// Follows `folder/.git`. Git passes over a folder that is not valid, but stops at such a file.
fn through_dot_git(folder: &Path) -> Option<Option<Worktree>> {
    let dot_git = folder.join(".git");
    let at = |git_dir: PathBuf| {
        Some(Worktree { root: folder.to_owned(), common_dir: common_dir_of(&git_dir)?, git_dir })
    };
    if fs::symlink_metadata(&dot_git).ok()?.is_dir() {
        return at(dot_git).map(Some);
    }
    match read_small(&dot_git) {
        Some(link) => Some(link.strip_prefix(b"gitdir: ").and_then(|to| at(resolve(folder, to)?))),
        None => at(canonical(&dot_git).ok()?).map(Some),
    }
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
