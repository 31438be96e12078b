//! Settings of the user's, or of their organisation, that keep an agent from running our hooks.

use std::path::Path;

use planpin_proto::Agent;
use serde_json::Value;

use super::finding::Finding;
use super::loaded::{self, LoadedFile};
use super::settings::AgentSettings;
use super::site::Site;

/// The agent's switch for all hooks, if this file sets it either way.
pub fn switch(path: &Path, settings: &AgentSettings) -> Option<Finding> {
    let switch = settings.spec.off_switch.as_ref()?;
    let value = switch.name.split('.').try_fold(settings.value(), Value::get)?.as_bool()?;
    let text =
        format!("{}: {} sets {} to {value}", settings.agent.title(), path.display(), switch.name);
    if value == switch.off {
        return Some(Finding::problem(format!("{text}, so no hook runs"), "remove that setting"));
    }
    Some(Finding::ok(text))
}

pub fn comments(path: &Path, settings: &AgentSettings) -> Option<Finding> {
    let line = settings.unreadable_comment()?;
    let (title, path) = (settings.agent.title(), path.display());
    let text = format!("{title} ignores a file with comments, and {path} has one on line {line}");
    Some(Finding::problem(text, "remove the comments"))
}

pub fn policy(site: &Site, agent: Agent) -> Option<Finding> {
    let policy = planpin_agents::of(agent).setup().settings.as_ref()?.policy.as_ref()?;
    let paths = (policy.files)(&site.system_root, &site.config_folder(agent));
    let files = loaded::readable(paths, agent);
    match forbidden_by(&files, policy.no_hooks) {
        None if !loaded::run_ours(&files) => forbidden_by(&files, policy.only_its_hooks),
        found => found,
    }
}

/// The last file that sets `key` decides.
fn forbidden_by(files: &[LoadedFile], key: &str) -> Option<Finding> {
    let file = files.iter().rfind(|file| file.settings.value()[key].is_boolean())?;
    if file.settings.value()[key] == false {
        return None;
    }
    let (title, path) = (file.settings.agent.title(), file.path.display());
    Some(Finding::problem(
        format!("{title}: {path} sets {key} to true, so planpin's hooks do not run"),
        "ask your administrator to allow them",
    ))
}
