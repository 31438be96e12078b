//! How a hook is written in a settings file, and how ours are told from other people's.

use std::path::Path;

use planpin_agents::hooks::HookSpec;
use planpin_agents::setup::{CommandForm, SettingsSpec, TimeUnit};
use planpin_agents::version::Version;
use planpin_proto::Agent;
use serde::Serialize;
use serde_json::Value;

pub const SHIM_NAME: &str = "planpin-hook";

/// One item of an event's list in a settings file.
#[derive(Serialize)]
pub struct Group {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<&'static str>,
    hooks: [Handler; 1],
}

/// A command for the agent to run, as a hook or as the status line.
#[derive(Serialize)]
pub struct Handler {
    r#type: &'static str,
    pub command: String,
    /// With this, even empty, the agent runs the command directly and not through a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<&'static str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u32>,
    #[serde(rename = "additionalContextLimit", skip_serializing_if = "Option::is_none")]
    context_limit: Option<u32>,
}

impl Handler {
    pub fn for_hook(hook: &HookSpec, agent: Agent, spec: &SettingsSpec, shim: &str) -> Self {
        let (command, args) = match spec.command {
            CommandForm::Direct if agent == Agent::default() => (shim.to_owned(), Some(Vec::new())),
            CommandForm::Direct => (shim.to_owned(), Some(vec!["--agent", agent.name()])),
            CommandForm::Shell => (format!("{} --agent {}", quote(shim), agent.name()), None),
        };
        let timeout = match spec.timeout_unit {
            TimeUnit::Seconds => hook.timeout_seconds(agent),
            TimeUnit::Milliseconds => hook.timeout_seconds(agent) * 1000,
        };
        Self {
            r#type: "command",
            command,
            args,
            timeout: Some(timeout),
            context_limit: hook.context_limit,
        }
    }

    pub fn for_status_line(shim: &str) -> Self {
        Self {
            r#type: "command",
            command: status_line_command(shim),
            args: None,
            timeout: None,
            context_limit: None,
        }
    }

    pub fn in_group(self, hook: &HookSpec) -> Group {
        Group { matcher: hook.matcher, hooks: [self] }
    }
}

pub fn known_to(agent: Agent, version: Version) -> Vec<&'static HookSpec> {
    planpin_agents::of(agent).hooks().iter().filter(|hook| hook.since <= version).collect()
}

pub fn status_line_command(shim: &str) -> String {
    format!("{} --status-line", quote(shim))
}

/// A name that the agent completes, from `PATH` or a variable, cannot be judged from here.
pub fn is_gone(shim: &str) -> bool {
    Path::new(shim).is_absolute() && !Path::new(shim).is_file()
}

/// The shim that a handler runs, if running a shim is all that it does.
///
/// A command that wraps the shim, or pipes it somewhere, was written by the user and is theirs.
pub fn shim_of(handler: &Value) -> Option<String> {
    let command = handler["command"].as_str()?;
    let program = if handler["args"].is_array() {
        command.to_owned()
    } else {
        let words = shlex::split(command)?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words[..] {
            [program] | [program, "--status-line" | "--plugin"] => program.to_owned(),
            [program, "--agent", name] if Agent::ALL.iter().any(|a| a.name() == name) => {
                program.to_owned()
            }
            _ => return None,
        }
    };
    // shlex reads `lint;/bin/planpin-hook` as one word, but unquoted it is two commands.
    let is_quoted = handler["args"].is_array() || !command.starts_with(&program);
    if !is_quoted && program.contains([';', '&', '|', '>']) {
        return None;
    }
    let name = Path::new(&program).file_name()?.to_str()?;
    (name.trim_end_matches(".exe") == SHIM_NAME).then_some(program)
}

/// `word` for a POSIX shell.
///
/// Gemini expands `$NAME` in its settings before a shell sees them, so a quote follows each `$`.
fn quote(word: &str) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    word.split_inclusive('$').flat_map(|piece| quoter.quote(piece)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn of(agent: Agent) -> &'static [HookSpec] {
        planpin_agents::of(agent).hooks()
    }

    fn handler(hook: &HookSpec, agent: Agent, shim: &str) -> Handler {
        let spec = planpin_agents::of(agent).setup().settings.as_ref().unwrap();
        Handler::for_hook(hook, agent, spec, shim)
    }

    /// A client drops a whole file for one unknown event, so later events have their own file.
    #[test]
    fn the_plugin_registers_the_same_hooks_as_install() {
        let as_plugin = |hook: &HookSpec| {
            let handler = handler(hook, Agent::Claude, SHIM_NAME);
            let group = Handler { args: Some(vec!["--plugin"]), ..handler }.in_group(hook);
            (hook.event, json!([group]))
        };
        let files = [
            (Version::OLDEST, include_str!("../../../plugin/hooks/hooks.json")),
            (Version(2, 1, 251), include_str!("../../../plugin/hooks/model-switch.json")),
        ];
        for (since, shipped) in files {
            let hooks: Value =
                of(Agent::Claude).iter().filter(|it| it.since == since).map(as_plugin).collect();
            assert_eq!(serde_json::from_str::<Value>(shipped).unwrap()["hooks"], hooks);
        }
        assert!(
            of(Agent::Claude)
                .iter()
                .all(|hook| files.iter().any(|(since, _)| *since == hook.since))
        );
    }

    #[test]
    fn the_plugin_has_the_version_of_the_programs() {
        let manifest = include_str!("../../../plugin/.claude-plugin/plugin.json");
        let manifest: Value = serde_json::from_str(manifest).unwrap();
        assert_eq!(manifest["version"], planpin_proto::VERSION);
    }

    #[test]
    fn a_command_that_does_more_than_run_the_shim_is_the_users() {
        let theirs = [
            "echo planpin-hook",
            "/bin/my-planpin-hook",
            "/planpin-hook/run",
            "planpin-hook --status-line | cut -c-40",
            "planpin-hook --agent codex;lint",
            "lint;/bin/planpin-hook",
            "lint&&/bin/planpin-hook",
            "PLANPIN_PLAN=x planpin-hook",
        ];
        for command in theirs {
            assert_eq!(shim_of(&json!({ "command": command })), None, "{command}");
        }
    }

    #[test]
    fn any_path_is_recognised_again_and_shows_gemini_no_variable() {
        let shim = r#"/it's a "$HOME" ${x} 100%; \ é/planpin-hook"#;
        for agent in [Agent::Claude, Agent::Codex, Agent::Gemini] {
            let handler = json!(handler(&of(agent)[0], agent, shim));
            assert_eq!(shim_of(&handler).as_deref(), Some(shim));
        }
        assert_eq!(shim_of(&json!(Handler::for_status_line(shim))).as_deref(), Some(shim));
        assert!(!quote(shim).contains("$HOME") && !quote(shim).contains("${x}"));
    }
}
