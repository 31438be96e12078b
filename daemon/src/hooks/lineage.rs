//! What a starting session takes over from an earlier one: its plan, and a handoff on offer.

use std::sync::Arc;

use planpin_proto::Agent;

use super::Hook;
use crate::files::Stamp;
use crate::session::{
    Binding, Event, Notice, ONLY_IF_ASKED, Offer, Origin, Session, SessionId, Source,
};
use crate::store::{Deed, Record};
use crate::text;

/// A worktree's last handoff is among its latest sessions, or too old to be worth a line.
const RECENT_SESSIONS: usize = 10;

/// A model that was at work when a session began is done by then. What it writes later is about
/// words that were never handed over.
const ACCOUNT_DUE_SECS: i64 = 120;
/// A notice interrupts work, and the handoff has the rest.
const ACCOUNT_UNITS: usize = 2_500;

type Earlier = (SessionId, Arc<Session>);

/// Records what is inherited, and returns notes on what was only named.
pub fn inherit(hook: &mut Hook, source: Source, variable_before: Option<String>) -> Vec<String> {
    let variable = &hook.session.seat.plan_variable;
    let has_new_variable = variable.is_some() && *variable != variable_before;
    let starts_over = source == Source::Startup || (source == Source::Resume && has_new_variable);
    if starts_over && hook.session.binding.is_some() {
        hook.record(Event::Unbound);
    }
    let mut notes = Vec::new();
    match (hook.agent, source) {
        (Agent::Claude, Source::Startup) => {
            offered_at_startup(hook).into_iter().for_each(|it| receive(hook, it, &mut notes))
        }
        (Agent::Claude, Source::Fork) => {
            before_in_client(hook).into_iter().for_each(|it| fork(hook, &it.0, &it.1))
        }
        (Agent::Claude, Source::Clear) => clear(hook, &mut notes),
        _ => {}
    }
    notes
}

/// Gives the agent what a model wrote for the handoff that it received, which may land late.
pub fn pass_on_account(hook: &mut Hook) {
    let (request, session) = (hook.request, &hook.session);
    let may_be_news = !session.has_worked || request.config.handoff.model;
    let Some(from) = session.received.clone().filter(|_| may_be_news) else { return };
    let path = request.engine.store.path(Record::ModelHandoff, &from);
    let Some(at) = Stamp::at(&path).map(|stamp| stamp.modified_at()) else { return };
    let is_due = |began| at.duration_since(began).as_secs() <= ACCOUNT_DUE_SECS;
    let summary = "a model's account of the earlier session";
    if session.first_at.is_some_and(is_due)
        && hook.once(Notice::Account, at.to_string(), Some(summary.to_owned()))
        && let Ok(account) = std::fs::read_to_string(path)
    {
        let account = text::block("account", &text::shorten(&account, ACCOUNT_UNITS));
        hook.tell_agent(&format!("the handoff includes {summary}, which may err:\n{account}"));
    }
}

fn clear(hook: &mut Hook, notes: &mut Vec<String>) {
    let request = hook.request;
    let before = before_in_client(hook);
    if let Some(offered) = before.as_ref().and_then(|before| offered_at_clear(hook, before)) {
        return receive(hook, offered, notes);
    }
    if let Some((id, session)) = &before
        && let Some(binding) = &plan_of(hook, id, session)
    {
        let is_draft =
            binding.origin == Origin::Approved && !binding.path.starts_with(&binding.root);
        if is_draft && !session.approved_by_clear {
            let path = request.place.show(&binding.path);
            notes.push(format!("The cleared session's plan from plan mode is not shown: {path}."));
        } else {
            hook.record(Event::Bound(binding.clone()));
        }
    }
    let index = request.engine.store.index();
    let recent = index.in_worktree(&request.place.root).take(RECENT_SESSIONS);
    let mut candidates = before.iter().map(|(id, _)| id).chain(recent);
    if let Some(path) = candidates.find_map(|id| request.saved_handoff(id)) {
        notes.push(format!("The last handoff from an earlier session is at {}.", path.display()));
    }
}

/// A fork has its parent's conversation, so it knows what its parent knew.
fn fork(hook: &mut Hook, id: &SessionId, parent: &Session) {
    let inherited = [
        parent.binding.clone().map(Event::Bound),
        parent.seen_plan.map(|version| Event::SawPlan { version }),
        plan_of(hook, id, parent)
            .filter(|it| parent.binding.as_ref() != Some(it))
            .map(Event::Bound),
        parent.received.clone().map(|from| Event::Received { from }),
    ];
    inherited.into_iter().flatten().for_each(|event| hook.record(event));
    hook.seen_plan = parent.seen_plan.and_then(|it| hook.request.engine.store.seen_plan(id, it));
    if parent.has_worked {
        hook.record(Event::Replied { text: None });
    }
}

fn receive(hook: &mut Hook, (from, giver): Earlier, notes: &mut Vec<String>) {
    let started_on_a_plan = hook.session.last_source == Some(Source::Startup)
        && hook.session.seat.plan_variable.is_some();
    if let Some(binding) = plan_of(hook, &from, &giver).filter(|_| !started_on_a_plan) {
        hook.record(Event::Bound(binding));
    }
    let age = giver.last_at.map_or(0, |at| hook.request.seconds_since(at));
    let when =
        if age < 60 { String::new() } else { format!(", last active {} ago", text::span(age)) };
    hook.tell_user(&format!("continuing from the handoff of session {}{when}.", from.short()));
    notes.extend(hook.request.saved_handoff(&from).map(|path| {
        format!("This session continues an earlier one, whose handoff is at {}.", path.display())
    }));
    hook.record(Event::Received { from });
    // The ledger is stored now, so that it lacks whatever the giver says later.
    hook.follow = true;
}

/// An earlier session's plan, counting a `planpin use` that no hook of its own has seen.
fn plan_of(hook: &Hook, id: &SessionId, session: &Session) -> Option<Binding> {
    hook.request.resolve(Some(id), Some(session.binding.as_ref()?)).binding
}

/// The session that this client ran before this one.
fn before_in_client(hook: &Hook) -> Option<Earlier> {
    // A session that has exited shares only a recycled number.
    latest_in_client(hook, hook.session.seat.client?).filter(|(_, session)| !session.exited)
}

/// The last other session that `client` ran, unless that has moved on to another client.
fn latest_in_client(hook: &Hook, client: u32) -> Option<Earlier> {
    let store = &hook.request.engine.store;
    let index = store.index();
    let mut sessions = index.sessions(|row| row.did == Deed::Ran && row.client == Some(client));
    let id = sessions.find(|&id| Some(id) != hook.id)?;
    Some((id.clone(), store.session(id))).filter(|(_, it)| it.seat.client == Some(client))
}

/// The cleared session's own offer, one that it left unused, or one asked for in this client.
fn offered_at_clear(hook: &Hook, (id, cleared): &Earlier) -> Option<Earlier> {
    if cleared.approved_by_clear {
        return None;
    }
    let unused = cleared.received.iter().filter(|_| !cleared.has_worked);
    let is_asked_for =
        |offer: Offer, giver: &Session| offer.next && giver.seat.client == cleared.seat.client;
    let mut nearest = [id].into_iter().chain(unused);
    nearest
        .find_map(|id| hook.request.on_offer(id, hook.id, |_, _| true))
        .or_else(|| hook.request.offered_here(hook.id, is_asked_for))
}

fn offered_at_startup(hook: &Hook) -> Option<Earlier> {
    // The client may have exited from a later session, which never used the offer.
    let has_left = |giver: &Session| {
        let last = giver.seat.client.and_then(|client| latest_in_client(hook, client));
        last.is_some_and(|(_, last)| last.exited)
    };
    let is_free = |offer: Offer, giver: &Session| offer.is_for_anyone(giver) || has_left(giver);
    match hook.request.vars.get("PLANPIN_CONTINUE") {
        // `planpin start --handoff` names the session, and may be for an unattended run.
        Some(named) if named != ONLY_IF_ASKED => {
            hook.request.on_offer(&named.to_owned().into(), hook.id, is_free)
        }
        _ if !hook.is_attended() => None,
        Some(_) => hook.request.offered_here(hook.id, |offer, _| offer.next),
        None => hook.request.offered_here(hook.id, is_free),
    }
}
