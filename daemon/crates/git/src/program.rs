//! Running the git program so that it takes no lock, fetches nothing and ends by a deadline.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use gix::bstr::ByteSlice;
use planpin_base::process::{Options, Running, Stopped};

use crate::error::{ReadError, Result};

/// Room for a status of about ten million lines.
const MAX_OUTPUT: usize = 1 << 30;

/// The variables that git runs with, and that say where its user-wide files are.
#[derive(Clone, Debug)]
pub struct Environment(Arc<BTreeMap<OsString, OsString>>);

impl Environment {
    pub(crate) fn of_process() -> Self {
        std::env::vars_os().collect()
    }

    /// Finds the git program, and leads it to no config but a repository's own.
    pub(crate) fn minimal() -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        Self::from_iter([("PATH", path), ("GIT_CONFIG_NOSYSTEM", "1".into())])
    }

    /// A variable's value, unless it is unset or empty.
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub(crate) fn home(&self) -> Option<&Path> {
        self.get("HOME").or_else(|| self.get("USERPROFILE")).map(Path::new)
    }

    /// A file in git's folder under the user's config folder.
    pub(crate) fn user_file(&self, name: &str) -> Option<PathBuf> {
        let folder = match self.get("XDG_CONFIG_HOME") {
            Some(folder) => PathBuf::from(folder),
            None => self.home()?.join(".config"),
        };
        Some(folder.join("git").join(name))
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(variables: I) -> Self {
        Self(Arc::new(variables.into_iter().map(|(k, v)| (k.into(), v.into())).collect()))
    }
}

/// A git command that has not been started.
pub struct Git(Command);

impl Git {
    pub fn in_folder(folder: &Path, environment: &Environment) -> Self {
        let mut command = Command::new("git");
        command.env_clear().envs(environment.0.iter()).current_dir(folder);
        command.env("GIT_OPTIONAL_LOCKS", "0").env("LANGUAGE", "C");
        // Both variables prevent a fetch. The second is for a git too old to know the first.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        // `GIT_CONFIG` redirects `git config` alone, which would then disagree with `git status`.
        command.env_remove("GIT_CONFIG");
        command.args(["-c", "core.fsmonitor="]);
        Self(command)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: &Path) -> Self {
        self.0.env(name, value);
        self
    }

    /// Runs the command to its end and returns what it printed.
    pub fn run(self, deadline: Instant) -> Result<Vec<u8>> {
        self.start()?.finish(deadline)
    }

    pub fn start(self) -> Result<RunningGit> {
        let options = Options {
            input: None,
            join_errors: false,
            max_output: MAX_OUTPUT,
            leave_nothing: false,
        };
        Running::start(self.0, options).map(RunningGit).map_err(|_| ReadError::NoGit)
    }
}

/// Dropping it ends git and whatever git started.
pub struct RunningGit(Running);

impl RunningGit {
    pub fn finish(self, deadline: Instant) -> Result<Vec<u8>> {
        let finished = self.0.finish(deadline).map_err(|stopped| match stopped {
            Stopped::Late => ReadError::Late,
            Stopped::TooMuchOutput => {
                ReadError::failed(format_args!("git printed more than {} GiB", MAX_OUTPUT >> 30))
            }
        })?;
        if finished.status.success() {
            return Ok(finished.output);
        }
        let fatal = finished.errors.lines().find_map(|line| line.strip_prefix(b"fatal: "));
        Err(match fatal.or(finished.errors.lines().next()) {
            Some(message) => ReadError::failed(message.as_bstr()),
            None => ReadError::failed(format_args!("git ended with {}", finished.status)),
        })
    }
}
