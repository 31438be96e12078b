//! Snapshots on request: kept warm in the daemon, or read once without it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use planpin_base::files::canonical;

use crate::cached::{CachedWorktree, WarmWorktree, WatchPolicy};
use crate::heap;
use crate::program::Environment;
use crate::view::View;
use crate::worktree::Worktree;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How many worktrees stay warm. The one asked about longest ago makes room.
    pub worktrees: usize,
    /// How long one stays warm after its last request.
    pub idle: Duration,
}

/// The source of snapshots. Its calls block, and any number of threads may share it.
pub struct Snapshots {
    environment: Environment,
    /// Only the daemon has one. No slow work happens under this lock, and dropping a worktree is
    /// slow.
    registry: Option<Mutex<Registry>>,
}

struct Registry {
    policy: WatchPolicy,
    limits: Limits,
    by_root: HashMap<PathBuf, Registered>,
}

struct Registered {
    cached: Arc<CachedWorktree>,
    last_used: Instant,
}

impl Snapshots {
    /// Reads each view afresh, with this process's variables and the repository's filters.
    pub fn one_shot() -> Self {
        Self { environment: Environment::of_process(), registry: None }
    }

    /// The daemon's. `cookie_dir` is a private, local folder for the barrier's files.
    pub fn warm(cookie_dir: &Path, home: Option<&Path>, limits: Limits, watch: bool) -> Self {
        let home = home.map(|home| canonical(home).unwrap_or_else(|_| home.to_owned()));
        let policy = WatchPolicy { cookie_dir: cookie_dir.to_owned(), home, is_on: watch };
        let registry = Registry { policy, limits, by_root: HashMap::new() };
        Self { environment: Environment::of_process(), registry: Some(Mutex::new(registry)) }
    }

    /// Uses these variables in place of the process's.
    pub fn with_environment(self, environment: Environment) -> Self {
        Self { environment, ..self }
    }

    /// Starts the barrier and returns at once. The view's first answer waits for it.
    pub fn view(&self, worktree: &Worktree, deadline: Instant) -> View<'_> {
        let cached = self.cached(worktree).map(CachedWorktree::view);
        View::new(worktree, &self.environment, cached, deadline)
    }

    /// Watches and reads a worktree ahead of its first request.
    pub fn prewarm(&self, worktree: &Worktree) {
        if let Some(cached) = self.cached(worktree) {
            cached.prepare();
        }
    }

    /// Takes other limits, or turns watching on or off. Every worktree starts cold again.
    pub fn configure(&self, limits: Limits, watch: bool) {
        let Some(registry) = &self.registry else { return };
        let mut registry = registry.lock();
        registry.policy.is_on = watch;
        registry.limits = limits;
        let evicted = std::mem::take(&mut registry.by_root);
        drop(registry);
        drop(evicted);
        heap::release();
    }

    /// Drops idle worktrees, and says when the next will be idle. `None` means that none is warm.
    pub fn evict_idle(&self) -> Option<Duration> {
        let mut registry = self.registry.as_ref()?.lock();
        let idle = registry.limits.idle;
        let evicted: Vec<_> =
            registry.by_root.extract_if(|_, found| found.last_used.elapsed() >= idle).collect();
        let oldest = registry.by_root.values().map(|found| found.last_used).min();
        drop(registry);
        if !evicted.is_empty() {
            drop(evicted);
            heap::release();
        }
        oldest.map(|last_used| idle.saturating_sub(last_used.elapsed()))
    }

    /// The warm worktrees, in the order of their paths.
    pub fn report(&self) -> Vec<WarmWorktree> {
        let Some(registry) = &self.registry else { return Vec::new() };
        let mut report: Vec<_> =
            registry.lock().by_root.values().map(|found| found.cached.report()).collect();
        report.sort_by(|a, b| a.root.cmp(&b.root));
        report
    }

    /// The daemon's entry for a worktree, which is added if it is new.
    fn cached(&self, worktree: &Worktree) -> Option<Arc<CachedWorktree>> {
        let mut registry = self.registry.as_ref()?.lock();
        if let Some(found) = registry.by_root.get_mut(&worktree.root)
            && found.cached.worktree == *worktree
        {
            found.last_used = Instant::now();
            return Some(Arc::clone(&found.cached));
        }
        let cached = Arc::new(CachedWorktree::new(worktree, &self.environment, &registry.policy));
        let new = Registered { cached: Arc::clone(&cached), last_used: Instant::now() };
        let replaced = registry.by_root.insert(worktree.root.clone(), new);
        let evicted = registry.make_room();
        drop(registry);
        drop((replaced, evicted));
        Some(cached)
    }
}

impl Registry {
    /// Takes out the worktree that was used longest ago, if there are too many.
    fn make_room(&mut self) -> Option<Registered> {
        if self.by_root.len() <= self.limits.worktrees {
            return None;
        }
        let (oldest, _) = self.by_root.iter().min_by_key(|(_, found)| found.last_used)?;
        self.by_root.remove(&oldest.clone())
    }
}
