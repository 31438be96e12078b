//! How Claude Code is set up, checked and started.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{delivery, mod_files};
use crate::setup::{
    CommandForm, ConfigFolder, DeliveryCheck, Instructions, Launch, OffSwitch, Plugin, Policy,
    Protected, ScopedPath, SettingsSpec, Setup, SharedInstructions, StatusLineSpec, TimeUnit,
};
use crate::version::Version;

const PROJECT_SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const NO_HOOKS: &str = "disableAllHooks";

/// Where an administrator puts the policy, from the system's root.
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "etc/claude-code"
};

pub const SETUP: Setup = Setup {
    folder: ConfigFolder {
        below_home: ".claude",
        variable: "CLAUDE_CONFIG_DIR",
        below_variable: "",
    },
    settings: Some(SettingsSpec {
        path: ScopedPath { user: "settings.json", project: LOCAL_SETTINGS },
        project_file_is_local: true,
        also_read: Some(PROJECT_SETTINGS),
        command: CommandForm::Direct,
        timeout_unit: TimeUnit::Seconds,
        reads_comments: false,
        merges_repeats: true,
        off_switch: Some(OffSwitch { name: NO_HOOKS, off: true }),
        status_line: Some(StatusLineSpec { key: "statusLine", refresh_key: "refreshInterval" }),
        plugin: Some(Plugin { is_enabled: enables_plugin, project_settings }),
        policy: Some(Policy {
            files: policy_files,
            no_hooks: NO_HOOKS,
            only_its_hooks: "allowManagedHooksOnly",
        }),
    }),
    own_files: &[],
    module: Some(mod_files::MOD),
    // The oldest that is tested. Version 2.1.197 gives hooks no `CLAUDE_PID`, so a handoff does not
    // cross a /clear there.
    minimum: Some(Version(2, 1, 248)),
    after_change: None,
    instructions: Instructions {
        own: &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
        has_imports: true,
        shared: SharedInstructions::Fallback { also_at: &[".claude/AGENTS.md"] },
    },
    protected: Some(Protected {
        folder: ".claude",
        warning: "Claude Code protects .claude/, so the agent's edits to this plan need your \
                  approval, and fail in unattended runs. Moving it to PLAN.md at the root avoids that.",
    }),
    launch: Launch { program: "claude", arguments: &[], model_flag: "--model" },
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    shell_variable: None,
    delivery: Some(DeliveryCheck {
        check: delivery::check,
        fix: "Start `claude --debug`, whose log says why a hook's output was dropped.",
    }),
};

fn enables_plugin(settings: &Value) -> Option<bool> {
    let plugins = settings["enabledPlugins"].as_object()?;
    let (_, is_enabled) =
        plugins.iter().find(|(id, _)| id.starts_with("planpin@") && *id != mod_files::ID)?;
    is_enabled.as_bool()
}

fn project_settings(folder: &Path) -> Vec<PathBuf> {
    let mut paths = vec![folder.join(PROJECT_SETTINGS), folder.join(LOCAL_SETTINGS)];
    // From a subfolder, the client still loads the root's local settings, and only those.
    if let Some(root) = folder.ancestors().find(|folder| folder.join(".git").exists())
        && root != folder
    {
        paths.push(root.join(LOCAL_SETTINGS));
    }
    paths
}

fn policy_files(system_root: &Path, config_folder: &Path) -> Vec<PathBuf> {
    let managed = system_root.join(MANAGED_FOLDER);
    let entries = std::fs::read_dir(managed.join("managed-settings.d"));
    let mut paths: Vec<_> = entries.into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths.sort();
    paths.insert(0, managed.join("managed-settings.json"));
    // The client keeps its copy of a policy from the organisation's server here.
    paths.push(config_folder.join("remote-settings.json"));
    paths
}
