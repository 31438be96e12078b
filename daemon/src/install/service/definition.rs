//! A service as its manager needs it, and the commands that act on one.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use planpin_base::text;

use crate::install::disk;
use crate::install::site::{Site, path_text};

/// Enough of a service manager's complaint to act on.
const MAX_COMPLAINT: usize = 300;

/// What a service manager needs from us, as data. Each command is a list of arguments.
pub struct Service {
    pub manager: &'static str,
    pub program: &'static str,
    pub files: Vec<(PathBuf, Render)>,
    /// Succeeds if the manager is running for this user.
    pub probe: Vec<String>,
    pub is_enabled: Vec<String>,
    pub start: Vec<Vec<String>>,
    pub stop: Vec<String>,
    /// Tells the manager that the files are gone.
    pub reload: Option<Vec<String>>,
}

pub type Render = fn(&Site) -> Result<String>;

impl Service {
    pub fn is_installed(&self) -> bool {
        self.files.iter().any(|(path, _)| path.is_file())
    }

    pub fn set_up(&self, site: &Site) -> Result<Vec<String>> {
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

    pub fn run(&self, site: &Site, arguments: &[String]) -> Result<()> {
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
pub fn environment(site: &Site) -> Result<Vec<(&'static str, String)>> {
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

pub fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
