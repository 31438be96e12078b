//! Settings files on disk, and the receipts that let uninstall put each one back as it was.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use planpin_proto::Agent;
use serde::{Deserialize, Serialize};

use super::Site;
use super::json::line_at;
use super::settings::{Filled, Settings};
use planpin_base::private;
use planpin_base::{files, text};

/// Real settings take a few kilobytes, and the longest permission lists a few hundred.
const MAX_BYTES: u64 = 8_000_000;
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// An agent's settings, open for change. Nothing is written before [`Self::save`].
pub struct SettingsFile {
    pub settings: Settings,
    pub receipt: Receipt,
    /// The file itself, behind any links.
    target: PathBuf,
    receipt_path: PathBuf,
    before: String,
}

/// What install found where it put its entries.
#[derive(Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub filled: Filled,
    /// How many of the last parts of the file's path did not exist: 1 for the file alone.
    created: usize,
}

impl SettingsFile {
    pub fn open(site: &Site, path: &Path, agent: Agent) -> Result<Self> {
        let before = read(path)?.unwrap_or_default();
        let settings = parse(path, &before, agent)?;
        let target = behind_links(path);
        let key = xxhash_rust::xxh3::xxh3_64(target.as_os_str().as_encoded_bytes());
        let receipt_path = site.state_home.join(format!("planpin/receipts/{key:016x}.v1.json"));
        // A receipt from before our entries were deleted by hand describes another file.
        let receipt = if settings.has_ours() {
            let saved = fs::read(&receipt_path).unwrap_or_default();
            serde_json::from_slice(&saved).unwrap_or_default()
        } else {
            let created = target.ancestors().take_while(|part| !part.exists()).count();
            Receipt { created, ..Receipt::default() }
        };
        Ok(Self { settings, receipt, target, receipt_path, before })
    }

    /// Writes any change, and says whether there was one.
    pub fn save(self) -> Result<bool> {
        let after = self.settings.text();
        if after == self.before {
            return Ok(false);
        }
        ensure!(
            !is_read_only(&self.target),
            "{} is read-only, so it was left untouched; make it writable and run this again",
            self.target.display()
        );
        // The receipt is there for as long as the entries that it describes.
        let needs_receipt = self.settings.has_ours() && self.receipt != Receipt::default();
        if needs_receipt {
            private::replace(&self.receipt_path, &serde_json::to_vec(&self.receipt)?)
                .with_context(|| format!("cannot write {}", self.receipt_path.display()))?;
        }
        if after.is_empty() && self.receipt.created > 0 {
            remove(&self.target, self.receipt.created - 1)?;
        } else {
            write(&self.target, &after)?;
        }
        if !needs_receipt && self.receipt_path.exists() {
            remove(&self.receipt_path, 1)?;
        }
        Ok(true)
    }
}

/// A file's text, or `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let failed = || format!("cannot read {}", path.display());
    let (mut file, metadata) = match files::open_regular(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.with_context(failed)?,
    };
    if metadata.len() > MAX_BYTES {
        bail!("{} is over the limit of {}", path.display(), text::size(MAX_BYTES));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).with_context(failed)?;
    String::from_utf8(bytes).map(Some).map_err(|error| {
        let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
        anyhow!("{}, line {line}: the text is not UTF-8", path.display())
    })
}

pub fn parse(path: &Path, text: &str, agent: Agent) -> Result<Settings> {
    Settings::parse(text, agent).map_err(|error| anyhow!("{}, {error}", path.display()))
}

/// Replaces a file atomically, creating its folder if needed.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| files::replace(path, text.as_bytes()));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Deletes a file, and up to `folders` of the folders above it if that leaves them empty.
pub fn remove(path: &Path, folders: usize) -> Result<()> {
    fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
    let _ = path.ancestors().skip(1).take(folders).try_for_each(fs::remove_dir);
    Ok(())
}

/// Replacing or deleting a file needs no right to write it, so the system would not refuse.
fn is_read_only(path: &Path) -> bool {
    let Ok(metadata) = fs::metadata(path) else { return false };
    // The superuser can open any file, whatever its mode.
    metadata.permissions().readonly() || fs::OpenOptions::new().write(true).open(path).is_err()
}

/// Where `path` leads, even if the last link dangles, as in a dotfiles checkout without the file.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}
