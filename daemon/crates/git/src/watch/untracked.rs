//! Every untracked file, and the fewer lines that git prints for them. Everything here is pure.

use std::collections::BTreeSet;
use std::ops::Range;

use gix::bstr::ByteSlice;

use super::index::Index;
use crate::git::status::ShowUntracked;

pub struct Untracked {
    /// A nested repository ends in a slash.
    pub files: BTreeSet<Vec<u8>>,
    pub show: ShowUntracked,
}

impl Untracked {
    /// Adds or removes one file, and keeps `lines` in step.
    pub fn set(
        &mut self,
        path: &[u8],
        present: bool,
        index: &Index,
        lines: &mut BTreeSet<Vec<u8>>,
    ) {
        let changed =
            if present { self.files.insert(path.to_vec()) } else { self.files.remove(path) };
        if changed {
            self.relist(path, index, lines);
        }
    }

    /// Removes and returns the files under `prefix`.
    pub fn take(
        &mut self,
        prefix: &[u8],
        index: &Index,
        lines: &mut BTreeSet<Vec<u8>>,
    ) -> Vec<Vec<u8>> {
        let taken: Vec<_> = self.files.extract_if(under(prefix), |_| true).collect();
        lines.extract_if(under(prefix), |_| true).for_each(drop);
        if let Some(path) = taken.first() {
            self.relist(path, index, lines);
        }
        taken
    }

    fn relist(&self, path: &[u8], index: &Index, lines: &mut BTreeSet<Vec<u8>>) {
        let mut folders = path.find_iter("/").map(|slash| &path[..=slash]);
        let collapses = self.show == ShowUntracked::Normal;
        let line = folders.find(|folder| collapses && !index.holds(folder)).unwrap_or(path);
        let listed = match line.strip_suffix(b"/") {
            // Git has no line for a folder that has taken a tracked file's name.
            Some(name) => {
                index.at(name).is_empty() && self.files.range(under(line)).next().is_some()
            }
            None => self.files.contains(line),
        };
        _ = if listed { lines.insert(line.to_vec()) } else { lines.remove(line) };
    }
}

/// The paths that start with `prefix`, which is empty or ends in a slash.
pub fn under(prefix: &[u8]) -> Range<Vec<u8>> {
    /// No file name is this long, so it sorts after them all.
    const BEYOND_ALL: [u8; 256] = [0xFF; 256];
    let end =
        prefix.strip_suffix(b"/").map_or_else(|| BEYOND_ALL.to_vec(), |name| [name, b"0"].concat());
    prefix.to_vec()..end
}
