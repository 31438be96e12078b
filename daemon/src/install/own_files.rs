//! Files in an agent's folders that planpin writes whole, such as a plugin.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use planpin_agents::setup::OwnFile;
use planpin_proto::Agent;

use super::disk;
use super::finding::Finding;
use super::receipt::{Receipt, ReceiptFile};
use super::site::{self, Scope, Site};

/// One of an agent's own files, in one scope.
pub struct Placed {
    pub path: PathBuf,
    file: &'static OwnFile,
    agent: Agent,
    scope: Scope,
}

pub fn of(site: &Site, agent: Agent, scope: Scope) -> Vec<Placed> {
    let files = planpin_agents::of(agent).setup().own_files.iter();
    files
        .map(|file| Placed { path: site.locate(agent, &file.path, scope), file, agent, scope })
        .collect()
}

impl Placed {
    pub fn is_installed(&self) -> bool {
        self.installed_text().is_some()
    }

    /// Writes the file. Returns whether it changed, and a line that says so.
    pub fn write(&self, site: &Site, shim: &str) -> Result<(bool, String)> {
        let wanted = (self.file.content)(shim);
        let found = disk::read(&self.path)?;
        let what =
            format!("the {} for {} in {}", self.file.noun, self.agent.title(), self.path.display());
        if found.as_ref() == Some(&wanted) {
            return Ok((false, format!("Already there, so unchanged: {what}.")));
        }
        ensure!(
            found.as_ref().is_none_or(|text| text.contains(self.file.mark)),
            "{} was not written by planpin, so it was left untouched; move it and run this again",
            self.path.display()
        );
        if found.is_none() {
            ReceiptFile::of(site, &self.path).write(&Receipt::before_writing(&self.path))?;
        }
        disk::write(&self.path, &wanted)?;
        Ok((true, format!("{} {what}.", if found.is_some() { "Updated" } else { "Put" })))
    }

    pub fn remove(&self, site: &Site) -> Result<Option<String>> {
        if !self.is_installed() {
            return Ok(None);
        }
        let receipt = ReceiptFile::of(site, &self.path);
        disk::remove(&self.path, receipt.read().created.saturating_sub(1))?;
        receipt.remove()?;
        Ok(Some(format!("Removed the {}, {}.", self.file.noun, self.path.display())))
    }

    /// `None` if the file is not there.
    pub fn inspect(&self, site: &Site) -> Option<Finding> {
        let found = self.installed_text()?;
        let wanted = site::path_text(&site.shim).map(|shim| (self.file.content)(&shim));
        let (title, noun, path) = (self.agent.title(), self.file.noun, self.path.display());
        if wanted.is_ok_and(|wanted| wanted.lines().eq(found.lines())) {
            return Some(Finding::ok(format!("{title}: the {noun} is in {path}")));
        }
        Some(Finding::problem(
            format!("{title}: {path} was edited, or written by another copy of planpin"),
            format!("run `{}`", self.scope.install_command(self.agent)),
        ))
    }

    fn installed_text(&self) -> Option<String> {
        disk::read(&self.path).ok()?.filter(|text| text.contains(self.file.mark))
    }
}
