//! Gathers what a session's handoff says besides its ledger.

use planpin_base::snapshot::NeedsOneShot;
use planpin_plan::{Plan, State};

use crate::context::Context;
use crate::handoff::{self, PlanFacts};
use crate::ledger::Ledger;
use crate::plans;
use crate::session::{Origin, Session};

/// The client gives the model only the start of a longer text from the bridge.
const BRIDGE_CAP: usize = 99_000;

pub struct Document {
    pub text: String,
    /// How many of the user's messages it holds.
    pub words: usize,
}

/// Without `git`, the handoff names only the branch, which takes no scan.
pub fn compose(
    cx: &Context,
    session: &Session,
    git: Option<String>,
) -> Result<Document, NeedsOneShot> {
    let ledger = cx.transcripts.ledger(session);
    let plan = plans::current(cx, Some(session))?.plan;
    let read = plan.as_ref().and_then(|plan| plans::read(cx, plan).ok());
    let path = plan.map(|plan| plan.path.display().to_string()).unwrap_or_default();
    let git = git.or_else(|| Some(format!("Branch: {}", cx.git.branch()?)));
    let account = cx.records.model_account(&session.id);
    let file = first_file(cx, session);
    let pins = cx.pins(session);
    let context = handoff::Context {
        session: session.id.as_str(),
        worktree: &cx.place.root.to_string_lossy(),
        home: &cx.home.to_string_lossy(),
        plan: read.as_ref().map(|read| facts(&path, &read.file.plan)),
        git: git.as_deref(),
        model_written: account.as_ref().map(|account| account.text.as_str()),
        from_file: file.as_deref(),
        pins: pins.active().map(|pin| pin.text.as_str()).collect(),
        budget: cx.config.handoff.budget,
        kept_from: None,
        has_approved_plan: false,
    };
    Ok(Document { text: handoff::document(&ledger, &context).text, words: ledger.words().count() })
}

/// The handoff without what a brief says: the pins, the plan and the repository.
pub fn beside_brief(
    cx: &Context,
    session: &Session,
    ledger: &Ledger,
    kept_from: Option<u64>,
    max_units: usize,
) -> handoff::Document {
    let plan = session.state.plan.as_ref();
    let file = first_file(cx, session);
    let context = handoff::Context {
        worktree: &cx.place.root.to_string_lossy(),
        home: &cx.home.to_string_lossy(),
        from_file: file.as_deref(),
        budget: max_units.min(BRIDGE_CAP).min(cx.config.handoff.budget),
        kept_from,
        has_approved_plan: plan
            .is_some_and(|plan| plan.origin == Origin::Approved && cx.files.exists(&plan.path)),
        ..handoff::Context::default()
    };
    handoff::document(ledger, &context)
}

/// The handoff file that the session's work began with.
fn first_file(cx: &Context, session: &Session) -> Option<String> {
    cx.records.handoff(session.state.file_copy.as_ref()?)
}

fn facts<'a>(path: &'a str, plan: &'a Plan) -> PlanFacts<'a> {
    PlanFacts {
        path,
        goal: plan.goal(),
        next: plan.next(),
        next_caption: plan.next_caption(),
        decisions: plan.decisions().iter().map(|decision| decision.text.as_str()).collect(),
        done: steps(plan, &[State::Done]),
        open: steps(plan, &[State::Active, State::Open, State::Blocked]),
    }
}

fn steps<'a>(plan: &'a Plan, wanted: &[State]) -> Vec<&'a str> {
    let steps = plan.steps().iter().filter(|step| wanted.contains(&step.state));
    steps.map(|step| step.text.as_str()).collect()
}
