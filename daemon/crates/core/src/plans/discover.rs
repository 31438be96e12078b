//! Finds a live plan for a session that has none of its own.

use std::path::{Path, PathBuf};

use planpin_base::snapshot::NeedsOneShot;

use super::reference::reference;
use super::{age, liveness, pointers, read, survey};
use crate::context::Context;
use crate::session::{Origin, PlanRef};

/// The outcome of looking for a session's plan.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub plan: Option<PlanRef>,
    /// The first plan that was found and is not live.
    pub dormant: Option<PlanRef>,
    /// Facts about plans that were passed over, each a sentence for the reader.
    pub notes: Vec<String>,
    /// The plans that could be found were judged for this selection.
    pub has_looked: bool,
}

impl Selection {
    pub fn of(plan: PlanRef) -> Self {
        Self { plan: Some(plan), ..Self::default() }
    }

    pub fn looked(plan: PlanRef) -> Self {
        Self { has_looked: true, ..Self::of(plan) }
    }
}

/// A pointer wins, then the configured names in order, then the only live plan in the usual folders.
pub fn discover(cx: &Context) -> Result<Selection, NeedsOneShot> {
    let mut selection = Selection { has_looked: true, ..Selection::default() };
    let pointed_to = project_folders(cx).find_map(|folder| pointers::pointed_to(cx, folder));
    for path in pointed_to.into_iter().chain(by_name(cx, &cx.place.cwd, &cx.place.root)) {
        if consider(cx, path, &mut selection)? {
            return Ok(selection);
        }
    }
    for folder in project_folders(cx) {
        let survey = survey::of(cx, folder)?;
        match &survey.live[..] {
            [] => {}
            [only] => {
                return Ok(Selection::looked(reference(cx, only.clone(), Origin::Found, None)));
            }
            several => {
                selection.notes.push(several_note(cx, several, survey.has_more));
                return Ok(selection);
            }
        }
        if selection.dormant.is_none()
            && let Some(newest) = &survey.newest
            && consider(cx, newest.clone(), &mut selection)?
        {
            return Ok(selection);
        }
    }
    if selection.dormant.is_none() {
        selection.notes.extend(main_checkouts_note(cx));
    }
    Ok(selection)
}

/// Whether a found plan is to be the session's. One that cannot be read is, so that this is said.
pub fn is_usable(cx: &Context, plan: &PlanRef) -> Result<bool, NeedsOneShot> {
    match read::read(cx, plan) {
        Ok(read) => Ok(liveness::dated_if_live(cx, plan, read)?.is_some()),
        Err(_) => Ok(true),
    }
}

/// The files with a configured name, in the nearest folder first, from `from` up to `root`.
pub fn by_name<'a>(
    cx: &'a Context,
    from: &'a Path,
    root: &'a Path,
) -> impl Iterator<Item = PathBuf> {
    let from = if from.starts_with(root) { from } else { root };
    let folders = from.ancestors().take_while(move |folder| folder.starts_with(root));
    folders.flat_map(|folder| cx.files.find(folder, &cx.config.plan.names))
}

/// Selects the plan at `path` if it is usable, and otherwise adds its line.
fn consider(cx: &Context, path: PathBuf, selection: &mut Selection) -> Result<bool, NeedsOneShot> {
    let plan = reference(cx, path, Origin::Found, None);
    if is_usable(cx, &plan)? {
        // Beside a live plan, the dormant ones are only noise.
        *selection = Selection::looked(plan);
        return Ok(true);
    }
    if let Some(dated) = age::read_and_date(cx, &plan)? {
        selection.notes.push(liveness::line(cx, &dated));
    }
    selection.dormant.get_or_insert(plan);
    Ok(false)
}

/// Where tools keep their files: the folder that the client was started in, and the root.
fn project_folders<'a>(cx: &'a Context) -> impl Iterator<Item = &'a Path> {
    let place = cx.place;
    let started_in = place.project_dir.as_deref().unwrap_or(&place.cwd);
    let is_below = started_in != place.root && started_in.starts_with(&place.root);
    is_below.then_some(started_in).into_iter().chain([place.root.as_path()])
}

fn several_note(cx: &Context, plans: &[PathBuf], has_more: bool) -> String {
    let paths: Vec<_> = plans.iter().map(|path| cx.place.show(path)).collect();
    let more = if has_more { " and more" } else { "" };
    format!(
        "Several plans are recent and unfinished, so none is taken as this session's: {}{more}.",
        paths.join(", ")
    )
}

fn main_checkouts_note(cx: &Context) -> Option<String> {
    let main = cx.git.main_checkout()?;
    let chosen = cx.records.choices(&main).into_iter().next().and_then(|choice| choice.plan);
    let chosen = chosen.filter(|plan| cx.files.is_present(plan));
    let theirs = cx.place.show(&chosen.or_else(|| by_name(cx, &main, &main).next())?);
    Some(format!("The main checkout has a plan, which may be for other work: {theirs}."))
}
