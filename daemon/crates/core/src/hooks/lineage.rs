//! What a starting session takes over from an earlier one: its plan, and a handoff on offer.

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use super::pins;
use crate::decision::Effect;
use crate::handover::offers::{self, ONLY_IF_ASKED};
use crate::handover::{document, recent};
use crate::plans;
use crate::session::{Event, IndexKind, Notice, Offer, Origin, PlanRef, Session, StartKind};

/// A worktree's last handoff is among its latest sessions, or too old to be worth a line.
const RECENT_SESSIONS: usize = 10;
/// A model that was at work when a session began is done by then. What it writes later is about
/// words that were never handed over.
const ACCOUNT_DUE_SECS: i64 = 120;
/// A notice interrupts work, and the handoff has the rest.
const ACCOUNT_UNITS: usize = 2_500;
/// How many other sessions may run in a worktree between two iterations of a loop.
const LOOP_SESSIONS: usize = 100;

/// Records what is inherited, and returns notes on what was only named.
pub fn inherit(hook: &mut Hook, kind: StartKind) -> Result<Vec<String>, NeedsOneShot> {
    match kind {
        StartKind::Startup => at_startup(hook)?,
        StartKind::Clear => return Ok(after_clear(hook)),
        StartKind::Fork => {
            if let Some(parent) = before_in_client(hook) {
                fork(hook, &parent);
            }
        }
        StartKind::Resume | StartKind::Compact => {}
    }
    Ok(Vec::new())
}

/// Gives the agent what a model wrote for the handoff that it received, which may land late.
pub fn pass_on_account(hook: &mut Hook) {
    let state = hook.state();
    let Some(giver) = &state.received else { return };
    if state.has_worked && !hook.cx.config.handoff.model {
        return;
    }
    let Some(account) = hook.cx.records.model_account(giver) else { return };
    let Some(began) = state.first_at else { return };
    let summary = "a model's account of the earlier session";
    if account.at.duration_since(began).as_secs() <= ACCOUNT_DUE_SECS
        && hook.once(Notice::Account { at: account.at }, Some(summary))
    {
        let account = text::block("account", &text::shorten(&account.text, ACCOUNT_UNITS));
        hook.tell_agent(&format!("the handoff includes {summary}, which may err:\n{account}"));
    }
}

/// A handoff is spent by the first turn that runs on it, not by a start that nobody uses.
pub fn use_up_offer(hook: &mut Hook) {
    if !hook.state().has_worked
        && let Some(giver) = hook.state().received.clone()
    {
        hook.effect(Effect::TakeOffer { giver });
    }
}

fn at_startup(hook: &mut Hook) -> Result<(), NeedsOneShot> {
    if continue_loop(hook)? {
        return Ok(());
    }
    if let Some(giver) = offered_at_startup(hook) {
        receive(hook, &giver);
    } else if let Some(designer) = hook.cx.vars.get("PLANPIN_PINS") {
        // `planpin start` names the session that the plan was designed in.
        pins::inherit(hook, &designer.into());
    }
    Ok(())
}

/// Takes over from the last iteration of the session's loop, and returns whether there was one.
fn continue_loop(hook: &mut Hook) -> Result<bool, NeedsOneShot> {
    let cx = hook.cx;
    let Some(name) = cx.vars.get("PLANPIN_LOOP") else { return Ok(false) };
    if !hook.session.is_tracked || !cx.config.store_words {
        return Ok(false);
    }
    hook.record(Event::JoinedLoop { name: name.to_owned() });
    let last = recent::sessions(cx, LOOP_SESSIONS).into_iter().find(|earlier| {
        earlier.id != hook.session.id
            && earlier.state.loop_name.as_deref() == Some(name)
            && earlier.state.has_worked
            && !cx.records.is_private(&earlier.id)
            && !cx.transcripts.ledger(earlier).is_empty()
    });
    let Some(last) = last else { return Ok(false) };
    // An iteration that was killed has saved no handoff.
    let text = document::compose(cx, &last, None)?.text;
    hook.received_handoff = Some(text.clone());
    hook.effect(Effect::SaveHandoffOf { giver: last.id.clone(), text });
    receive(hook, &last);
    Ok(true)
}

fn after_clear(hook: &mut Hook) -> Vec<String> {
    let cx = hook.cx;
    let cleared = before_in_client(hook);
    let mut notes = Vec::new();
    let giver = match &cleared {
        Some(cleared) => offered_at_clear(hook, cleared),
        // Without a process id, a /clear cannot be told from a start in another terminal.
        None if hook.state().client.pid.is_none() => offered_with_next(hook),
        None => None,
    };
    if let Some(giver) = giver {
        receive(hook, &giver);
        return notes;
    }
    if let Some(cleared) = &cleared {
        if cleared.state.approved_by_clear {
            pins::inherit(hook, &cleared.id);
        } else {
            tell_what_is_left(hook, cleared);
        }
        if let Some(plan) = plan_of(hook, cleared) {
            let is_draft = plan.origin == Origin::Approved && !plan.path.starts_with(&plan.root);
            if is_draft && !cleared.state.approved_by_clear {
                let path = cx.place.show(&plan.path);
                notes.push(format!(
                    "The cleared session's plan from plan mode is not shown: {path}."
                ));
            } else if !is_choice_of_another_branch(hook, &plan) {
                hook.record(Event::Bound(plan));
            }
        }
    }
    let index = cx.records.index();
    let recent = index.in_worktree(&cx.place.root).take(RECENT_SESSIONS);
    let mut candidates = cleared.iter().map(|cleared| &cleared.id).chain(recent);
    if let Some(path) = candidates.find_map(|id| cx.records.saved_handoff(id)) {
        notes.push(format!("The last handoff from an earlier session is at {}.", path.display()));
    }
    notes
}

/// Tells the user of what a plain /clear does not bring along, where they may have counted on it.
fn tell_what_is_left(hook: &mut Hook, cleared: &Session) {
    let id = hook.cx.records.index().short_id(&cleared.id);
    let how = format!("`planpin handoff --next --session {id}`, then /clear, continues it");
    if cleared.state.has_lapsed_offer(hook.cx.now) {
        hook.tell_user(&format!(
            "the offer of session {id}'s handoff lapsed after an hour. {how}."
        ));
    } else if hook.cx.pins(cleared).active().next().is_some() {
        hook.tell_user(&format!("the pins of session {id} end with it. {how}."));
    }
}

fn is_choice_of_another_branch(hook: &Hook, plan: &PlanRef) -> bool {
    let choices = hook.cx.records.choices(&hook.cx.place.root);
    let mut of_plan = choices.iter().filter(|it| it.plan.as_ref() == Some(&plan.path)).peekable();
    let branch = hook.cx.git.branch().unwrap_or_default();
    plan.origin == Origin::Chosen
        && of_plan.peek().is_some()
        && !of_plan.any(|it| it.holds_on(&branch))
}

/// A fork has its parent's conversation, so it knows what its parent knew.
fn fork(hook: &mut Hook, parent: &Session) {
    pins::inherit(hook, &parent.id);
    if let Some(plan) = &parent.state.plan {
        hook.record(Event::Bound(plan.clone()));
    }
    if let Some(version) = parent.state.seen_plan {
        let text = hook.cx.records.seen_plan(&parent.id, version);
        hook.saw_version(version, parent.state.seen_title, text);
    }
    if let Some(plan) = plan_of(hook, parent)
        && parent.state.plan.as_ref() != Some(&plan)
    {
        hook.record(Event::Bound(plan));
    }
    if let Some(from) = parent.state.received.clone() {
        hook.record(Event::Received { from });
    }
    if let Some(copy) = parent.state.file_copy.clone() {
        hook.record(Event::CameFromFile { copy });
    }
    if parent.state.has_worked {
        hook.record(Event::Replied);
    }
}

fn receive(hook: &mut Hook, giver: &Session) {
    let state = hook.state();
    let started_on_a_plan =
        state.last_start == Some(StartKind::Startup) && state.client.plan_variable.is_some();
    if !started_on_a_plan && let Some(plan) = plan_of(hook, giver) {
        hook.record(Event::Bound(plan));
    }
    let age = giver.state.last_at.map_or(0, |at| hook.cx.seconds_since(at));
    let when =
        if age < 60 { String::new() } else { format!(", last active {} ago", text::span(age)) };
    if giver.state.file_copy.as_ref() == Some(&giver.id) {
        hook.tell_user("continuing from the handoff file.");
    } else {
        let id = hook.cx.records.index().short_id(&giver.id);
        hook.tell_user(&format!("continuing from the handoff of session {id}{when}."));
    }
    if let Some(copy) = giver.state.file_copy.clone() {
        hook.record(Event::CameFromFile { copy });
    }
    // An agent may report its first prompt before its start, or not at all.
    if hook.state().has_worked || !hook.sender.capabilities.has_turn_events {
        hook.effect(Effect::TakeOffer { giver: giver.id.clone() });
    }
    pins::inherit(hook, &giver.id);
    hook.record(Event::Received { from: giver.id.clone() });
    // The ledger is stored now, so that it lacks whatever the giver says later.
    hook.effect(Effect::StoreLedger);
}

/// An earlier session's plan, counting a `planpin use` that no hook of its own has seen.
fn plan_of(hook: &Hook, earlier: &Session) -> Option<PlanRef> {
    earlier.state.plan.as_ref()?;
    plans::known(hook.cx, earlier)
}

/// The session that this client ran before this one.
fn before_in_client(hook: &Hook) -> Option<Session> {
    // A session that has exited shares only a recycled process id.
    latest_in_client(hook, hook.state().client.pid?).filter(|session| !session.state.exited)
}

/// The last other session that the client ran, unless that has moved on to another client.
fn latest_in_client(hook: &Hook, pid: u32) -> Option<Session> {
    let index = hook.cx.records.index();
    let mut sessions = index.sessions(|row| row.did == IndexKind::Ran && row.client == Some(pid));
    let session = hook.cx.records.session(sessions.find(|id| **id != hook.session.id)?);
    (session.state.client.pid == Some(pid)).then_some(session)
}

/// The cleared session's own offer, one that it left unused, or one asked for in this client.
fn offered_at_clear(hook: &Hook, cleared: &Session) -> Option<Session> {
    if cleared.state.approved_by_clear {
        return None;
    }
    let taker = Some(&hook.session.id);
    if let Some(giver) = offers::by_session(hook.cx, &cleared.id, taker, |_, _| true) {
        return Some(giver);
    }
    if !cleared.state.has_worked
        && let Some(unused) = &cleared.state.received
        && let Some(giver) = offers::by_session(hook.cx, unused, taker, |_, _| true)
    {
        return Some(giver);
    }
    offers::in_worktree(hook.cx, taker, |offer, giver| {
        offer.next && giver.state.client.pid == cleared.state.client.pid
    })
}

fn offered_at_startup(hook: &Hook) -> Option<Session> {
    let taker = Some(&hook.session.id);
    let is_free = |offer, giver: &Session| is_free(hook, offer, giver);
    let variable = hook.cx.vars.get("PLANPIN_CONTINUE");
    // `planpin start --handoff` names the session, and may be for an unattended run.
    if let Some(named) = variable
        && named != ONLY_IF_ASKED
        && let Some(giver) = offers::by_session(hook.cx, &named.into(), taker, is_free)
    {
        return Some(giver);
    }
    if variable.is_none() && hook.is_attended() {
        offers::in_worktree(hook.cx, taker, is_free)
    } else {
        offered_with_next(hook)
    }
}

/// Most agents do not say whether a person is there, so only a known unattended run is passed over.
fn offered_with_next(hook: &Hook) -> Option<Session> {
    if !hook.session.is_tracked || hook.state().client.attended == Some(false) {
        return None;
    }
    offers::in_worktree(hook.cx, Some(&hook.session.id), |offer, _| offer.next)
}

/// The giver's client may also have exited from a later session, which never used the offer.
fn is_free(hook: &Hook, offer: Offer, giver: &Session) -> bool {
    if offers::is_for_anyone(hook.cx, offer, giver) {
        return true;
    }
    let last = giver.state.client.pid.and_then(|pid| latest_in_client(hook, pid));
    last.is_some_and(|last| last.state.exited)
}
