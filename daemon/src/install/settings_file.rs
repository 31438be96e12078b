//! One settings file on disk, open for change.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use planpin_proto::Agent;

use super::receipt::{Receipt, ReceiptFile};
use super::settings::AgentSettings;
use super::site::Site;
use super::{disk, loaded};

/// Nothing is written before [`Self::save`].
pub struct SettingsFile {
    pub settings: AgentSettings,
    pub receipt: Receipt,
    /// The file itself, behind any links.
    target: PathBuf,
    receipt_file: ReceiptFile,
    before: String,
}

impl SettingsFile {
    pub fn open(site: &Site, path: &Path, agent: Agent) -> Result<Self> {
        let untouched =
            |fault| anyhow!("{fault:#}. It was left untouched; fix it and run this again");
        let settings = loaded::load(path, agent).map_err(untouched)?;
        let target = disk::behind_links(path);
        let receipt_file = ReceiptFile::of(site, &target);
        // A receipt from before our entries were deleted by hand describes another file.
        let receipt = if settings.has_ours() {
            receipt_file.read()
        } else {
            Receipt::before_writing(&target)
        };
        Ok(Self { before: settings.text(), settings, receipt, target, receipt_file })
    }

    /// Writes any change, and says whether there was one.
    pub fn save(self) -> Result<bool> {
        let after = self.settings.text();
        if after == self.before {
            return Ok(false);
        }
        ensure!(
            !disk::is_read_only(&self.target),
            "{} is read-only, so it was left untouched; make it writable and run this again",
            self.target.display()
        );
        // The receipt is there for as long as the entries that it describes.
        let needs_receipt = self.settings.has_ours() && self.receipt != Receipt::default();
        if needs_receipt {
            self.receipt_file.write(&self.receipt)?;
        }
        if after.is_empty() && self.receipt.created > 0 {
            disk::remove(&self.target, self.receipt.created - 1)?;
        } else {
            disk::write(&self.target, &after)?;
        }
        if !needs_receipt {
            self.receipt_file.remove()?;
        }
        Ok(true)
    }
}

pub fn cannot_edit(path: &Path) -> String {
    format!("cannot edit {}, which was left untouched", path.display())
}
