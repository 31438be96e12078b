//! Installing: one agent's hooks and files, and the login service.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use planpin_agents::version::Version;
use planpin_base::text;
use planpin_proto::Agent;

use super::release::Release;
use super::settings::StatusLine;
use super::settings_file::{SettingsFile, cannot_edit};
use super::site::{self, Scope, Site};
use super::{handler, instant_mode, loaded, obstacles, own_files, placed_mod, service};

#[derive(Clone, Debug)]
pub struct Options {
    pub agent: Agent,
    pub scope: Scope,
    /// Start the daemon at login.
    pub service: bool,
    pub status_line: bool,
    /// Place the mod, where the agent can load it.
    pub with_mod: bool,
    /// Make compaction instant in the config.
    pub instant: bool,
}

/// What an install has done so far.
#[derive(Default)]
struct Outcome {
    lines: Vec<String>,
    warnings: Vec<String>,
    has_changed: bool,
}

/// Returns lines that say what changed and what is left for the user to do.
pub fn install(site: &Site, options: &Options) -> Result<Vec<String>> {
    if options.status_line && !has_status_line(options.agent) {
        let able = Agent::ALL.into_iter().filter(|agent| has_status_line(*agent));
        let able: Vec<_> = able.map(Agent::title).collect();
        bail!("only {} has a status line; leave out --status-line", able.join(" or "));
    }
    ensure!(
        !options.instant || planpin_agents::of(options.agent).setup().module.is_some(),
        "{} cannot compact instantly; leave out --instant",
        options.agent.title()
    );
    ensure!(
        site.shim.is_file(),
        "{} is missing; build both programs with `cargo install --locked --path daemon`",
        site.shim.display()
    );
    let mut lines = set_up_agent(site, options)?;
    if options.service {
        lines.extend(service::install(site));
    }
    Ok(lines)
}

fn has_status_line(agent: Agent) -> bool {
    let settings = &planpin_agents::of(agent).setup().settings;
    settings.as_ref().is_some_and(|spec| spec.status_line.is_some())
}

fn set_up_agent(site: &Site, options: &Options) -> Result<Vec<String>> {
    let Options { agent, scope, .. } = *options;
    let setup = planpin_agents::of(agent).setup();
    let shim = site::path_text(&site.shim)?;
    let Release { version, finding } = Release::ask(site, agent);
    if let Some(too_old) = finding.as_ref().filter(|finding| !finding.ok) {
        bail!("{too_old}. No settings were changed");
    }
    let mut outcome = match site.settings_path(agent, scope) {
        Some(path) => register(site, options, &path, version, &shim)?,
        None => Outcome::default(),
    };
    for file in own_files::of(site, agent, scope) {
        let (has_changed, line) = file.write(site, &shim)?;
        outcome.has_changed |= has_changed;
        outcome.lines.push(line);
    }
    if let Some(placed) = placed_mod::of(site, agent, scope) {
        outcome.lines.extend(placed.set_up(site, version, options.with_mod)?);
    }
    if options.instant {
        outcome.lines.push(instant_mode::set(site, scope)?);
    }

    let Outcome { mut lines, warnings, has_changed } = outcome;
    lines.extend(finding.map(|finding| format!("{finding}.")));
    lines.extend(warnings);
    if has_changed {
        lines.extend(setup.after_change.map(str::to_owned));
        let is_local = setup.settings.as_ref().is_some_and(|spec| spec.project_file_is_local);
        if scope == Scope::Project && !is_local {
            lines.push(
                "That file now holds a path on this machine, so do not commit it.".to_owned(),
            );
        }
    }
    Ok(lines)
}

fn register(
    site: &Site,
    options: &Options,
    path: &Path,
    version: Version,
    shim: &str,
) -> Result<Outcome> {
    let agent = options.agent;
    let mut file = SettingsFile::open(site, path, agent)?;
    let settings = &mut file.settings;
    let before = settings.text();
    let was_registered = !settings.our_hooks().is_empty();
    settings
        .register(version, shim, &mut file.receipt.filled)
        .with_context(|| cannot_edit(path))?;

    let has_changed = settings.text() != before;
    let count = text::count(settings.our_hooks().len(), "hook");
    let hooks = format!("{count} for {} in {}", agent.title(), path.display());
    let mut lines = vec![if !has_changed {
        format!("Already registered, so unchanged: {hooks}.")
    } else if was_registered {
        format!("Updated {hooks}.")
    } else {
        format!("Registered {hooks}.")
    }];
    if options.status_line || settings.status_line().is_ours() {
        let said = set_status_line(site, options, &mut file, shim);
        lines.push(said.with_context(|| cannot_edit(path))?);
    }
    let found = [
        obstacles::switch(path, &file.settings),
        obstacles::comments(path, &file.settings),
        obstacles::policy(site, agent),
    ];
    let problems = found.iter().flatten().filter(|finding| !finding.ok);
    let warnings = problems.map(|problem| format!("Warning: {problem}")).collect();
    file.save()?;
    Ok(Outcome { lines, warnings, has_changed })
}

fn set_status_line(
    site: &Site,
    options: &Options,
    file: &mut SettingsFile,
    shim: &str,
) -> Result<String> {
    let all = loaded::readable(site.settings_paths(options.agent), options.agent);
    // A project's status line would hide the user's own, which is as bad as replacing it.
    let would_hide = options.scope == Scope::Project
        && all.iter().any(|other| other.settings.status_line() == StatusLine::Theirs);
    let found = file.settings.status_line();
    if found == StatusLine::Theirs || (found == StatusLine::Absent && would_hide) {
        return Ok(format!(
            "Kept your own status line. To show ours in it, have it pipe its input to: {}",
            handler::status_line_command(shim)
        ));
    }
    let before = file.settings.text();
    file.settings.set_status_line(shim, &mut file.receipt.filled)?;
    let said = if file.settings.text() == before {
        "The status line is already set."
    } else if found.is_ours() {
        "Updated the status line."
    } else {
        "Set the status line."
    };
    Ok(said.to_owned())
}
