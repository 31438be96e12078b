//! Receipts, which let uninstall put each file and folder back as it was.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use planpin_base::private;
use serde::{Deserialize, Serialize};

use super::disk;
use super::site::Site;

/// What install found where it wrote.
#[derive(Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub filled: Filled,
    /// How many of the last parts of the file's path did not exist: 1 for the file alone.
    pub created: usize,
}

/// The empty things that install filled, which uninstall cannot tell from those that it created.
///
/// It holds no settings, so no secret is copied. Without it, uninstall drops what it empties.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filled {
    /// The text of a file that held only white space.
    pub file: Option<String>,
    /// The white space inside each empty object or array, by its keys joined with `/`.
    pub containers: BTreeMap<String, String>,
}

/// Where one file's receipt is kept.
pub struct ReceiptFile(PathBuf);

impl Receipt {
    /// The receipt for a file that has nothing of ours yet.
    pub fn before_writing(target: &Path) -> Self {
        let created = target.ancestors().take_while(|part| !part.exists()).count();
        Self { created, ..Self::default() }
    }
}

impl ReceiptFile {
    pub fn of(site: &Site, target: &Path) -> Self {
        let key = xxhash_rust::xxh3::xxh3_64(target.as_os_str().as_encoded_bytes());
        Self(site.state_home.join(format!("planpin/receipts/{key:016x}.v1.json")))
    }

    pub fn read(&self) -> Receipt {
        serde_json::from_slice(&fs::read(&self.0).unwrap_or_default()).unwrap_or_default()
    }

    pub fn write(&self, receipt: &Receipt) -> Result<()> {
        private::replace(&self.0, &serde_json::to_vec(receipt)?)
            .with_context(|| format!("cannot write {}", self.0.display()))
    }

    pub fn remove(&self) -> Result<()> {
        if self.0.exists() { disk::remove(&self.0, 1) } else { Ok(()) }
    }
}
