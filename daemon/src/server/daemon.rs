//! What a running daemon's requests and threads share.

use std::collections::HashSet;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::Router;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use planpin_core::config::{Config, DaemonConfig};
use planpin_git::{Limits, Snapshots};
use planpin_proto::{Call, Dirs, VERSION};
use tokio::sync::watch;

use super::claim::Claim;
use super::http::Listening;
use super::identity::Identity;
use crate::api::Health;
use crate::app::checkout::Checkout;
use crate::app::engine::Engine;
use crate::config::{ConfigFile, Settings};

/// How often idle worktrees are dropped and the socket is checked. Nothing else wakes the daemon.
const HOUSEKEEPING: Duration = Duration::from_secs(60);
/// At a start, the worktrees that were used this recently are warmed, up to this many.
const RECENT: SignedDuration = SignedDuration::from_hours(72);
const PREWARMED: usize = 4;

pub struct Daemon {
    pub engine: Engine,
    pub identity: Identity,
    claim: Mutex<Option<Claim>>,
    started_at: Timestamp,
    /// In Unix milliseconds, or 0.
    last_hook: AtomicI64,
    /// The config that the listeners and the limits follow.
    applied: Mutex<Option<Arc<Config>>>,
    http_routes: OnceLock<Router>,
    http: Mutex<Option<Listening>>,
    leaving: watch::Sender<bool>,
}

impl Daemon {
    pub fn new(dirs: Dirs, claim: Claim, identity: Identity) -> Self {
        let settings = ConfigFile::new(&dirs).read();
        let config = &settings.base.daemon;
        let snapshots =
            Snapshots::warm(&claim.cookie_folder(), Some(&dirs.home), limits(config), config.watch);
        Self {
            engine: Engine::new(dirs, snapshots),
            identity,
            claim: Mutex::new(Some(claim)),
            started_at: Timestamp::now(),
            last_hook: AtomicI64::new(0),
            applied: Mutex::default(),
            http_routes: OnceLock::new(),
            http: Mutex::default(),
            leaving: watch::Sender::new(false),
        }
    }

    /// Serves `routes` on whichever port the config names, now or later.
    pub fn offer_over_http(&self, routes: Router) {
        self.http_routes.get_or_init(|| routes);
        self.apply_config();
    }

    /// Follows edits to the settings that belong to the daemon as a whole, and returns them all.
    pub fn apply_config(&self) -> Arc<Settings> {
        let settings = self.engine.settings();
        let config = &settings.base;
        let mut applied = self.applied.lock();
        let before = applied.replace(config.clone());
        if before.as_ref().is_some_and(|before| before.daemon != config.daemon) {
            self.engine.snapshots.configure(limits(&config.daemon), config.daemon.watch);
        }
        if before.is_none_or(|before| before.http != config.http) {
            // Without Unix sockets HTTP is the only transport, on a port that the system picks.
            let default_port = if cfg!(unix) { None } else { Some(0) };
            self.listen_on(config.http.port.or(default_port));
        }
        settings
    }

    pub fn http_port(&self) -> Option<u16> {
        self.http.lock().as_ref().map(|http| http.port)
    }

    /// Waits for the HTTP requests that are in progress.
    pub async fn close_http(&self) {
        let http = self.http.lock().take();
        if let Some(http) = http {
            http.close().await;
        }
    }

    pub fn note_hook(&self) {
        self.last_hook.store(Timestamp::now().as_millisecond(), Ordering::Relaxed);
    }

    pub fn health(&self, call: &Call) -> Health {
        let last_hook = match self.last_hook.load(Ordering::Relaxed) {
            0 => None,
            at => Timestamp::from_millisecond(at).ok(),
        };
        Health {
            version: VERSION.to_owned(),
            pid: std::process::id(),
            started_at: self.started_at,
            last_hook,
            http_port: self.http_port(),
            worktrees: self.engine.snapshots.report(),
            declines: self.identity.mismatch(call).map(str::to_owned),
        }
    }

    /// Stops taking connections. The lock is kept, so no other daemon starts before this one ends.
    pub fn leave(&self, why: &str) {
        if !self.leaving.send_replace(true) {
            tracing::info!("planpin {VERSION} is stopping: {why}");
        }
    }

    /// Frees the socket's path and the lock, so that another daemon can start at once.
    pub fn withdraw(&self) {
        if let Some(claim) = self.claim.lock().take() {
            let _ = std::fs::remove_file(self.engine.dirs.port_file());
            drop(claim);
        }
    }

    /// Ends once the daemon has started to leave.
    pub fn left(&self) -> impl Future<Output = ()> + use<> {
        let mut leaving = self.leaving.subscribe();
        async move {
            let _ = leaving.wait_for(|leaving| *leaving).await;
        }
    }

    /// Returns when nobody can reach this daemon any more.
    pub async fn keep_house(&self) {
        while self.claim.lock().as_ref().is_none_or(Claim::is_intact) {
            tokio::time::sleep(HOUSEKEEPING).await;
            tokio::task::block_in_place(|| self.engine.snapshots.evict_idle());
        }
    }

    pub fn warm_recent(&self) {
        let settings = self.engine.settings();
        let index = self.engine.store.index();
        let since = self.started_at - RECENT;
        let mut seen = HashSet::new();
        let worktrees = index
            .latest_first()
            .take_while(|(at, _)| *at >= since)
            .filter(|(_, row)| seen.insert(&row.root))
            .filter_map(|(_, row)| Checkout::at(&row.root, None))
            .filter(|checkout| checkout.config(&settings).enabled)
            .filter_map(|checkout| checkout.worktree);
        for worktree in worktrees.take(PREWARMED.min(settings.base.daemon.worktrees)) {
            self.engine.snapshots.prewarm(&worktree);
        }
    }

    /// Listens on `port`, or on none.
    fn listen_on(&self, port: Option<u16>) {
        let mut current = self.http.lock();
        *current = None;
        let _ = std::fs::remove_file(self.engine.dirs.port_file());
        let Some(port) = port else { return };
        let Some(routes) = self.http_routes.get() else { return };
        match Listening::start(&self.engine.dirs, port, routes.clone(), self.left()) {
            Ok(listening) => *current = Some(listening),
            Err(error) => tracing::warn!("could not listen on 127.0.0.1:{port}: {error}"),
        }
    }
}

fn limits(config: &DaemonConfig) -> Limits {
    let idle = Duration::from_secs(u64::from(config.idle_minutes) * 60);
    Limits { worktrees: config.worktrees.max(1), idle }
}
