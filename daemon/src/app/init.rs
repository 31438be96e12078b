//! Gives a project a plan, and asks its agents to keep that current.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use planpin_core::place::Place;
use planpin_core::plans;
use planpin_core::session::SessionId;

use super::choose;
use super::request::Request;
use crate::install::{Site, instructions, project_files};

/// Returns lines that say what was done. As with `planpin use`, `asker` speaks only for itself.
pub fn prepare(
    request: &Request,
    site: &Site,
    named: Option<PathBuf>,
    asker: Option<SessionId>,
) -> Result<Vec<String>> {
    let place = request.place();
    let path = named
        .or(plans::file_for_new_plan(&request.context())?)
        .unwrap_or_else(|| place.root.join("PLAN.md"));
    let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    ensure!(!is_folder, "{} is a folder; name a file, such as PLAN.md", path.display());
    let was_written = project_files::write_template(&path)
        .with_context(|| format!("could not write {}", path.display()))?;
    let path = request.context().files.locate(&path);
    let shown = place.show(&path);
    let mut lines = vec![if was_written {
        format!("Wrote {shown}. Fill it in, or ask the agent to.")
    } else {
        format!("{shown} exists, so it was left as it is.")
    }];
    if plans::file_for_new_plan(&request.context())?.as_ref() != Some(&path) {
        choose::plan(request, Some(path.clone()), asker)?;
        lines.push("It is now this worktree's plan.".to_owned());
    }
    let targets = instructions::targets(site);
    for target in &targets {
        lines.push(project_files::add_working_state(place, target, &path)?);
    }
    lines.extend(instructions::unreached(site, &targets));
    lines.extend(protection(place, &path).map(str::to_owned));
    Ok(lines)
}

/// A warning for a plan that an agent will not be free to keep current.
pub fn protection(place: &Place, plan: &Path) -> Option<&'static str> {
    let inside = plan.strip_prefix(&place.root).ok()?;
    let mut all = planpin_agents::all().filter_map(|agent| agent.setup().protected.as_ref());
    let protected = all.find(|protected| inside.iter().any(|part| part == protected.folder))?;
    Some(protected.warning)
}
