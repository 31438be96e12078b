//! Which hooks each agent gets, how they are written, and how ours are told from other people's.

use std::path::Path;

use planpin_proto::Agent;
use serde::Serialize;
use serde_json::Value;

use planpin_agents::hooks::HookSpec;
use planpin_agents::version::Version;

pub const SHIM_NAME: &str = "planpin-hook";

/// How often the status line is redrawn while nothing happens, so that its countdown runs.
pub const REFRESH_SECONDS: u32 = 10;

/// The oldest Claude Code that is tested. Version 2.1.197 gives hooks no `CLAUDE_PID`, so a handoff
/// does not cross a /clear there.
const CLAUDE_MINIMUM: Version = Version(2, 1, 248);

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
    /// With this, even empty, Claude Code runs the command directly and not through a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<&'static str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u32>,
    #[serde(rename = "refreshInterval", skip_serializing_if = "Option::is_none")]
    refresh_interval: Option<u32>,
}

pub fn of(agent: Agent) -> &'static [HookSpec] {
    planpin_agents::of(agent).hooks()
}

pub fn known_to(agent: Agent, version: Version) -> Vec<&'static HookSpec> {
    of(agent).iter().filter(|hook| hook.since <= version).collect()
}

/// The oldest version that is supported, for an agent whose version matters.
pub fn minimum(agent: Agent) -> Option<Version> {
    (agent == Agent::Claude).then_some(CLAUDE_MINIMUM)
}

pub fn handler(hook: &HookSpec, agent: Agent, shim: &str) -> Handler {
    let (command, args) = match agent {
        Agent::Claude => (shim.to_owned(), Some(Vec::new())),
        _ => (format!("{} --agent {}", quote(shim), agent.name()), None),
    };
    let seconds = hook.timeout_seconds();
    let timeout = if agent == Agent::Gemini { seconds * 1000 } else { seconds };
    Handler { r#type: "command", command, args, timeout: Some(timeout), refresh_interval: None }
}

pub fn group(hook: &HookSpec, handler: Handler) -> Group {
    Group { matcher: hook.matcher, hooks: [handler] }
}

pub fn status_line(shim: &str) -> Handler {
    let command = format!("{} --status-line", quote(shim));
    Handler {
        r#type: "command",
        command,
        args: None,
        timeout: None,
        refresh_interval: Some(REFRESH_SECONDS),
    }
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

    /// A client drops a whole file for one unknown event, so later events have their own file.
    #[test]
    fn the_plugin_registers_the_same_hooks_as_install() {
        let as_plugin = |hook: &HookSpec| {
            let handler = handler(hook, Agent::Claude, SHIM_NAME);
            let group = group(hook, Handler { args: Some(vec!["--plugin"]), ..handler });
            (hook.event, json!([group]))
        };
        let files = [
            (Version::OLDEST, include_str!("../../../plugin/hooks/hooks.json")),
            (Version(2, 1, 251), include_str!("../../../plugin/hooks/model-switch.json")),
        ];
        for (since, shipped) in files {
            let hooks: Value =
                of(Agent::Claude).iter().filter(|it| it.since == since).map(as_plugin).collect();
            assert_eq!(serde_json::from_str::<Value>(shipped).unwrap(), json!({ "hooks": hooks }));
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
        for agent in Agent::ALL {
            let handler = json!(handler(&of(agent)[0], agent, shim));
            assert_eq!(shim_of(&handler).as_deref(), Some(shim));
        }
        assert_eq!(shim_of(&json!(status_line(shim))).as_deref(), Some(shim));
        assert!(!quote(shim).contains("$HOME") && !quote(shim).contains("${x}"));
    }
}
