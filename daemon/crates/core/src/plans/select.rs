//! Which plan a session is on.
//!
//! A plan that the user or the session took up is its own, and always comes back. One that was only
//! found is taken while it is live.

use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use planpin_base::snapshot::NeedsOneShot;

use super::choice::choice;
use super::discover::{self, Selection};
use super::reference::reference;
use super::replaced;
use crate::context::Context;
use crate::session::{Choice, Origin, PlanRef, Session};

const SET_ASIDE: &str = "The user has set this worktree's plan aside, with `planpin use --none`.";

/// The kernel dates a file by a clock that may be this far behind ours.
const COARSE_CLOCK: SignedDuration = SignedDuration::from_millis(20);

/// What the records say of a session's plan, before any is looked for.
enum Claim {
    Own(PlanRef),
    /// The user has said that it is to have none.
    SetAside,
    /// A plan that it found earlier.
    Found(PlanRef),
    /// The note is about a plan that it would have had, had the file been there.
    Open {
        note: Option<String>,
    },
}

/// The plan that `session` is on now or, with none, that a new session would start on.
pub fn current(cx: &Context, session: Option<&Session>) -> Result<Selection, NeedsOneShot> {
    match claim(cx, session) {
        Claim::Own(plan) => Ok(Selection::of(plan)),
        Claim::SetAside => Ok(set_aside()),
        Claim::Found(plan) if discover::is_usable(cx, &plan)? => Ok(Selection::looked(plan)),
        Claim::Found(_) => discover::discover(cx),
        Claim::Open { note } => discover_beside(cx, note),
    }
}

/// The same for a prompt or tool event, which has no time to judge plans again and again. A found
/// plan stays until the next brief, and a new one is taken up only when a file has changed.
pub fn during_turn(cx: &Context, session: &Session) -> Result<Selection, NeedsOneShot> {
    let Some(looked_at) = session.state.looked_at else { return current(cx, Some(session)) };
    match claim(cx, Some(session)) {
        Claim::Own(plan) => Ok(Selection::of(plan)),
        Claim::SetAside => Ok(set_aside()),
        Claim::Found(plan) => Ok(Selection::of(plan)),
        Claim::Open { note } => {
            let mut named = discover::by_name(cx, &cx.place.cwd, &cx.place.root);
            let has_news = session.state.seen_plan.is_some()
                || named.any(|path| {
                    cx.files
                        .stamp(&path)
                        .is_some_and(|it| it.changed_at() + COARSE_CLOCK > looked_at)
                });
            if has_news { discover_beside(cx, note) } else { Ok(Selection::default()) }
        }
    }
}

/// The plan that the session is on by its records, without a look for any other.
pub fn known(cx: &Context, session: &Session) -> Option<PlanRef> {
    match claim(cx, Some(session)) {
        Claim::Own(plan) | Claim::Found(plan) => Some(plan),
        Claim::SetAside | Claim::Open { .. } => None,
    }
}

/// The file in which a new plan would be kept: the present plan's, or one with a configured name.
pub fn file_for_new_plan(cx: &Context) -> Result<Option<PathBuf>, NeedsOneShot> {
    Ok(current(cx, None)?.plan.or_else(|| named_plan(cx)).map(|plan| plan.path))
}

fn set_aside() -> Selection {
    Selection { notes: vec![SET_ASIDE.to_owned()], ..Selection::default() }
}

fn discover_beside(cx: &Context, note: Option<String>) -> Result<Selection, NeedsOneShot> {
    let mut selection = discover::discover(cx)?;
    selection.notes.extend(note);
    Ok(selection)
}

fn claim(cx: &Context, session: Option<&Session>) -> Claim {
    let choice = choice(cx);
    let Some(session) = session else { return first_claim(cx, choice) };
    let known = session.state.plan.as_ref().filter(|plan| is_in_same_project(cx, plan));
    let since = known.map(|plan| plan.at).or(session.state.variable_since);
    if let Some(choice) = &choice
        && choice.session.as_ref().is_none_or(|id| *id == session.id)
        && since.is_some_and(|since| choice.at > since)
        && let Some(claim) = chosen(cx, choice, known)
    {
        return claim;
    }
    let Some(known) = known else { return first_claim(cx, choice) };
    if known.kept.is_some() || cx.files.is_present(&known.path) {
        if !known.is_own() {
            return Claim::Found(known.clone());
        }
        return Claim::Own(replaced::check(cx, session, known));
    }
    match first_claim(cx, choice) {
        Claim::Own(plan) if plan.path == known.path => Claim::Own(known.clone()),
        Claim::Open { note: None } => {
            let gone = cx.place.show(&known.path);
            Claim::Open {
                note: Some(format!("The session's earlier plan, {gone}, no longer exists.")),
            }
        }
        claim => claim,
    }
}

fn first_claim(cx: &Context, choice: Option<Choice>) -> Claim {
    // The variable holds even if its file is missing: another plan in its place would be wrong.
    if let Some(path) = named_by_variable(cx) {
        let plan = reference(cx, path, Origin::Variable, named_plan(cx).as_ref());
        return Claim::Own(plan);
    }
    let Some(choice) = choice else { return Claim::Open { note: None } };
    if let Some(claim) = chosen(cx, &choice, named_plan(cx).as_ref()) {
        return claim;
    }
    let gone = choice.plan.map(|plan| cx.place.show(&plan));
    Claim::Open {
        note: gone
            .map(|gone| format!("The plan chosen with `planpin use`, {gone}, does not exist.")),
    }
}

/// `None` if the chosen file is gone.
fn chosen(cx: &Context, choice: &Choice, replaced: Option<&PlanRef>) -> Option<Claim> {
    let Some(path) = &choice.plan else {
        return Some(Claim::SetAside);
    };
    let plan = reference(cx, path.clone(), Origin::Chosen, replaced);
    cx.files.is_present(path).then_some(Claim::Own(plan))
}

/// The plan that an agent would take for the project's by its name, whatever its age.
fn named_plan(cx: &Context) -> Option<PlanRef> {
    let path = discover::by_name(cx, &cx.place.cwd, &cx.place.root).next()?;
    Some(reference(cx, path, Origin::Found, None))
}

/// Whether the session is still in the project in which it took up its plan.
fn is_in_same_project(cx: &Context, plan: &PlanRef) -> bool {
    let place = cx.place;
    plan.repo == place.repo
        || place.root.starts_with(&plan.root)
        || plan.root.starts_with(&place.root)
        || (place.project_dir.is_some() && place.project_dir == plan.project_dir)
}

/// The plan that `PLANPIN_PLAN` names. A relative path is from where the client started.
fn named_by_variable(cx: &Context) -> Option<PathBuf> {
    let named = cx.vars.get("PLANPIN_PLAN").map(str::trim).filter(|named| !named.is_empty())?;
    let named = match Path::new(named).strip_prefix("~") {
        Ok(from_home) => cx.home.join(from_home),
        Err(_) => PathBuf::from(named),
    };
    let bases = [cx.place.project_dir.as_ref(), Some(&cx.place.cwd), Some(&cx.place.root)];
    let paths: Vec<_> = bases.into_iter().flatten().map(|base| base.join(&named)).collect();
    let path = paths.iter().find(|path| cx.files.is_present(path)).or(paths.first())?;
    Some(cx.files.locate(path))
}
