//! A daemon's life, from taking the lock to giving it up.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use planpin_proto::{Dirs, VERSION, vars};

use super::claim::{Claim, Listener};
use super::daemon::Daemon;
use super::identity::Identity;
use super::routes;

/// How long requests in progress, and then unsaved ledgers, get when the daemon leaves.
const GRACE: Duration = Duration::from_secs(1);

/// Runs until stopped. With `rescue`, a daemon that holds the socket but stays silent is ended.
pub fn serve(dirs: Dirs, rescue: bool) -> Result<()> {
    for name in vars::GIT_LOCAL {
        // SAFETY: no other thread has been started.
        unsafe { std::env::remove_var(name) };
    }
    planpin_git::tune_heap();
    let program = std::env::current_exe().context("could not find this program's file")?;
    let mut claim = Claim::take(&dirs, rescue)?;
    let socket = claim.listener.take();
    let identity = Identity::new(dirs.clone(), program, claim.is_activated);
    let daemon = Arc::new(Daemon::new(dirs, claim, identity));
    // One worker is enough, since a handler moves off it before it does any work.
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let served = runtime.block_on(listen(&daemon, socket));
    daemon.engine.do_chores(Instant::now() + GRACE);
    daemon.withdraw();
    runtime.shutdown_background();
    served
}

async fn listen(daemon: &Arc<Daemon>, socket: Option<Listener>) -> Result<()> {
    let termination = termination().context("could not listen for signals")?;
    daemon.offer_over_http(routes::router(daemon));
    ensure!(
        socket.is_some() || daemon.http_port().is_some(),
        "there is no socket or port to listen on; `planpin doctor` says why"
    );
    tracing::info!("planpin {VERSION} started, as process {}", std::process::id());
    let worker = daemon.clone();
    std::thread::spawn(move || worker.engine.do_chores_forever());
    let warmer = daemon.clone();
    std::thread::spawn(move || warmer.warm_recent());
    #[cfg(unix)]
    let serving = match socket {
        Some(socket) => Some(super::unix::serve(socket, routes::router(daemon), daemon.left())?),
        None => None,
    };
    tokio::select! {
        () = daemon.left() => {}
        () = daemon.keep_house() => daemon.leave("its socket was removed"),
        () = termination => daemon.leave("it was signalled"),
    }
    #[cfg(unix)]
    if let Some(serving) = serving {
        let _ = tokio::time::timeout(GRACE, serving).await;
    }
    let _ = tokio::time::timeout(GRACE, daemon.close_http()).await;
    Ok(())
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
