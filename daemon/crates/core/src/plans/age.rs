//! A plan's age, and whether work has gone on without it.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use planpin_base::snapshot::{FileState, NeedsOneShot, WorkSince};
use planpin_base::text;

use super::read::{ReadPlan, read};
use crate::config::PlanConfig;
use crate::context::Context;
use crate::plan_file::PlanFile;
use crate::session::PlanRef;

/// A plan that was read, with what git says about it.
#[derive(Clone)]
pub struct DatedPlan {
    pub path: PathBuf,
    pub file: Arc<PlanFile>,
    /// Unlike the file's own time, this is not moved by a clone or a checkout.
    pub changed_at: Timestamp,
    /// `None` outside git, or where git could not say.
    pub state: Option<FileState>,
    /// The evidence that it is stale: "last changed 3 h ago; 6 commits since".
    pub stale: Option<String>,
    /// The commits since it changed, if git could count them.
    pub commits: Option<usize>,
    /// The text is the session's own copy, and the file now holds another plan.
    pub is_replaced: bool,
}

impl DatedPlan {
    /// The plan as its file alone dates it, which takes no look at git.
    pub fn by_file(plan: &PlanRef, read: ReadPlan) -> Self {
        Self {
            path: plan.path.clone(),
            file: read.file,
            changed_at: read.modified,
            state: None,
            stale: None,
            commits: None,
            is_replaced: plan.kept.is_some(),
        }
    }

    /// Whether a fresh session would know from it what to do.
    pub fn can_carry_work(&self) -> bool {
        let plan = &self.file.plan;
        let has_work = !plan.steps().is_empty() || plan.next().is_some();
        has_work
            && !plan.is_template()
            && !plan.is_finished()
            && self.stale.is_none()
            && !self.is_replaced
    }
}

/// The plan with its age, or `None` if it cannot be read.
pub fn read_and_date(cx: &Context, plan: &PlanRef) -> Result<Option<DatedPlan>, NeedsOneShot> {
    read(cx, plan).ok().map(|read| date(cx, plan, read)).transpose()
}

pub fn date(cx: &Context, plan: &PlanRef, read: ReadPlan) -> Result<DatedPlan, NeedsOneShot> {
    if plan.kept.is_some() {
        return Ok(DatedPlan::by_file(plan, read));
    }
    // A link's own history says nothing about the age of the text that it leads to.
    let work = cx.git.work_since(&read.real_path, read.modified)?;
    let mut dated = DatedPlan::by_file(plan, read);
    if let Some(work) = work {
        dated.changed_at = work.changed_at;
        dated.state = cx.place.is_in_git.then_some(work.state);
        dated.commits = Some(work.commits);
        if !dated.file.plan.is_finished() && !dated.file.plan.is_empty() {
            dated.stale = staleness(&work, cx.seconds_since(work.changed_at), &cx.config.plan);
        }
    }
    Ok(dated)
}

fn staleness(work: &WorkSince, age_secs: i64, limits: &PlanConfig) -> Option<String> {
    let went_on =
        work.commits >= limits.stale_commits.max(1) || work.files >= limits.stale_files.max(1);
    if !went_on || age_secs < i64::from(limits.stale_minutes) * 60 {
        return None;
    }
    let mut counts = Vec::new();
    if work.commits > 0 {
        counts.push(text::count(work.commits, "commit"));
    }
    if work.files > 0 {
        counts.push(text::count(work.files, "changed file"));
    }
    let at_least = if work.capped { "at least " } else { "" };
    let age = text::span(age_secs);
    Some(format!("last changed {age} ago; {at_least}{} since", counts.join(" and ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_is_stale_only_when_it_is_old_and_work_went_on() {
        let check = |minutes: i64, commits, files| {
            let (state, changed_at) = (FileState::Committed, Timestamp::UNIX_EPOCH);
            let work = WorkSince { state, changed_at, commits, files, capped: false };
            staleness(&work, minutes * 60, &PlanConfig::default())
        };
        assert_eq!(check(180, 6, 0).unwrap(), "last changed 3 h ago; 6 commits since");
        assert_eq!(
            check(30, 1, 10).unwrap(),
            "last changed 30 min ago; 1 commit and 10 changed files since"
        );
        assert_eq!(check(29, 50, 50), None);
        assert_eq!(check(9_000, 2, 9), None);
    }
}
