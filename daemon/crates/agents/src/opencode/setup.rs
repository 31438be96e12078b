//! How OpenCode is set up and started.

use crate::setup::{
    ConfigFolder, Instructions, Launch, OwnFile, ScopedPath, Setup, SharedInstructions,
};

const BRIDGE: &str = include_str!("bridge.js");

pub const SETUP: Setup = Setup {
    own_files: &[OwnFile {
        noun: "plugin",
        path: ScopedPath { user: "plugins/planpin.js", project: ".opencode/plugins/planpin.js" },
        mark: "// Written by `planpin install",
        content: bridge,
    }],
    after_change: Some("OpenCode loads plugins when it starts, so restart it if it is running."),
    // The bridge sets it.
    session_variable: Some("PLANPIN_OPENCODE_SESSION"),
    ..Setup::new(
        ConfigFolder {
            below_home: ".config/opencode",
            variable: "XDG_CONFIG_HOME",
            below_variable: "opencode",
        },
        Instructions {
            own: &[],
            has_imports: false,
            shared: SharedInstructions::Always { or_else: &["CLAUDE.md"] },
        },
        Launch { program: "opencode", arguments: &[], model_flag: "--model" },
    )
};

fn bridge(shim: &str) -> String {
    BRIDGE.replacen("\"planpin-hook\"", &serde_json::Value::from(shim).to_string(), 1)
}
