//! Reading back what is set up, for `planpin doctor` and for the plugin. Nothing here writes.

use std::fmt;
use std::path::{Path, PathBuf};

use planpin_agents::hooks::HookSpec;
use planpin_agents::version::Version;
use planpin_proto::Agent;
use serde_json::Value;

use super::hooks::{self, SHIM_NAME};
use super::settings::{Entry, Settings, StatusLine};
use super::version::Client;
use super::{Site, concerns_us, load, registered, service};

/// One thing that doctor checked.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    pub ok: bool,
    /// Nothing is wrong, but the user should know of it.
    pub is_note: bool,
    pub text: String,
    pub fix: Option<String>,
}

impl Finding {
    pub fn ok(text: impl Into<String>) -> Self {
        Self { ok: true, is_note: false, text: text.into(), fix: None }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self { is_note: true, ..Self::ok(text) }
    }

    pub fn problem(text: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { ok: false, is_note: false, text: text.into(), fix: Some(fix.into()) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.text)?;
        self.fix.iter().try_for_each(|fix| write!(formatter, "; {fix}"))
    }
}

/// Checks the hooks of each agent that has them, and the service.
pub fn inspect(site: &Site) -> Vec<Finding> {
    let mut findings: Vec<_> = Agent::ALL.iter().flat_map(|&agent| of_agent(site, agent)).collect();
    if findings.is_empty() {
        findings.push(Finding::problem("No hooks are registered", "run `planpin install`"));
    }
    findings.push(service::inspect(site));
    findings
}

/// Whether Claude Code's settings will run a shim, so that the plugin's hook should stay silent.
///
/// `project_dir` is the folder in which the session started.
pub fn settings_register_shim(claude_dir: &Path, project_dir: Option<&Path>) -> bool {
    let answers = |path: PathBuf| {
        let Some(settings) = registered(&path, Agent::Claude) else { return false };
        // An entry left behind by a deleted program must not silence the plugin too.
        let runs = |entry: &Entry| entry.event == "SessionStart" && !is_gone(&entry.shim);
        settings.first_comment_line().is_none() && settings.entries().iter().any(runs)
    };
    let in_project = |folder: &Path| {
        // From a subfolder, the client still loads the root's local settings, and only those.
        let root = folder.ancestors().find(|folder| folder.join(".git").exists());
        let local = |folder: &Path| answers(folder.join(".claude/settings.local.json"));
        answers(folder.join(".claude/settings.json"))
            || local(folder)
            || root.is_some_and(|root| root != folder && local(root))
    };
    answers(claude_dir.join("settings.json")) || project_dir.is_some_and(in_project)
}

/// What in one file keeps the agent from running hooks.
pub fn obstacles(path: &Path, settings: &Settings, agent: Agent) -> Vec<Finding> {
    let switch = switch(path, settings, agent).filter(|finding| !finding.ok);
    switch.into_iter().chain(comments(path, settings, agent)).collect()
}

/// What in an organisation's policy keeps the agent from running our hooks.
pub fn policy_obstacle(site: &Site, agent: Agent) -> Option<Finding> {
    let policy = readable(site.policy_paths(agent), agent);
    let is_in_policy = runs_ours(&policy);
    let obstacle = |name: &str| {
        let mut last_first = policy.iter().rev();
        let source = last_first.find(|source| source.settings.value()[name].is_boolean())?;
        let (title, path) = (agent.title(), source.path.display());
        (source.settings.value()[name] == true).then(|| {
            Finding::problem(
                format!("{title}: {path} sets {name} to true, so planpin's hooks do not run"),
                "ask your administrator to allow them",
            )
        })
    };
    match obstacle("disableAllHooks") {
        None if !is_in_policy => obstacle("allowManagedHooksOnly"),
        found => found,
    }
}

/// Whether the agent has our hooks, in its settings or from the plugin.
pub fn is_set_up(site: &Site, agent: Agent) -> bool {
    runs_ours(&readable(site.settings_paths(agent), agent))
}

/// A settings file that could be read.
struct Source {
    path: PathBuf,
    settings: Settings,
}

fn readable(paths: Vec<PathBuf>, agent: Agent) -> Vec<Source> {
    let sources = paths.into_iter();
    sources.filter_map(|path| Some(Source { settings: load(&path, agent).ok()?, path })).collect()
}

fn runs_ours(sources: &[Source]) -> bool {
    sources.iter().any(|source| source.settings.has_ours()) || enables_plugin(sources)
}

fn of_agent(site: &Site, agent: Agent) -> Vec<Finding> {
    let (mut sources, mut findings) = (Vec::new(), Vec::new());
    for path in site.settings_paths(agent) {
        match load(&path, agent) {
            Ok(settings) => sources.push(Source { path, settings }),
            Err(fault) if concerns_us(&path, agent) => {
                findings.push(Finding::problem(format!("{fault:#}"), "correct that file"));
            }
            Err(_) => {}
        }
    }
    let ours: Vec<_> = sources.iter().filter(|source| source.settings.has_ours()).collect();
    let has_plugin = agent == Agent::Claude && enables_plugin(&sources);
    if ours.is_empty() && !has_plugin {
        return findings;
    }
    let Client { version, finding } = Client::ask(site, agent);
    let is_supported = finding.as_ref().is_none_or(|finding| finding.ok);
    findings.extend(finding);
    if !is_supported {
        return findings;
    }
    findings.extend(ours.iter().map(|source| of_file(site, source, agent, version, has_plugin)));
    findings.extend(policy_obstacle(site, agent));
    findings.extend(ours.iter().filter_map(|s| comments(&s.path, &s.settings, agent)));
    findings.extend(across_files(&ours, agent));
    findings.extend(has_plugin.then(|| of_plugin(site)));
    let deciding = sources.iter().rev().find_map(|s| switch(&s.path, &s.settings, agent));
    findings.extend(deciding.filter(|finding| !finding.ok));
    findings
}

fn of_file(
    site: &Site,
    source: &Source,
    agent: Agent,
    version: Version,
    has_plugin: bool,
) -> Finding {
    let (title, path, entries) = (agent.title(), source.path.display(), source.settings.entries());
    let mut shims: Vec<_> = entries.iter().map(|entry| entry.shim.clone()).collect();
    if let StatusLine::Ours { shim } = source.settings.status_line() {
        shims.push(shim);
    }
    let events_with = |wrong: fn(usize) -> bool| {
        let count = |hook| entries.iter().filter(|entry| entry.serves(hook)).count();
        let hooks = hooks::known_to(agent, version).into_iter().filter(|hook| wrong(count(hook)));
        hooks.map(|hook| hook.event).collect::<Vec<_>>().join(", ")
    };
    let (missing, repeated) = (events_with(|count| count == 0), events_with(|count| count > 1));
    let is_registered = |hook: &&HookSpec| entries.iter().any(|entry| entry.event == hook.event);
    let unknown = hooks::of(agent).iter().filter(is_registered).find(|hook| hook.since > version);

    let fault = if let Some(shim) = shims.iter().find(|shim| is_gone(shim)) {
        format!("runs {shim}, which does not exist")
    } else if let Some(shim) = shims.iter().find(|shim| is_another_copy(site, shim)) {
        format!("runs {shim}, which is not the shim beside this program")
    } else if let Some(hook) = unknown {
        format!("has a hook for {}, which version {version} rejects", hook.event)
    } else if source.settings.status_line_stands_still() {
        "has a status line with no refreshInterval, so its countdown stands still".to_owned()
    } else if entries.is_empty() && has_plugin {
        return Finding::ok(format!("{title}: the status line is set in {path}"));
    } else if !missing.is_empty() {
        format!("has no hook for {missing}")
    } else if !repeated.is_empty() {
        format!("has more than one hook for {repeated}")
    } else {
        return Finding::ok(format!("{title}: every hook is registered once in {path}"));
    };
    Finding::problem(format!("{title}: {path} {fault}"), fix(site, &source.path, agent))
}

/// Claude Code and Gemini run a command once however many files name it. Codex runs each.
fn across_files(sources: &[&Source], agent: Agent) -> Option<Finding> {
    let first_shim = |source: &&Source| {
        Some((source.path.display().to_string(), source.settings.entries().pop()?.shim))
    };
    let mut shims = sources.iter().filter_map(first_shim);
    let (first, shim) = shims.next()?;
    let (second, _) = shims.find(|(_, other)| agent == Agent::Codex || *other != shim)?;
    Some(Finding::problem(
        format!("{}: hooks run twice, from {first} and from {second}", agent.title()),
        format!("run `planpin uninstall --project --agent {}`", agent.name()),
    ))
}

fn enables_plugin(sources: &[Source]) -> bool {
    let choice = |source: &Source| {
        let plugins = source.settings.value()["enabledPlugins"].as_object()?;
        plugins.iter().find(|(name, _)| name.starts_with("planpin@"))?.1.as_bool()
    };
    sources.iter().rev().find_map(choice).unwrap_or(false)
}

fn of_plugin(site: &Site) -> Finding {
    match site.find_program(SHIM_NAME) {
        Some(shim) => Finding::ok(format!("Claude Code: the plugin runs {}", shim.display())),
        None => Finding::problem(
            format!("Claude Code: the plugin is enabled, but {SHIM_NAME} is not on PATH"),
            format!("add {} to PATH", site.shim.parent().unwrap_or(&site.shim).display()),
        ),
    }
}

/// The agent's switch for all hooks, if this file sets it either way.
fn switch(path: &Path, settings: &Settings, agent: Agent) -> Option<Finding> {
    let (name, off) = match agent {
        Agent::Claude => ("disableAllHooks", true),
        Agent::Gemini => ("hooksConfig.enabled", false),
        Agent::Codex => return None,
    };
    let value = name.split('.').try_fold(settings.value(), Value::get)?.as_bool()?;
    let text = format!("{}: {} sets {name} to {value}", agent.title(), path.display());
    Some(match value == off {
        true => Finding::problem(format!("{text}, so no hook runs"), "remove that setting"),
        false => Finding::ok(text),
    })
}

/// Of the three agents, only Gemini reads comments.
fn comments(path: &Path, settings: &Settings, agent: Agent) -> Option<Finding> {
    let line = settings.first_comment_line().filter(|_| agent != Agent::Gemini)?;
    let (title, path) = (agent.title(), path.display());
    let text = format!("{title} ignores a file with comments, and {path} has one on line {line}");
    Some(Finding::problem(text, "remove the comments"))
}

fn fix(site: &Site, path: &Path, agent: Agent) -> String {
    let Some(project) = [false, true].into_iter().find(|&p| site.settings_path(agent, p) == path)
    else {
        return "edit that file, which planpin does not write".to_owned();
    };
    let scope = if project { " --project" } else { "" };
    match agent {
        Agent::Claude => format!("run `planpin install{scope}`"),
        _ => format!("run `planpin install{scope} --agent {}`", agent.name()),
    }
}

/// A name that the agent completes, from `PATH` or a variable, cannot be judged from here.
fn is_gone(shim: &str) -> bool {
    Path::new(shim).is_absolute() && !Path::new(shim).is_file()
}

fn is_another_copy(site: &Site, shim: &str) -> bool {
    let shim = Path::new(shim);
    shim.is_absolute() && shim.canonicalize().ok() != site.shim.canonicalize().ok()
}
