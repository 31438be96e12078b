//! A session's start: the brief, or on a resume what it will cost.

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use super::{branch, briefing, costs, lineage, news, own_plan};
use crate::config::Title;
use crate::decision::Effect;
use crate::event::Start;
use crate::job::Job;
use crate::plans::Selection;
use crate::session::{Event, IndexKind, Origin, StartKind};
use crate::{job_results, plans};

const TITLE_UNITS: usize = 100;

pub fn session(hook: &mut Hook, start: &Start) -> Result<(), NeedsOneShot> {
    hook.cx.git.prepare();
    let has_journal = hook.state().first_at.is_some();
    record_start(hook, start.kind);
    let notes = lineage::inherit(hook, start.kind)?;
    let is_known = has_journal || hook.state().plan.is_some();
    let mut selection = plans::current(hook.cx, Some(&hook.session))?;
    selection.notes.extend(notes);
    match start.kind {
        // A start typed by hand has no prompt to follow it.
        _ if hook.sender.capabilities.briefs_at_prompt && hook.session.is_tracked => {}
        StartKind::Resume if hook.sender.capabilities.loses_brief_on_resume => {
            briefing::give(hook, start.kind, &selection)?;
        }
        StartKind::Compact if hook.state().bridge.was_instant => {}
        // A resumed conversation still holds its brief.
        StartKind::Resume | StartKind::Fork => resume(hook, start, &selection, is_known)?,
        kind => briefing::give(hook, kind, &selection)?,
    }
    hook.response().watch = selection.plan.map(|plan| plan.path);
    hook.response().title = title(hook, start);
    hook.report_config();
    for job in [Job::Test, Job::Ticket] {
        if job_results::due_input(hook.cx, job)?.is_some() {
            hook.start_job(job);
        }
    }
    Ok(())
}

fn record_start(hook: &mut Hook, kind: StartKind) {
    let variable_before = hook.state().client.plan_variable.clone();
    hook.note_client();
    hook.record(Event::Started { kind });
    let variable = &hook.state().client.plan_variable;
    let has_new_variable = variable.is_some() && *variable != variable_before;
    let starts_over = kind == StartKind::Startup || (kind == StartKind::Resume && has_new_variable);
    if starts_over && hook.state().plan.is_some() {
        hook.record(Event::Unbound);
    }
    match kind {
        // The session is again the latest in its client, which a /clear will ask for.
        StartKind::Resume => hook.effect(Effect::Index(IndexKind::Ran)),
        StartKind::Compact => hook.record(Event::Compacted),
        _ => {}
    }
}

/// What changed while the session was closed is told at its first prompt.
fn resume(
    hook: &mut Hook,
    start: &Start,
    selection: &Selection,
    is_known: bool,
) -> Result<(), NeedsOneShot> {
    hook.effect(Effect::StoreLedger);
    branch::report_change(hook);
    // Any other change of plan is news, which is delivered as between turns.
    if !is_known || hook.state().plan.is_none() {
        own_plan::adopt(hook, selection);
    }
    // A conversation with no record, such as a fork made on the command line, is taken to know the
    // plan that it would have found.
    if !is_known
        && let Some(plan) = &hook.state().plan
        && plan.origin != Origin::Variable
        && let Ok(read) = plans::read(hook.cx, plan)
    {
        hook.saw(&read.file);
    }
    if !hook.sender.capabilities.has_turn_events {
        news::deliver(hook)?;
    }
    costs::on_resume(hook, start.cache.as_ref())
}

/// A title would overwrite the user's own, and is ignored on a clear or a compaction.
fn title(hook: &Hook, start: &Start) -> Option<String> {
    let is_ignored = matches!(start.kind, StartKind::Clear | StartKind::Compact);
    if hook.cx.config.title != Title::Branch || is_ignored || start.has_title {
        return None;
    }
    Some(text::line(&hook.cx.git.branch()?, TITLE_UNITS))
}
