//! Whether a plan can carry a fresh session, and what to do if it cannot.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use planpin_base::snapshot::{FileState, NeedsOneShot};
use planpin_base::text;
use serde::Serialize;

use super::recent::{self, DESIGN_SESSIONS};
use crate::context::Context;
use crate::plans::{self, DatedPlan, Selection};
use crate::session::{Origin, PlanRef, Session};

/// A plan-mode file that was approved longer ago than this was for other work.
const DRAFT_LIFE_SECS: i64 = 7 * 86_400;
const SAID_UNITS: usize = 300;
const QUOTED_LINE_UNITS: usize = 120;

#[derive(Debug, Default, Serialize)]
pub struct Readiness {
    pub plan: Option<PathBuf>,
    /// Any of these means that the plan is not ready.
    pub faults: Vec<Obstacle>,
    pub warnings: Vec<String>,
    /// What the user said after the plan last changed, oldest first.
    pub said_since: Vec<(Timestamp, String)>,
}

#[derive(Debug, Serialize)]
pub struct Obstacle {
    pub what: String,
    pub fix: String,
}

impl Obstacle {
    fn new(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { what: what.into(), fix: fix.into() }
    }
}

/// Checks `named`, or else the plan that the latest session in this worktree ended up on.
pub fn check(cx: &Context, named: Option<PathBuf>) -> Result<Readiness, NeedsOneShot> {
    let sessions = recent::sessions(cx, DESIGN_SESSIONS);
    let draft = latest_draft(cx, &sessions);
    let is_named = named.is_some();
    let selection = match named {
        Some(path) => Selection::of(plans::reference(cx, path, Origin::Chosen, None)),
        None => recent::plan_to_hand_over(cx, &sessions)?,
    };
    let Some(plan) = selection.plan.or(draft.clone()) else {
        let obstacle = if selection.notes.is_empty() {
            Obstacle::new(
                "No plan was found.",
                "Run `planpin init`, or name one with `planpin use FILE`.",
            )
        } else {
            let what = format!("There is no current plan. {}", selection.notes.join(" "));
            Obstacle::new(what, "Bring one up to date, or name one with `planpin use FILE`.")
        };
        return Ok(Readiness { faults: vec![obstacle], ..Readiness::default() });
    };
    let dated = match plans::read(cx, &plan) {
        Ok(read) => plans::date(cx, &plan, read)?,
        Err(why) => {
            let what = format!("{} was not read: {why}.", cx.place.show(&plan.path));
            let faults = vec![Obstacle::new(what, "Make it a regular file in the project.")];
            return Ok(Readiness { plan: Some(plan.path), faults, ..Readiness::default() });
        }
    };
    // A plan that the user names may be for other work than the latest design.
    let draft = draft.filter(|draft| !is_named || is_copy_of(cx, &dated, draft));
    Ok(Readiness {
        plan: Some(plan.path),
        faults: obstacles(cx, &dated, draft.as_ref()),
        warnings: warnings(cx, &dated),
        said_since: said_since(cx, &sessions, dated.changed_at),
    })
}

/// The plan-mode file that was approved lately, if it is kept outside the repository.
fn latest_draft(cx: &Context, sessions: &[Session]) -> Option<PlanRef> {
    let approved = recent::approval(cx, sessions)?.plan;
    let is_draft = !approved.path.starts_with(&cx.place.root);
    (is_draft && cx.seconds_since(approved.at) < DRAFT_LIFE_SECS).then(|| approved.clone())
}

fn obstacles(cx: &Context, dated: &DatedPlan, draft: Option<&PlanRef>) -> Vec<Obstacle> {
    let path = cx.place.show(&dated.path);
    let mut obstacles = Vec::new();
    // A newer draft comes first, since fixing that can make the others moot.
    obstacles.extend(draft.and_then(|draft| newer_draft(cx, dated, draft)));
    obstacles.extend(uncommitted(cx, dated, draft));
    if dated.file.plan.steps().is_empty() {
        let fix = "List the work as \"- [ ] step\" lines.";
        obstacles.push(Obstacle::new(format!("{path} has no steps."), fix));
    }
    if dated.file.plan.is_template() {
        let what = format!("{path} is a template that has not been filled in.");
        obstacles.push(Obstacle::new(what, "Write its steps."));
    }
    obstacles
}

fn uncommitted(cx: &Context, dated: &DatedPlan, draft: Option<&PlanRef>) -> Option<Obstacle> {
    let path = cx.place.show(&dated.path);
    if !dated.path.starts_with(&cx.place.root) {
        let fix = if draft.is_some_and(|draft| draft.path == dated.path) {
            "Run `planpin use --save`, then commit it."
        } else {
            "Copy it in, commit it, and run `planpin use FILE`."
        };
        return Some(Obstacle::new(format!("The plan, {path}, is not in the repository."), fix));
    }
    let commit = format!("Run `git add -- {}` and `git commit`.", text::shell_word(&path));
    match dated.state {
        Some(FileState::Untracked) => {
            Some(Obstacle::new(format!("{path} is not committed."), commit))
        }
        Some(FileState::Modified) => {
            Some(Obstacle::new(format!("{path} has changes that are not committed."), commit))
        }
        None if cx.place.is_in_git => Some(Obstacle::new(
            format!("Whether {path} is committed is unknown."),
            "Run `git status` and fix what it reports.",
        )),
        _ => None,
    }
}

/// Tells of the lines that the draft has gained over the plan, if it is the newer.
fn newer_draft(cx: &Context, dated: &DatedPlan, draft: &PlanRef) -> Option<Obstacle> {
    let read = plans::read(cx, draft).ok()?;
    // Ticking a step in the copy makes it newer, without giving it what the draft gained.
    let copied_at = saved_at(cx, &dated.path, &draft.path).unwrap_or(dated.changed_at);
    if draft.path == dated.path || read.modified < copied_at {
        return None;
    }
    let missing = read.file.plan.lines_missing_from(&dated.file.plan);
    let what = format!(
        "The plan-mode file {} is newer, and has {} that the plan lacks, such as \"{}\".",
        cx.place.show(&draft.path),
        text::count(missing.len(), "line"),
        text::line(missing.first()?, QUOTED_LINE_UNITS),
    );
    let fix = if is_copy_of(cx, dated, draft) {
        let path = text::shell_word(&cx.place.show(&dated.path));
        format!("Add them, or replace the plan with `planpin use --save --force {path}`.")
    } else {
        "If that is the plan to hand over, run `planpin use --save`; if not, name the plan.".into()
    };
    Some(Obstacle::new(what, fix))
}

fn saved_at(cx: &Context, plan: &Path, draft: &Path) -> Option<Timestamp> {
    let choice = plans::choice(cx)?;
    (choice.plan.as_deref() == Some(plan) && choice.saved_from.as_deref() == Some(draft))
        .then_some(choice.at)
}

fn is_copy_of(cx: &Context, dated: &DatedPlan, draft: &PlanRef) -> bool {
    if dated.path == draft.path || saved_at(cx, &dated.path, &draft.path).is_some() {
        return true;
    }
    let title = dated.file.plan.title();
    title.is_some() && plans::read(cx, draft).is_ok_and(|read| read.file.plan.title() == title)
}

fn warnings(cx: &Context, dated: &DatedPlan) -> Vec<String> {
    let plan = &dated.file.plan;
    let mut warnings = Vec::new();
    if plan.goal().is_none() {
        warnings.push("The plan states no goal.".into());
    }
    if plan.decisions().is_empty() {
        warnings.push("The plan records no decisions, so a fresh session may reopen them.".into());
    }
    if plan.is_finished() {
        warnings.push("The plan is finished, so there is nothing left to hand over.".into());
    }
    if !cx.place.is_in_git {
        warnings.push("This is not a git repository, so the plan cannot be committed.".into());
    }
    if let Some(evidence) = &dated.stale {
        warnings.push(format!("The plan may be stale: {evidence}."));
    }
    warnings
}

fn said_since(cx: &Context, sessions: &[Session], since: Timestamp) -> Vec<(Timestamp, String)> {
    let mut lines = Vec::new();
    for session in sessions {
        for said in cx.transcripts.ledger(session).words() {
            let Some(at) = said.at.filter(|at| *at > since) else { continue };
            let mut line = text::line(&said.text, SAID_UNITS);
            if let Some(question) = &said.question {
                line += &format!(" (to: {})", text::line(question, SAID_UNITS / 2));
            }
            lines.push((at, line));
        }
    }
    lines.sort();
    lines.dedup();
    lines
}
