//! How Codex is set up and started.

use crate::setup::{
    CommandForm, ConfigFolder, Instructions, Launch, ScopedPath, SettingsSpec, Setup,
    SharedInstructions, TimeUnit,
};

pub const SETUP: Setup = Setup {
    settings: Some(SettingsSpec {
        path: ScopedPath { user: "hooks.json", project: ".codex/hooks.json" },
        project_file_is_local: false,
        also_read: None,
        command: CommandForm::Shell,
        timeout_unit: TimeUnit::Seconds,
        reads_comments: false,
        merges_repeats: false,
        off_switch: None,
        status_line: None,
        plugin: None,
        policy: None,
    }),
    session_variable: Some("CODEX_THREAD_ID"),
    after_change: Some("Codex skips a hook until you approve it: run /hooks in Codex."),
    ..Setup::new(
        ConfigFolder { below_home: ".codex", variable: "CODEX_HOME", below_variable: "" },
        Instructions {
            own: &["AGENTS.override.md"],
            has_imports: false,
            shared: SharedInstructions::Always { or_else: &[] },
        },
        // In the shared server, hooks have the variables of whichever terminal started it.
        Launch { program: "codex", arguments: &["--no-daemon"], model_flag: "--model" },
    )
};
