//! What a worktree's latest sessions have left to hand over.

use std::cmp::Reverse;

use jiff::Timestamp;
use planpin_base::snapshot::NeedsOneShot;

use crate::context::Context;
use crate::plans::{self, Selection};
use crate::session::{Origin, PlanRef, Session};

/// The design that a plan comes from was discussed in one of the latest sessions.
pub const DESIGN_SESSIONS: usize = 10;

/// A plan that was approved in plan mode, and the session that approved it.
pub struct Approval<'a> {
    pub session: &'a Session,
    pub plan: &'a PlanRef,
}

/// The worktree's latest sessions, the most recently active first.
pub fn sessions(cx: &Context, limit: usize) -> Vec<Session> {
    let ids = cx.records.active_sessions(&cx.place.root, Timestamp::MIN);
    let mut latest: Vec<_> = ids.iter().take(limit).map(|id| cx.records.session(id)).collect();
    // The store's order is rough: other sessions write to a journal too, and file times are coarse.
    latest.sort_by_key(|session| Reverse(session.state.last_at));
    latest
}

/// The plan-mode file that was approved last, and still exists.
pub fn approval<'a>(cx: &Context, sessions: &'a [Session]) -> Option<Approval<'a>> {
    sessions
        .iter()
        .filter_map(|session| Some(Approval { session, plan: session.state.approved.as_ref()? }))
        .filter(|approval| cx.files.exists(&approval.plan.path))
        .max_by_key(|approval| approval.plan.at)
}

/// What a new session would start on, unless the latest one took up another plan.
pub fn plan_to_hand_over(cx: &Context, sessions: &[Session]) -> Result<Selection, NeedsOneShot> {
    let start = plans::current(cx, None)?;
    if start.plan.as_ref().is_some_and(|start| start.origin == Origin::Variable) {
        return Ok(start);
    }
    if let Some(latest) = sessions.iter().find(|session| session.state.has_worked)
        && let Some(plan) = &latest.state.plan
        && matches!(plan.origin, Origin::Written | Origin::Approved | Origin::Mentioned)
        && plan.kept.is_none()
        && plans::choice(cx).is_none_or(|choice| plan.at > choice.at)
        && plan.path.starts_with(&cx.place.root)
        && cx.files.exists(&plan.path)
    {
        return Ok(Selection::of(plan.clone()));
    }
    Ok(start)
}
