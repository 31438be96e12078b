//! Settings of the user's, or of their organisation, that keep an agent from running our hooks.

use std::path::{Path, PathBuf};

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
    let files = policy_files(site, agent);
    match forbidden_by(&files, policy.no_hooks) {
        None if !loaded::run_ours(&files) => forbidden_by(&files, policy.only_its_hooks),
        found => found,
    }
}

/// The file of the organisation's policy that sets `key` to true.
pub fn policy_that_sets(site: &Site, agent: Agent, key: &str) -> Option<PathBuf> {
    Some(setting(&policy_files(site, agent), key)?.path.clone())
}

fn policy_files(site: &Site, agent: Agent) -> Vec<LoadedFile> {
    let settings = planpin_agents::of(agent).setup().settings.as_ref();
    let Some(policy) = settings.and_then(|spec| spec.policy.as_ref()) else { return Vec::new() };
    loaded::readable((policy.files)(&site.system_root, &site.config_folder(agent)), agent)
}

/// The file that sets `key` to true. The last file that has the key decides.
fn setting<'a>(files: &'a [LoadedFile], key: &str) -> Option<&'a LoadedFile> {
    let file = files.iter().rfind(|file| file.settings.value()[key].is_boolean());
    file.filter(|file| file.settings.value()[key] == true)
}

fn forbidden_by(files: &[LoadedFile], key: &str) -> Option<Finding> {
    let file = setting(files, key)?;
    let (title, path) = (file.settings.agent.title(), file.path.display());
    Some(Finding::problem(
        format!("{title}: {path} sets {key} to true, so planpin's hooks do not run"),
        "ask your administrator to allow them",
    ))
}
