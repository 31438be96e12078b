//! A worktree that the daemon has been asked about: watched if it can be, and otherwise scanned.
//!
//! A request does the waiting work on its own thread, under this worktree's lock alone. What is
//! left at its deadline goes on in the background.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use planpin_base::snapshot::Changes;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{ReadError, Result};
use crate::heap;
use crate::incremental::Watched;
use crate::program::Environment;
use crate::reading::Reading;
use crate::watcher::{Barrier, Inbox, Watcher};
use crate::worktree::Worktree;

/// How long work that no request waits for may take.
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(120);
/// The pause before watching is tried again. It doubles with each failure in a row.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// A lasting failure is tried this seldom, because each try can cost a whole scan.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WarmWorktree {
    #[schema(value_type = String)]
    pub root: PathBuf,
    /// How many folders are watched, git's own among them.
    pub watches: usize,
    pub mode: Mode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Mode {
    Watched,
    /// Read anew for each request.
    Scanned {
        reason: String,
    },
}

/// Where and whether the daemon may watch.
#[derive(Clone)]
pub struct WatchPolicy {
    pub cookie_dir: PathBuf,
    pub home: Option<PathBuf>,
    pub is_on: bool,
}

pub struct CachedWorktree {
    pub worktree: Worktree,
    environment: Environment,
    policy: WatchPolicy,
    /// Taken out while it is worked on, so that a panic leaves nothing half changed.
    watched: Mutex<Option<Box<Watched>>>,
    /// Has a lock of its own, because requests and reports need it while `watched` is locked.
    last_attempt: Mutex<WatchAttempt>,
    watches: AtomicUsize,
    is_in_background: AtomicBool,
}

/// What came of the last attempt to watch.
#[derive(Default)]
struct WatchAttempt {
    inbox: Option<Arc<Inbox>>,
    failure: Option<WatchFailure>,
}

struct WatchFailure {
    reason: String,
    at: Instant,
    pause: Duration,
}

/// One request's use of a cached worktree.
pub struct CachedView {
    cached: Arc<CachedWorktree>,
    /// `None` once it has been passed. With no watcher yet there is none either, because all
    /// reading is then still to come.
    barrier: Mutex<Option<Barrier>>,
}

impl CachedWorktree {
    pub fn new(worktree: &Worktree, environment: &Environment, policy: &WatchPolicy) -> Self {
        Self {
            worktree: worktree.clone(),
            environment: environment.clone(),
            policy: policy.clone(),
            watched: Mutex::default(),
            last_attempt: Mutex::default(),
            watches: AtomicUsize::new(0),
            is_in_background: AtomicBool::new(false),
        }
    }

    /// Starts a barrier and returns at once.
    pub fn view(self: Arc<Self>) -> CachedView {
        let inbox = self.last_attempt.lock().inbox.clone();
        CachedView { cached: self, barrier: Mutex::new(inbox.map(Inbox::start_barrier)) }
    }

    /// Does all the waiting work, for no request in particular.
    pub fn prepare(self: Arc<Self>) {
        let view = self.view();
        let deadline = Instant::now() + BACKGROUND_PATIENCE;
        let answer =
            view.answer(|reading| Ok(reading.snapshot(Changes::SHOWN, deadline)), deadline);
        if let Some(Err(ReadError::Late)) = answer {
            let mut watched = view.cached.watched.lock();
            *watched = None;
            view.cached.give_up(&ReadError::Late);
        }
    }

    pub fn report(&self) -> WarmWorktree {
        let mode = match (self.reason_not_to_watch(), &self.last_attempt.lock().failure) {
            (Some(reason), _) => Mode::Scanned { reason: reason.into() },
            (None, Some(failure)) => Mode::Scanned { reason: failure.reason.clone() },
            (None, None) => Mode::Watched,
        };
        let watches = self.watches.load(Ordering::Relaxed);
        WarmWorktree { root: self.worktree.root.clone(), watches, mode }
    }

    fn reason_not_to_watch(&self) -> Option<&'static str> {
        let home = self.policy.home.as_ref();
        if !cfg!(target_os = "linux") {
            Some("only Linux reports changes in order")
        } else if !self.policy.is_on {
            Some("watching is off")
        } else if home.is_some_and(|home| home.starts_with(&self.worktree.root)) {
            Some("it holds the home folder")
        } else {
            None
        }
    }

    /// Brings `slot` up to date, starting afresh as often as that takes.
    fn catch_up<'a>(
        &self,
        slot: &'a mut Option<Box<Watched>>,
        barrier: &mut Option<Barrier>,
        deadline: Instant,
    ) -> Result<&'a mut Watched> {
        if let (Some(watched), Some(barrier)) = (slot.as_mut(), barrier.as_ref()) {
            watched.sync(barrier, deadline)?;
        }
        *barrier = None;
        let mut is_new = false;
        loop {
            let mut watched = match slot.take() {
                Some(watched) => watched,
                None => {
                    is_new = true;
                    self.start_watching(deadline)?
                }
            };
            let advanced = watched.advance(deadline);
            if advanced.is_ok() && watched.needs_restart() {
                continue;
            }
            // It is kept after an error too, so that work that ran late can go on.
            let watched = slot.insert(watched);
            advanced?;
            self.watches.store(watched.watches(), Ordering::Relaxed);
            if is_new {
                self.last_attempt.lock().failure = None;
                heap::release();
            }
            return Ok(watched);
        }
    }

    fn start_watching(&self, deadline: Instant) -> Result<Box<Watched>> {
        let watcher = Watcher::new(&self.policy.cookie_dir)?;
        self.last_attempt.lock().inbox = Some(Arc::clone(&watcher.inbox));
        Ok(Box::new(Watched::start(watcher, &self.worktree, &self.environment, deadline)?))
    }

    fn give_up(&self, error: &ReadError) {
        tracing::info!("not watching {}: {}", self.worktree.root.display(), error.reason());
        let mut attempt = self.last_attempt.lock();
        let pause = match &attempt.failure {
            Some(last) => LONGEST_PAUSE.min(last.pause * 2),
            None => FIRST_PAUSE,
        };
        let failure = WatchFailure { reason: error.reason().into(), at: Instant::now(), pause };
        *attempt = WatchAttempt { inbox: None, failure: Some(failure) };
        self.watches.store(0, Ordering::Relaxed);
    }

    fn is_pausing(&self) -> bool {
        let attempt = self.last_attempt.lock();
        attempt.failure.as_ref().is_some_and(|failure| failure.at.elapsed() < failure.pause)
    }

    fn continue_in_background(self: &Arc<Self>) {
        if self.is_in_background.swap(true, Ordering::AcqRel) {
            return;
        }
        let cached = Arc::clone(self);
        std::thread::spawn(move || {
            let _ = catch_unwind(AssertUnwindSafe(|| Arc::clone(&cached).prepare()));
            heap::release();
            cached.is_in_background.store(false, Ordering::Release);
        });
    }
}

impl CachedView {
    /// The answer from the watched state, or `None` if it takes a scan.
    pub fn ask<T>(
        &self,
        question: impl FnOnce(&mut dyn Reading) -> Result<T>,
        deadline: Instant,
    ) -> Option<Result<T>> {
        let answer = self.answer(question, deadline)?;
        if matches!(answer, Err(ReadError::Late)) || Instant::now() >= deadline {
            self.cached.continue_in_background();
        }
        Some(answer)
    }

    fn answer<T>(
        &self,
        question: impl FnOnce(&mut dyn Reading) -> Result<T>,
        deadline: Instant,
    ) -> Option<Result<T>> {
        let cached = &self.cached;
        if cached.reason_not_to_watch().is_some() {
            return None;
        }
        let Some(mut slot) = cached.watched.try_lock_until(deadline) else {
            return Some(Err(ReadError::Late));
        };
        if slot.is_none() && cached.is_pausing() {
            return None;
        }
        let mut taken = slot.take();
        let caught_up = cached.catch_up(&mut taken, &mut self.barrier.lock(), deadline);
        let answer = match caught_up {
            Ok(watched) => match watched.reading() {
                Ok(reading) => Some(question(reading)),
                Err(ReadError::NeedsFilter) => Some(Err(ReadError::NeedsFilter)),
                Err(_) => None,
            },
            Err(ReadError::Late) => Some(Err(ReadError::Late)),
            Err(error) => {
                cached.give_up(&error);
                return None;
            }
        };
        *slot = taken;
        answer
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::program::Git;

    #[test]
    fn a_panic_ends_one_request_and_the_next_is_right() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let environment = Environment::minimal();
        let deadline = Instant::now() + BACKGROUND_PATIENCE;
        Git::in_folder(&root, &environment).args(["init", "project"]).run(deadline).unwrap();
        let worktree = Worktree::at(&root.join("project")).unwrap();
        let policy = WatchPolicy { cookie_dir: root, home: None, is_on: true };
        let cached = Arc::new(CachedWorktree::new(&worktree, &environment, &policy));

        let view = Arc::clone(&cached).view();
        let failing = AssertUnwindSafe(|| view.ask::<()>(|_| panic!("a fault of ours"), deadline));
        assert!(catch_unwind(failing).is_err());
        std::fs::write(worktree.root.join("new"), "").unwrap();
        let answer = cached.view().ask(|reading| Ok(reading.snapshot(1, deadline)), deadline);
        assert_eq!(answer.unwrap().unwrap().snapshot.changes.known().unwrap().lines, ["?? new"]);
    }
}
