//! The mod: a folder that planpin writes whole, for a client that can load it.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use planpin_agents::setup::{ModFile, ModSpec};
use planpin_agents::version::Version;
use planpin_proto::Agent;

use super::finding::Finding;
use super::receipt::{Receipt, ReceiptFile};
use super::site::{self, Scope, Site};
use super::{disk, loaded, obstacles};

const WITHOUT: &str = "there is no instant compaction, a brief stays under 10,000 characters, and \
                       no line warns of an expired cache before you type";

/// An agent's mod, in one scope.
pub struct PlacedMod {
    folder: PathBuf,
    spec: &'static ModSpec,
    agent: Agent,
    scope: Scope,
}

pub fn of(site: &Site, agent: Agent, scope: Scope) -> Option<PlacedMod> {
    let spec = planpin_agents::of(agent).setup().module.as_ref()?;
    Some(PlacedMod { folder: site.locate(agent, &spec.folder, scope), spec, agent, scope })
}

/// Whether the agent will run the mod. Its absence is a problem only if `is_needed`.
pub fn inspect(site: &Site, agent: Agent, version: Version, is_needed: bool) -> Option<Finding> {
    let [user, project] = Scope::BOTH.map(|scope| of(site, agent, scope));
    let (user, project) = user.zip(project)?;
    let placed = if project.is_ours() && !user.is_ours() { project } else { user };
    let title = agent.title();
    let Lack { cause, fix } = if let Some(lack) = placed.obstacle(site, version) {
        lack
    } else if placed.has_plugin(site) {
        return Some(Finding::ok(format!("{title}: the mod comes with the plugin")));
    } else if placed.is_ours() {
        return Some(placed.compare(site));
    } else {
        let fix = format!("run `{}`", Scope::User.install_command(agent));
        Lack { cause: "the mod is not installed".to_owned(), fix }
    };
    if is_needed {
        let text = format!("{title}: the config asks for instant compaction, but {cause}");
        return Some(Finding::problem(text, fix));
    }
    Some(Finding::note(format!("{title}: {cause}, so {WITHOUT}. To have them, {fix}")))
}

/// Why the mod does not run.
struct Lack {
    cause: String,
    fix: String,
}

impl PlacedMod {
    /// Places the mod if it is wanted and can be loaded, and otherwise takes an earlier copy away.
    /// Returns lines that say so.
    pub fn set_up(&self, site: &Site, version: Version, is_wanted: bool) -> Result<Vec<String>> {
        let has_plugin = self.has_plugin(site);
        let mut lines = Vec::new();
        if !is_wanted || has_plugin || version < self.spec.since {
            lines.extend(self.remove(site)?);
        } else if self.is_ours() || self.folder.symlink_metadata().is_err() {
            lines.push(self.write(site)?);
        } else {
            let folder = self.folder.display();
            lines.push(format!(
                "Placed no mod: {folder} was not written by planpin. Move it and run this again."
            ));
        }
        if is_wanted && let Some(Lack { cause, fix }) = self.obstacle(site, version) {
            lines.push(format!("The mod will not run, since {cause}. To have it, {fix}."));
        } else if is_wanted && has_plugin {
            lines.push(
                "Placed no mod, since your planpin plugin has it. Keep that updated.".to_owned(),
            );
        }
        Ok(lines)
    }

    /// A file that the user has put in the folder stays.
    pub fn remove(&self, site: &Site) -> Result<Option<String>> {
        if !self.is_ours() {
            return Ok(None);
        }
        for name in self.spec.client_writes {
            let path = self.folder.join(name);
            // What is left only keeps the folder from going.
            let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
        let mark = self.folder.join(self.spec.mark_file);
        for file in (self.spec.files)("", "").iter().rev() {
            let path = self.folder.join(file.path);
            if path != mark && path.exists() {
                disk::remove(&path, 1)?;
            }
        }
        let receipt = ReceiptFile::of(site, &mark);
        let own_folders = self.spec.mark_file.split('/').count();
        disk::remove(&mark, receipt.read().created.saturating_sub(1).max(own_folders))?;
        receipt.remove()?;
        Ok(Some(format!("Removed the mod, {}.", self.folder.display())))
    }

    fn write(&self, site: &Site) -> Result<String> {
        let what = format!("the mod for {} in {}", self.agent.title(), self.folder.display());
        let outdated = self.outdated(site)?;
        if outdated.is_empty() {
            return Ok(format!("Already there, so unchanged: {what}."));
        }
        let is_new = !self.is_ours();
        if is_new {
            let mark = self.folder.join(self.spec.mark_file);
            ReceiptFile::of(site, &mark).write(&Receipt::before_writing(&mark))?;
        }
        for file in outdated {
            disk::write(&self.folder.join(file.path), &file.text)
                .context("the hooks are registered, but the mod is not; --no-mod leaves it out")?;
        }
        Ok(format!("{} {what}.", if is_new { "Put" } else { "Updated" }))
    }

    fn compare(&self, site: &Site) -> Finding {
        let (title, folder) = (self.agent.title(), self.folder.display());
        if self.outdated(site).is_ok_and(|files| files.is_empty()) {
            return Finding::ok(format!("{title}: the mod is in {folder}"));
        }
        Finding::problem(
            format!(
                "{title}: the mod in {folder} was edited, or written by another copy of planpin"
            ),
            format!("run `{}`", self.scope.install_command(self.agent)),
        )
    }

    /// The files that are not as this program would write them.
    fn outdated(&self, site: &Site) -> Result<Vec<ModFile>> {
        let (shim, planpin) = (site::path_text(&site.shim)?, site::path_text(&site.planpin)?);
        let mut files = (self.spec.files)(&shim, &planpin);
        files.retain(|file| !self.read(file.path).lines().eq(file.text.lines()));
        Ok(files)
    }

    fn obstacle(&self, site: &Site, version: Version) -> Option<Lack> {
        let (title, since) = (self.agent.title(), self.spec.since);
        if version < since {
            return Some(Lack {
                cause: format!("version {version} cannot load the mod"),
                fix: format!("update {title} to {since} or later and run `planpin install` again"),
            });
        }
        if let Some(path) =
            obstacles::policy_that_sets(site, self.agent, self.spec.forbidding_policy)
        {
            return Some(Lack {
                cause: format!("{} sets {}", path.display(), self.spec.forbidding_policy),
                fix: "ask your administrator to allow the mod".to_owned(),
            });
        }
        let files = loaded::readable(site.settings_paths(self.agent), self.agent);
        if loaded::enable_plugin(&files) {
            return None;
        }
        // A plugin that is installed and disabled still has the name that the mod needs.
        let file = files.iter().rfind(|file| {
            (self.spec.is_turned_off)(file.settings.value())
                || file.settings.enables_plugin() == Some(false)
        })?;
        Some(Lack {
            cause: format!("{} turns the planpin plugin off", file.path.display()),
            fix: "enable that plugin, or uninstall it and run `planpin install`".to_owned(),
        })
    }

    /// Whether the user has the plugin wherever this copy would be loaded.
    fn has_plugin(&self, site: &Site) -> bool {
        let mut paths = site.settings_paths(self.agent);
        if self.scope == Scope::User {
            paths.truncate(1);
        }
        loaded::enable_plugin(&loaded::readable(paths, self.agent))
    }

    fn is_ours(&self) -> bool {
        self.read(self.spec.mark_file).contains(self.spec.mark)
    }

    fn read(&self, name: &str) -> String {
        disk::read(&self.folder.join(name)).ok().flatten().unwrap_or_default()
    }
}
