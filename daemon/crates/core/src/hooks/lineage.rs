//! What a starting session takes over from an earlier one: its plan, and a handoff on offer.

use planpin_base::text;

use super::hook::Hook;
use super::pins;
use crate::decision::Effect;
use crate::handover::offers::{self, ONLY_IF_ASKED};
use crate::plans;
use crate::session::{Event, IndexKind, Notice, Offer, Origin, PlanRef, Session, StartKind};

/// A worktree's last handoff is among its latest sessions, or too old to be worth a line.
const RECENT_SESSIONS: usize = 10;
/// A model that was at work when a session began is done by then. What it writes later is about
/// words that were never handed over.
const ACCOUNT_DUE_SECS: i64 = 120;
/// A notice interrupts work, and the handoff has the rest.
const ACCOUNT_UNITS: usize = 2_500;

/// Records what is inherited, and returns notes on what was only named.
pub fn inherit(hook: &mut Hook, kind: StartKind) -> Vec<String> {
    match kind {
        StartKind::Startup => match offered_at_startup(hook) {
            Some(giver) => receive(hook, &giver),
            None => {
                // `planpin start` names the session that the plan was designed in.
                if let Some(designer) = hook.cx.vars.get("PLANPIN_PINS") {
                    pins::inherit(hook, &designer.into());
                }
                Vec::new()
            }
        },
        StartKind::Clear => after_clear(hook),
        StartKind::Fork => {
            if let Some(parent) = before_in_client(hook) {
                fork(hook, &parent);
            }
            Vec::new()
        }
        StartKind::Resume | StartKind::Compact => Vec::new(),
    }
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

fn after_clear(hook: &mut Hook) -> Vec<String> {
    let cx = hook.cx;
    let cleared = before_in_client(hook);
    let mut notes = Vec::new();
    if let Some(cleared) = &cleared {
        if let Some(giver) = offered_at_clear(hook, cleared) {
            return receive(hook, &giver);
        }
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
    let id = cleared.id.short();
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
    if parent.state.has_worked {
        hook.record(Event::Replied);
    }
}

fn receive(hook: &mut Hook, giver: &Session) -> Vec<String> {
    let state = hook.state();
    let started_on_a_plan =
        state.last_start == Some(StartKind::Startup) && state.client.plan_variable.is_some();
    if !started_on_a_plan && let Some(plan) = plan_of(hook, giver) {
        hook.record(Event::Bound(plan));
    }
    let age = giver.state.last_at.map_or(0, |at| hook.cx.seconds_since(at));
    let when =
        if age < 60 { String::new() } else { format!(", last active {} ago", text::span(age)) };
    hook.tell_user(&format!("continuing from the handoff of session {}{when}.", giver.id.short()));
    pins::inherit(hook, &giver.id);
    hook.record(Event::Received { from: giver.id.clone() });
    // The ledger is stored now, so that it lacks whatever the giver says later.
    hook.effect(Effect::StoreLedger);
    let path = hook.cx.records.handoff_path(&giver.id);
    vec![format!("This session continues an earlier one, whose handoff is at {}.", path.display())]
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
    match hook.cx.vars.get("PLANPIN_CONTINUE") {
        // `planpin start --handoff` names the session, and may be for an unattended run.
        Some(named) if named != ONLY_IF_ASKED => {
            offers::by_session(hook.cx, &named.into(), taker, |offer, giver| {
                is_free(hook, offer, giver)
            })
        }
        _ if !hook.is_attended() => None,
        Some(_) => offers::in_worktree(hook.cx, taker, |offer, _| offer.next),
        None => offers::in_worktree(hook.cx, taker, |offer, giver| is_free(hook, offer, giver)),
    }
}

/// The giver's client may also have exited from a later session, which never used the offer.
fn is_free(hook: &Hook, offer: Offer, giver: &Session) -> bool {
    if offers::is_for_anyone(hook.cx, offer, giver) {
        return true;
    }
    let last = giver.state.client.pid.and_then(|pid| latest_in_client(hook, pid));
    last.is_some_and(|last| last.state.exited)
}
