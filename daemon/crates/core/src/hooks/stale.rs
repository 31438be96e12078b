//! Tells the agent, once for each version of its plan, that work has gone on without the plan.
//!
//! This is the only part of a prompt or tool event that needs git, so it asks as seldom as it can.

use planpin_base::snapshot::NeedsOneShot;

use super::hook::Hook;
use crate::plans::{self, DatedPlan, ReadPlan};
use crate::session::{Event, Notice, PlanDate, PlanRef};

/// How often a large worktree that is not watched is scanned for the sake of the stale notice.
const SCAN_EVERY_SECS: i64 = 300;

pub fn report(hook: &mut Hook, plan: &PlanRef, read: ReadPlan) -> Result<(), NeedsOneShot> {
    let was_told = hook.state().was_told(&Notice::Stale { version: read.file.version });
    if was_told || read.file.plan.is_finished() || is_too_young(hook, &read) || !may_look(hook) {
        return Ok(());
    }
    let dated = plans::date(hook.cx, plan, read)?;
    let Some(evidence) = &dated.stale else {
        remember(hook, &dated, None);
        return Ok(());
    };
    let path = hook.cx.place.show(&plan.path);
    remember(hook, &dated, Some(&format!("{path} may be stale: {evidence}")));
    hook.tell_agent(&format!("the plan, {path}, may be stale: {evidence}."));
    Ok(())
}

/// Records a verdict that the agent is being given. `summary` is for the log.
pub fn remember(hook: &mut Hook, dated: &DatedPlan, summary: Option<&str>) {
    let date = PlanDate { version: dated.file.version, changed_at: dated.changed_at };
    if dated.stale.is_some() {
        hook.once(Notice::Stale { version: date.version }, summary);
    } else if dated.commits.is_some() && hook.state().plan_date != Some(date) {
        hook.record(Event::PlanDated(date));
    }
}

/// In git, only a version that it has dated can be called young, since a checkout resets a file's time.
fn is_too_young(hook: &Hook, read: &ReadPlan) -> bool {
    let changed_at = match hook.state().plan_date {
        Some(date) if date.version == read.file.version => read.modified.min(date.changed_at),
        _ if hook.cx.place.is_in_git => return false,
        _ => read.modified,
    };
    hook.cx.seconds_since(changed_at) < i64::from(hook.cx.config.plan.stale_minutes) * 60
}

/// Whether the worktree's state can be had without slowing every tool call.
fn may_look(hook: &mut Hook) -> bool {
    if !hook.cx.git.is_slow() {
        return true;
    }
    let last = hook.state().scanned_at.or(hook.state().first_at);
    let is_due = last.is_none_or(|at| hook.cx.seconds_since(at) >= SCAN_EVERY_SECS);
    if is_due {
        hook.record(Event::Scanned);
    }
    is_due
}
