//! `status`: the plan's progress, the snapshot, the worktree's sessions and what going on costs.

use jiff::Timestamp;
use planpin_base::snapshot::{NeedsOneShot, Snapshot};
use planpin_core::context::Context;
use planpin_core::cost::Outlook;
use planpin_core::handover::recent;
use planpin_core::ledger::Status;
use planpin_core::outlook::{self, CacheState};
use planpin_core::plans::{self, DatedPlan, Selection};
use planpin_core::session::{Origin, PlanRef, Session};
use planpin_plan::{Progress, State, Step};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::report::{Query, Report, ReportError};
use crate::app::request::Request;

const DEFAULT_SESSIONS: usize = 8;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct StatusReport {
    pub root: String,
    pub enabled: bool,
    /// Why planpin is off here, if it is.
    pub off_because: Option<String>,
    pub plan: Option<PlanStatus>,
    /// The session's task list, where it is on an approved plan or on none. It carries the progress.
    pub tasks: Vec<Step>,
    /// Why the plan was not read, if there is one.
    pub plan_problem: Option<String>,
    /// A plan was found that is not live. `notes` names it.
    pub has_dormant_plan: bool,
    /// Facts about plans that were passed over.
    pub notes: Vec<String>,
    pub snapshot: Option<Snapshot>,
    /// The most recently active first.
    pub sessions: Vec<SessionStatus>,
    pub session_count: usize,
    /// For the session that was named, or the latest that was used.
    pub cost: Option<SessionCost>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PlanStatus {
    pub path: String,
    pub origin: Origin,
    pub title: Option<String>,
    pub goal: Option<String>,
    pub next: Option<String>,
    /// The plan marks no progress, so `next` is merely its first step.
    pub next_is_guess: bool,
    /// What shows that it is next: "Next", "In progress", "First open step" or "First step".
    pub next_caption: String,
    pub progress: Option<Progress>,
    pub finished: bool,
    /// The evidence, if work has gone on without the plan.
    pub stale: Option<String>,
    #[schema(value_type = String)]
    pub changed_at: Timestamp,
    pub steps: Vec<Step>,
    pub decisions: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionStatus {
    pub id: String,
    /// A start of the id that no other stored session has.
    pub short_id: String,
    pub agent: String,
    #[schema(value_type = Option<String>)]
    pub last_active: Option<Timestamp>,
    pub ended: bool,
    pub plan: Option<String>,
    pub context_tokens: Option<u64>,
    pub compactions: usize,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionCost {
    pub session: String,
    pub short_id: String,
    pub model: String,
    pub idle_secs: i64,
    pub outlook: Outlook,
}

impl Report for StatusReport {
    const NAME: &str = "status";
    const ABOUT: &str =
        "The plan's progress, git state, sessions, and the cost of each way forward.";

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let cx = &request.context();
        cx.git.prepare();
        let meant = query.meant(request)?;
        let selection = shown_plan(cx, query.named_or_asking(request)?.as_ref(), meant.as_ref())?;
        let mut notes = selection.notes;
        let mut plan = None;
        let mut plan_problem = None;
        if let Some(selected) = &selection.plan {
            match plans::read(cx, selected) {
                Ok(read) => {
                    let dated = plans::date(cx, selected, read)?;
                    plan = Some(PlanStatus::of(cx, &dated, selected.origin));
                }
                Err(why) => {
                    let path = cx.place.show(&selected.path);
                    plan_problem = Some(format!("{path} was not read: {why}."));
                }
            }
            notes.extend(plans::set_aside_note(cx, selected));
        }
        let tasks =
            meant.as_ref().map(|it| tasks(cx, it, selection.plan.as_ref())).unwrap_or_default();
        if let Some(plan) = &mut plan
            && !tasks.is_empty()
        {
            plan.defer_to_tasks();
        }
        let sessions = recent::sessions(cx, query.limit.unwrap_or(DEFAULT_SESSIONS));
        Ok(Self {
            root: cx.place.root.display().to_string(),
            enabled: cx.config.enabled,
            off_because: request.why_off().map(str::to_owned),
            plan,
            tasks,
            plan_problem,
            has_dormant_plan: selection.dormant.is_some(),
            notes,
            snapshot: cx.git.snapshot()?.as_deref().cloned(),
            sessions: sessions.iter().map(|session| SessionStatus::of(cx, session)).collect(),
            session_count: cx.records.index().in_worktree(&cx.place.root).count(),
            cost: meant.map(|session| cost(cx, &session)).transpose()?.flatten(),
        })
    }
}

/// The plan of the session that was asked about or of a new one, with a note if the latest differs.
fn shown_plan(
    cx: &Context,
    asked: Option<&Session>,
    latest: Option<&Session>,
) -> Result<Selection, NeedsOneShot> {
    let mut shown = plans::current(cx, asked)?;
    let Some(latest) = latest else { return Ok(shown) };
    let mut theirs = plans::current(cx, Some(latest))?;
    match (&shown.plan, &theirs.plan) {
        (None, Some(_)) => {
            let whose = "This is the latest session's plan; a new session would not start on it.";
            theirs.notes.push(whose.to_owned());
            return Ok(theirs);
        }
        (None, None) if latest.state.plan.is_some() => return Ok(theirs),
        (Some(plan), Some(other)) if plan.path != other.path => {
            let path = cx.place.show(&other.path);
            let id = cx.records.index().short_id(&latest.id);
            shown.notes.push(format!(
                "The latest session is on {path}; `planpin status --session {id}` shows it."
            ));
        }
        _ => {}
    }
    Ok(shown)
}

fn tasks(cx: &Context, session: &Session, plan: Option<&PlanRef>) -> Vec<Step> {
    let mut steps = Vec::new();
    for (text, status) in plans::task_list(cx, session, plan).unwrap_or_default().iter() {
        let state = match status {
            Status::Done => State::Done,
            Status::InProgress => State::Active,
            Status::Pending => State::Open,
        };
        steps.push(Step { text: text.to_owned(), state, depth: 0, line: 0 });
    }
    steps
}

impl PlanStatus {
    /// Drops what the file says of progress, since nobody ticks it while there is a task list.
    fn defer_to_tasks(&mut self) {
        self.next = None;
        self.next_is_guess = false;
        self.progress = None;
        self.stale = None;
        self.steps.clear();
    }

    fn of(cx: &Context, dated: &DatedPlan, origin: Origin) -> Self {
        let plan = &dated.file.plan;
        Self {
            path: cx.place.show(&dated.path),
            origin,
            title: plan.title().map(str::to_owned),
            goal: plan.goal().map(str::to_owned),
            next: plan.next().map(str::to_owned),
            next_is_guess: plan.next_is_guess(),
            next_caption: plan.next_caption().to_owned(),
            progress: plan.progress(),
            finished: plan.is_finished(),
            stale: dated.stale.clone(),
            changed_at: dated.changed_at,
            steps: plan.steps().to_vec(),
            decisions: plan.decisions().iter().map(|decision| decision.text.clone()).collect(),
        }
    }
}

impl SessionStatus {
    fn of(cx: &Context, session: &Session) -> Self {
        let state = &session.state;
        Self {
            id: session.id.to_string(),
            short_id: cx.records.index().short_id(&session.id).to_owned(),
            agent: state.client.agent.clone(),
            last_active: state.last_at,
            ended: state.ended,
            plan: state.plan.as_ref().map(|plan| cx.place.show(&plan.path)),
            context_tokens: CacheState::of(cx, session).map(|cache| cache.context_tokens),
            compactions: state.compactions,
        }
    }
}

fn cost(cx: &Context, session: &Session) -> Result<Option<SessionCost>, ReportError> {
    if !planpin_agents::of_session(session).capabilities().has_cache_prices {
        return Ok(None);
    }
    let Some(cache) = CacheState::of(cx, session) else { return Ok(None) };
    let outlook = outlook::of(cx, session, &cache)?;
    Ok(Some(SessionCost {
        session: session.id.to_string(),
        short_id: cx.records.index().short_id(&session.id).to_owned(),
        model: cache.model,
        idle_secs: cache.idle_secs,
        outlook,
    }))
}
