//! Whether a plan that was only found can be today's work.

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::age::{self, DatedPlan};
use super::read::ReadPlan;
use crate::context::Context;
use crate::session::PlanRef;

const TITLE_UNITS: usize = 80;

pub fn is_live(cx: &Context, dated: &DatedPlan) -> bool {
    let limits = &cx.config.plan;
    lack(dated).is_none()
        && cx.seconds_since(dated.changed_at) <= life_secs(cx)
        && dated.commits.unwrap_or(0) <= limits.live_commits
}

/// Asks git only about a plan that its file does not already rule out.
pub fn dated_if_live(
    cx: &Context,
    plan: &PlanRef,
    read: ReadPlan,
) -> Result<Option<DatedPlan>, NeedsOneShot> {
    if !is_live(cx, &DatedPlan::by_file(plan, read.clone())) {
        return Ok(None);
    }
    Ok(Some(age::date(cx, plan, read)?).filter(|dated| is_live(cx, dated)))
}

pub fn life_secs(cx: &Context) -> i64 {
    i64::from(cx.config.plan.live_days) * 86_400
}

/// The one line for a plan that is not live: its path, title and age.
pub fn line(cx: &Context, dated: &DatedPlan) -> String {
    let mut line = format!("Not taken as this session's plan: {}", cx.place.show(&dated.path));
    if let Some(title) = dated.file.plan.title() {
        line += &format!(" (\"{}\")", text::line(title, TITLE_UNITS));
    }
    if let Some(lack) = lack(dated) {
        line += &format!(", {lack}");
    }
    line += &format!(", last changed {} ago", text::span(cx.seconds_since(dated.changed_at)));
    // Counting stops at a limit, so only "more than" is always true.
    if dated.commits.is_some_and(|commits| commits > cx.config.plan.live_commits) {
        line += &format!(
            ", with more than {} since",
            text::count(cx.config.plan.live_commits, "commit")
        );
    }
    line + "."
}

/// What keeps a plan from being live at any age.
fn lack(dated: &DatedPlan) -> Option<&'static str> {
    let plan = &dated.file.plan;
    if plan.is_empty() {
        Some("empty")
    } else if plan.is_template() {
        Some("a template that has not been filled in")
    } else if plan.is_finished() {
        Some("finished")
    } else {
        None
    }
}
