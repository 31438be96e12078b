//! What an agent last saw of its plan.

use std::io::{self, Write};
use std::path::PathBuf;

use jiff::Timestamp;

use super::{Entry, Store, forget, private};
use crate::files::Stamp;

/// A plan version still in use is written again after this long, so that it does not expire.
const PLAN_VERSION_REFRESH: std::time::Duration = std::time::Duration::from_secs(12 * 3_600);

impl Store {
    /// The line hashes of a plan as an agent once saw it. They hold none of its text.
    pub fn plan_version(&self, version: u64) -> Option<Vec<u64>> {
        let bytes = std::fs::read(self.plan_version_path(version)).ok()?;
        Entry::all(&bytes).next().map(|entry| entry.events)
    }

    /// Appends rather than replaces: this is on a hook's path, and its loss costs only detail.
    pub fn keep_plan_version(
        &self,
        version: u64,
        lines: impl FnOnce() -> Vec<u64>,
    ) -> io::Result<()> {
        let path = self.plan_version_path(version);
        let is_recent = |stamp: Stamp| {
            stamp.size > 0 && stamp.modified.elapsed().is_ok_and(|age| age < PLAN_VERSION_REFRESH)
        };
        match Stamp::at(&path) {
            Some(stamp) if is_recent(stamp) => return Ok(()),
            Some(_) => forget::remove(&path)?,
            None => {}
        }
        let line = Entry::new(Timestamp::now(), "", lines()).line()?;
        private::open_for_append(&path)?.write_all(&line)
    }

    fn plan_version_path(&self, version: u64) -> PathBuf {
        self.folder.join(format!("plans/{version:016x}.json"))
    }
}
