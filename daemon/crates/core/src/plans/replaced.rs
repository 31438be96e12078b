//! Notices that another session has put a different plan in the file of a session's own.

use jiff::{SignedDuration, Timestamp};

use super::read::read;
use crate::context::Context;
use crate::plan_file::PlanFile;
use crate::session::{KeptCopy, PlanRef, Session};

/// A journal's file time may be this far behind the events in it.
const COARSE_TICK: SignedDuration = SignedDuration::from_secs(2);

/// The session's plan, which refers to its own copy for as long as the file holds another.
pub fn check(cx: &Context, session: &Session, plan: &PlanRef) -> PlanRef {
    let on_disk = PlanRef { kept: None, ..plan.clone() };
    let Some(seen) = session.state.seen_plan else { return plan.clone() };
    let Ok(now) = read(cx, &on_disk) else { return plan.clone() };
    if now.file.version == seen {
        return on_disk;
    }
    if plan.kept.is_some() {
        return plan.clone();
    }
    let at = session.state.saw_plan_at;
    if !was_written_by_another(cx, session, plan, at.max(plan.at))
        || is_same(cx, session, seen, &now.file)
    {
        return on_disk;
    }
    PlanRef { kept: Some(KeptCopy { session: session.id.clone(), version: seen, at }), ..on_disk }
}

fn was_written_by_another(
    cx: &Context,
    session: &Session,
    plan: &PlanRef,
    since: Timestamp,
) -> bool {
    let active = cx.records.active_sessions(&cx.place.root, since - COARSE_TICK);
    active.iter().filter(|id| **id != session.id).any(|id| {
        let other = cx.records.session(id).state;
        other.wrote_plan_at > Some(since)
            && other.plan.as_ref().is_some_and(|it| it.path == plan.path)
    })
}

fn is_same(cx: &Context, session: &Session, seen: u64, now: &PlanFile) -> bool {
    match cx.records.seen_plan(&session.id, seen) {
        Some(text) => PlanFile::parse(text.as_bytes()).plan.is_same_plan(&now.plan),
        None => session.state.seen_title == now.title_hash(),
    }
}
