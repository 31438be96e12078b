//! JSON files that carry the version of their format.

use std::io;
use std::path::Path;

use planpin_base::private;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of every stored JSON value. A file with a later one is treated as absent.
pub const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u32,
    data: T,
}

/// A stored value, or `None` if it is missing, damaged or from a later release.
pub fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let value = decode(&std::fs::read(path).ok()?);
    if value.is_none() {
        tracing::warn!("{} is damaged or from a later release, so it is not used", path.display());
    }
    value
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let stored: Versioned<T> = serde_json::from_slice(bytes).ok()?;
    (stored.v <= FORMAT).then_some(stored.data)
}

pub fn save<T: Serialize>(path: &Path, data: &T) -> io::Result<()> {
    private::replace(path, &serde_json::to_vec(&Versioned { v: FORMAT, data })?)
}
