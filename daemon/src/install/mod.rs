//! Setting planpin up and taking it away: the agents' hooks, the status line and the login service.
//!
//! The settings belong to the user. Only our own entries are ever added, changed or removed, and a
//! file that cannot be understood is never written.

mod delivery;
mod disk;
mod hooks;
mod inspect;
pub mod instructions;
mod json;
mod service;
mod settings;
mod site;
mod version;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use planpin_proto::Agent;

pub use self::delivery::{Delivery, delivery};
use self::disk::SettingsFile;
pub use self::inspect::{Finding, inspect, settings_register_shim};
pub use self::service::Manager;
use self::settings::{Settings, StatusLine};
pub use self::site::Site;
use self::version::Client;
use planpin_base::text;

#[derive(Clone, Debug)]
pub struct Options {
    pub agent: Agent,
    /// Use the project's settings in place of the user's.
    pub project: bool,
    /// Start the daemon at login.
    pub service: bool,
    pub status_line: bool,
}

/// Returns lines that say what changed and what is left for the user to do.
pub fn install(site: &Site, options: &Options) -> Result<Vec<String>> {
    ensure!(
        !options.status_line || options.agent == Agent::Claude,
        "only Claude Code has a status line; leave out --status-line"
    );
    ensure!(
        site.shim.is_file(),
        "{} is missing; build both programs with `cargo install --locked --path daemon`",
        site.shim.display()
    );
    let mut lines = register(site, options)?;
    if options.service {
        lines.extend(service::install(site));
    }
    Ok(lines)
}

/// Removes one agent's entries or, with no agent, all of them and the service.
///
/// A broken file stops nothing else from being removed; the error then also says what was.
pub fn uninstall(site: &Site, agent: Option<Agent>, project: bool) -> Result<Vec<String>> {
    let mut steps = Vec::new();
    for each in Agent::ALL {
        let path = site.settings_path(each, project);
        if agent.map_or_else(|| concerns_us(&path, each), |agent| agent == each) {
            steps.push(unregister(site, &path, each));
        }
    }
    let is_registered = |agent| registered(&site.settings_path(agent, false), agent).is_some();
    // Leaving one project is no reason to take the service from all the others.
    if agent.is_none() && !(project && Agent::ALL.into_iter().any(is_registered)) {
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
    lines.extend(left_in_other_scope(site, agent, project));
    Ok(lines)
}

fn register(site: &Site, options: &Options) -> Result<Vec<String>> {
    let (agent, shim) = (options.agent, site::path_text(&site.shim)?);
    let path = site.settings_path(agent, options.project);
    let Client { version, finding } = Client::ask(site, agent);
    if let Some(too_old) = finding.as_ref().filter(|finding| !finding.ok) {
        bail!("{too_old}. No settings were changed");
    }
    let mut file = open(site, &path, agent)?;
    let (settings, filled) = (&mut file.settings, &mut file.receipt.filled);

    let (before, was_registered) = (settings.text(), !settings.entries().is_empty());
    settings.register(agent, version, &shim, filled).with_context(|| cannot_edit(&path))?;
    let changed = settings.text() != before;
    let hooks = format!("{} for {}", text::count(settings.entries().len(), "hook"), agent.title());
    let mut lines = vec![match (changed, was_registered) {
        (true, false) => format!("Registered {hooks} in {}.", path.display()),
        (true, true) => format!("Updated {hooks} in {}.", path.display()),
        (false, _) => format!("Already registered, so unchanged: {hooks} in {}.", path.display()),
    }];
    if options.status_line || matches!(settings.status_line(), StatusLine::Ours { .. }) {
        let said = set_status_line(site, options.project, &mut file, &shim);
        lines.push(said.with_context(|| cannot_edit(&path))?);
    }
    lines.extend(finding.map(|finding| format!("{finding}.")));
    let mut obstacles = inspect::obstacles(&path, &file.settings, agent);
    obstacles.extend(inspect::policy_obstacle(site, agent));
    lines.extend(obstacles.iter().map(|obstacle| format!("Warning: {obstacle}")));
    file.save()?;

    if changed && agent == Agent::Codex {
        lines.push("Codex skips a hook until you approve it: run /hooks in Codex.".to_owned());
    }
    if changed && options.project && agent != Agent::Claude {
        lines.push("That file now holds a path on this machine, so do not commit it.".to_owned());
    }
    Ok(lines)
}

fn set_status_line(
    site: &Site,
    project: bool,
    file: &mut SettingsFile,
    shim: &str,
) -> Result<String> {
    let has_own = |path: &Path| {
        let settings = load(path, Agent::Claude);
        settings.is_ok_and(|settings| settings.status_line() == StatusLine::Theirs)
    };
    // A project's status line would hide the user's own, which is as bad as replacing it.
    let would_hide = project && site.settings_paths(Agent::Claude).iter().any(|path| has_own(path));
    let found = file.settings.status_line();
    if found == StatusLine::Theirs || (found == StatusLine::Absent && would_hide) {
        return Ok(format!(
            "Kept your own status line. To show ours in it, have it pipe its input to: {}",
            hooks::status_line(shim).command
        ));
    }
    let before = file.settings.text();
    file.settings.set_status_line(shim, &mut file.receipt.filled)?;
    Ok(String::from(match found {
        _ if file.settings.text() == before => "The status line is already set.",
        StatusLine::Ours { .. } => "Updated the status line.",
        _ => "Set the status line.",
    }))
}

fn unregister(site: &Site, path: &Path, agent: Agent) -> Result<Option<String>> {
    let mut file = open(site, path, agent)?;
    let hooks = text::count(file.settings.entries().len(), "hook");
    let status_line = match file.settings.status_line() {
        StatusLine::Ours { .. } => " and the status line",
        _ => "",
    };
    file.settings.unregister(&file.receipt.filled).with_context(|| cannot_edit(path))?;
    Ok(file.save()?.then(|| format!("Removed {hooks}{status_line} from {}.", path.display())))
}

/// Says where hooks still run after an uninstall, since `--project` is easily forgotten.
fn left_in_other_scope(site: &Site, agent: Option<Agent>, project: bool) -> Vec<String> {
    let flag = if project { "" } else { " --project" };
    let left = |each: Agent| {
        let path = site.settings_path(each, !project);
        registered(&path, each)?;
        Some(format!("Hooks remain in {}; `planpin uninstall{flag}` removes them.", path.display()))
    };
    let asked = |each: &Agent| agent.is_none_or(|agent| agent == *each);
    Agent::ALL.into_iter().filter(asked).filter_map(left).collect()
}

fn open(site: &Site, path: &Path, agent: Agent) -> Result<SettingsFile> {
    SettingsFile::open(site, path, agent)
        .map_err(|fault| anyhow!("{fault:#}. It was left untouched; fix it and run this again"))
}

fn cannot_edit(path: &Path) -> String {
    format!("cannot edit {}, which was left untouched", path.display())
}

/// A missing file reads as an empty one.
fn load(path: &Path, agent: Agent) -> Result<Settings> {
    disk::parse(path, &disk::read(path)?.unwrap_or_default(), agent)
}

/// The settings in a file that has entries of ours. Others are not even parsed.
fn registered(path: &Path, agent: Agent) -> Option<Settings> {
    Settings::parse(&naming_shim(path)?, agent).ok().filter(Settings::has_ours)
}

/// Whether a fault in this file is ours to report. Most people set up Claude Code alone.
fn concerns_us(path: &Path, agent: Agent) -> bool {
    agent == Agent::Claude || naming_shim(path).is_some()
}

fn naming_shim(path: &Path) -> Option<String> {
    disk::read(path).ok()?.filter(|text| text.contains(hooks::SHIM_NAME))
}

/// Whether the client's settings run a shim, so that the plugin's hook is to stay silent.
pub fn settings_answer(
    home: &Path,
    vars: &planpin_proto::vars::Vars,
    project_dir: Option<&Path>,
) -> bool {
    let claude_dir = vars.get("CLAUDE_CONFIG_DIR").map_or_else(|| home.join(".claude"), Into::into);
    settings_register_shim(&claude_dir, project_dir)
}
