//! What the agent is told between briefs, once each: a changed or new plan, and jobs' results.

use std::path::PathBuf;

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use super::{own_plan, pins, stale};
use crate::brief::{PlanPart, ShownPlan};
use crate::job_results;
use crate::plan_file::PlanFile;
use crate::plans::{self, DatedPlan, ReadPlan};
use crate::session::{Event, Notice, PlanRef};

/// A notice interrupts work, so it is kept well under a brief's size.
const NOTICE_UNITS: usize = 2_500;
/// A notice that quotes a plan afresh may be longer.
const WHOLE_PLAN_UNITS: usize = 5_000;

pub fn deliver(hook: &mut Hook) -> Result<(), NeedsOneShot> {
    if !hook.session.is_tracked {
        return Ok(());
    }
    pins::report(hook);
    let known = hook.state().seen_plan.and(hook.state().plan.clone());
    let selection = plans::during_turn(hook.cx, &hook.session)?;
    let was_just_replaced = own_plan::adopt(hook, &selection);
    match (selection.plan, known) {
        (Some(plan), _) if was_just_replaced => report_replacement(hook, &plan),
        // The agent has its own copy, and the file is no longer its concern.
        (Some(plan), _) if plan.kept.is_some() => {}
        (Some(plan), _) => report_on(hook, &plan, selection.notes)?,
        (None, Some(known)) => report_loss(hook, &known, &selection.notes),
        (None, None) => {}
    }
    report_jobs(hook);
    Ok(())
}

fn report_on(hook: &mut Hook, plan: &PlanRef, notes: Vec<String>) -> Result<(), NeedsOneShot> {
    let Ok(read) = plans::read(hook.cx, plan) else {
        report_loss(hook, plan, &[]);
        return Ok(());
    };
    if hook.state().seen_plan.is_some() {
        report_changes(hook, plan, &read.file, &read.file);
    } else if hook.state().last_start.is_some() {
        // Without a start on record, what the agent has been told is unknown.
        introduce(hook, plan, read.clone(), notes);
    }
    hook.saw(&read.file);
    stale::report(hook, plan, read)
}

/// Tells the agent that the plan which it knew is gone, or is no longer its plan.
fn report_loss(hook: &mut Hook, known: &PlanRef, notes: &[String]) {
    let path = hook.cx.place.show(&known.path);
    if note_removal(hook).is_some() {
        hook.told(Notice::Plan, Some(&format!("{path} was removed")));
        hook.tell_agent(&format!("the plan, {path}, no longer exists."));
    } else if hook.state().plan.is_none() {
        let fact = format!("{path} is no longer this session's plan");
        hook.told(Notice::Plan, Some(&fact));
        hook.tell_agent(format!("{fact}. {}", notes.join(" ")).trim_end());
    }
}

fn report_replacement(hook: &mut Hook, plan: &PlanRef) {
    let path = hook.cx.place.show(&plan.path);
    let own = match plans::read(hook.cx, plan) {
        Ok(read) => {
            let own = read.file.fit(hook.cx.config.plan.budget.min(WHOLE_PLAN_UNITS));
            let extent = if own.whole { "" } else { ", in part" };
            format!("This session's own last version{extent}:\n{}", text::block("plan", &own.text))
        }
        Err(_) => "No copy of this session's own is stored.".to_owned(),
    };
    hook.tell_agent(&format!(
        "another session has replaced {path} with a different plan, so the file no longer holds \
         this session's. {own}"
    ));
}

/// Records that the agent knows its plan to be gone, and returns the path if that is news.
pub fn note_removal(hook: &mut Hook) -> Option<PathBuf> {
    let path = hook.state().plan.as_ref()?.path.clone();
    if hook.state().seen_plan.is_none() || hook.cx.files.is_present(&path) {
        return None;
    }
    hook.record(Event::SawPlanRemoved);
    Some(path)
}

/// Tells the agent how `changed` differs from the version that it knows. `current` is what is on
/// disk, which may have the agent's own edit on top.
pub fn report_changes(hook: &mut Hook, plan: &PlanRef, changed: &PlanFile, current: &PlanFile) {
    let Some(seen) = hook.state().seen_plan.filter(|seen| *seen != changed.version) else { return };
    let detail = match hook.cx.records.seen_plan(&hook.session.id, seen) {
        Some(earlier) => {
            let Some(diff) = changed.plan.changes_since(&earlier, NOTICE_UNITS) else { return };
            format!("Lines with - are gone, and with + are new:\n{}", text::block("plan", &diff))
        }
        None => {
            let fitted = current.fit(hook.cx.config.plan.budget.min(WHOLE_PLAN_UNITS));
            let extent = if fitted.whole { "" } else { ", in part" };
            format!("It now reads{extent}:\n{}", text::block("plan", &fitted.text))
        }
    };
    let path = hook.cx.place.show(&plan.path);
    hook.told(Notice::Plan, Some(&format!("{path} changed on disk")));
    hook.tell_agent(&format!(
        "the plan, {path}, has changed on disk since you last saw it. {detail}"
    ));
}

/// Gives the agent a plan that the session did not start on, and did not write or approve itself.
fn introduce(hook: &mut Hook, plan: &PlanRef, read: ReadPlan, notes: Vec<String>) {
    let cx = hook.cx;
    let dated = DatedPlan::by_file(plan, read);
    let part = PlanPart::Read(ShownPlan::new(cx, &dated));
    let path = cx.place.show(&plan.path);
    let mut lines = vec![format!("this session's plan is now {path}.")];
    lines.push(part.render(cx.config.plan.budget, WHOLE_PLAN_UNITS).text);
    lines.extend(plans::set_aside_note(cx, plan));
    lines.extend(notes);
    hook.told(Notice::Plan, Some(&format!("the plan is now {path}")));
    hook.tell_agent(&lines.join("\n"));
    if !plan.is_own() {
        own_plan::announce(hook, &plan.path, &dated.file);
    }
}

fn report_jobs(hook: &mut Hook) {
    for result in job_results::current(hook.cx) {
        let notice = Notice::Job { job: result.job, result: result.hash() };
        // Tests that pass are news only to an agent that was told of failures.
        if result.is_all_clear() && !hook.state().was_told_on_topic_of(&notice) {
            continue;
        }
        if hook.once(notice, Some(&format!("a result of the {} job", result.job.name()))) {
            let result = result.render(hook.cx.now);
            hook.tell_agent(&format!("a background job has finished.\n{result}"));
        }
    }
}
