//! Snapshots on request: kept warm in the daemon, or read once without it.
//!
//! Watching changes speed, never the answer. `docs/freshness.md` gives the guarantees.

mod compare;
mod events;
mod git_folders;
mod heap;
mod index;
mod inputs;
mod live;
mod platform;
mod source;
mod staged;
mod submodule;
mod tracker;
mod tree;
mod untracked;
mod view;
mod warm;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use heap::tune_heap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
pub use view::{NeedsOneShot, View};
use warm::Warm;

use crate::git::scan::Filters;
use crate::git::{Environment, Worktree};
use planpin_base::files::canonical;

/// How long work that no request waits for may take.
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How many worktrees stay warm. The one asked about longest ago makes room.
    pub worktrees: usize,
    /// How long one stays warm after its last request.
    pub idle: Duration,
}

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

/// The source of snapshots. Its calls block, and any number of threads may share it.
pub struct Snapshots {
    environment: Environment,
    daemon: Option<Registry>,
}

/// Where and whether the daemon may watch.
#[derive(Clone)]
struct Policy {
    cookie_dir: PathBuf,
    home: Option<PathBuf>,
    watch: bool,
}

struct Registry {
    /// Locked after `warm`, where both are.
    rules: Mutex<(Policy, Limits)>,
    /// Each worktree with the time of its last request. No slow work happens under this lock.
    warm: Mutex<HashMap<PathBuf, (Arc<Warm>, Instant)>>,
}

impl Snapshots {
    /// Reads each view afresh, with this process's variables and the repository's filters.
    pub fn one_shot() -> Self {
        Self { environment: Environment::of_process(), daemon: None }
    }

    /// The daemon's. `cookie_dir` is a private, local folder for the barrier's files.
    pub fn warm(cookie_dir: &Path, home: Option<&Path>, limits: Limits, watch: bool) -> Self {
        let home = home.map(|home| canonical(home).unwrap_or_else(|_| home.to_owned()));
        let policy = Policy { cookie_dir: cookie_dir.to_owned(), home, watch };
        Self {
            daemon: Some(Registry { rules: Mutex::new((policy, limits)), warm: Mutex::default() }),
            ..Self::one_shot()
        }
    }

    /// Uses these variables in place of the process's.
    pub fn with_environment(self, environment: Environment) -> Self {
        Self { environment, ..self }
    }

    /// Starts the barrier and returns at once. The view's first answer waits for it.
    pub fn view(&self, worktree: &Worktree, deadline: Instant) -> View<'_> {
        let visit =
            self.daemon.as_ref().map(|daemon| daemon.enter(worktree, &self.environment).visit());
        View {
            worktree: worktree.clone(),
            environment: &self.environment,
            deadline,
            filters: if self.daemon.is_some() { Filters::Refuse } else { Filters::Run },
            visit,
            scanned: Mutex::default(),
        }
    }

    /// Watches and reads a worktree ahead of its first request.
    pub fn prewarm(&self, worktree: &Worktree) {
        if let Some(daemon) = &self.daemon {
            daemon.enter(worktree, &self.environment).prepare();
        }
    }

    /// Takes other limits, or turns watching on or off. Every worktree starts cold again.
    pub fn configure(&self, limits: Limits, watch: bool) {
        let Some(Registry { rules, warm }) = &self.daemon else { return };
        let mut warm = warm.lock();
        let mut rules = rules.lock();
        (rules.0.watch, rules.1) = (watch, limits);
        let dropped = std::mem::take(&mut *warm);
        drop((rules, warm, dropped));
        heap::release();
    }

    /// Drops idle worktrees, and says when the next will be idle. `None` means that none is warm.
    pub fn evict_idle(&self) -> Option<Duration> {
        let Registry { rules, warm } = self.daemon.as_ref()?;
        let limits = rules.lock().1;
        let mut warm = warm.lock();
        let evicted: Vec<_> =
            warm.extract_if(|_, (_, used)| used.elapsed() >= limits.idle).collect();
        let next = warm.values().map(|(_, used)| limits.idle.saturating_sub(used.elapsed())).min();
        drop(warm);
        if !evicted.is_empty() {
            drop(evicted);
            heap::release();
        }
        next
    }

    /// The warm worktrees, in the order of their paths.
    pub fn report(&self) -> Vec<WarmWorktree> {
        let Some(daemon) = &self.daemon else { return Vec::new() };
        let mut report: Vec<_> =
            daemon.warm.lock().values().map(|(warm, _)| warm.report()).collect();
        report.sort_by(|a, b| a.root.cmp(&b.root));
        report
    }
}

impl Registry {
    fn enter(&self, worktree: &Worktree, environment: &Environment) -> Arc<Warm> {
        // Declared before the lock is taken, so that what it holds is freed after the lock is.
        let mut displaced = Vec::new();
        let mut warm = self.warm.lock();
        if let Some((found, used)) = warm.get_mut(&worktree.root)
            && found.worktree == *worktree
        {
            *used = Instant::now();
            return Arc::clone(found);
        }
        let (policy, limits) = &*self.rules.lock();
        let new = Arc::new(Warm::new(worktree, environment, policy));
        displaced.extend(warm.insert(worktree.root.clone(), (Arc::clone(&new), Instant::now())));
        if warm.len() > limits.worktrees {
            let oldest =
                warm.iter().min_by_key(|(_, (_, used))| *used).map(|(root, _)| root.clone());
            displaced.extend(oldest.and_then(|root| warm.remove(&root)));
        }
        new
    }
}
