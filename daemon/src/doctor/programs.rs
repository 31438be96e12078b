//! Whether the shim and the daemon work.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use planpin_base::text;
use planpin_git::Mode;
use planpin_proto::{VERSION, vars};

use crate::api::{ApiClient, Health};
use crate::app::request::Request;
use crate::install::{Finding, Site};
use crate::server::claim;
use crate::store::LOG;

const PATIENCE: Duration = Duration::from_secs(2);

pub fn shim(site: &Site) -> Finding {
    match shim_runs(site) {
        Ok(()) => Finding::ok("The shim runs."),
        Err(error) => Finding::problem(
            format!("The shim, {}, does not work: {error:#}.", site.shim.display()),
            "Install planpin and planpin-hook again, from one release and into one folder.",
        ),
    }
}

fn shim_runs(site: &Site) -> Result<()> {
    let version = Command::new(&site.shim).arg("--version").output()?.stdout;
    ensure!(version.trim_ascii_end().ends_with(VERSION.as_bytes()), "it is not version {VERSION}");
    // A status line takes the whole way through the one-shot path, and changes nothing.
    let mut command = Command::new(&site.shim);
    command.arg("--status-line").env("PLANPIN_NO_DAEMON", "1").env_remove("PLANPIN_DISABLE");
    let mut shim = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    if let Some(mut stdin) = shim.stdin.take() {
        stdin.write_all(b"{}")?;
    }
    ensure!(shim.wait()?.success(), "it failed");
    Ok(())
}

pub fn daemon(request: &Request, findings: &mut Vec<Finding>) -> Option<Health> {
    let (dirs, wanted_port) = (&request.engine.dirs, request.settings.base.http.port);
    let health = ApiClient::connect(dirs, PATIENCE).and_then(|client| client.health().ok());
    let needs_socket = cfg!(unix) && wanted_port.is_none();
    let socket_fault = if needs_socket { claim::usable_socket().err() } else { None };
    match (&health, socket_fault) {
        (Some(Health { declines: Some(why), .. }), _) => findings.push(Finding::problem(
            format!("The daemon answers, but hooks from here go one-shot: {why}."),
            "Run `planpin stop`; if it is a login service, run `planpin install` as well.",
        )),
        (Some(Health { version, pid, worktrees, .. }), _) => {
            let warm = text::count(worktrees.len(), "worktree");
            findings.push(Finding::ok(format!(
                "The daemon answers: version {version}, process {pid}, {warm} warm."
            )));
        }
        (None, _) if claim::holder(dirs).is_some() => {
            findings.push(Finding::problem(
                "The daemon is running but does not answer.",
                "Run `planpin stop`.",
            ));
        }
        (None, Some(error)) => findings.push(Finding::problem(
            format!("No daemon can start, so every hook is answered one-shot: {error:#}."),
            "Set PLANPIN_SOCKET to a short path in a folder of yours.",
        )),
        (None, None) if vars::forbid_daemon() => {}
        (None, None) => {
            findings.push(Finding::note("No daemon is running; the next hook starts one."))
        }
    }
    if let Some(health) = &health {
        let here = health.worktrees.iter().find(|warm| warm.root == request.place().root);
        if let Some(Mode::Scanned { reason: why }) = here.map(|warm| &warm.mode) {
            findings
                .push(Finding::note(format!("This worktree is scanned at each request: {why}.")));
        }
        if wanted_port.is_some() && health.http_port.is_none() {
            let log = dirs.state.join(LOG);
            let fix = format!("Choose a free `[http] port`; {} has the cause.", log.display());
            findings.push(Finding::problem("The daemon could not open its HTTP port.", fix));
        }
    }
    if vars::forbid_daemon() {
        findings.push(Finding::note(
            "PLANPIN_NO_DAEMON or a GIT_DIR-style variable is set, so hooks go one-shot.",
        ));
    }
    health
}
