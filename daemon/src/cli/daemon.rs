//! `planpin serve` and `planpin stop`.

use std::time::Duration;

use anyhow::Result;
use planpin_base::private;
use planpin_proto::Dirs;

use super::context::dirs;
use super::style;
use crate::api::ApiClient;
use crate::server::{self, claim};
use crate::waits;

/// A daemon finishes its requests and saves its ledgers within this long.
const STOP_PATIENCE: Duration = Duration::from_secs(4);

/// Run the daemon in the foreground. The shim or the login service normally starts it.
#[derive(clap::Args)]
pub struct Serve {
    #[arg(long, hide = true)]
    rescue: bool,
}

pub fn serve(args: Serve) -> Result<()> {
    private::survive_size_limit();
    // A daemon that a hook started has no standard error, so only the log can say why it failed.
    server::serve(dirs()?, args.rescue).inspect_err(|error| {
        if !error.is::<claim::NotNeeded>() {
            tracing::warn!("the daemon could not run: {error:#}");
        }
    })
}

pub fn stop() -> Result<()> {
    style::print(if stop_if_running(&dirs()?)? {
        "Stopped the daemon."
    } else {
        "No daemon is running."
    })
}

/// Asks the daemon to leave, and ends it if it does not. Returns whether there was one.
pub fn stop_if_running(dirs: &Dirs) -> Result<bool> {
    // Connecting to a socket that a service manager holds would start a daemon only to stop it.
    let Some(holder) = claim::holder(dirs) else { return Ok(false) };
    let reply_patience = waits::limit("STOP", STOP_PATIENCE / 2);
    let was_asked =
        ApiClient::connect(dirs, reply_patience).is_some_and(|client| client.stop().is_ok());
    if !(was_asked && claim::wait_until_gone(dirs, &holder, STOP_PATIENCE)) {
        claim::end(dirs)?;
    }
    Ok(true)
}
