//! The lock and the socket on Unix.
//!
//! The lock is a POSIX record lock: the kernel says which process holds it, asking does not take
//! it, and a forked child does not inherit it.

use std::fs::File;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use planpin_base::files;
use planpin_base::private;
use planpin_proto::{Dirs, Fallback};
use rustix::fs::FlockOperation;
use rustix::process::{Flock, FlockType, Pid, Signal};

use super::Holder;

pub fn usable_socket() -> Result<PathBuf> {
    let socket = Dirs::socket();
    let name = socket.display();
    SocketAddr::from_pathname(&socket)
        .with_context(|| format!("{name} is too long for a socket"))?;
    let folder = socket.parent().with_context(|| format!("{name} is not a file's path"))?;
    private::create_folder(folder)
        .with_context(|| format!("could not make the folder of {name}"))?;
    // A folder that the user chose may be shared on purpose. The socket's own mode and the check
    // of each peer protect it there.
    if std::env::var_os("PLANPIN_SOCKET").is_none_or(|chosen| chosen.is_empty()) {
        ensure!(folder.symlink_metadata()?.is_dir(), "the folder of {name} is a link");
        private::restrict(folder)?;
    }
    let is_ours =
        |found: std::fs::Metadata| found.file_type().is_socket() && found.uid() == Dirs::user();
    ensure!(socket.symlink_metadata().map_or(true, is_ours), "{name} is not a socket of yours");
    Ok(socket)
}

/// The socket that a service manager passed to this process. It becomes this process's socket
/// path, so that the lock is the one that its callers look for, and not another daemon's.
pub fn activated() -> Result<Option<UnixListener>> {
    let passed = listenfd::ListenFd::from_env().take_unix_listener(0);
    let passed = passed.context("the socket that was passed in is unusable")?;
    let address = passed.as_ref().map(UnixListener::local_addr).transpose()?;
    if let Some(path) = address.as_ref().and_then(SocketAddr::as_pathname)
        && path != Dirs::socket()
    {
        // SAFETY: the caller has started no other thread.
        unsafe { std::env::set_var("PLANPIN_SOCKET", path) };
    }
    Ok(passed)
}

pub fn bind(socket: &Path) -> Result<UnixListener> {
    let probe = planpin_shim::link::unix(Instant::now() + Duration::from_millis(100));
    ensure!(
        probe.err() == Some(Fallback::Absent),
        "something else listens on {}",
        socket.display()
    );
    let _ = std::fs::remove_file(socket);
    let listener = UnixListener::bind(socket)
        .with_context(|| format!("could not listen on {}", socket.display()))?;
    std::fs::set_permissions(socket, PermissionsExt::from_mode(0o600))?;
    Ok(listener)
}

pub fn try_lock(file: &File) -> bool {
    rustix::fs::fcntl_lock(file, FlockOperation::NonBlockingLockExclusive).is_ok()
}

pub fn holder(lock: &Path) -> Option<Holder> {
    let (file, metadata) = files::open_regular(lock).ok()?;
    let held = rustix::process::fcntl_getlk(&file, &Flock::from(FlockType::WriteLock)).ok()??;
    let pid = held.pid.filter(|_| metadata.uid() == Dirs::user());
    Some(Holder(pid.and_then(|pid| u32::try_from(pid.as_raw_nonzero().get()).ok())))
}

pub fn kill(pid: u32) -> Result<()> {
    let process = i32::try_from(pid).ok().and_then(Pid::from_raw).context("not a process id")?;
    rustix::process::kill_process(process, Signal::KILL)
        .with_context(|| format!("could not end process {pid}"))
}
