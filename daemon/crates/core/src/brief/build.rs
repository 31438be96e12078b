//! Decides what goes in a brief. Hooks and `planpin brief` both come here.

use planpin_base::snapshot::NeedsOneShot;

use super::git::{self, GitPart};
use super::layout::{self, Brief, Parts};
use super::plan::{self, PlanPart, ShownPlan};
use super::read_first;
use crate::context::{Capabilities, Context};
use crate::handoff::{self, Recalled, Reset};
use crate::handover::file;
use crate::job_results::{self, JobResult};
use crate::plans::{self, DatedPlan, Selection};
use crate::session::{Origin, Pins, PlanRef, Session, StartKind, SummaryState};
use crate::sources::SharedLedger;

/// The cap on a brief that goes through the bridge. The client's own is 100,000.
const WIDE_CAP: usize = 80_000;
/// Beside a handoff, a plan from plan mode is given whole, as the client gives it after a summary.
const APPROVED_PLAN_BUDGET: usize = 40_000;

/// Whom a brief is for, and when.
pub struct Occasion<'a> {
    pub kind: StartKind,
    pub agent: &'a Capabilities,
    /// `None` for a session that has yet to start.
    pub session: Option<&'a Session>,
    /// The session's handoff is about to be saved, so the brief may point to it.
    pub saves_handoff: bool,
    pub pins: &'a Pins,
    pub reach: Reach,
}

/// How a brief reaches the agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// As a hook's output, which the client caps.
    Hook,
    /// Through the bridge, which has room for many more of the user's words.
    Wide,
    /// With a whole handoff, which has the past.
    BesideHandoff,
}

/// A brief, with what it tells the agent of.
pub struct Built {
    pub brief: Brief,
    pub plan: Option<DatedPlan>,
    pub job_results: Vec<JobResult>,
}

/// What was said and done before, in this session or in the one that it continues.
struct Past {
    ledger: SharedLedger,
    handoff_path: Option<String>,
    is_another_sessions: bool,
    /// The summary that the agent has, if it is known.
    summary: Option<String>,
    /// The handoff file that stands in for a ledger.
    file: Option<String>,
}

pub fn build(
    cx: &Context,
    occasion: &Occasion,
    selection: &Selection,
) -> Result<Built, NeedsOneShot> {
    let past = Past::of(cx, occasion, selection);
    let mut notes = Vec::new();
    let mut dated = None;
    let mut plan_part = if selection.notes.is_empty() { PlanPart::None } else { PlanPart::InNotes };
    if let Some(plan) = &selection.plan {
        match plans::read(cx, plan) {
            Ok(read) => {
                let dated = dated.insert(plans::date(cx, plan, read)?);
                notes.extend(read_first::note(cx, plan, &dated.file.plan));
                notes.extend(plans::companion_note(cx, &plan.path));
                plan_part = if is_restored(occasion, plan) {
                    let tasks = past.as_ref().and_then(|past| past.ledger.work().tasks.progress());
                    PlanPart::Restored { path: cx.place.show(&plan.path), tasks }
                } else {
                    PlanPart::Read(ShownPlan::new(cx, dated))
                };
            }
            Err(why) => plan_part = PlanPart::Unread { path: cx.place.show(&plan.path), why },
        }
        notes.extend(plans::set_aside_note(cx, plan));
    }
    notes.extend_from_slice(&selection.notes);

    let job_results = job_results::current(cx);
    let jobs: Vec<_> = job_results.iter().map(|it| (it.job.name(), it.render(cx.now))).collect();
    let snapshot = cx.git.snapshot()?;
    let members = cx.git.members()?;
    let words = past.map(|past| move |budget| past.render(cx, budget));
    let is_approved = selection.plan.as_ref().is_some_and(|plan| plan.origin == Origin::Approved);
    let is_whole = is_approved && occasion.reach == Reach::BesideHandoff;
    let parts = Parts {
        kind: occasion.kind,
        pins: occasion.pins.block(),
        cap: if occasion.reach == Reach::Hook { layout::CAP } else { WIDE_CAP },
        plan: plan_part,
        plan_budget: if is_whole { APPROVED_PLAN_BUDGET } else { cx.config.plan.budget },
        notes: &notes,
        words: words.as_ref().map(|words| words as &dyn Fn(usize) -> Recalled),
        jobs: &jobs,
        git: snapshot.as_deref().map(|snapshot| GitPart::new(cx.place, snapshot)),
        members: git::members_block(cx.place, &members),
    };
    let brief = layout::render(&parts, occasion.agent.max_bytes);
    Ok(Built { brief, plan: dated, job_results })
}

/// What a subagent of `session` is told: the pins, and the plan's goal and decisions.
pub fn for_subagent(cx: &Context, session: &Session) -> Result<Vec<String>, NeedsOneShot> {
    let mut parts = vec![cx.pins(session).block()];
    if let Some(plan) = plans::current(cx, Some(session))?.plan
        && let Ok(read) = plans::read(cx, &plan)
    {
        parts.extend(plan::for_subagent(&cx.place.show(&plan.path), &read.file));
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}

/// Whether the client puts this plan back itself: it does for one approved in this very session.
fn is_restored(occasion: &Occasion, plan: &PlanRef) -> bool {
    let began = occasion.session.and_then(|session| session.state.first_at);
    occasion.kind == StartKind::Compact
        && occasion.reach != Reach::BesideHandoff
        && occasion.agent.restores_approved_plan
        && plan.origin == Origin::Approved
        && plan.kept.is_none()
        && began.is_some_and(|began| plan.at >= began)
}

impl Past {
    fn of(cx: &Context, occasion: &Occasion, selection: &Selection) -> Option<Self> {
        let session = occasion.session?;
        if occasion.reach == Reach::BesideHandoff {
            return None;
        }
        let is_another_sessions = occasion.kind != StartKind::Compact || !occasion.agent.has_ledger;
        let owner =
            if is_another_sessions { session.state.received.as_ref()? } else { &session.id };
        let ledger = cx.transcripts.ledger(session);
        let is_of_file = is_another_sessions && session.state.has_received_a_file();
        let file = if is_of_file { cx.records.handoff(owner) } else { None };
        // That the words could not be read is worth saying only in a brief that is given anyway.
        let is_given_anyway = selection.plan.is_some() || cx.place.is_in_git;
        if ledger.is_empty()
            && file.is_none()
            && !(is_given_anyway && session.state.client.transcript.is_some())
        {
            return None;
        }
        let handoff = if occasion.saves_handoff {
            Some(cx.records.handoff_path(owner))
        } else {
            cx.records.saved_handoff(owner)
        };
        let handoff_path = handoff.map(|path| path.display().to_string());
        // A wide brief takes the place of the one that has just used the summary.
        let wanted =
            if occasion.reach == Reach::Wide { SummaryState::Used } else { SummaryState::Ready };
        let is_ready = session.state.summary == wanted;
        let summary = if is_ready { cx.records.ready_summary(&session.id) } else { None };
        Some(Self { ledger, handoff_path, is_another_sessions, summary, file })
    }

    fn render(&self, cx: &Context, budget: usize) -> Recalled {
        if let Some(copy) = &self.file {
            return Recalled { words: file::excerpt(copy, budget), ..Recalled::default() };
        }
        let recap = handoff::Recap {
            reset: if self.is_another_sessions {
                Reset::Fresh
            } else {
                Reset::Summarised(self.summary.as_deref())
            },
            worktree: &cx.place.root.to_string_lossy(),
            home: &cx.home.to_string_lossy(),
            handoff_path: self.handoff_path.as_deref(),
        };
        handoff::recap(&self.ledger, &recap, budget)
    }
}
