//! A repository's config, as the git program resolves it.
//!
//! Asking git settles includes, the place of the system file and whether the repository's owner is
//! trusted, exactly as they are settled for the user's own commands.

use std::path::{Path, PathBuf};
use std::time::Instant;

use gix::bstr::ByteSlice;

use crate::error::Result;
use crate::paths::on_disk;
use crate::program::Environment;
use crate::worktree::Worktree;

#[derive(Debug)]
pub struct GitConfig {
    /// In the order read, so that a later one wins.
    variables: Vec<Variable>,
    /// Every config file that was read, or would be if it existed.
    pub files: Vec<PathBuf>,
}

#[derive(Debug, PartialEq)]
struct Variable {
    /// The section and the name are in lower case.
    key: Vec<u8>,
    value: Vec<u8>,
}

/// The sections that bear on a status.
const STATUS_SECTIONS: [&str; 8] =
    ["attr.", "core.", "diff.", "extensions.", "filter.", "sparse.", "status.", "submodule."];

impl GitConfig {
    /// Fails if git refuses the repository, as it does another owner's.
    pub fn read(worktree: &Worktree, environment: &Environment, deadline: Instant) -> Result<Self> {
        let output = worktree
            .git(environment)
            .args(["config", "--list", "-z", "--show-scope", "--show-origin"])
            .run(deadline)?;
        let mut config = Self { variables: Vec::new(), files: usual_files(worktree, environment) };
        let fields: Vec<_> = output.split_str("\0").collect();
        let records = fields.as_chunks().0;
        for [_, origin, variable] in records {
            let file = origin.strip_prefix(b"file:").map(|file| on_disk(&worktree.root, file));
            config.add(variable, file, environment);
        }
        // `git config` leaves out a repository that it refuses. Other commands say why.
        if !records.iter().any(|[scope, ..]| scope == b"local") {
            worktree.git(environment).args(["rev-parse", "--git-dir"]).run(deadline)?;
        }
        config.files.sort();
        config.files.dedup();
        Ok(config)
    }

    pub fn all(&self, key: impl AsRef<[u8]>) -> impl Iterator<Item = &[u8]> {
        let matching = self.variables.iter().filter(move |variable| variable.key == key.as_ref());
        matching.map(|variable| variable.value.as_slice())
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

    /// Whether a switch of branch can change it.
    pub fn follows_branch(&self) -> bool {
        self.keys_after("includeif.onbranch:").next().is_some()
    }

    /// The names of the filter drivers.
    pub fn filters(&self) -> impl Iterator<Item = &[u8]> {
        self.keys_after("filter.").filter_map(|rest| Some(rest.rsplit_once_str(".")?.0))
    }

    /// Whether a status comes out the same under both.
    pub fn same_status_as(&self, other: &Self) -> bool {
        self.bearing_on_status().eq(other.bearing_on_status())
    }

    fn bearing_on_status(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| {
            STATUS_SECTIONS.iter().any(|section| variable.key.starts_with_str(section))
        })
    }

    /// What follows `prefix` in each key that starts with it.
    fn keys_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a [u8]> {
        self.variables.iter().filter_map(|variable| variable.key.strip_prefix(prefix.as_bytes()))
    }

    fn add(&mut self, variable: &[u8], file: Option<PathBuf>, environment: &Environment) {
        let (key, value) = variable.split_once_str("\n").unwrap_or((variable, b"true"));
        let is_include = key.starts_with(b"include") && key.ends_with(b".path");
        if is_include && let Some(folder) = file.as_deref().and_then(Path::parent) {
            self.files.extend(expand(value, folder, environment));
        }
        self.files.extend(file);
        self.variables.push(Variable { key: key.to_vec(), value: value.to_vec() });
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
    let mut files =
        vec![worktree.common_dir.join("config"), worktree.git_dir.join("config.worktree")];
    if environment.get("GIT_CONFIG_NOSYSTEM").is_none() {
        let system = environment.get("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".as_ref());
        files.push(system.into());
    }
    files.extend(environment.user_file("config"));
    match environment.get("GIT_CONFIG_GLOBAL") {
        Some(global) => files.push(global.into()),
        None => files.extend(environment.home().map(|home| home.join(".gitconfig"))),
    }
    files
}
