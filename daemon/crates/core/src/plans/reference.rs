//! Makes and describes a session's reference to its plan.

use std::path::PathBuf;

use crate::context::Context;
use crate::session::{Origin, PlanRef};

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
        kept: None,
    }
}

/// Names the plan that `plan` took the place of, while that one exists.
pub fn set_aside_note(cx: &Context, plan: &PlanRef) -> Option<String> {
    let other = plan.set_aside.as_ref().filter(|path| cx.files.exists(path))?;
    let which = if plan.is_redrafted { "Its earlier text" } else { "This plan" };
    Some(format!("{which} was {}; {} was set aside.", plan.origin.reason(), cx.place.show(other)))
}
