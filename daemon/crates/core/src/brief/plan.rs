//! The plan's part of a brief: one line of facts about it, then its text in a block.

use planpin_base::text::{self, units};
use planpin_plan::{Fitted, Progress};

use crate::context::Context;
use crate::plan_file::PlanFile;
use crate::plans::DatedPlan;

/// A subagent has a task of its own, and needs only what constrains it.
const SUBAGENT_CAP: usize = 1_500;
const BLOCK: &str = "plan";
/// A plan up to this long is little more than its goal and next step, so it comes first whole.
const SHORT_PLAN_UNITS: usize = 1_200;
/// For the goal, and for the next step, where they are given ahead of the rest.
const LEAD_LINE_UNITS: usize = 280;

pub enum PlanPart<'a> {
    None,
    /// There is none, and the notes say why.
    InNotes,
    Unread {
        path: String,
        why: String,
    },
    Read(ShownPlan<'a>),
    /// The client has put the text back itself.
    Restored {
        path: String,
        tasks: Option<Progress>,
    },
}

pub struct ShownPlan<'a> {
    pub path: String,
    pub file: &'a PlanFile,
    pub is_replaced: bool,
    pub stale: Option<&'a str>,
}

pub struct RenderedPlan {
    pub text: String,
    /// The same for a brief that has already given the goal and the next step.
    pub without_lead: String,
    /// The budget that the plan's own text was fitted to, or 0 if none of it is shown.
    pub budget: usize,
}

impl PlanPart<'_> {
    /// The part within `room` units.
    pub fn render(&self, budget: usize, room: usize) -> RenderedPlan {
        let line = match self {
            Self::None => "No plan file was found here; `planpin init` creates one.".to_owned(),
            Self::InNotes => String::new(),
            Self::Restored { path, tasks } => {
                let tasks =
                    tasks.map(|it| format!(" The task list has {} of {} done.", it.done, it.total));
                format!(
                    "Plan: {path}, approved in plan mode. The client restores its text, so it is not \
                     repeated here.{}",
                    tasks.unwrap_or_default()
                )
            }
            Self::Unread { path, why } => format!("The plan, {path}, was not read: {why}."),
            Self::Read(shown) if shown.file.plan.is_empty() => {
                format!("The plan, {}, is empty.", shown.path)
            }
            Self::Read(shown) => return shown.render(budget, room.saturating_sub(self.overhead())),
        };
        RenderedPlan { without_lead: line.clone(), text: line, budget: 0 }
    }

    /// The goal and the next step of a long plan, to go before the state of the work. Else empty.
    pub fn lead(&self) -> String {
        let Self::Read(shown) = self else { return String::new() };
        let plan = &shown.file.plan;
        if text::prefix(plan.text(), SHORT_PLAN_UNITS).len() == plan.text().len() {
            return String::new();
        }
        let mut lines = String::new();
        for (label, quoted) in [("Goal", plan.goal()), (plan.next_caption(), plan.next())] {
            if let Some(quoted) = quoted {
                lines += &format!("{label}: {}\n", text::line(quoted, LEAD_LINE_UNITS));
            }
        }
        if lines.is_empty() {
            return lines;
        }
        format!(
            "From the plan, {}, which follows below:\n{}",
            shown.path,
            text::block("next", &lines)
        )
    }

    /// The most that surrounds the plan's own text.
    pub fn overhead(&self) -> usize {
        match self {
            Self::Read(shown) => units(&shown.heading(false)) + 1 + text::block_overhead(BLOCK),
            _ => 0,
        }
    }
}

impl<'a> ShownPlan<'a> {
    pub fn new(cx: &Context, dated: &'a DatedPlan) -> Self {
        Self {
            path: cx.place.show(&dated.path),
            file: &dated.file,
            is_replaced: dated.is_replaced,
            stale: dated.stale.as_deref(),
        }
    }

    fn render(&self, budget: usize, room: usize) -> RenderedPlan {
        let mut budget = budget.min(room);
        let mut fitted = self.file.fit(budget);
        // A whole plan may be longer than its budget by a repeat of its goal and next step.
        while let over @ 1.. = units(&fitted.text).saturating_sub(room).min(budget) {
            budget -= over;
            fitted = self.file.fit(budget);
        }
        let heading = self.heading(fitted.whole);
        RenderedPlan {
            text: format!("{heading}\n{}", text::block(BLOCK, &fitted.text)),
            without_lead: format!("{heading}\n{}", text::block(BLOCK, after_lead(&fitted))),
            budget,
        }
    }

    fn heading(&self, whole: bool) -> String {
        let plan = &self.file.plan;
        let extent = if whole { "the content of" } else { "a selection from" };
        let steps = plan
            .progress()
            .map(|it| format!("{} of {} done", it.done, text::count(it.total, "step")));
        let state = match (plan.is_finished(), steps) {
            _ if plan.is_template() => ", a template that has not been filled in".to_owned(),
            (true, Some(steps)) => format!(". It is finished, with no next step: {steps}"),
            (true, None) => ". It is finished, with no next step".to_owned(),
            (false, Some(steps)) => format!(" ({steps})"),
            (false, None) => String::new(),
        };
        let mut heading = if self.is_replaced {
            format!(
                "Plan: {extent} this session's own last version of {}{state}.\nAnother session has \
                 since replaced that file with a different plan.",
                self.path
            )
        } else {
            format!("Plan: {extent} {}{state}.", self.path)
        };
        if let Some(evidence) = self.stale {
            heading += &format!("\nIt may be stale: {evidence}.");
        }
        if self.file.not_utf8 {
            heading += "\nThe file is not UTF-8; bytes that could not be read show as \u{FFFD}.";
        }
        heading
    }
}

/// The fitted text, less the goal and next step that were repeated in front of it.
fn after_lead(fitted: &Fitted) -> &str {
    match fitted.sections.first() {
        Some(first) if first.name == "goal and next step" => {
            &fitted.text[text::prefix(&fitted.text, first.units).len()..]
        }
        _ => &fitted.text,
    }
}

/// The goal and decisions, or nothing if the plan has none that still apply.
pub fn for_subagent(path: &str, file: &PlanFile) -> Option<String> {
    let heading =
        format!("planpin: the goal and decisions of the main session's plan, quoted from {path}.");
    let budget = SUBAGENT_CAP - units(&heading) - 1 - text::block_overhead(BLOCK);
    let body = file.plan.for_subagent(budget);
    let applies = !body.is_empty() && !file.plan.is_finished();
    applies.then(|| format!("{heading}\n{}", text::block(BLOCK, &body)))
}
