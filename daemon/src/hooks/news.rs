//! What the agent is told between briefs, once each: a changed or new plan, and jobs' results.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::{Hook, stale};
use crate::binding::{Judged, PlanFile, Resolution};
use crate::brief::PlanPart;
use crate::request::Warm;
use crate::session::{Binding, Event, Notice};
use crate::text;

/// A notice interrupts work, so it is kept well under a brief's size.
const NOTICE_UNITS: usize = 2_500;
/// Stands for the version of a plan whose file is gone.
const REMOVED: u64 = 0;

pub fn deliver(hook: &mut Hook) -> Warm<()> {
    if hook.id.is_none() {
        return Ok(());
    }
    let Resolution { binding, notes } = hook.resolve();
    if let Some(binding) = binding
        && let Ok((file, stamp)) = hook.request.read_plan(&binding)
    {
        if hook.session.seen_plan.is_some_and(|seen| seen != REMOVED) {
            report_changes(hook, &binding, &file, &file);
        } else if hook.session.last_source.is_some() {
            // Without a start on record, what the agent has been told is unknown.
            introduce(hook, &binding, &file, stamp.modified_at(), notes);
        }
        hook.saw(&file);
        stale::report(hook, &binding, file, stamp.modified_at())?;
    } else if let Some(path) = note_removal(hook) {
        let path = hook.request.place.show(&path);
        let key = hook.request.now.to_string();
        hook.once(Notice::PlanChanged, key, Some(format!("{path} was removed")));
        hook.tell_agent(&format!("the plan, {path}, no longer exists."));
    }
    report_extras(hook);
    Ok(())
}

/// Records that the agent knows its plan to be gone, and returns the path if that is news.
pub fn note_removal(hook: &mut Hook) -> Option<PathBuf> {
    hook.session.seen_plan.filter(|&seen| seen != REMOVED)?;
    let path = hook.session.binding.as_ref()?.path.clone();
    path.symlink_metadata().err()?;
    hook.record(Event::SawPlan { version: REMOVED });
    Some(path)
}

/// Tells the agent how `file` differs from the version that it knows. `current` is what is on
/// disk, which may have the agent's own edit on top.
pub fn report_changes(hook: &mut Hook, binding: &Binding, file: &PlanFile, current: &PlanFile) {
    let Some(seen) = hook.session.seen_plan.filter(|seen| ![REMOVED, file.version].contains(seen))
    else {
        return;
    };
    let path = hook.request.place.show(&binding.path);
    let detail = match hook.id.and_then(|id| hook.request.engine.store.seen_plan(id, seen)) {
        Some(earlier) => {
            let Some(diff) = file.plan.changes_since(&earlier.text, NOTICE_UNITS) else { return };
            format!("Lines with - are gone, and with + are new:\n{}", text::block("plan", &diff))
        }
        None => {
            let fitted = current.fit(hook.request.config.plan.budget.min(NOTICE_UNITS * 2));
            let extent = if fitted.whole { "" } else { ", in part" };
            format!("It now reads{extent}:\n{}", text::block("plan", &fitted.text))
        }
    };
    let key = format!("{seen} {}", file.version);
    hook.once(Notice::PlanChanged, key, Some(format!("{path} changed on disk")));
    hook.tell_agent(&format!(
        "the plan, {path}, has changed on disk since you last saw it. {detail}"
    ));
}

/// A plan that the session did not start on, and did not write or approve itself.
fn introduce(
    hook: &mut Hook,
    binding: &Binding,
    file: &Arc<PlanFile>,
    changed_at: Timestamp,
    notes: Vec<String>,
) {
    let request = hook.request;
    let plan = Judged {
        path: binding.path.clone(),
        file: file.clone(),
        changed_at,
        state: None,
        stale: None,
    };
    let (shown, _) =
        PlanPart::Read(request.shown(&plan)).render(request.config.plan.budget, NOTICE_UNITS * 2);
    let notes = request.set_aside(binding).into_iter().chain(notes);
    let notes: String = notes.map(|note| format!("\n{note}")).collect();
    let path = request.place.show(&binding.path);
    hook.once(Notice::PlanChanged, binding.at.to_string(), Some(format!("the plan is now {path}")));
    hook.tell_agent(&format!("this session's plan is now {path}.\n{shown}{notes}"));
}

fn report_extras(hook: &mut Hook) {
    for extra in hook.request.extras() {
        let kind = extra.job.notice();
        // Tests that pass are news only to an agent that was told of failures.
        let is_news = !extra.is_all_clear() || hook.session.last_notice(kind).is_some();
        if is_news
            && hook.once(
                kind,
                extra.key(),
                Some(format!("a result of the {} job", extra.job.name())),
            )
        {
            hook.tell_agent(&format!(
                "a background job has finished.\n{}",
                extra.render(hook.request.now)
            ));
        }
    }
}
