//! What was learnt of the plans in a project's usual folders, kept while nothing there changes.
//!
//! A project may hold hundreds of specs, and looking at each would take longer than a whole hook.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use planpin_base::cache::{self, Cache};
use planpin_base::files::Stamp;

/// More projects than anyone works in at once.
const CACHED_SURVEYS: usize = 32;

#[derive(Debug, Default)]
pub struct Survey {
    /// The first few plans that are live, the most recently modified first.
    pub live: Vec<PathBuf>,
    /// There are more live plans than are listed.
    pub has_more: bool,
    /// The plan that was modified last, live or not.
    pub newest: Option<PathBuf>,
    pub basis: Basis,
}

/// All that a survey's result depends on.
#[derive(Debug, Default)]
pub struct Basis {
    pub live_days: u32,
    pub live_commits: usize,
    /// Git's fingerprint of the Markdown files, if the result relies on it.
    pub fingerprint: Option<u64>,
    /// The folders and files that the fingerprint does not cover. `None` is one that is absent.
    pub stamps: Vec<(PathBuf, Option<Stamp>)>,
    pub made_at: Timestamp,
    /// When the oldest of the live plans stops being live.
    pub lapses_at: Option<Timestamp>,
}

/// By the folder that was surveyed.
pub struct Surveys(Mutex<Cache<PathBuf, Arc<Survey>>>);

impl Default for Surveys {
    fn default() -> Self {
        Self(Mutex::new(cache::bounded(CACHED_SURVEYS)))
    }
}

impl Surveys {
    pub fn get(&self, folder: &Path) -> Option<Arc<Survey>> {
        self.0.lock().get(folder).cloned()
    }

    pub fn keep(&self, folder: &Path, survey: Arc<Survey>) {
        self.0.lock().put(folder.to_owned(), survey);
    }
}
