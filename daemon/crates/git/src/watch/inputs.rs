//! What bears on a status but cannot be watched, and so is checked on every request.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::git::read_small;
use planpin_base::files::Stamp;

#[derive(Default)]
pub struct Inputs {
    /// Config and rule files outside the watched folders, present or not.
    files: HashMap<PathBuf, Seen>,
    /// Moving a folder's parent raises no event, so each top folder is known by its inode.
    folders: Vec<(PathBuf, Option<(u64, u64)>)>,
}

struct Seen {
    stamp: Option<Stamp>,
    /// Whether any later write must change the stamp.
    settled: bool,
    content: Option<Vec<u8>>,
}

impl Inputs {
    /// Call before reading the file for its meaning.
    pub fn add_file(&mut self, path: PathBuf) {
        self.files.entry(path).or_insert_with_key(|path| Seen::read(path, Stamp::at(path)));
    }

    pub fn add_folder(&mut self, path: PathBuf) {
        let identity = Stamp::at(&path).map(|stamp| stamp.identity);
        self.folders.push((path, identity));
    }

    pub fn are_unchanged(&mut self) -> bool {
        let in_place =
            |(path, identity): &(PathBuf, _)| Stamp::at(path).map(|s| s.identity) == *identity;
        self.folders.iter().all(in_place)
            && self.files.iter_mut().all(|(path, seen)| {
                let stamp = Stamp::at(path);
                (seen.settled && stamp == seen.stamp)
                    || std::mem::replace(seen, Seen::read(path, stamp)).content == seen.content
            })
    }
}

impl Seen {
    fn read(path: &std::path::Path, stamp: Option<Stamp>) -> Self {
        let settled = stamp.is_none_or(|stamp| stamp.is_settled());
        Self { stamp, settled, content: read_small(path) }
    }
}
