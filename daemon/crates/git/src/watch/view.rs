//! One request's look at one worktree.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::source::{Scanned, Source};
use super::warm::Visit;
use crate::git::scan::Filters;
use crate::git::{Changes, Environment, Fault, Known, Snapshot, WorkSince, Worktree};

/// The daemon cannot answer, for the reason given, but a one-shot process can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeedsOneShot(pub &'static str);

/// Every answer includes each change that was made before the view was.
pub struct View<'a> {
    pub(super) worktree: Worktree,
    pub(super) environment: &'a Environment,
    pub(super) deadline: Instant,
    /// Only the daemon refuses filters, and only it can pass a request on.
    pub(super) filters: Filters,
    pub(super) visit: Option<Visit>,
    /// Read at the first question that no watched state can answer.
    pub(super) scanned: Mutex<Option<Result<Scanned, Fault>>>,
}

impl View<'_> {
    pub fn snapshot(&self) -> Result<Arc<Snapshot>, NeedsOneShot> {
        self.snapshot_with(Changes::SHOWN)
    }

    /// The snapshot with up to `lines` status lines.
    pub fn snapshot_with(&self, lines: usize) -> Result<Arc<Snapshot>, NeedsOneShot> {
        let answer = self.ask(|source| Ok(source.snapshot(lines, self.deadline)));
        let (snapshot, fault) = answer
            .unwrap_or_else(|fault| (Arc::new(Snapshot::unknown(fault.reason())), Some(fault)));
        self.pass_on(fault.as_ref())?;
        Ok(snapshot)
    }

    /// The work done since `file` last changed. The path is canonical, and may be anywhere.
    pub fn work_since(
        &self,
        file: &Path,
        modified: Timestamp,
    ) -> Result<Known<WorkSince>, NeedsOneShot> {
        self.known(self.ask(|source| source.work_since(file, modified, self.deadline)))
    }

    /// A number that changes with HEAD and with the size or time of any uncommitted file.
    pub fn fingerprint(&self) -> Result<Known<u64>, NeedsOneShot> {
        self.known(self.ask(|source| source.fingerprint(self.deadline)))
    }

    fn ask<T>(&self, question: impl Fn(&mut dyn Source) -> Result<T, Fault>) -> Result<T, Fault> {
        if let Some(answer) =
            self.visit.as_ref().and_then(|visit| visit.ask(&question, self.deadline))
        {
            return answer;
        }
        let read = || Scanned::read(&self.worktree, self.environment, self.filters, self.deadline);
        match self.scanned.lock().get_or_insert_with(read) {
            Ok(scanned) => question(scanned),
            Err(fault) => Err(fault.clone()),
        }
    }

    fn known<T>(&self, answer: Result<T, Fault>) -> Result<Known<T>, NeedsOneShot> {
        self.pass_on(answer.as_ref().err())?;
        Ok(answer.into())
    }

    fn pass_on(&self, fault: Option<&Fault>) -> Result<(), NeedsOneShot> {
        match fault.filter(|_| self.filters == Filters::Refuse) {
            Some(Fault::Late) => Err(NeedsOneShot("the snapshot was not ready in time")),
            Some(Fault::Filter) => Err(NeedsOneShot("the status needs a git filter")),
            Some(Fault::NoGit) => Err(NeedsOneShot("the daemon could not start git")),
            Some(Fault::Failed(_)) | None => Ok(()),
        }
    }
}
