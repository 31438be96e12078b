//! Uninstalling: the agents' hooks and files, and the login service.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use planpin_base::text;
use planpin_proto::Agent;

use super::settings_file::{SettingsFile, cannot_edit};
use super::site::{Scope, Site};
use super::{loaded, own_files, placed_mod, service};

/// Removes one agent's entries or, with no agent, all of them and the service.
///
/// A broken file stops nothing else from being removed; the error then also says what was.
pub fn uninstall(site: &Site, named: Option<Agent>, scope: Scope) -> Result<Vec<String>> {
    let agents = named.map_or(Agent::ALL.to_vec(), |agent| vec![agent]);
    let mut steps = Vec::new();
    for &agent in &agents {
        steps.extend(placed_mod::of(site, agent, scope).map(|placed| placed.remove(site)));
        // The first file's receipt knows which folders were created, so that one goes last.
        steps.extend(own_files::of(site, agent, scope).iter().rev().map(|file| file.remove(site)));
        if let Some(path) = site.settings_path(agent, scope)
            && (named.is_some() || loaded::concerns_us(&path, agent))
        {
            steps.push(unregister(site, &path, agent));
        }
    }
    // Leaving one project is no reason to take the service from all the others.
    let is_still_used = scope == Scope::Project
        && agents.iter().any(|agent| installed_at(site, *agent, Scope::User).is_some());
    if named.is_none() && !is_still_used {
        steps.push(service::uninstall(site));
    }

    let (mut lines, mut faults) = (Vec::new(), Vec::new());
    for step in steps {
        match step {
            Ok(line) => lines.extend(line),
            Err(fault) => faults.push(format!("{fault:#}")),
        }
    }
    if !faults.is_empty() {
        bail!([faults, lines].concat().join("\n"));
    }
    if lines.is_empty() {
        lines.push("Nothing to remove.".to_owned());
    }
    // `--project` is easily forgotten, so say where hooks still run.
    let other = scope.other();
    for path in agents.iter().filter_map(|agent| installed_at(site, *agent, other)) {
        let (path, flag) = (path.display(), other.flag());
        lines.push(format!("Hooks remain in {path}; `planpin uninstall{flag}` removes them."));
    }
    Ok(lines)
}

fn unregister(site: &Site, path: &Path, agent: Agent) -> Result<Option<String>> {
    let mut file = SettingsFile::open(site, path, agent)?;
    let hooks = text::count(file.settings.our_hooks().len(), "hook");
    let status_line =
        if file.settings.status_line().is_ours() { " and the status line" } else { "" };
    file.settings.unregister(&file.receipt.filled).with_context(|| cannot_edit(path))?;
    Ok(file.save()?.then(|| format!("Removed {hooks}{status_line} from {}.", path.display())))
}

/// A file of this scope that has something of ours.
fn installed_at(site: &Site, agent: Agent, scope: Scope) -> Option<PathBuf> {
    if let Some(path) = site.settings_path(agent, scope)
        && loaded::with_ours(&path, agent).is_some()
    {
        return Some(path);
    }
    own_files::of(site, agent, scope).into_iter().find(|file| file.is_installed()).map(|it| it.path)
}
