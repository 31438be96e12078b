//! How an agent is set up, checked and started, as data. Each agent's folder fills in a [`Setup`].

use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use crate::version::Version;

pub struct Setup {
    pub folder: ConfigFolder,
    /// The user's own JSON files that take our hooks, if the agent is set up that way.
    pub settings: Option<SettingsSpec>,
    /// Files that planpin writes whole.
    pub own_files: &'static [OwnFile],
    /// The mod, if the agent can load one.
    pub module: Option<ModSpec>,
    /// The oldest version that is supported. Without one, the agent is not asked for its version.
    pub minimum: Option<Version>,
    /// What is left for the user to do after the hooks have changed.
    pub after_change: Option<&'static str>,
    pub instructions: Instructions,
    pub protected: Option<Protected>,
    pub launch: Launch,
    /// The variable that gives a session's id to the commands that the agent runs.
    pub session_variable: Option<&'static str>,
    /// For an agent that names no session to its commands: a variable that it sets for them.
    pub shell_variable: Option<&'static str>,
    pub delivery: Option<DeliveryCheck>,
}

impl Setup {
    /// What every agent must say. The rest is added with `..Setup::new(…)`.
    pub const fn new(folder: ConfigFolder, instructions: Instructions, launch: Launch) -> Self {
        Self {
            folder,
            settings: None,
            own_files: &[],
            module: None,
            minimum: None,
            after_change: None,
            instructions,
            protected: None,
            launch,
            session_variable: None,
            shell_variable: None,
            delivery: None,
        }
    }
}

/// Where the agent keeps the user's configuration.
pub struct ConfigFolder {
    pub below_home: &'static str,
    /// The variable that moves it.
    pub variable: &'static str,
    pub below_variable: &'static str,
}

impl ConfigFolder {
    pub fn locate(&self, home: &Path, variable: Option<&Path>) -> PathBuf {
        variable.map_or_else(|| home.join(self.below_home), |given| given.join(self.below_variable))
    }
}

/// A file's path for each scope of an install.
pub struct ScopedPath {
    /// Below the config folder.
    pub user: &'static str,
    /// Below the project's root.
    pub project: &'static str,
}

/// JSON files of the shape `{"hooks": {EVENT: [{"matcher": …, "hooks": [HANDLER]}]}}`.
pub struct SettingsSpec {
    pub path: ScopedPath,
    /// Whether the project's file is one that stays out of git by convention.
    pub project_file_is_local: bool,
    /// A project's file that the agent reads between the two, and that planpin never writes.
    pub also_read: Option<&'static str>,
    pub command: CommandForm,
    pub timeout_unit: TimeUnit,
    /// An agent that does not read comments ignores a file that has one.
    pub reads_comments: bool,
    /// Whether a command that several files name runs only once.
    pub merges_repeats: bool,
    pub off_switch: Option<OffSwitch>,
    pub status_line: Option<StatusLineSpec>,
    pub plugin: Option<Plugin>,
    pub policy: Option<Policy>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CommandForm {
    /// The shim's path with a list of `args`, which is run without a shell.
    Direct,
    /// One line for a POSIX shell.
    Shell,
}

#[derive(Clone, Copy)]
pub enum TimeUnit {
    Seconds,
    Milliseconds,
}

/// The setting that turns every hook off.
pub struct OffSwitch {
    /// Its keys, joined with dots.
    pub name: &'static str,
    pub off: bool,
}

pub struct StatusLineSpec {
    pub key: &'static str,
    /// The key inside it that has the line redrawn every so many seconds.
    pub refresh_key: &'static str,
}

/// A plugin that registers the same hooks as the settings do.
pub struct Plugin {
    /// Whether one settings file turns it on or off, if it says.
    pub is_enabled: fn(&Value) -> Option<bool>,
    /// The project's settings files that are loaded by a session which started in this folder.
    pub project_settings: fn(&Path) -> Vec<PathBuf>,
}

/// An organisation's settings, which override the user's.
pub struct Policy {
    /// The files, each overriding those before it.
    pub files: fn(system_root: &Path, config_folder: &Path) -> Vec<PathBuf>,
    /// The key that, when true, turns every hook off.
    pub no_hooks: &'static str,
    /// The key that, when true, leaves only the policy's own hooks.
    pub only_its_hooks: &'static str,
}

/// A file that holds nothing of the user's.
pub struct OwnFile {
    /// What messages call it, such as "plugin".
    pub noun: &'static str,
    pub path: ScopedPath,
    /// Text that is in every release's copy. A file without it is the user's, and is left alone.
    pub mark: &'static str,
    pub content: fn(shim: &str) -> String,
}

/// A folder of code that runs inside the agent.
pub struct ModSpec {
    pub folder: ScopedPath,
    /// The first version that can run it.
    pub since: Version,
    /// In the order to write them: `mark_file` first, and last the one that makes the agent load it.
    pub files: fn(shim: &str, planpin: &str) -> Vec<ModFile>,
    /// The folder is ours if this file in it holds `mark`.
    pub mark_file: &'static str,
    pub mark: &'static str,
    /// The files and folders that the agent adds to it.
    pub client_writes: &'static [&'static str],
    /// Whether one settings file turns it off.
    pub is_turned_off: fn(&Value) -> bool,
    /// The key of a policy that, when true, keeps it from running.
    pub forbidding_policy: &'static str,
}

pub struct ModFile {
    /// Below the mod's folder.
    pub path: &'static str,
    pub text: String,
}

/// The files in a project from which the agent takes its instructions.
pub struct Instructions {
    /// Those that are particular to it, the best place for new lines first.
    pub own: &'static [&'static str],
    /// Whether `@path` in them is replaced with that file.
    pub has_imports: bool,
    pub shared: SharedInstructions,
}

/// When the agent reads AGENTS.md.
pub enum SharedInstructions {
    /// `or_else` are other agents' files that it reads where there is none.
    Always {
        or_else: &'static [&'static str],
    },
    Never,
    /// Only where it finds none of its own files, here or in a folder above.
    Fallback {
        also_at: &'static [&'static str],
    },
}

/// A folder in which the agent is not free to edit.
pub struct Protected {
    pub folder: &'static str,
    /// What to say of a plan that is in it.
    pub warning: &'static str,
}

pub struct Launch {
    pub program: &'static str,
    /// They come before the user's own.
    pub arguments: &'static [&'static str],
    pub model_flag: &'static str,
}

/// How to tell from a transcript that a brief was passed on to the model.
pub struct DeliveryCheck {
    pub check: fn(transcript: &Path, sent: Timestamp) -> io::Result<Delivery>,
    /// What to do about a brief that was lost.
    pub fix: &'static str,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Delivery {
    Arrived,
    /// The model has replied since, and the transcript has no such brief.
    Lost,
    /// The transcript ends before the next reply, or this client records nothing that it attaches.
    Unknown,
}
