//! `planpin doctor`: each part of the setup, and the fix for each problem.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use planpin_proto::{VERSION, vars};

use planpin_base::{private, text};
use planpin_core::handover::recent;
use planpin_core::job::Job;
use planpin_core::session::{Event, Origin, SessionId};
use planpin_core::{job_results, plans};

use super::style::{self, BAD, GOOD, WARN};
use super::{Context, init, install::site};
use crate::api::{ApiClient, Health};
use crate::app::request::Request;
use crate::install::{self, Agent, Delivery, Site};
use crate::server::claim;
use crate::store::LOG;
use planpin_git::Mode;

const PATIENCE: Duration = Duration::from_secs(2);
/// More than a filesystem keeps in an inode, so that writing it needs free space.
const PROBE: [u8; 8192] = [0; 8192];
/// How many of the worktree's sessions are searched for the last brief.
const RECENT_SESSIONS: usize = 20;

#[derive(Default)]
struct Findings {
    text: String,
    has_problem: bool,
}

pub fn run(context: &Context) -> Result<ExitCode> {
    private::survive_size_limit();
    let (request, site, mut findings) = (context.request()?, site(context)?, Findings::default());
    for finding in install::inspect(&site) {
        if !finding.ok {
            findings.problem(&finding.text, finding.fix.as_deref().unwrap_or_default());
        } else if finding.is_note {
            findings.note(&finding.text);
        } else {
            findings.ok(&finding.text);
        }
    }
    match shim_runs(&site) {
        Ok(()) => findings.ok("The shim runs."),
        Err(error) => findings.problem(
            &format!("The shim, {}, does not work: {error:#}.", site.shim.display()),
            "Install planpin and planpin-hook again, from one release and into one folder.",
        ),
    }
    let health = daemon(&request, &mut findings);
    state_folder(&request, &mut findings);
    config(&request, &mut findings);
    plan(&request, &mut findings);
    last_hook(&request, health.as_ref(), &mut findings);
    last_brief(&request, &mut findings);
    jobs(&request, &mut findings);
    style::print(&findings.text)?;
    Ok(ExitCode::from(u8::from(findings.has_problem)))
}

fn shim_runs(site: &Site) -> Result<()> {
    let version = Command::new(&site.shim).arg("--version").output()?.stdout;
    ensure!(version.trim_ascii_end().ends_with(VERSION.as_bytes()), "it is not version {VERSION}");
    // A status line takes the whole way through the one-shot path, and changes nothing.
    let mut command = Command::new(&site.shim);
    command.arg("--status-line").env("PLANPIN_NO_DAEMON", "1").env_remove("PLANPIN_DISABLE");
    let mut shim = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    shim.stdin.take().map(|mut stdin| stdin.write_all(b"{}")).transpose()?;
    ensure!(shim.wait()?.success(), "it failed");
    Ok(())
}

fn daemon(request: &Request, findings: &mut Findings) -> Option<Health> {
    let (dirs, wanted_port) = (&request.engine.dirs, request.settings.base.http.port);
    let health = ApiClient::connect(dirs, PATIENCE).and_then(|client| client.health().ok());
    let socket = claim::usable_socket().err().filter(|_| cfg!(unix) && wanted_port.is_none());
    match (&health, socket) {
        (Some(Health { declines: Some(why), .. }), _) => findings.problem(
            &format!("The daemon answers, but hooks from here go one-shot: {why}."),
            "Run `planpin stop`; if it is a login service, run `planpin install` as well.",
        ),
        (Some(Health { version, pid, worktrees, .. }), _) => {
            let warm = text::count(worktrees.len(), "worktree");
            findings
                .ok(&format!("The daemon answers: version {version}, process {pid}, {warm} warm."));
        }
        (None, _) if claim::holder(dirs).is_some() => {
            findings.problem("The daemon is running but does not answer.", "Run `planpin stop`.");
        }
        (None, Some(error)) => findings.problem(
            &format!("No daemon can start, so every hook is answered one-shot: {error:#}."),
            "Set PLANPIN_SOCKET to a short path in a folder of yours.",
        ),
        (None, None) if vars::forbid_daemon() => {}
        (None, None) => findings.note("No daemon is running; the next hook starts one."),
    }
    if let Some(health) = &health {
        let here = health.worktrees.iter().find(|warm| warm.root == request.place().root);
        if let Some(Mode::Scanned { reason: why }) = here.map(|warm| &warm.mode) {
            findings.note(&format!("This worktree is scanned at each request: {why}."));
        }
        if wanted_port.is_some() && health.http_port.is_none() {
            let log = dirs.state.join(LOG);
            let fix = format!("Choose a free `[http] port`; {} has the cause.", log.display());
            findings.problem("The daemon could not open its HTTP port.", &fix);
        }
    }
    if vars::forbid_daemon() {
        findings
            .note("PLANPIN_NO_DAEMON or a GIT_DIR-style variable is set, so hooks go one-shot.");
    }
    health
}

fn state_folder(request: &Request, findings: &mut Findings) {
    let state = &request.engine.dirs.state;
    let inside = fs::read_dir(state).into_iter().flatten().flatten().map(|entry| entry.path());
    for folder in std::iter::once(state.clone()).chain(inside.filter(|path| path.is_dir())) {
        if let Err(error) = try_writing(&folder) {
            findings.problem(
                &format!("Nothing can be saved in {}: {error}.", folder.display()),
                "Free some space there, or make it a folder that you can write to.",
            );
            return;
        }
    }
    findings.ok(&format!("The state folder can be written: {}.", state.display()));
}

fn try_writing(folder: &Path) -> io::Result<()> {
    let path = folder.join(format!(".doctor-{}", std::process::id()));
    let written = private::open_for_append(&path)?.write_all(&PROBE);
    written.and(fs::remove_file(&path))
}

fn config(request: &Request, findings: &mut Findings) {
    let file = request.engine.dirs.config_file();
    match &request.settings.problem {
        Some(problem) => {
            findings.problem(problem, "Correct that line; docs/config.md lists the settings.")
        }
        None if file.exists() => findings.ok(&format!("The config is valid: {}.", file.display())),
        None => findings.ok(&format!("The defaults apply, since there is no {}.", file.display())),
    }
    for folder in request.settings.project_folders().filter(|folder| !folder.is_dir()) {
        findings.note(&format!(
            "The config has a table for {}, which is not a folder.",
            folder.display()
        ));
    }
    if !request.config.enabled {
        findings.note("planpin is switched off here, by `enabled = false` in the config.");
    }
    if vars::switch("PLANPIN_DISABLE") {
        findings.note("planpin is switched off in this shell, by PLANPIN_DISABLE.");
    }
}

fn plan(request: &Request, findings: &mut Findings) {
    let selection = plans::current(&request.context(), None);
    match &selection.plan {
        None => findings.note("No plan was found here; `planpin init` creates one."),
        Some(plan) => {
            let path = request.place().show(&plan.path);
            match plans::read(&request.context(), plan) {
                Ok(_) => findings.ok(&format!("The plan is {path}, {}.", plan.origin.reason())),
                Err(why) => {
                    let other = match plan.origin {
                        Origin::Variable => "correct PLANPIN_PLAN",
                        _ => "choose another with `planpin use FILE`",
                    };
                    let fix = format!("Make it a regular file in the project, or {other}.");
                    findings.problem(&format!("The plan, {path}, is not read: {why}."), &fix);
                }
            }
            init::protection(request, &plan.path).iter().for_each(|note| findings.note(note));
        }
    }
    selection.notes.iter().for_each(|note| findings.note(note));
}

fn last_hook(request: &Request, health: Option<&Health>, findings: &mut Findings) {
    let store = &request.engine.store;
    let written = store.stored_sessions().filter_map(|id| store.written_at(&id));
    match written.chain(health.and_then(|it| it.last_hook)).max() {
        Some(at) => findings.ok(&format!("A hook last fired {}.", style::ago(at))),
        None => findings.note("No hook has fired yet. Start a session, then run this again."),
    }
}

/// Only Claude Code's transcript is known to record what a hook added.
fn last_brief(request: &Request, findings: &mut Findings) {
    let sessions = recent::sessions(&request.context(), RECENT_SESSIONS);
    let briefed = sessions
        .iter()
        .filter(|session| session.state.client.agent == Agent::Claude.name())
        .filter_map(|it| Some((briefed_at(request, &it.id)?, &it.state.client.transcript)));
    let Some((at, Some(transcript))) = briefed.max() else { return };
    let brief = format!("The last brief here, sent {},", style::ago(at));
    match install::delivery(transcript, at) {
        Ok(Delivery::Arrived) => findings.ok(&format!("{brief} reached the transcript.")),
        Ok(Delivery::Lost) => findings.problem(
            &format!("{brief} did not reach the transcript, {}.", transcript.display()),
            "Start `claude --debug`, whose log says why a hook's output was dropped.",
        ),
        Ok(Delivery::Unknown) => {
            findings.note(&format!("{brief} is not in the transcript so far."));
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            findings.note(&format!("{brief} cannot be checked: its session has no transcript."));
        }
        Err(error) => {
            findings
                .note(&format!("{brief} cannot be checked in {}: {error}.", transcript.display()));
        }
    }
}

fn briefed_at(request: &Request, id: &SessionId) -> Option<jiff::Timestamp> {
    let history = request.engine.store.history(id);
    history.iter().rfind(|(_, event)| matches!(event, Event::Briefed { .. })).map(|(at, _)| *at)
}

fn jobs(request: &Request, findings: &mut Findings) {
    for job in Job::ALL {
        let Some(outcome) = job_results::outcome(&request.context(), job) else { continue };
        let (name, when) = (job.name(), style::ago(outcome.at));
        match outcome.result {
            Ok(_) => findings.ok(&format!("The {name} job last ran {when}.")),
            Err(cause) => findings
                .note(&format!("The {name} job gave no result {when}: {cause}. {}", job.hint())),
        }
    }
}

impl Findings {
    fn ok(&mut self, what: &str) {
        self.text += &style::finding(GOOD, "ok", &sentence(what), None);
    }

    fn note(&mut self, what: &str) {
        self.text += &style::finding(WARN, "note", &sentence(what), None);
    }

    fn problem(&mut self, what: &str, fix: &str) {
        self.has_problem = true;
        let mut fix = Some(fix).filter(|fix| !fix.is_empty()).map(sentence);
        // A fix opens with a verb, where a finding may open with a path.
        fix.as_mut().and_then(|fix| fix.get_mut(..1)).map(str::make_ascii_uppercase);
        self.text += &style::finding(BAD, "FAIL", &sentence(what), fix.as_deref());
    }
}

/// The installer's findings are clauses, since it also joins them into its errors.
fn sentence(clause: &str) -> String {
    if clause.ends_with('.') { clause.to_owned() } else { format!("{clause}.") }
}
