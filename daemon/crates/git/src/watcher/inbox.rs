//! The paths that a watcher has reported, and the barrier that proves they have all arrived.
//!
//! The kernel delivers one watcher's events in order. So once the event for our own touch of a
//! cookie file has come, so has the event for every change made before that touch.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use notify::Event;
use notify::event::{EventKind, ModifyKind};
use parking_lot::{Condvar, Mutex};

use crate::error::{ReadError, Result};

/// Past this many changed paths, reading the worktree again is as quick as checking each.
const MAX_PENDING: usize = 50_000;
/// How long a request waits before it sleeps. The cookie is usually back by then, and going to
/// sleep would take as long again.
const SPIN: Duration = Duration::from_micros(60);
/// The value of `returned` once events were lost. It lets every barrier pass.
const LOST: u64 = u64::MAX;

/// What the watcher's thread shares with requests.
pub struct Inbox {
    cookie: File,
    cookie_path: OsString,
    pending: Mutex<Pending>,
    /// How many touches have come back, or [`LOST`]. Written only while `pending` is locked.
    returned: AtomicU64,
    arrival: Condvar,
}

#[derive(Default)]
struct Pending {
    paths: HashSet<OsString>,
    /// How many touches were made. One at most is under way, because the kernel merges equal events.
    touches: u64,
    /// Whether a request waits for a touch that is to follow the one under way.
    touch_again: bool,
}

/// A request's place in one watcher's events.
pub struct Barrier {
    inbox: Arc<Inbox>,
    /// The number of the touch that it waits for.
    touch: u64,
}

impl Inbox {
    pub(super) fn new(cookie: File, cookie_path: &Path) -> Self {
        Self {
            cookie,
            cookie_path: cookie_path.into(),
            pending: Mutex::default(),
            returned: AtomicU64::new(0),
            arrival: Condvar::new(),
        }
    }

    pub fn start_barrier(self: Arc<Self>) -> Barrier {
        let mut pending = self.pending.lock();
        let touch = pending.touches + 1;
        if pending.touches > self.returned.load(Ordering::Acquire) {
            // The touch under way does not count: it may be older than a change that must be seen.
            pending.touch_again = true;
            drop(pending);
        } else {
            pending.touches = touch;
            drop(pending);
            self.touch();
        }
        Barrier { inbox: self, touch }
    }

    pub(super) fn receive(&self, event: notify::Result<Event>) {
        match event {
            Ok(event) if event.need_rescan() => self.lose(),
            Ok(event) if self.is_about_cookie(&event) => {
                if matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) {
                    self.touch_returned();
                }
            }
            Ok(event) => self.add(event.paths),
            Err(_) => self.lose(),
        }
    }

    fn is_about_cookie(&self, event: &Event) -> bool {
        event.paths.first().is_some_and(|path| path.as_os_str() == self.cookie_path)
    }

    fn add(&self, paths: Vec<PathBuf>) {
        let mut pending = self.pending.lock();
        if self.is_lost() {
            return;
        }
        pending.paths.extend(paths.into_iter().map(PathBuf::into_os_string));
        if pending.paths.len() > MAX_PENDING {
            drop(pending);
            self.lose();
        }
    }

    fn touch_returned(&self) {
        let mut pending = self.pending.lock();
        if self.is_lost() {
            return;
        }
        self.returned.store(pending.touches, Ordering::Release);
        let again = std::mem::take(&mut pending.touch_again);
        if again {
            pending.touches += 1;
        }
        drop(pending);
        self.arrival.notify_all();
        if again {
            self.touch();
        }
    }

    /// Sets only the mtime, which raises a modify event and works on a full disk.
    fn touch(&self) {
        if self.cookie.set_modified(SystemTime::now()).is_err() {
            self.lose();
        }
    }

    fn lose(&self) {
        let mut pending = self.pending.lock();
        pending.paths = HashSet::new();
        self.returned.store(LOST, Ordering::Release);
        self.arrival.notify_all();
    }

    fn is_lost(&self) -> bool {
        self.returned.load(Ordering::Acquire) == LOST
    }
}

impl Barrier {
    pub fn belongs_to(&self, inbox: &Arc<Inbox>) -> bool {
        Arc::ptr_eq(&self.inbox, inbox)
    }

    /// Waits for the barrier and takes the changed paths. `None` means that some were lost.
    pub fn collect(&self, deadline: Instant) -> Result<Option<HashSet<OsString>>> {
        let start = Instant::now();
        while !self.is_passed() && start.elapsed() < SPIN {
            std::thread::yield_now();
        }
        let mut pending = self.inbox.pending.lock();
        while !self.is_passed() {
            if self.inbox.arrival.wait_until(&mut pending, deadline).timed_out() {
                return Err(ReadError::Late);
            }
        }
        if self.inbox.is_lost() {
            return Ok(None);
        }
        Ok(Some(std::mem::take(&mut pending.paths)))
    }

    fn is_passed(&self) -> bool {
        self.inbox.returned.load(Ordering::Acquire) >= self.touch
    }
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;

    /// A barrier whose cookie no watcher reports.
    fn waiting_barrier() -> Barrier {
        Arc::new(Inbox::new(tempfile::tempfile().unwrap(), Path::new("cookie"))).start_barrier()
    }

    #[test]
    fn an_overflow_ends_the_wait_and_reports_the_loss() {
        let barrier = waiting_barrier();
        assert_eq!(barrier.collect(Instant::now()), Err(ReadError::Late));
        barrier.inbox.receive(Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)));
        assert_eq!(barrier.collect(Instant::now()), Ok(None));
    }

    #[test]
    fn a_later_barrier_does_not_pass_on_an_earlier_touch() {
        let first = waiting_barrier();
        let second = Arc::clone(&first.inbox).start_barrier();
        first.inbox.touch_returned();
        assert!(first.is_passed() && !second.is_passed());
        first.inbox.touch_returned();
        assert!(second.is_passed());
    }
}
