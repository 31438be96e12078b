//! The daemon: its listeners, its threads, and when it leaves.

pub mod claim;
mod http;
mod openapi;
mod routes;
#[cfg(unix)]
mod unix;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use planpin_proto::vars::{self, Vars};
use planpin_proto::{Dirs, VERSION};
use tokio::sync::watch;

use self::claim::Claim;
use crate::app::checkout::Checkout;
use crate::app::engine::Engine;
use crate::config::{ConfigFile, Settings};
use planpin_base::files::Stamp;
use planpin_core::config::{Config, DaemonConfig};
use planpin_git::{Limits, Snapshots};

/// How often idle worktrees are dropped and the socket is checked. Nothing else wakes the daemon.
const HOUSEKEEPING: Duration = Duration::from_secs(60);
/// How long requests in progress, and then unsaved ledgers, get when the daemon leaves.
const GRACE: Duration = Duration::from_secs(1);
/// At a start, the worktrees that were used this recently are warmed, up to this many.
const RECENT: SignedDuration = SignedDuration::from_hours(72);
const PREWARMED: usize = 4;

pub struct Daemon {
    engine: Engine,
    vars: Vars,
    claim: Mutex<Option<Claim>>,
    /// The program's file when it started. Another file in its place is an upgrade.
    program: (PathBuf, Option<Stamp>),
    /// A service manager holds the socket, and starts whichever program its unit names.
    is_activated: bool,
    started_at: Timestamp,
    /// In Unix milliseconds, or 0.
    last_hook: AtomicI64,
    /// The config that the listeners and the limits follow.
    applied: Mutex<Option<Arc<Config>>>,
    http: Mutex<Option<http::Listening>>,
    leaving: watch::Sender<bool>,
}

/// Runs until stopped. With `rescue`, a daemon that holds the socket but stays silent is ended.
pub fn serve(dirs: Dirs, rescue: bool) -> Result<()> {
    for name in vars::GIT_LOCAL {
        // SAFETY: no other thread has been started.
        unsafe { std::env::remove_var(name) };
    }
    planpin_git::tune_heap();
    let program = std::env::current_exe().context("could not find this program's file")?;
    let mut claim = Claim::take(&dirs, rescue)?;
    let config = ConfigFile::new(&dirs).read().base.clone();
    let (limits, watches) = limits(&config.daemon);
    let snapshots = Snapshots::warm(&claim.cookie_folder(), Some(&dirs.home), limits, watches);
    let socket = claim.listener.take();
    let daemon = Arc::new(Daemon {
        engine: Engine::new(dirs, snapshots),
        vars: Vars::from_env(),
        is_activated: claim.is_activated,
        claim: Mutex::new(Some(claim)),
        program: (program.clone(), Stamp::at(&program)),
        started_at: Timestamp::now(),
        last_hook: AtomicI64::new(0),
        applied: Mutex::default(),
        http: Mutex::default(),
        leaving: watch::Sender::new(false),
    });
    // One worker is enough, since a handler moves off it before it does any work.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let served = runtime.block_on(daemon.clone().run(socket));
    daemon.engine.do_chores(Instant::now() + GRACE);
    daemon.withdraw();
    runtime.shutdown_background();
    served
}

impl Daemon {
    async fn run(self: Arc<Self>, socket: Option<claim::Listener>) -> Result<()> {
        let termination = termination().context("could not listen for signals")?;
        self.apply_config();
        anyhow::ensure!(
            socket.is_some() || self.http.lock().is_some(),
            "there is no socket or port to listen on; `planpin doctor` says why"
        );
        tracing::info!("planpin {VERSION} started, as process {}", std::process::id());
        let (worker, warmer) = (self.clone(), self.clone());
        std::thread::spawn(move || worker.engine.do_chores_forever());
        std::thread::spawn(move || warmer.warm_recent());
        #[cfg(unix)]
        let serving = socket.map(|socket| unix::serve(&self, socket)).transpose()?;
        tokio::select! {
            () = self.left() => {}
            () = self.keep_house() => self.leave("its socket was removed"),
            () = termination => self.leave("it was signalled"),
        }
        #[cfg(unix)]
        if let Some(serving) = serving {
            let _ = tokio::time::timeout(GRACE, serving).await;
        }
        let http = self.http.lock().take();
        if let Some(http) = http {
            let _ = tokio::time::timeout(GRACE, http.close()).await;
        }
        Ok(())
    }

    /// Follows edits to the settings that belong to the daemon as a whole, and returns them all.
    fn apply_config(self: &Arc<Self>) -> Arc<Settings> {
        let settings = self.engine.settings();
        let config = &settings.base;
        let mut applied = self.applied.lock();
        let before = applied.replace(config.clone());
        if before.as_ref().is_some_and(|before| before.daemon != config.daemon) {
            let (limits, watches) = limits(&config.daemon);
            self.engine.snapshots.configure(limits, watches);
        }
        if before.is_none_or(|before| before.http != config.http) {
            http::follow(self, config.http.port.or(cfg!(not(unix)).then_some(0)));
        }
        settings
    }

    /// Stops taking connections. The lock is kept, so no other daemon starts before this one ends.
    fn leave(&self, why: &str) {
        if !self.leaving.send_replace(true) {
            tracing::info!("planpin {VERSION} is stopping: {why}");
        }
    }

    /// Frees the socket's path and the lock, so that another daemon can start at once.
    fn withdraw(&self) {
        if let Some(claim) = self.claim.lock().take() {
            let _ = std::fs::remove_file(self.engine.dirs.port_file());
            drop(claim);
        }
    }

    async fn left(&self) {
        let _ = self.leaving.subscribe().wait_for(|leaving| *leaving).await;
    }

    /// Returns when nobody can reach this daemon any more.
    async fn keep_house(&self) {
        while self.claim.lock().as_ref().is_none_or(Claim::is_intact) {
            tokio::time::sleep(HOUSEKEEPING).await;
            tokio::task::block_in_place(|| self.engine.snapshots.evict_idle());
        }
    }

    fn warm_recent(&self) {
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
}

fn limits(config: &DaemonConfig) -> (Limits, bool) {
    let idle = Duration::from_secs(u64::from(config.idle_minutes) * 60);
    (Limits { worktrees: config.worktrees.max(1), idle }, config.watch)
}

/// Catches the signals from this call on, and not only once the future is polled.
#[cfg(unix)]
fn termination() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn termination() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
