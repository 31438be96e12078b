//! The login service. It only saves the first hook a cold start, so nothing depends on it: where
//! it cannot be set up, the shim starts the daemon on demand.

mod launchd;
mod systemd;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::site::path_text;
use super::{Finding, Site, disk};
use planpin_base::text;

const ON_DEMAND: &str = "the shim starts the daemon on demand";
/// Enough of a service manager's complaint to act on.
const MAX_COMPLAINT: usize = 300;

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

/// What a service manager needs from us, as data. Each command is a list of arguments.
struct Service {
    manager: &'static str,
    program: &'static str,
    files: Vec<(PathBuf, Render)>,
    /// Succeeds if the manager is running for this user.
    probe: Vec<String>,
    is_enabled: Vec<String>,
    start: Vec<Vec<String>>,
    stop: Vec<String>,
    /// Tells the manager that the files are gone.
    reload: Option<Vec<String>>,
}

type Render = fn(&Site) -> Result<String>;

/// Never fails, and leaves no new file unless the service was started.
pub fn install(site: &Site) -> Vec<String> {
    let Some(service) = Service::of(site) else {
        return vec![format!("This platform has no login service, so {ON_DEMAND}.")];
    };
    if service.run(site, &service.probe).is_err() {
        return vec![format!("{} is not running for this user, so {ON_DEMAND}.", service.manager)];
    }
    let was_installed = service.is_installed();
    service.set_up(site).unwrap_or_else(|fault| {
        if !was_installed {
            let _ = uninstall(site);
        }
        vec![format!("The login service was not started, so {ON_DEMAND}. The cause: {fault:#}")]
    })
}

pub fn uninstall(site: &Site) -> Result<Option<String>> {
    let Some(service) = Service::of(site).filter(Service::is_installed) else { return Ok(None) };
    // The manager may be out of reach, as over SSH. Without its files the service still ends.
    let _ = service.run(site, &service.stop);
    let mut removed = Vec::new();
    for (path, _) in service.files.iter().filter(|(path, _)| path.is_file()) {
        disk::remove(path, 0)?;
        removed.push(path.display().to_string());
    }
    let _ = service.reload.as_ref().map(|reload| service.run(site, reload));
    Ok(Some(format!("Removed the login service: {}.", removed.join(", "))))
}

pub fn inspect(site: &Site) -> Finding {
    let Some(service) = Service::of(site).filter(Service::is_installed) else {
        return Finding::ok(format!("No login service is installed; {ON_DEMAND}"));
    };
    let differs = |(path, render): &&(PathBuf, Render)| {
        let (found, wanted) = (disk::read(path).ok().flatten(), render(site).ok());
        found.is_none() || found != wanted
    };
    let fault = if let Some((path, _)) = service.files.iter().find(differs) {
        format!("{} was not written for this program and environment", path.display())
    } else if service.run(site, &service.probe).is_err() {
        return Finding::ok(format!("{} is out of reach here; {ON_DEMAND}", service.manager));
    } else if service.run(site, &service.is_enabled).is_err() {
        "The login service is installed but not enabled".to_owned()
    } else {
        return Finding::ok(format!("The login service is enabled in {}", service.manager));
    };
    Finding::problem(fault, "run `planpin install`")
}

impl Service {
    fn of(site: &Site) -> Option<Self> {
        Some(match site.manager? {
            Manager::Systemd => systemd::service(site),
            Manager::Launchd { uid } => launchd::service(site, uid),
        })
    }

    fn is_installed(&self) -> bool {
        self.files.iter().any(|(path, _)| path.is_file())
    }

    fn set_up(&self, site: &Site) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        for (path, render) in &self.files {
            let wanted = render(site)?;
            // The read also refuses a masked unit, which is a link to /dev/null.
            if disk::read(path)?.as_ref() != Some(&wanted) {
                disk::write(path, &wanted)?;
                lines.push(format!("Wrote {}.", path.display()));
            }
        }
        // Stopping fails for a service that is not loaded, which is as good as stopped.
        let _ = self.run(site, &self.stop);
        self.start.iter().try_for_each(|command| self.run(site, command))?;
        lines.push(format!("The daemon is running, and {} starts it at login.", self.manager));
        Ok(lines)
    }

    fn run(&self, site: &Site, arguments: &[String]) -> Result<()> {
        let name = self.program;
        let program = site.find_program(name).with_context(|| format!("{name} is not on PATH"))?;
        let output = Command::new(program).args(arguments).output();
        let output = output.with_context(|| format!("cannot run {name}"))?;
        let complaint = text::line(&String::from_utf8_lossy(&output.stderr), MAX_COMPLAINT);
        ensure!(output.status.success(), "`{name} {}` failed: {complaint}", arguments.join(" "));
        Ok(())
    }
}

/// The daemon's variables. It answers only hooks whose folders and git config are its own, and a
/// service manager does not read the shell's profile.
fn environment(site: &Site) -> Result<Vec<(&'static str, String)>> {
    let git = site.find_program("git");
    let mut folders: Vec<_> = ["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new).into();
    if let Some(folder) = git.as_deref().and_then(Path::parent).filter(|f| !folders.contains(f)) {
        folders.insert(0, folder);
    }
    let search_path = PathBuf::from(env::join_paths(folders)?);
    let mut paths = vec![
        ("PATH", &search_path),
        ("HOME", &site.home),
        ("XDG_CONFIG_HOME", &site.config_home),
        ("XDG_STATE_HOME", &site.state_home),
    ];
    paths.extend(site.socket.as_ref().map(|socket| ("PLANPIN_SOCKET", socket)));
    let paths = paths.into_iter().map(|(name, path)| (name, path.as_path()));
    let git = site.git_variables.iter().map(|(name, value)| (*name, Path::new(value)));
    paths.chain(git).map(|(name, value)| Ok((name, path_text(value)?))).collect()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
