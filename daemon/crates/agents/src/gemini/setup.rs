//! How Gemini CLI is set up and started.

use crate::setup::{
    CommandForm, ConfigFolder, Instructions, Launch, OffSwitch, ScopedPath, SettingsSpec, Setup,
    SharedInstructions, TimeUnit,
};

pub const SETUP: Setup = Setup {
    settings: Some(SettingsSpec {
        path: ScopedPath { user: "settings.json", project: ".gemini/settings.json" },
        project_file_is_local: false,
        also_read: None,
        command: CommandForm::Shell,
        timeout_unit: TimeUnit::Milliseconds,
        reads_comments: true,
        merges_repeats: true,
        off_switch: Some(OffSwitch { name: "hooksConfig.enabled", off: false }),
        status_line: None,
        plugin: None,
        policy: None,
    }),
    shell_variable: Some("GEMINI_CLI"),
    ..Setup::new(
        ConfigFolder {
            below_home: ".gemini",
            variable: "GEMINI_CLI_HOME",
            below_variable: ".gemini",
        },
        Instructions { own: &["GEMINI.md"], has_imports: true, shared: SharedInstructions::Never },
        Launch { program: "gemini", arguments: &[], model_flag: "--model" },
    )
};
