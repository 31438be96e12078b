//! One worktree's watcher, and the barrier that proves its events have all arrived.
//!
//! The kernel delivers one watcher's events in order. So once the event for our own touch of a
//! cookie file has come, so has the event for every change made before that touch.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{EventKind, ModifyKind};
use notify::{ErrorKind, Event, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use parking_lot::{Condvar, Mutex};

use crate::git::Fault;

/// Past this many changed paths, reading the worktree again is as quick as checking each.
const MAX_PENDING: usize = 50_000;
/// The cookie is usually back within this time, and going to sleep would take as long again.
const SPIN: Duration = Duration::from_micros(60);

pub struct Events {
    watcher: RecommendedWatcher,
    pub inbox: Arc<Inbox>,
}

/// What the watcher's thread shares with requests.
pub struct Inbox {
    cookie: File,
    mail: Mutex<Mail>,
    /// How many touches have come back, or `u64::MAX` once events were lost. Written under `mail`.
    returned: AtomicU64,
    arrival: Condvar,
}

/// The kernel merges equal events, so at most one touch is under way at a time.
#[derive(Default)]
struct Mail {
    paths: HashSet<OsString>,
    touches: u64,
    touch_again: bool,
}

/// The number of the touch that a request waits for.
#[derive(Clone, Copy)]
pub struct Ticket(u64);

impl Events {
    pub fn new(cookie_dir: &Path) -> Result<Self, Fault> {
        static COOKIES: AtomicU64 = AtomicU64::new(0);
        let name =
            format!("cookie-{}-{}", std::process::id(), COOKIES.fetch_add(1, Ordering::Relaxed));
        let path = std::path::absolute(cookie_dir.join(name))?;
        let cookie = fs::create_dir_all(cookie_dir).and_then(|()| File::create(&path));
        let cookie =
            cookie.map_err(|error| Fault::failed(format_args!("no cookie file: {error}")))?;
        let (mail, returned, arrival) = Default::default();
        let events = Self::around(Arc::new(Inbox { cookie, mail, returned, arrival }), &path);
        // The open file stays watched. With no name, nothing else can touch it or be left behind.
        fs::remove_file(&path)?;
        events
    }

    /// Watches each folder, but not its subfolders. One that has gone or is unreadable is skipped.
    pub fn watch(&mut self, folders: impl Iterator<Item = PathBuf>) -> Result<(), Fault> {
        self.apply(folders.map(PathOp::watch_non_recursive).collect())
    }

    pub fn unwatch(&mut self, folders: impl Iterator<Item = PathBuf>) -> Result<(), Fault> {
        self.apply(folders.map(PathOp::unwatch).collect())
    }

    fn around(inbox: Arc<Inbox>, cookie_path: &Path) -> Result<Self, Fault> {
        let (receiver, cookie) = (Arc::clone(&inbox), cookie_path.as_os_str().to_owned());
        // Opens are left out, or each read of ours would be an event. A write through a memory map
        // shows only when the file is closed.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = notify::Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
        let mut watcher =
            RecommendedWatcher::new(move |event| receiver.receive(event, &cookie), config)
                // The kernel reports this limit as "too many open files", which names another.
                .map_err(|error| {
                    Fault::failed(format_args!(
                        "no watcher, so check fs.inotify.max_user_instances: {error}"
                    ))
                })?;
        watcher.watch(cookie_path, notify::RecursiveMode::NonRecursive)?;
        Ok(Self { watcher, inbox })
    }

    fn apply(&mut self, mut operations: Vec<PathOp>) -> Result<(), Fault> {
        use std::io::ErrorKind::{NotADirectory, PermissionDenied};
        while !operations.is_empty() {
            let Err(error) = self.watcher.update_paths(operations) else { break };
            match error.source.kind {
                ErrorKind::PathNotFound | ErrorKind::WatchNotFound => {}
                ErrorKind::Io(cause)
                    if matches!(cause.kind(), NotADirectory | PermissionDenied) => {}
                ErrorKind::MaxFilesWatch => {
                    return Err(Fault::failed("the limit fs.inotify.max_user_watches is reached"));
                }
                _ => return Err(error.source.into()),
            }
            operations = error.remaining;
        }
        Ok(())
    }
}

impl Inbox {
    pub fn start_barrier(&self) -> Ticket {
        let mut mail = self.mail.lock();
        if mail.touches > self.returned.load(Ordering::Acquire) {
            // The touch under way may be older than a change that this request must see.
            mail.touch_again = true;
            return Ticket(mail.touches + 1);
        }
        mail.touches += 1;
        let ticket = Ticket(mail.touches);
        drop(mail);
        self.touch();
        ticket
    }

    /// Waits for the barrier and takes the changed paths. `None` means that some were lost.
    pub fn collect(
        &self,
        ticket: Ticket,
        deadline: Instant,
    ) -> Result<Option<HashSet<OsString>>, Fault> {
        let passed = || self.returned.load(Ordering::Acquire) >= ticket.0;
        let start = Instant::now();
        while !passed() && start.elapsed() < SPIN {
            std::thread::yield_now();
        }
        let mut mail = self.mail.lock();
        while !passed() {
            if self.arrival.wait_until(&mut mail, deadline).timed_out() {
                return Err(Fault::Late);
            }
        }
        Ok((!self.is_lost()).then(|| std::mem::take(&mut mail.paths)))
    }

    fn receive(&self, event: notify::Result<Event>, cookie: &OsString) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return self.lose();
        };
        let mut mail = self.mail.lock();
        if self.is_lost() {
            return;
        }
        if event.paths.first().is_none_or(|path| path.as_os_str() != cookie) {
            mail.paths.extend(event.paths.into_iter().map(PathBuf::into_os_string));
            if mail.paths.len() > MAX_PENDING {
                drop(mail);
                self.lose();
            }
        } else if matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) {
            self.returned.store(mail.touches, Ordering::Release);
            let again = std::mem::take(&mut mail.touch_again);
            mail.touches += u64::from(again);
            drop(mail);
            self.arrival.notify_all();
            if again {
                self.touch();
            }
        }
    }

    /// Setting only the mtime raises a modify event, and works on a full disk.
    fn touch(&self) {
        if self.cookie.set_modified(SystemTime::now()).is_err() {
            self.lose();
        }
    }

    fn lose(&self) {
        let mut mail = self.mail.lock();
        mail.paths = HashSet::new();
        self.returned.store(u64::MAX, Ordering::Release);
        self.arrival.notify_all();
    }

    fn is_lost(&self) -> bool {
        self.returned.load(Ordering::Acquire) == u64::MAX
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use notify::event::Flag;

    use super::*;

    #[test]
    fn an_overflow_ends_the_wait_and_reports_the_loss() {
        let folder = tempfile::tempdir().unwrap();
        let inbox = Events::new(folder.path()).unwrap().inbox;
        let overflow = Event::new(EventKind::Other).set_flag(Flag::Rescan);
        inbox.receive(Ok(overflow), &OsString::new());
        assert_eq!(inbox.collect(Ticket(1), Instant::now()), Ok(None));
    }
}
