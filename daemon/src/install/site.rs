//! Where things are for this user: the agents' folders, our programs and the service manager.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use planpin_agents::setup::ScopedPath;
use planpin_proto::{Agent, Dirs, vars};

use super::handler::SHIM_NAME;

/// Whose files an install changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
}

impl Scope {
    pub const BOTH: [Self; 2] = [Self::User, Self::Project];

    pub fn other(self) -> Self {
        if self == Self::User { Self::Project } else { Self::User }
    }

    /// What selects it on a command line, with the space before.
    pub fn flag(self) -> &'static str {
        if self == Self::Project { " --project" } else { "" }
    }

    pub fn install_command(self, agent: Agent) -> String {
        if agent == Agent::default() {
            return format!("planpin install{}", self.flag());
        }
        format!("planpin install{} --agent {}", self.flag(), agent.name())
    }
}

/// A service manager.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manager {
    Systemd,
    Launchd { uid: u32 },
}

impl Manager {
    pub fn of_platform() -> Option<Self> {
        #[cfg(target_os = "macos")]
        return Some(Self::Launchd { uid: planpin_proto::Dirs::user() });
        #[cfg(not(target_os = "macos"))]
        cfg!(target_os = "linux").then_some(Self::Systemd)
    }
}

/// All that install, uninstall and doctor take from the environment. Every path is absolute.
#[derive(Clone, Debug)]
pub struct Site {
    pub home: PathBuf,
    /// Those of the variables that move an agent's config folder which are set.
    pub folder_variables: BTreeMap<&'static str, PathBuf>,
    /// The folder below which administrators put their policies.
    pub system_root: PathBuf,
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
        let folder_variables = planpin_agents::all().map(|agent| agent.setup().folder.variable);
        Ok(Self {
            folder_variables: folder_variables
                .filter_map(|name| Some((name, given(name)?)))
                .collect(),
            system_root: "/".into(),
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

    /// Where the agent keeps the user's configuration.
    pub fn config_folder(&self, agent: Agent) -> PathBuf {
        let folder = &planpin_agents::of(agent).setup().folder;
        folder.locate(&self.home, self.folder_variables.get(folder.variable).map(PathBuf::as_path))
    }

    pub fn locate(&self, agent: Agent, path: &ScopedPath, scope: Scope) -> PathBuf {
        match scope {
            Scope::User => self.config_folder(agent).join(path.user),
            Scope::Project => self.project.join(path.project),
        }
    }

    /// The settings file that install edits, if the agent has one.
    pub fn settings_path(&self, agent: Agent, scope: Scope) -> Option<PathBuf> {
        let spec = planpin_agents::of(agent).setup().settings.as_ref()?;
        Some(self.locate(agent, &spec.path, scope))
    }

    /// The settings files that the agent reads here, each overriding those before it.
    pub(super) fn settings_paths(&self, agent: Agent) -> Vec<PathBuf> {
        let Some(spec) = &planpin_agents::of(agent).setup().settings else { return Vec::new() };
        let mut paths = vec![self.locate(agent, &spec.path, Scope::User)];
        paths.extend(spec.also_read.map(|name| self.project.join(name)));
        paths.push(self.locate(agent, &spec.path, Scope::Project));
        // In the home folder, the project's file is the user's.
        paths.dedup();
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
