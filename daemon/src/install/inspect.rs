//! Reading back what is set up, for `planpin doctor`. Nothing here writes.

use std::path::Path;

use planpin_agents::version::Version;
use planpin_proto::Agent;

use super::finding::Finding;
use super::handler::{self, SHIM_NAME};
use super::loaded::{self, LoadedFile};
use super::release::Release;
use super::settings::{AgentSettings, StatusLine};
use super::site::{Scope, Site};
use super::{obstacles, own_files, placed_mod, service};

/// Checks the hooks of each agent that has them, and the service.
pub fn inspect(site: &Site, needs_mod: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    for agent in Agent::ALL {
        findings.extend(of_settings(site, agent, needs_mod));
        findings.extend(of_own_files(site, agent));
    }
    if findings.is_empty() {
        findings.push(Finding::problem("No hooks are registered", "run `planpin install`"));
    }
    findings.push(service::inspect(site));
    findings
}

/// Whether the agent has our hooks: in its settings, from the plugin, or in a file of ours.
pub fn is_set_up(site: &Site, agent: Agent) -> bool {
    loaded::run_ours(&loaded::readable(site.settings_paths(agent), agent))
        || !of_own_files(site, agent).is_empty()
}

fn of_own_files(site: &Site, agent: Agent) -> Vec<Finding> {
    let [user, project] = Scope::BOTH.map(|scope| own_files::of(site, agent, scope));
    let mut findings: Vec<_> =
        user.iter().chain(&project).filter_map(|file| file.inspect(site)).collect();
    // With no settings, these files are the hooks.
    if planpin_agents::of(agent).setup().settings.is_none()
        && let Some((first, second)) = user.first().zip(project.first())
        && first.is_installed()
        && second.is_installed()
    {
        findings.push(runs_twice(agent, &first.path, &second.path));
    }
    findings
}

fn of_settings(site: &Site, agent: Agent, needs_mod: bool) -> Vec<Finding> {
    let (mut files, mut findings) = (Vec::new(), Vec::new());
    for path in site.settings_paths(agent) {
        match loaded::load(&path, agent) {
            Ok(settings) => files.push(LoadedFile { path, settings }),
            Err(fault) if loaded::concerns_us(&path, agent) => {
                findings.push(Finding::problem(format!("{fault:#}"), "correct that file"));
            }
            Err(_) => {}
        }
    }
    if !loaded::run_ours(&files) {
        return findings;
    }
    let Release { version, finding } = Release::ask(site, agent);
    let is_supported = finding.as_ref().is_none_or(|finding| finding.ok);
    findings.extend(finding);
    if !is_supported {
        return findings;
    }
    let ours: Vec<_> = files.iter().filter(|file| file.settings.has_ours()).collect();
    let has_plugin = loaded::enable_plugin(&files);
    findings.extend(ours.iter().map(|file| of_file(site, file, version, has_plugin)));
    findings.extend(obstacles::policy(site, agent));
    findings.extend(ours.iter().filter_map(|file| obstacles::comments(&file.path, &file.settings)));
    findings.extend(across_files(&ours, agent));
    if has_plugin {
        findings.push(of_plugin(site, agent));
    }
    findings.extend(placed_mod::inspect(site, agent, version, needs_mod));
    let deciding =
        files.iter().rev().find_map(|file| obstacles::switch(&file.path, &file.settings));
    findings.extend(deciding.filter(|finding| !finding.ok));
    findings
}

fn of_file(site: &Site, file: &LoadedFile, version: Version, has_plugin: bool) -> Finding {
    let LoadedFile { settings, .. } = file;
    let (title, path, ours) = (settings.agent.title(), file.path.display(), settings.our_hooks());
    let mut shims: Vec<_> = ours.iter().map(|hook| hook.shim.clone()).collect();
    if let StatusLine::Ours { shim } = settings.status_line() {
        shims.push(shim);
    }
    let missing = events_with(settings, version, |count| count == 0);
    let repeated = events_with(settings, version, |count| count > 1);
    let mut table = planpin_agents::of(settings.agent).hooks().iter();
    let too_new =
        table.find(|spec| spec.since > version && ours.iter().any(|hook| hook.event == spec.event));

    let fault = if let Some(shim) = shims.iter().find(|shim| handler::is_gone(shim)) {
        format!("runs {shim}, which does not exist")
    } else if let Some(shim) = shims.iter().find(|shim| is_another_copy(site, shim)) {
        format!("runs {shim}, which is not the shim beside this program")
    } else if let Some(hook) = too_new {
        format!("has a hook for {}, which version {version} rejects", hook.event)
    } else if let Some(key) = settings.missing_refresh_key() {
        format!("has a status line with no {key}, so its countdown stands still")
    } else if ours.is_empty() && has_plugin {
        return Finding::ok(format!("{title}: the status line is set in {path}"));
    } else if !missing.is_empty() {
        format!("has no hook for {missing}")
    } else if !repeated.is_empty() {
        format!("has more than one hook for {repeated}")
    } else {
        return Finding::ok(format!("{title}: every hook is registered once in {path}"));
    };
    Finding::problem(format!("{title}: {path} {fault}"), fix(site, &file.path, settings.agent))
}

/// The events that have a wrong number of our hooks, as a list in prose.
fn events_with(settings: &AgentSettings, version: Version, is_wrong: fn(usize) -> bool) -> String {
    let ours = settings.our_hooks();
    let mut events = Vec::new();
    for spec in handler::known_to(settings.agent, version) {
        if is_wrong(ours.iter().filter(|hook| hook.serves(spec)).count()) {
            events.push(spec.event);
        }
    }
    events.join(", ")
}

fn across_files(files: &[&LoadedFile], agent: Agent) -> Option<Finding> {
    let mut shims =
        files.iter().filter_map(|file| Some((file, file.settings.our_hooks().pop()?.shim)));
    let (first, shim) = shims.next()?;
    let merges_repeats = first.settings.spec.merges_repeats;
    let (second, _) = shims.find(|(_, other)| !merges_repeats || *other != shim)?;
    Some(runs_twice(agent, &first.path, &second.path))
}

fn runs_twice(agent: Agent, first: &Path, second: &Path) -> Finding {
    let (first, second) = (first.display(), second.display());
    Finding::problem(
        format!("{}: hooks run twice, from {first} and from {second}", agent.title()),
        format!("run `planpin uninstall --project --agent {}`", agent.name()),
    )
}

fn of_plugin(site: &Site, agent: Agent) -> Finding {
    let title = agent.title();
    match site.find_program(SHIM_NAME) {
        Some(shim) => Finding::ok(format!("{title}: the plugin runs {}", shim.display())),
        None => Finding::problem(
            format!("{title}: the plugin is enabled, but {SHIM_NAME} is not on PATH"),
            format!("add {} to PATH", site.shim.parent().unwrap_or(&site.shim).display()),
        ),
    }
}

fn fix(site: &Site, path: &Path, agent: Agent) -> String {
    let mut scopes = Scope::BOTH.into_iter();
    match scopes.find(|scope| site.settings_path(agent, *scope).as_deref() == Some(path)) {
        Some(scope) => format!("run `{}`", scope.install_command(agent)),
        None => "edit that file, which planpin does not write".to_owned(),
    }
}

fn is_another_copy(site: &Site, shim: &str) -> bool {
    let shim = Path::new(shim);
    shim.is_absolute() && shim.canonicalize().ok() != site.shim.canonicalize().ok()
}
