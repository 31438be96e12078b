//! Every untracked file, and the fewer lines that git prints for them. Everything here is pure.

use std::collections::BTreeSet;

use gix::bstr::ByteSlice;

use crate::index::GitIndex;
use crate::paths::under;
use crate::status::ShowUntracked;

pub struct Untracked {
    /// A nested repository ends in a slash.
    files: BTreeSet<Vec<u8>>,
    pub show: ShowUntracked,
}

impl Untracked {
    pub fn new(show: ShowUntracked) -> Self {
        Self { files: BTreeSet::new(), show }
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }

    /// Adds or removes one file, and keeps `lines` in step.
    pub fn set(
        &mut self,
        path: &[u8],
        present: bool,
        index: &GitIndex,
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
        index: &GitIndex,
        lines: &mut BTreeSet<Vec<u8>>,
    ) -> Vec<Vec<u8>> {
        let taken: Vec<_> = self.files.extract_if(under(prefix), |_| true).collect();
        lines.extract_if(under(prefix), |_| true).for_each(drop);
        if let Some(path) = taken.first() {
            self.relist(path, index, lines);
        }
        taken
    }

    /// Adds or removes the line that stands for `path`.
    fn relist(&self, path: &[u8], index: &GitIndex, lines: &mut BTreeSet<Vec<u8>>) {
        let line = self.line_for(path, index);
        let is_listed = match line.strip_suffix(b"/") {
            // Git has no line for a folder that has taken a tracked file's name.
            Some(name) => {
                index.at(name).is_empty() && self.files.range(under(line)).next().is_some()
            }
            None => self.files.contains(line),
        };
        if is_listed {
            lines.insert(line.to_vec());
        } else {
            lines.remove(line);
        }
    }

    /// The path itself or, where git sums up a folder, the topmost one with no tracked file.
    fn line_for<'a>(&self, path: &'a [u8], index: &GitIndex) -> &'a [u8] {
        if self.show != ShowUntracked::Normal {
            return path;
        }
        let mut prefixes = path.find_iter("/").map(|slash| &path[..=slash]);
        prefixes.find(|prefix| !index.holds(prefix)).unwrap_or(path)
    }
}
