//! Deletes what is stored: on request, and when it has expired.

use std::collections::{BTreeSet, HashSet};
use std::io::{self};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};
use planpin_base::files::{Stamp, remove};
use planpin_base::private;
use planpin_core::session::{Row, SessionId};

use super::clock::{Check, DAY};
use super::folder::{LOG, Record, Store, key};
use super::format::{decode, save};
use super::journal;

/// The folders whose files belong to no one session, and can be made again.
const CACHES: [&str; 2] = ["plans", "jobs"];

impl Store {
    pub fn forget_sessions(&self, sessions: &HashSet<SessionId>) -> io::Result<()> {
        for session in sessions {
            Record::ALL.iter().try_for_each(|&record| remove(&self.path(record, session)))?;
        }
        let is_theirs = |path: &PathBuf| {
            leftover_of(path).is_some_and(|owner| sessions.contains(&owner.to_owned().into()))
        };
        self.leftovers().filter(is_theirs).try_for_each(|path| remove(&path))?;
        journal::retain(&self.index_path(), |row: &Row| !sessions.contains(&row.session))
    }

    /// Deletes a worktree's choice of plan, its jobs' results and the note of where it is.
    pub fn forget_worktree(&self, root: &Path) -> io::Result<()> {
        self.delete_worktree_files(root)?;
        self.forget_unused_folders()
    }

    pub(super) fn delete_worktree_files(&self, root: &Path) -> io::Result<()> {
        let owner = key(root);
        let is_its = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(owner.as_bytes()))
        };
        self.files_in("jobs").filter(is_its).try_for_each(|path| remove(&path))?;
        self.set_choices(root, &[])
    }

    /// Deletes everything but the sessions' marks, and what a running daemon needs to be reached.
    pub fn forget_all(&self) -> io::Result<()> {
        let folders = Record::ALL.map(Record::folder).into_iter().chain(CACHES);
        let files = folders.chain(["choices"]).flat_map(|folder| self.files_in(folder));
        let loose = [self.index_path(), self.folders_path(), self.folder.join(LOG)];
        files.chain(loose).try_for_each(|path| remove(&path))
    }

    /// Deletes the records of sessions that have been idle for `keep_days`, at most once a day.
    pub fn expire(&self, keep_days: u32) -> io::Result<()> {
        let Some(check) = self.check_clock()?.filter(|_| keep_days > 0) else { return Ok(()) };
        let is_older = |path: &Path, age: SignedDuration| {
            Stamp::at(path).is_none_or(|stamp| check.age(stamp.modified_at()) > age)
        };
        let kept_for = SignedDuration::from_hours(24 * i64::from(keep_days));
        let is_expired = |path: &PathBuf| is_older(path, kept_for);
        let is_idle = |session: &SessionId| {
            Record::ALL.iter().all(|&record| is_expired(&self.path(record, session)))
        };
        let index = self.index();
        let listed = index.sessions(|_| true).cloned();
        let idle: HashSet<_> = listed.chain(self.stored_sessions()).filter(is_idle).collect();
        if !idle.is_empty() {
            self.forget_sessions(&idle)?;
            self.forget_unused_folders()?;
        }
        let caches = CACHES.iter().flat_map(|folder| self.files_in(folder)).filter(is_expired);
        let leftovers = self.leftovers().filter(|path| is_older(path, DAY));
        caches.chain(leftovers).try_for_each(|path| remove(&path))
    }

    /// Notes the time, unless that was done within a day. The first time, nothing can be judged.
    fn check_clock(&self) -> io::Result<Option<Check>> {
        let (path, now) = (self.folder.join("expired"), Timestamp::now());
        let touch = || private::open_for_append(&path)?.set_modified(SystemTime::now());
        let Some(previous) = Stamp::at(&path).map(|stamp| stamp.modified_at()) else {
            return if self.folder.exists() { touch().map(|()| None) } else { Ok(None) };
        };
        if !Check::is_due(previous, now) {
            return Ok(None);
        }
        let jumps = decode(&std::fs::read(&path)?).unwrap_or_default();
        let check = Check::new(jumps, previous, now);
        if check.jumps != jumps {
            save(&path, &check.jumps)?;
        }
        touch()?;
        Ok(Some(check))
    }

    /// Every session that has a record of any kind, however damaged.
    pub fn stored_sessions(&self) -> impl Iterator<Item = SessionId> {
        let records = Record::ALL.into_iter();
        let all = records.flat_map(|record| self.sessions_in(record.folder(), record.ending()));
        all.collect::<BTreeSet<_>>().into_iter()
    }

    pub fn has_records(&self, session: &SessionId) -> bool {
        Record::ALL.iter().any(|&record| self.path(record, session).exists())
    }

    pub(super) fn sessions_in(
        &self,
        folder: &str,
        ending: &'static str,
    ) -> impl Iterator<Item = SessionId> + use<> {
        self.files_in(folder).filter_map(move |path| {
            let stem = path.file_name()?.to_str()?.strip_suffix(ending)?;
            (!stem.contains('.')).then(|| stem.to_owned().into())
        })
    }

    /// The temporary files of records whose writing was killed, or is still going on.
    fn leftovers(&self) -> impl Iterator<Item = PathBuf> {
        let records = Record::ALL.into_iter().flat_map(|record| self.files_in(record.folder()));
        records.filter(|path| leftover_of(path).is_some())
    }

    fn files_in(&self, folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = std::fs::read_dir(self.folder.join(folder)).into_iter().flatten();
        entries.flatten().map(|entry| entry.path())
    }
}

/// The session that a temporary file, named `.SESSION.ENDING.RANDOM`, was written for.
fn leftover_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_prefix('.')?.split('.').next()
}
