//! What became of the latest hook, brief and jobs.

use std::io::ErrorKind;

use jiff::Timestamp;
use planpin_agents::setup::Delivery;
use planpin_base::text;
use planpin_core::handover::recent;
use planpin_core::job::Job;
use planpin_core::job_results;
use planpin_core::session::{Event, SessionId};

use crate::api::Health;
use crate::app::request::Request;
use crate::install::Finding;

/// How many of the worktree's sessions are searched for the last brief.
const RECENT_SESSIONS: usize = 20;

pub fn last_hook(request: &Request, health: Option<&Health>, findings: &mut Vec<Finding>) {
    let store = &request.engine.store;
    let written = store.stored_sessions().filter_map(|id| store.written_at(&id));
    match written.chain(health.and_then(|it| it.last_hook)).max() {
        Some(at) => findings.push(Finding::ok(format!("A hook last fired {}.", ago(at)))),
        None => findings
            .push(Finding::note("No hook has fired yet. Start a session, then run this again.")),
    }
}

/// Looks only at the agents whose transcripts record what a hook added.
pub fn last_brief(request: &Request) -> Option<Finding> {
    let sessions = recent::sessions(&request.context(), RECENT_SESSIONS);
    let briefed = sessions.iter().filter_map(|session| {
        let delivery = planpin_agents::of_session(session).setup().delivery.as_ref()?;
        Some((briefed_at(request, &session.id)?, session, delivery))
    });
    let (at, session, delivery) = briefed.max_by_key(|(at, ..)| *at)?;
    let transcript = session.state.client.transcript.as_ref()?;
    let (brief, path) = (format!("The last brief here, sent {},", ago(at)), transcript.display());
    Some(match (delivery.check)(transcript, at) {
        Ok(Delivery::Arrived) => Finding::ok(format!("{brief} reached the transcript.")),
        Ok(Delivery::Lost) => {
            Finding::problem(format!("{brief} did not reach the transcript, {path}."), delivery.fix)
        }
        Ok(Delivery::Unknown) => Finding::note(format!("{brief} is not in the transcript so far.")),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Finding::note(format!("{brief} cannot be checked: its session has no transcript."))
        }
        Err(error) => Finding::note(format!("{brief} cannot be checked in {path}: {error}.")),
    })
}

/// A client may leave the mod out for a reason that no file shows, such as a crash or a flag.
pub fn last_mod(request: &Request) -> Option<Finding> {
    let sessions = recent::sessions(&request.context(), RECENT_SESSIONS);
    let mut able =
        sessions.iter().filter(|it| planpin_agents::of_session(it).setup().module.is_some());
    let session = able.find(|session| session.state.has_worked)?;
    let latest =
        format!("The latest session here, {},", request.engine.store.short_id(&session.id));
    Some(if session.state.bridge.has_run_since_start {
        Finding::ok(format!("{latest} ran the mod."))
    } else {
        Finding::note(format!("{latest} started without the mod."))
    })
}

pub fn jobs(request: &Request, findings: &mut Vec<Finding>) {
    for job in Job::ALL {
        let Some(outcome) = job_results::outcome(&request.context(), job) else { continue };
        let (name, when) = (job.name(), ago(outcome.at));
        match outcome.result {
            Ok(_) => findings.push(Finding::ok(format!("The {name} job last ran {when}."))),
            Err(cause) => findings.push(Finding::note(format!(
                "The {name} job gave no result {when}: {cause}. {}",
                job.hint()
            ))),
        }
    }
}

fn briefed_at(request: &Request, id: &SessionId) -> Option<Timestamp> {
    let history = request.engine.store.history(id);
    history.iter().rfind(|(_, event)| matches!(event, Event::Briefed { .. })).map(|(at, _)| *at)
}

fn ago(at: Timestamp) -> String {
    format!("{} ago", text::span(Timestamp::now().duration_since(at).as_secs()))
}
