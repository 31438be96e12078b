//! Which session a command means.

use planpin_base::text;
use planpin_core::handover::{offers, recent};
use planpin_core::session::{Session, SessionId};

use super::request::Request;
use crate::store::Store;

/// A session that matters to a command is among the latest few.
pub const RECENT_SESSIONS: usize = 20;
const NAME_UNITS: usize = 100;

/// The session with this id, or the only one whose id starts so. The error is for the user.
pub fn named(store: &Store, name: &str) -> Result<Session, String> {
    let name = name.trim();
    let exact = SessionId::from(name);
    if store.has_records(&exact) {
        return Ok(store.session(&exact));
    }
    // The whole id of a session that has no records is not the start of another's.
    let is_prefix = !name.is_empty() && !store.is_marked(&exact);
    let mut matching =
        store.stored_sessions().filter(|id| is_prefix && id.as_str().starts_with(name));
    let name = text::line(name, NAME_UNITS);
    match (matching.next(), matching.next()) {
        (Some(id), None) => Ok(store.session(&id)),
        (Some(_), Some(_)) => {
            Err(format!("several sessions start with {name}; give more of the id"))
        }
        (None, _) => Err(format!("no session {name} is stored; `planpin status --all` lists them")),
    }
}

/// The session that ran the command, if it is asking about its own project.
pub fn asking(request: &Request, asker: Option<&str>) -> Option<Session> {
    let store = &request.engine.store;
    let session = store.session(&asker?.into());
    // One whose records are gone or damaged is still itself, and no other.
    let is_meant = match session.state.first_at {
        Some(_) => session.state.client.root == request.place().root,
        None => store.is_marked(&session.id) || store.has_records(&session.id),
    };
    is_meant.then_some(session)
}

/// The worktree's latest session in which anything was said. A job that ran beside a person's open
/// session does not take its place, unless that session has handed its work over.
pub fn latest_used(request: &Request) -> Option<Session> {
    let recent = recent::sessions(&request.context(), RECENT_SESSIONS);
    let mut used = recent.iter().filter(|session| is_used(request, session)).peekable();
    let Some(&latest) = used.peek() else {
        return recent.iter().find(|session| is_begun(session)).or(recent.first()).cloned();
    };
    if latest.state.client.attended == Some(false)
        && let Some(persons) = used.find(|session| is_open_for_a_person(request, session))
    {
        return Some(persons.clone());
    }
    Some(latest.clone())
}

/// The worktree's session of that agent which was last heard from, and has not ended.
pub fn last_active(request: &Request, agent: &str) -> Option<Session> {
    let recent = recent::sessions(&request.context(), RECENT_SESSIONS).into_iter();
    let open = recent.filter(|it| it.state.client.agent == agent && !it.state.ended);
    open.max_by_key(|session| session.state.last_at)
}

fn is_open_for_a_person(request: &Request, session: &Session) -> bool {
    let state = &session.state;
    // Elsewhere a process cannot be seen, so only the session's end tells.
    let has_client = offers::has_client(&request.context(), session) || cfg!(not(unix));
    state.client.attended == Some(true) && !state.ended && !state.handoff.was_taken && has_client
}

/// A /clear alone already starts a transcript, so having one is not enough.
fn is_used(request: &Request, session: &Session) -> bool {
    session.state.client.transcript.is_some()
        && (session.state.has_worked || request.context().transcripts.last_reply(session).is_some())
}

fn is_begun(session: &Session) -> bool {
    session.state.client.transcript.as_ref().is_some_and(|transcript| transcript.exists())
}
