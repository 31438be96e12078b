//! A repository's config, as the git program resolves it.
//!
//! Asking git settles includes, the place of the system file and whether the repository's owner is
//! trusted, exactly as they are settled for the user's own commands.

use std::path::{Path, PathBuf};
use std::time::Instant;

use gix::bstr::ByteSlice;

use super::program::run;
use super::{Environment, Fault, Worktree, on_disk};

#[derive(Debug)]
pub struct Settings {
    /// In the order read, so that a later one wins.
    entries: Vec<Entry>,
    /// Every config file that was read, or would be if it existed.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, PartialEq)]
struct Entry {
    /// The section and the name are in lower case.
    key: Vec<u8>,
    value: Vec<u8>,
}

/// The sections that bear on a status.
const STATUS_SECTIONS: [&str; 8] =
    ["attr.", "core.", "diff.", "extensions.", "filter.", "sparse.", "status.", "submodule."];

impl Settings {
    /// Fails if git refuses the repository, as it does another owner's.
    pub fn read(
        worktree: &Worktree,
        environment: &Environment,
        deadline: Instant,
    ) -> Result<Self, Fault> {
        let mut command = environment.git(worktree);
        command.args(["config", "--list", "-z", "--show-scope", "--show-origin"]);
        let output = run(&mut command, deadline)?;
        let mut settings = Self { entries: Vec::new(), files: usual_files(worktree, environment) };
        let fields: Vec<_> = output.split_str("\0").collect();
        let records = fields.as_chunks().0;
        for [_, origin, entry] in records {
            let file = origin.strip_prefix(b"file:").map(|file| on_disk(&worktree.root, file));
            settings.add(entry, file, environment);
        }
        // `git config` leaves out a repository that it refuses. Other commands say why.
        if !records.iter().any(|[scope, ..]| scope == b"local") {
            run(environment.git(worktree).args(["rev-parse", "--git-dir"]), deadline)?;
        }
        settings.files.sort();
        settings.files.dedup();
        Ok(settings)
    }

    pub fn all(&self, key: impl AsRef<[u8]>) -> impl Iterator<Item = &[u8]> {
        let matching = self.entries.iter().filter(move |entry| entry.key == key.as_ref());
        matching.map(|entry| entry.value.as_slice())
    }

    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&[u8]> {
        self.all(key).last()
    }

    /// `None` if the key is unset or holds a word that is neither true nor false.
    pub fn flag(&self, key: &str) -> Option<bool> {
        gix::config::Boolean::try_from(self.get(key)?.as_bstr()).ok().map(|flag| flag.0)
    }

    pub fn is(&self, key: &str, word: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// What follows `prefix` in each key that starts with it.
    pub fn keys_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.entries.iter().filter_map(|entry| entry.key.strip_prefix(prefix.as_bytes()))
    }

    /// The names of the filter drivers.
    pub fn filters(&self) -> impl Iterator<Item = &[u8]> {
        self.keys_after("filter.").filter_map(|rest| Some(rest.rsplit_once_str(".")?.0))
    }

    /// Whether a status comes out the same under both.
    pub fn same_status_as(&self, other: &Self) -> bool {
        let bears = |entry: &&Entry| STATUS_SECTIONS.iter().any(|s| entry.key.starts_with_str(s));
        self.entries.iter().filter(bears).eq(other.entries.iter().filter(bears))
    }

    fn add(&mut self, entry: &[u8], file: Option<PathBuf>, environment: &Environment) {
        let (key, value) = entry.split_once_str("\n").unwrap_or((entry, b"true"));
        let includes = key.starts_with(b"include") && key.ends_with(b".path");
        if let Some(folder) = file.as_deref().and_then(Path::parent).filter(|_| includes) {
            self.files.extend(expand(value, folder, environment));
        }
        self.files.extend(file);
        self.entries.push(Entry { key: key.to_vec(), value: value.to_vec() });
    }
}

/// The file that a config value names, which may start with `~` or be relative to `base`.
pub fn expand(value: &[u8], base: &Path, environment: &Environment) -> Option<PathBuf> {
    let context = gix::config::path::interpolate::Context {
        home_dir: environment.home(),
        ..Default::default()
    };
    let path = gix::config::Path::from(gix::bstr::BString::from(value));
    Some(base.join(path.interpolate(context).ok()?))
}

fn usual_files(worktree: &Worktree, environment: &Environment) -> Vec<PathBuf> {
    let named = |variable| environment.get(variable).map(PathBuf::from);
    let system = named("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into());
    let files = [
        environment.get("GIT_CONFIG_NOSYSTEM").is_none().then_some(system),
        environment.user_file("config"),
        named("GIT_CONFIG_GLOBAL").or_else(|| Some(environment.home()?.join(".gitconfig"))),
        Some(worktree.common_dir.join("config")),
        Some(worktree.git_dir.join("config.worktree")),
    ];
    files.into_iter().flatten().collect()
}
