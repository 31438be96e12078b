//! One worktree's watcher. It delivers its events to an inbox.

use std::fs::{self, File};
use std::io::ErrorKind::{NotADirectory, PermissionDenied};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use notify::{ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::inbox::Inbox;
use crate::error::{ReadError, Result};

pub struct Watcher {
    backend: RecommendedWatcher,
    pub inbox: Arc<Inbox>,
}

impl Watcher {
    pub fn new(cookie_dir: &Path) -> Result<Self> {
        static COOKIES: AtomicU64 = AtomicU64::new(0);
        let number = COOKIES.fetch_add(1, Ordering::Relaxed);
        let name = format!("cookie-{}-{number}", std::process::id());
        let path = std::path::absolute(cookie_dir.join(name))?;
        let cookie = fs::create_dir_all(cookie_dir)
            .and_then(|()| File::create(&path))
            .map_err(|error| ReadError::failed(format_args!("no cookie file: {error}")))?;
        let watcher = Self::with_cookie(cookie, &path);
        // The open file stays watched. With no name, nothing else can touch it or be left behind.
        fs::remove_file(&path)?;
        watcher
    }

    /// Watches each folder, but not its subfolders. One that has gone or is unreadable is skipped.
    pub fn watch(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.apply(folders.into_iter().map(PathOp::watch_non_recursive).collect())
    }

    pub fn unwatch(&mut self, folders: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.apply(folders.into_iter().map(PathOp::unwatch).collect())
    }

    fn with_cookie(cookie: File, path: &Path) -> Result<Self> {
        let inbox = Arc::new(Inbox::new(cookie, path));
        let receiver = Arc::clone(&inbox);
        // Opens are left out, or each read of ours would be an event. Closes are kept, because a
        // write through a memory map shows only then.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = notify::Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
        let backend = RecommendedWatcher::new(move |event| receiver.receive(event), config);
        // The message names the limit, because the kernel reports it as "too many open files".
        let mut backend = backend.map_err(|error| {
            ReadError::failed(format_args!(
                "no watcher, so check fs.inotify.max_user_instances: {error}"
            ))
        })?;
        backend.watch(path, notify::RecursiveMode::NonRecursive)?;
        Ok(Self { backend, inbox })
    }

    fn apply(&mut self, mut operations: Vec<PathOp>) -> Result<()> {
        while !operations.is_empty() {
            let Err(error) = self.backend.update_paths(operations) else { break };
            match error.source.kind {
                ErrorKind::PathNotFound | ErrorKind::WatchNotFound => {}
                ErrorKind::Io(cause)
                    if matches!(cause.kind(), NotADirectory | PermissionDenied) => {}
                ErrorKind::MaxFilesWatch => {
                    return Err(ReadError::failed(
                        "the limit fs.inotify.max_user_watches is reached",
                    ));
                }
                _ => return Err(error.source.into()),
            }
            operations = error.remaining;
        }
        Ok(())
    }
}
