//! How Copilot CLI is set up and started.

use planpin_proto::Agent;
use serde_json::{Value, json};

use super::hooks::HOOKS;
use crate::hooks::HookSpec;
use crate::setup::{
    ConfigFolder, Instructions, Launch, OwnFile, ScopedPath, Setup, SharedInstructions,
};

pub const SETUP: Setup = Setup {
    own_files: &[OwnFile {
        noun: "hooks file",
        path: ScopedPath { user: "hooks/planpin.json", project: ".github/hooks/planpin.json" },
        mark: "Written by `planpin install",
        content: hooks_file,
    }],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    ..Setup::new(
        ConfigFolder { below_home: ".copilot", variable: "COPILOT_HOME", below_variable: "" },
        Instructions {
            own: &[],
            has_imports: false,
            shared: SharedInstructions::Always { or_else: &["CLAUDE.md", "GEMINI.md"] },
        },
        Launch { program: "copilot", arguments: &[], model_flag: "--model" },
    )
};

fn hooks_file(shim: &str) -> String {
    let hooks: Value = HOOKS.iter().map(|hook| (hook.event, handlers(hook, shim))).collect();
    let description = "Written by `planpin install --agent copilot`, which replaces any edits.";
    format!("{:#}\n", json!({ "version": 1, "description": description, "hooks": hooks }))
}

/// With `exec`, no shell is started.
fn handlers(hook: &HookSpec, shim: &str) -> Value {
    json!([{
        "type": "command",
        "exec": shim,
        "args": ["--agent", Agent::Copilot.name()],
        "timeoutSec": hook.timeout_seconds(Agent::Copilot),
    }])
}
