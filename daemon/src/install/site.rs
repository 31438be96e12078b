//! Where things are for this user: the agents' folders, our programs and the service manager.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use planpin_proto::{Agent, Dirs, vars};

use super::hooks::SHIM_NAME;
use super::service::Manager;

const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// All that install, uninstall and doctor take from the environment. Every path is absolute.
#[derive(Clone, Debug)]
pub struct Site {
    pub home: PathBuf,
    pub claude_dir: PathBuf,
    /// Where an administrator puts Claude Code's policy.
    pub managed_dir: PathBuf,
    pub codex_dir: PathBuf,
    pub gemini_dir: PathBuf,
    pub config_home: PathBuf,
    pub state_home: PathBuf,
    /// The worktree's root, or the working directory outside a repository.
    pub project: PathBuf,
    pub planpin: PathBuf,
    pub shim: PathBuf,
    /// The socket, unless it is the usual one in systemd's runtime folder.
    pub socket: Option<PathBuf>,
    /// Those of the variables that choose git's config files which are set.
    pub git_variables: Vec<(&'static str, String)>,
    /// The folders of `PATH`.
    pub search_path: Vec<PathBuf>,
    /// The service manager that this platform would have.
    pub manager: Option<Manager>,
}

impl Site {
    pub fn from_env(project: &Path) -> Result<Self> {
        let given = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
        let Dirs { home, config, state } =
            Dirs::from_env().context("cannot find your home folder; set HOME")?;
        let parent = |ours: PathBuf| ours.parent().map(Path::to_owned).unwrap_or_default();
        let git_variable = |&name| Some((name, env::var(name).ok().filter(|v| !v.is_empty())?));
        let planpin = env::current_exe().context("cannot find the running program")?;
        // macOS reports the link that was run, and the shim lies beside the program itself.
        let planpin = if cfg!(unix) { planpin.canonicalize()? } else { planpin };
        let search_path = env::var_os("PATH").unwrap_or_default();
        Ok(Self {
            claude_dir: given("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
            managed_dir: MANAGED_DIR.into(),
            codex_dir: given("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            gemini_dir: given("GEMINI_CLI_HOME").as_ref().unwrap_or(&home).join(".gemini"),
            config_home: parent(config),
            state_home: parent(state),
            project: std::path::absolute(project)?,
            shim: planpin.with_file_name(executable(SHIM_NAME)),
            #[cfg(target_os = "macos")]
            socket: Some(Dirs::socket()),
            #[cfg(not(target_os = "macos"))]
            socket: given("PLANPIN_SOCKET"),
            git_variables: vars::GIT_CONFIG.iter().filter_map(git_variable).collect(),
            search_path: env::split_paths(&search_path).filter(|dir| dir.is_absolute()).collect(),
            manager: Manager::of_platform(),
            planpin,
            home,
        })
    }

    /// The file that install edits.
    pub fn settings_path(&self, agent: Agent, project: bool) -> PathBuf {
        match (agent, project) {
            (Agent::Claude, false) => self.claude_dir.join("settings.json"),
            (Agent::Claude, true) => self.project.join(".claude/settings.local.json"),
            (Agent::Codex, false) => self.codex_dir.join("hooks.json"),
            (Agent::Codex, true) => self.project.join(".codex/hooks.json"),
            (Agent::Gemini, false) => self.gemini_dir.join("settings.json"),
            (Agent::Gemini, true) => self.project.join(".gemini/settings.json"),
        }
    }

    /// The files that the agent reads here, each overriding those before it.
    pub(super) fn settings_paths(&self, agent: Agent) -> Vec<PathBuf> {
        let mut paths = vec![self.settings_path(agent, false)];
        paths.extend((agent == Agent::Claude).then(|| self.project.join(".claude/settings.json")));
        paths.push(self.settings_path(agent, true));
        // In the home folder, the project's file is the user's.
        paths.dedup();
        paths
    }

    /// The files of an organisation's policy for the agent, each overriding those before it.
    pub(super) fn policy_paths(&self, agent: Agent) -> Vec<PathBuf> {
        if agent != Agent::Claude {
            return Vec::new();
        }
        let entries = std::fs::read_dir(self.managed_dir.join("managed-settings.d"));
        let mut paths: Vec<_> =
            entries.into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
        paths.sort();
        paths.insert(0, self.managed_dir.join("managed-settings.json"));
        // The client keeps its copy of a policy from the organisation's server here.
        paths.push(self.claude_dir.join("remote-settings.json"));
        paths
    }

    pub(super) fn find_program(&self, name: &str) -> Option<PathBuf> {
        let name = executable(name);
        self.search_path.iter().map(|folder| folder.join(&name)).find(|path| path.is_file())
    }
}

/// A path as settings and service files can hold it.
pub fn path_text(path: &Path) -> Result<String> {
    let text = path.to_str().filter(|text| !text.contains(char::is_control));
    let text = text.with_context(|| {
        format!("{path:?} is not plain text, so it cannot go in a settings file; rename it")
    })?;
    // Windows takes either separator, and a shell there would eat backslashes.
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}
