//! Which plan a session is on.

use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::session::{Origin, PlanRef, Session};

/// The outcome of looking for a session's plan.
#[derive(Debug, Default)]
pub struct Selection {
    pub plan: Option<PlanRef>,
    /// Facts about plans that were passed over, each a sentence for the reader.
    pub notes: Vec<String>,
}

/// The plan that `session` is on now or, with none, that a new session would start on.
pub fn current(cx: &Context, session: Option<&Session>) -> Selection {
    if let Some(session) = session
        && let Some(known) = &session.state.plan
        && is_in_same_project(cx, known)
    {
        return continued(cx, session, known);
    }
    first(cx)
}

/// A reference to `path` that takes the place of `replaced`.
pub fn reference(
    cx: &Context,
    path: PathBuf,
    origin: Origin,
    replaced: Option<&PlanRef>,
) -> PlanRef {
    let set_aside = match replaced {
        Some(replaced) if replaced.path == path => replaced.set_aside.clone(),
        Some(replaced) => Some(replaced.path.clone()),
        None => None,
    };
    PlanRef {
        path,
        origin,
        at: cx.now,
        root: cx.place.root.clone(),
        repo: cx.place.repo.clone(),
        project_dir: cx.place.project_dir.clone(),
        set_aside,
        is_redrafted: false,
    }
}

/// Names the plan that `plan` took the place of, while that one exists.
pub fn set_aside_note(cx: &Context, plan: &PlanRef) -> Option<String> {
    let other = plan.set_aside.as_ref().filter(|path| cx.files.exists(path))?;
    let which = if plan.is_redrafted { "Its earlier text" } else { "This plan" };
    Some(format!("{which} was {}; {} was set aside.", plan.origin.reason(), cx.place.show(other)))
}

/// Whether the session is still in the project in which it took up its plan.
fn is_in_same_project(cx: &Context, plan: &PlanRef) -> bool {
    let place = cx.place;
    plan.repo == place.repo
        || place.root.starts_with(&plan.root)
        || plan.root.starts_with(&place.root)
        || (place.project_dir.is_some() && place.project_dir == plan.project_dir)
}

/// A session stays on its plan until the user chooses another, or the file is removed.
fn continued(cx: &Context, session: &Session, known: &PlanRef) -> Selection {
    if let Some(choice) = cx.records.choice(&cx.place.root)
        && choice.session.as_ref().is_none_or(|id| *id == session.id)
        && choice.at > known.at
        && cx.files.is_present(&choice.plan)
    {
        let chosen = reference(cx, choice.plan, Origin::Chosen, Some(known));
        return Selection { plan: Some(chosen), notes: Vec::new() };
    }
    if cx.files.is_present(&known.path) {
        return Selection { plan: Some(known.clone()), notes: Vec::new() };
    }
    let mut selection = first(cx);
    if selection.plan.as_ref().is_some_and(|plan| plan.path == known.path) {
        selection.plan = Some(known.clone());
    } else if selection.notes.is_empty() {
        let gone = cx.place.show(&known.path);
        selection.notes.push(format!("The session's earlier plan, {gone}, no longer exists."));
    }
    selection
}

fn first(cx: &Context) -> Selection {
    let mut notes = Vec::new();
    let found = search(cx, &cx.place.cwd, &cx.place.root);
    let found = found.map(|path| reference(cx, path, Origin::Found, None));
    // The variable holds even if its file is missing: another plan in its place would be wrong.
    if let Some(path) = named_by_variable(cx) {
        let plan = Some(reference(cx, path, Origin::Variable, found.as_ref()));
        return Selection { plan, notes };
    }
    if let Some(choice) = cx.records.choice(&cx.place.root) {
        if cx.files.is_present(&choice.plan) {
            let plan = Some(reference(cx, choice.plan, Origin::Chosen, found.as_ref()));
            return Selection { plan, notes };
        }
        let gone = cx.place.show(&choice.plan);
        notes.push(format!("The plan chosen with `planpin use`, {gone}, does not exist."));
    }
    if found.is_none()
        && let Some(theirs) = main_checkouts_plan(cx)
    {
        let theirs = cx.place.show(&theirs);
        notes.push(format!("The main checkout has a plan, which may be for other work: {theirs}."));
    }
    Selection { plan: found, notes }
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

/// The first of the configured names, in the nearest folder from `from` up to `root`.
fn search(cx: &Context, from: &Path, root: &Path) -> Option<PathBuf> {
    let from = if from.starts_with(root) { from } else { root };
    let mut folders = from.ancestors().take_while(|folder| folder.starts_with(root));
    folders.find_map(|folder| cx.files.find(folder, &cx.config.plan.names))
}

fn main_checkouts_plan(cx: &Context) -> Option<PathBuf> {
    let main = cx.git.main_checkout()?;
    match cx.records.choice(&main) {
        Some(choice) if cx.files.is_present(&choice.plan) => Some(choice.plan),
        _ => search(cx, &main, &main),
    }
}
