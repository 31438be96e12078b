//! Paths as git names them: bytes, relative to the root, with `/` between names.
//!
//! A *prefix* is a folder's path with a final slash. The root's path and prefix are both empty.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;

/// The place on disk of a path that git stores or prints, which may be relative to `base`.
pub fn on_disk(base: &Path, path: &[u8]) -> PathBuf {
    if path.is_empty() { base.to_owned() } else { base.join(path.to_path_lossy()) }
}

/// `path` as git names it in the worktree at `root`, or `None` if it lies outside.
pub fn in_worktree(root: &Path, path: &Path) -> Option<Vec<u8>> {
    let names = path.strip_prefix(root).ok()?.iter().map(|name| name.as_encoded_bytes());
    Some(gix::bstr::join("/", names))
}

/// The path of `name` in `folder`.
pub fn child(folder: &[u8], name: &[u8]) -> Vec<u8> {
    if folder.is_empty() { name.to_vec() } else { [folder, b"/", name].concat() }
}

pub fn prefix_of(folder: &[u8]) -> Vec<u8> {
    child(folder, b"")
}

pub fn without_slash(prefix: &[u8]) -> &[u8] {
    prefix.strip_suffix(b"/").unwrap_or(prefix)
}

/// The prefix of the folder that holds `path`, and the name in it.
pub fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

/// The range of the paths that start with `prefix`.
pub fn under(prefix: &[u8]) -> Range<Vec<u8>> {
    /// Sorts after every path, because no file name is this long.
    const BEYOND_ALL: [u8; 256] = [0xFF; 256];
    let end = match prefix.strip_suffix(b"/") {
        Some(folder) => [folder, &[b'/' + 1]].concat(),
        None => BEYOND_ALL.to_vec(),
    };
    prefix.to_vec()..end
}
