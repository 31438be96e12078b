//! Being the one daemon: the lock, the socket, and starting or replacing a daemon.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use planpin_base::files::{Identity, Stamp};
use planpin_base::private;
use planpin_proto::{Dirs, Fallback, vars};

use crate::api::ApiClient;
use crate::config::Settings;
use crate::waits;

/// A daemon that answers nothing for this long is stuck. Slow work never delays its health check.
const STUCK_AFTER: Duration = Duration::from_secs(5);
/// A daemon has bound its socket well within this long of taking the lock.
const START_UP: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// What a daemon keeps of a hook's environment, besides `PATH`, the folders and git's config.
const INHERITED: [&str; 5] = ["TMPDIR", "XDG_RUNTIME_DIR", "SYSTEMROOT", "TEMP", "DEVELOPER_DIR"];

#[cfg(unix)]
pub type Listener = std::os::unix::net::UnixListener;
#[cfg(not(unix))]
pub type Listener = std::convert::Infallible;

/// The right to be the daemon. Dropping it removes the socket, then releases the lock.
pub struct Claim {
    pub listener: Option<Listener>,
    pub is_activated: bool,
    /// The socket, if this process bound it.
    bound: Option<Anchor>,
    /// The lock file and the home folder.
    anchors: Vec<Anchor>,
    lock_path: PathBuf,
    _lock: File,
}

/// A file without which the daemon is of no use, and the identity that it had at the start.
struct Anchor {
    path: PathBuf,
    identity: Identity,
}

/// Why a daemon need not start. Hooks start them freely, so this is no fault.
#[derive(Debug)]
pub struct NotNeeded(&'static str);

/// The process that holds the lock. Its id is unknown on Windows and across containers.
#[derive(PartialEq)]
pub struct Holder(pub Option<u32>);

impl Claim {
    /// Call before any other thread is started.
    pub fn take(dirs: &Dirs, rescue: bool) -> Result<Self> {
        let activated = platform::activated()?;
        let socket = usable_socket();
        let lock_path = lock_path(dirs);
        if rescue {
            end_if_stuck(dirs, &lock_path)?;
        } else if activated.is_some() {
            // A daemon that was started on demand has lost its socket to the service manager.
            end(dirs)?;
        }
        let lock = private::open_for_append(&lock_path);
        let lock = lock.with_context(|| format!("could not open {}", lock_path.display()))?;
        ensure!(
            platform::try_lock(&lock),
            NotNeeded("a daemon is already running; `planpin stop` ends it")
        );
        lock.set_modified(std::time::SystemTime::now())?;
        let is_activated = activated.is_some();
        let anchors =
            [&lock_path, &dirs.home].into_iter().filter_map(|it| Anchor::at(it)).collect();
        let mut claim = Self {
            listener: activated,
            is_activated,
            bound: None,
            anchors,
            lock_path,
            _lock: lock,
        };
        if !is_activated && let Ok(socket) = socket {
            claim.listener = Some(platform::bind(&socket)?);
            claim.bound = Anchor::at(&socket);
        }
        Ok(claim)
    }

    /// Whether callers can still find this daemon, and share its home.
    pub fn is_intact(&self) -> bool {
        self.anchors.iter().chain(&self.bound).all(Anchor::holds)
    }

    /// An owner-only folder for the barrier's files, beside the socket so that it is likely in memory.
    pub fn cookie_folder(&self) -> PathBuf {
        let folder = self.lock_path.with_extension("cookies");
        if let Err(error) =
            private::create_folder(&folder).and_then(|()| private::restrict(&folder))
        {
            tracing::warn!("could not make {}: {error}", folder.display());
        }
        folder
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(socket) = &self.bound
            && socket.holds()
        {
            let _ = std::fs::remove_file(&socket.path);
        }
    }
}

impl Anchor {
    fn at(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), identity: Stamp::at(path)?.identity })
    }

    fn holds(&self) -> bool {
        Stamp::at(&self.path).is_some_and(|now| now.identity == self.identity)
    }
}

impl fmt::Display for NotNeeded {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0)
    }
}

/// After a one-shot answer: starts a daemon if there is none, or one that will replace a stuck one.
pub fn revive(dirs: &Dirs, settings: &Settings, why: Fallback) -> Result<()> {
    let has_http = cfg!(not(unix)) || settings.base.http.port.is_some();
    if why == Fallback::Declined || (usable_socket().is_err() && !has_http) {
        return Ok(());
    }
    let lock_path = lock_path(dirs);
    let arguments: &[&str] = match holder(dirs) {
        None => &["serve"],
        Some(_) if why == Fallback::Absent && is_starting(&lock_path) => return Ok(()),
        Some(_) if platform::holder(&rescue_lock(&lock_path)).is_some() => return Ok(()),
        Some(_) => &["serve", "--rescue"],
    };
    Ok(planpin_shim::detach::spawn(daemon_command(dirs)?.args(arguments))?)
}

fn is_starting(lock_path: &Path) -> bool {
    Stamp::at(lock_path).is_some_and(|lock| lock.modified.elapsed().is_ok_and(|age| age < START_UP))
}

pub fn holder(dirs: &Dirs) -> Option<Holder> {
    platform::holder(&lock_path(dirs))
}

/// Waits for the daemon to go, and says whether it went.
pub fn wait_until_gone(dirs: &Dirs, daemon: &Holder, patience: Duration) -> bool {
    let deadline = Instant::now() + patience;
    while holder(dirs).as_ref() == Some(daemon) {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(POLL);
    }
    true
}

/// Kills the process that holds the lock, if any. The kernel names it, so no other can be hit.
pub fn end(dirs: &Dirs) -> Result<()> {
    let Some(Holder(pid)) = holder(dirs) else { return Ok(()) };
    let Some(pid) = pid else {
        bail!("the daemon does not answer, and its process cannot be seen from here")
    };
    platform::kill(pid)?;
    ensure!(
        wait_until_gone(dirs, &Holder(Some(pid)), STUCK_AFTER),
        "the daemon, process {pid}, did not end"
    );
    Ok(())
}

/// The socket's path, once its folder exists and is safe.
pub fn usable_socket() -> Result<PathBuf> {
    platform::usable_socket()
}

/// This program, with nothing of the hook's environment that is secret or belongs to one project.
fn daemon_command(dirs: &Dirs) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    let kept = [&INHERITED[..], vars::FOLDERS, vars::GIT_CONFIG].concat();
    let kept = kept.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).envs(waits::overrides());
    if let Some(path) = std::env::var_os("PATH") {
        // Git starts in a worktree, where a relative entry would find the repository's programs.
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        let path = std::env::join_paths(folders)?;
        if !path.is_empty() {
            command.env("PATH", path);
        }
    }
    #[cfg(unix)]
    if std::env::var_os("PLANPIN_SOCKET").is_some() {
        command.env("PLANPIN_SOCKET", Dirs::socket());
    }
    // Staying in a project's folder would keep its filesystem from being unmounted.
    command.current_dir(dirs.home.ancestors().last().unwrap_or(&dirs.home));
    Ok(command)
}

fn end_if_stuck(dirs: &Dirs, lock_path: &Path) -> Result<()> {
    let rescuing = private::open_for_append(&rescue_lock(lock_path))?;
    ensure!(platform::try_lock(&rescuing), NotNeeded("another process is checking on the daemon"));
    let deadline = Instant::now() + waits::limit("STUCK", STUCK_AFTER);
    let suspect = holder(dirs);
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        ensure!(
            ApiClient::connect(dirs, left).is_none_or(|client| !client.is_answered()),
            NotNeeded("the daemon answers")
        );
        // It ended or was stopped meanwhile. The next hook starts another if one is wanted.
        ensure!(holder(dirs) == suspect, NotNeeded("the daemon has gone"));
        std::thread::sleep(10 * POLL);
    }
    tracing::warn!(
        "the daemon has not answered for {} s, so it is being replaced",
        STUCK_AFTER.as_secs()
    );
    end(dirs)
}

fn lock_path(dirs: &Dirs) -> PathBuf {
    usable_socket()
        .map_or(dirs.state.join("daemon.lock"), |socket| socket.with_added_extension("lock"))
}

fn rescue_lock(lock_path: &Path) -> PathBuf {
    lock_path.with_extension("rescue")
}

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "other.rs")]
mod platform;
