//! Remembers what was worked out from a file, for as long as the file stays the same.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::cache::{self, Cache};
use crate::files::Stamp;

pub struct Memo<T> {
    values: Mutex<Cache<PathBuf, Remembered<T>>>,
}

struct Remembered<T> {
    /// `None` if the file was so new that another write could have left its stamp the same.
    stamp: Option<Stamp>,
    value: Arc<T>,
}

impl<T> Memo<T> {
    /// Past `capacity` files, the one that was asked about longest ago is forgotten.
    pub fn new(capacity: usize) -> Self {
        Self { values: Mutex::new(cache::bounded(capacity)) }
    }

    /// The value for the file that now has `stamp`. `work` gets the outdated value, if any.
    pub fn get(
        &self,
        path: &Path,
        stamp: Stamp,
        work: impl FnOnce(Option<Arc<T>>) -> Arc<T>,
    ) -> Arc<T> {
        let outdated = match self.values.lock().get(path) {
            Some(known) if known.stamp == Some(stamp) => return Arc::clone(&known.value),
            Some(known) => Some(Arc::clone(&known.value)),
            None => None,
        };
        let stamp = stamp.is_settled().then_some(stamp);
        let value = work(outdated);
        self.values.lock().put(path.to_owned(), Remembered { stamp, value: Arc::clone(&value) });
        value
    }

    pub fn forget(&self, path: &Path) {
        self.values.lock().pop(path);
    }
}
