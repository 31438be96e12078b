//! Jobs' outcomes and locks, and the day's count of model calls.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use planpin_core::job::{Job, Outcome};
use serde::{Deserialize, Serialize};

use super::folder::{Store, key};
use super::format::{load, save};
use super::lock;

#[derive(Serialize, Deserialize)]
struct ModelCalls {
    day: String,
    count: u32,
}

/// No other job of its kind starts until this is dropped.
pub struct JobLock {
    _file: File,
}

impl Store {
    pub fn job_outcome(&self, job: Job, root: &Path) -> Option<Outcome> {
        load(&self.job_path(job, root, "json"))
    }

    pub fn save_job_outcome(&self, job: Job, root: &Path, outcome: &Outcome) -> io::Result<()> {
        save(&self.job_path(job, root, "json"), outcome)
    }

    pub fn is_job_running(&self, job: Job, root: &Path) -> bool {
        let Ok(lock) = File::open(self.job_path(job, root, "lock")) else { return false };
        matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
    }

    /// `None` if another process still has the lock at `deadline`.
    pub fn lock_job(
        &self,
        job: Job,
        root: &Path,
        deadline: Instant,
    ) -> io::Result<Option<JobLock>> {
        let file = match lock::take(&self.job_path(job, root, "lock"), deadline) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(None),
            taken => taken?,
        };
        // A lock that is in use must not expire.
        file.set_modified(SystemTime::now())?;
        Ok(Some(JobLock { _file: file }))
    }

    /// Counts one more call on `day`, unless `limit` is reached. Then it returns false.
    pub fn count_model_call(&self, day: String, limit: u32) -> io::Result<bool> {
        let path = self.folder.join("jobs/all.model-calls.json");
        let count = match load::<ModelCalls>(&path) {
            Some(calls) if calls.day == day => calls.count,
            _ => 0,
        };
        if count >= limit {
            return Ok(false);
        }
        save(&path, &ModelCalls { day, count: count + 1 })?;
        Ok(true)
    }

    /// Model calls are limited for the user as a whole. The other jobs belong to a worktree.
    fn job_path(&self, job: Job, root: &Path, ending: &str) -> PathBuf {
        let owner = if job == Job::Model { "all".to_owned() } else { key(root) };
        self.folder.join(format!("jobs/{owner}.{}.{ending}", job.name()))
    }
}
