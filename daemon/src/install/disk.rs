//! Reading, replacing and removing the files that install touches.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use planpin_base::{files, text};

use super::json::line_at;

/// Real settings take a few kilobytes, and the longest permission lists a few hundred.
const MAX_BYTES: u64 = 8_000_000;
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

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
pub fn is_read_only(path: &Path) -> bool {
    let Ok(metadata) = fs::metadata(path) else { return false };
    // The superuser can open any file, whatever its mode.
    metadata.permissions().readonly() || fs::OpenOptions::new().write(true).open(path).is_err()
}

/// Where `path` leads, even if the last link dangles, as in a dotfiles checkout without the file.
pub fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}
