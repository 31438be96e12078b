//! Running the git program so that it takes no lock, fetches nothing and ends by a deadline.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use gix::bstr::ByteSlice;

use super::{Fault, Worktree};

/// The variables that git runs with, and that say where its user-wide files are.
#[derive(Clone, Debug)]
pub struct Environment(Arc<BTreeMap<OsString, OsString>>);

impl Environment {
    pub fn of_process() -> Self {
        std::env::vars_os().collect()
    }

    /// A variable's value, unless it is unset or empty.
    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(OsStr::new(name)).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    pub fn home(&self) -> Option<&Path> {
        self.get("HOME").or_else(|| self.get("USERPROFILE")).map(Path::new)
    }

    /// A file in git's folder under the user's config folder.
    pub fn user_file(&self, name: &str) -> Option<PathBuf> {
        let configured = self.get("XDG_CONFIG_HOME").map(PathBuf::from);
        let folder = configured.or_else(|| Some(self.home()?.join(".config")))?;
        Some(folder.join("git").join(name))
    }

    /// A git command that starts in `folder`.
    pub fn git_in(&self, folder: &Path) -> Command {
        let mut command = Command::new("git");
        command.env_clear().envs(self.0.iter()).current_dir(folder);
        command.env("GIT_OPTIONAL_LOCKS", "0").env("LANGUAGE", "C");
        // A git too old for the first variable still refuses every transport through the second.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
        // This one redirects `git config` alone, which would then disagree with `git status`.
        command.env_remove("GIT_CONFIG");
        command.args(["-c", "core.fsmonitor="]);
        command
    }

    /// A git command for `worktree`.
    ///
    /// Git finds the repository itself where it can, since naming one skips its check of the owner.
    pub fn git(&self, worktree: &Worktree) -> Command {
        if self.get("GIT_DIR").or(self.get("GIT_WORK_TREE")).is_some() {
            let mut command = self.git_in(&worktree.root);
            command.env("GIT_DIR", &worktree.git_dir).env("GIT_WORK_TREE", &worktree.root);
            return command;
        }
        let found_from_root = Worktree::at(&worktree.root).as_ref() == Some(worktree);
        self.git_in(if found_from_root { &worktree.root } else { &worktree.git_dir })
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(variables: I) -> Self {
        Self(Arc::new(variables.into_iter().map(|(k, v)| (k.into(), v.into())).collect()))
    }
}

/// Runs a command to its end and returns what it printed.
pub fn run(command: &mut Command, deadline: Instant) -> Result<Vec<u8>, Fault> {
    Running::start(command)?.finish(deadline)
}

/// A started command. Dropping it kills the command and whatever that started.
pub struct Running {
    child: Child,
    stdout: Receiver<Vec<u8>>,
    stderr: Receiver<Vec<u8>>,
    ended: bool,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self, Fault> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|_| Fault::NoGit)?;
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        Ok(Self { child, stdout, stderr, ended: false })
    }

    pub fn finish(mut self, deadline: Instant) -> Result<Vec<u8>, Fault> {
        let receive = |pipe: &Receiver<Vec<u8>>| {
            pipe.recv_timeout(deadline.saturating_duration_since(Instant::now()))
        };
        let output = receive(&self.stdout).map_err(|_| Fault::Late)?;
        let status = self.child.wait()?;
        self.ended = true;
        if status.success() {
            return Ok(output);
        }
        let messages = receive(&self.stderr).unwrap_or_default();
        let fatal = messages.lines().find_map(|line| line.strip_prefix(b"fatal: "));
        Err(match fatal.or(messages.lines().next()) {
            Some(message) => Fault::failed(message.as_bstr()),
            None => Fault::failed(format_args!("git ended with {status}")),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.ended {
            return;
        }
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads a pipe on its own thread, so that neither pipe can fill and stall the command.
fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if pipe.is_some_and(|mut pipe| pipe.read_to_end(&mut bytes).is_ok()) {
            let _ = sender.send(bytes);
        }
    });
    receiver
}
