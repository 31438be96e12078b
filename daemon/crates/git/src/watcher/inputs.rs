//! What bears on a status but cannot be watched, and so is checked on every request.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use planpin_base::files::{Identity, Stamp};

use crate::small_files::read_small;

#[derive(Default)]
pub struct Inputs {
    /// Config and rule files outside the watched folders, present or not.
    files: HashMap<PathBuf, SeenFile>,
    /// The top folders, each known by its inode, because moving its parent raises no event.
    folders: HashMap<PathBuf, Option<Identity>>,
}

struct SeenFile {
    stamp: Option<Stamp>,
    /// Whether any later write must change the stamp.
    is_settled: bool,
    content: Option<Vec<u8>>,
}

impl Inputs {
    /// Call before reading the file for its meaning.
    pub fn add_file(&mut self, path: PathBuf) {
        self.files.entry(path).or_insert_with_key(|path| SeenFile::read(path, Stamp::at(path)));
    }

    pub fn add_folder(&mut self, path: &Path) {
        self.folders.insert(path.to_owned(), identity(path));
    }

    pub fn are_unchanged(&mut self) -> bool {
        self.folders.iter().all(|(path, seen)| identity(path) == *seen)
            && self.files.iter_mut().all(|(path, seen)| seen.is_still_at(path))
    }
}

impl SeenFile {
    fn read(path: &Path, stamp: Option<Stamp>) -> Self {
        let is_settled = stamp.is_none_or(|stamp| stamp.is_settled());
        Self { stamp, is_settled, content: read_small(path) }
    }

    /// Whether the content is the same. The file is read again unless its stamp proves that.
    fn is_still_at(&mut self, path: &Path) -> bool {
        let stamp = Stamp::at(path);
        if self.is_settled && stamp == self.stamp {
            return true;
        }
        let before = std::mem::replace(self, Self::read(path, stamp));
        before.content == self.content
    }
}

fn identity(path: &Path) -> Option<Identity> {
    Stamp::at(path).map(|stamp| stamp.identity)
}
