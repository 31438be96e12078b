//! A worktree that the daemon has been asked about: watched if it can be, and otherwise scanned.
//!
//! A request does the waiting work on its own thread, under this worktree's lock alone. What is
//! left at its deadline goes on in the background.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::events::{Events, Inbox};
use super::live::{Barrier, Live};
use super::source::Source;
use super::{BACKGROUND_PATIENCE, Mode, Policy, WarmWorktree, heap};
use crate::git::{Changes, Environment, Fault, Worktree};

/// The pause before watching is tried again. It doubles with each failure in a row.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// Trying again can cost a whole scan, so a lasting failure is tried this seldom.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub struct Warm {
    pub worktree: Worktree,
    environment: Environment,
    policy: Policy,
    /// Taken out while it is worked on, so that a panic leaves nothing half changed.
    live: Mutex<Option<Box<Live>>>,
    /// What others may need while `live` is locked.
    door: Mutex<Door>,
    watches: AtomicUsize,
    in_background: AtomicBool,
}

#[derive(Default)]
struct Door {
    inbox: Option<Arc<Inbox>>,
    failure: Option<Failure>,
}

struct Failure {
    reason: String,
    at: Instant,
    pause: Duration,
}

/// One request's use of a warm worktree.
pub struct Visit {
    warm: Arc<Warm>,
    /// Until it has been passed. With no watcher yet there is none: all reading is still to come.
    barrier: Mutex<Option<Barrier>>,
}

impl Warm {
    pub fn new(worktree: &Worktree, environment: &Environment, policy: &Policy) -> Self {
        let (live, door, watches, in_background) = Default::default();
        let (worktree, environment, policy) =
            (worktree.clone(), environment.clone(), policy.clone());
        Self { worktree, environment, policy, live, door, watches, in_background }
    }

    pub fn visit(self: Arc<Self>) -> Visit {
        let inbox = self.door.lock().inbox.clone();
        let barrier = inbox.map(|inbox| Barrier(Arc::clone(&inbox), inbox.start_barrier()));
        Visit { warm: self, barrier: Mutex::new(barrier) }
    }

    /// Does all the waiting work, for no request in particular.
    pub fn prepare(self: Arc<Self>) {
        let (visit, deadline) = (self.visit(), Instant::now() + BACKGROUND_PATIENCE);
        let answer = visit.answer(|source| Ok(source.snapshot(Changes::SHOWN, deadline)), deadline);
        if let Some(Err(fault @ Fault::Late)) = answer {
            let mut live = visit.warm.live.lock();
            *live = None;
            visit.warm.give_up(&fault);
        }
    }

    pub fn report(&self) -> WarmWorktree {
        let failure = self.door.lock().failure.as_ref().map(|failure| failure.reason.clone());
        let reason = self.objection().map(String::from).or(failure);
        WarmWorktree {
            root: self.worktree.root.clone(),
            watches: self.watches.load(Ordering::Relaxed),
            mode: reason.map_or(Mode::Watched, |reason| Mode::Scanned { reason }),
        }
    }

    fn objection(&self) -> Option<&'static str> {
        if !cfg!(target_os = "linux") {
            Some("only Linux reports changes in order")
        } else if !self.policy.watch {
            Some("watching is off")
        } else if self
            .policy
            .home
            .as_ref()
            .is_some_and(|home| home.starts_with(&self.worktree.root))
        {
            Some("it holds the home folder")
        } else {
            None
        }
    }

    /// Brings `live` up to date, starting afresh as often as that takes.
    fn catch_up(
        &self,
        live: &mut Option<Box<Live>>,
        barrier: &mut Option<Barrier>,
        deadline: Instant,
    ) -> Result<(), Fault> {
        if let (Some(live), Some(barrier)) = (live.as_mut(), barrier.as_ref()) {
            live.sync(barrier, deadline)?;
        }
        *barrier = None;
        let mut is_new = false;
        loop {
            if let Some(live) = live {
                live.advance(deadline)?;
                if !live.tracker.is_broken {
                    self.watches.store(live.tracker.watches(), Ordering::Relaxed);
                    break;
                }
            }
            (*live, is_new) = (None, true);
            let events = Events::new(&self.policy.cookie_dir)?;
            self.door.lock().inbox = Some(Arc::clone(&events.inbox));
            *live =
                Some(Box::new(Live::start(events, &self.worktree, &self.environment, deadline)?));
        }
        if is_new {
            self.door.lock().failure = None;
            heap::release();
        }
        Ok(())
    }

    fn give_up(&self, fault: &Fault) {
        tracing::info!("not watching {}: {}", self.worktree.root.display(), fault.reason());
        let mut door = self.door.lock();
        let pause =
            door.failure.as_ref().map_or(FIRST_PAUSE, |last| (last.pause * 2).min(LONGEST_PAUSE));
        let failure = Failure { reason: fault.reason().into(), at: Instant::now(), pause };
        *door = Door { inbox: None, failure: Some(failure) };
        self.watches.store(0, Ordering::Relaxed);
    }

    fn is_pausing(&self) -> bool {
        self.door
            .lock()
            .failure
            .as_ref()
            .is_some_and(|failure| failure.at.elapsed() < failure.pause)
    }

    fn continue_in_background(self: &Arc<Self>) {
        if self.in_background.swap(true, Ordering::AcqRel) {
            return;
        }
        let warm = Arc::clone(self);
        std::thread::spawn(move || {
            let work = std::panic::AssertUnwindSafe(|| Arc::clone(&warm).prepare());
            let _ = std::panic::catch_unwind(work);
            heap::release();
            warm.in_background.store(false, Ordering::Release);
        });
    }
}

impl Visit {
    /// The answer from the watched state, or `None` if it takes a scan.
    pub fn ask<T>(
        &self,
        question: impl FnOnce(&mut dyn Source) -> Result<T, Fault>,
        deadline: Instant,
    ) -> Option<Result<T, Fault>> {
        let answer = self.answer(question, deadline)?;
        if matches!(answer, Err(Fault::Late)) || Instant::now() >= deadline {
            self.warm.continue_in_background();
        }
        Some(answer)
    }

    fn answer<T>(
        &self,
        question: impl FnOnce(&mut dyn Source) -> Result<T, Fault>,
        deadline: Instant,
    ) -> Option<Result<T, Fault>> {
        let warm = &self.warm;
        if warm.objection().is_some() {
            return None;
        }
        let Some(mut slot) = warm.live.try_lock_until(deadline) else {
            return Some(Err(Fault::Late));
        };
        if slot.is_none() && warm.is_pausing() {
            return None;
        }
        let mut live = slot.take();
        let answer = match (warm.catch_up(&mut live, &mut self.barrier.lock(), deadline), &mut live)
        {
            (Ok(()), Some(live)) => match live.tracker.tree.doubt(&live.tracker.repository) {
                None => Some(question(&mut live.tracker)),
                Some(Fault::Filter) => Some(Err(Fault::Filter)),
                Some(_) => None,
            },
            (Ok(()) | Err(Fault::Late), _) => Some(Err(Fault::Late)),
            (Err(fault), _) => {
                warm.give_up(&fault);
                return None;
            }
        };
        *slot = live;
        answer
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::git::program::run;

    #[test]
    fn a_panic_ends_one_request_and_the_next_is_right() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let path = std::env::var_os("PATH").unwrap();
        let environment =
            Environment::from_iter([("PATH", path), ("GIT_CONFIG_NOSYSTEM", "1".into())]);
        let deadline = Instant::now() + BACKGROUND_PATIENCE;
        run(environment.git_in(&root).args(["init", "project"]), deadline).unwrap();
        let worktree = Worktree::at(&root.join("project")).unwrap();
        let policy = Policy { cookie_dir: root, home: None, watch: true };
        let warm = Arc::new(Warm::new(&worktree, &environment, &policy));

        let fail = || Arc::clone(&warm).visit().ask::<()>(|_| panic!("a fault of ours"), deadline);
        assert!(catch_unwind(AssertUnwindSafe(fail)).is_err());
        std::fs::write(worktree.root.join("new"), "").unwrap();
        let answer = warm.visit().ask(|source| Ok(source.snapshot(1, deadline).0), deadline);
        assert_eq!(answer.unwrap().unwrap().changes.known().unwrap().lines, ["?? new"]);
    }
}
