//! Remembers what was worked out from a file, for as long as the file stays the same.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::files::Stamp;

pub struct Memo<T> {
    capacity: usize,
    values: Mutex<HashMap<PathBuf, Stamped<T>>>,
}

/// A value has no stamp while its file is so new that another write could go unnoticed.
type Stamped<T> = (Option<Stamp>, Arc<T>);

impl<T> Memo<T> {
    /// When more than `capacity` files are remembered, all are forgotten.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, values: Mutex::default() }
    }

    /// The value for the file that now has `stamp`. `work` gets the outdated value, if any.
    pub fn get(
        &self,
        path: &Path,
        stamp: Stamp,
        work: impl FnOnce(Option<Arc<T>>) -> Arc<T>,
    ) -> Arc<T> {
        let known = self.values.lock().get(path).cloned();
        if let Some((_, value)) = known.as_ref().filter(|(known, _)| *known == Some(stamp)) {
            return value.clone();
        }
        let stamp = stamp.is_settled().then_some(stamp);
        let value = work(known.map(|(_, value)| value));
        let mut values = self.values.lock();
        if values.len() >= self.capacity && !values.contains_key(path) {
            values.clear();
        }
        values.insert(path.to_owned(), (stamp, value.clone()));
        value
    }

    pub fn forget(&self, path: &Path) {
        self.values.lock().remove(path);
    }
}
