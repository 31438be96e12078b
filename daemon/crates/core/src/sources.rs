//! What the core may ask about the world. Every question only reads.
//!
//! The daemon answers from the disk and its caches, and tests answer from memory.

use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_base::snapshot::{Documents, NeedsOneShot, Snapshot, WorkSince};

use crate::job::{Job, Outcome};
use crate::ledger::{Ledger, MessageId, Reply};
use crate::plan_file::PlanFile;
use crate::session::{Choice, Index, Pins, Session, SessionId, TranscriptMark};

/// The project's files, and the machine's processes.
pub trait Files {
    /// What is at `path` itself. A link is not followed.
    fn entry(&self, path: &Path) -> io::Result<Entry>;

    /// The stamp of what `path` leads to.
    fn stamp(&self, path: &Path) -> Option<Stamp>;

    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    /// Those of `names` that are files under `folder`, in order and in any letter case.
    fn find(&self, folder: &Path, names: &[String]) -> Vec<PathBuf>;

    /// The names in a folder, or none if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<String>;

    /// The start of a regular file that is not a link, enough for any pointer to a plan.
    fn small_text(&self, path: &Path) -> Option<String>;

    /// The plan in the regular file that now has `stamp`, or why it cannot be read.
    fn plan(&self, real_path: &Path, stamp: Stamp) -> Result<Arc<PlanFile>, String>;

    fn is_running(&self, pid: u32) -> bool;

    /// Whether anything is at `path`, be it only a link that leads nowhere.
    fn is_present(&self, path: &Path) -> bool {
        self.entry(path).is_ok()
    }

    fn exists(&self, path: &Path) -> bool {
        self.stamp(path).is_some()
    }

    /// One spelling for a file's path. A link keeps its own name, since where it leads is checked
    /// each time that it is read.
    fn locate(&self, path: &Path) -> PathBuf {
        let folder = path.parent().and_then(|folder| self.canonical(folder).ok());
        match folder.zip(path.file_name()) {
            Some((folder, name)) => folder.join(name),
            None => path.to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub kind: EntryKind,
    pub stamp: Stamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EntryKind {
    File,
    Folder,
    Link,
    Other,
}

/// The request's worktree. Outside git, only `members` and `work_since` have an answer.
pub trait Git {
    /// Starts on the snapshot without waiting for it.
    fn prepare(&self);

    /// The branch's name, which takes no scan.
    fn branch(&self) -> Option<String>;

    /// The main checkout, if this is a linked worktree.
    fn main_checkout(&self) -> Option<PathBuf>;

    /// Whether the questions below take a scan that a user would notice.
    fn is_slow(&self) -> bool;

    fn snapshot(&self) -> Result<Option<Arc<Snapshot>>, NeedsOneShot>;

    /// In a folder of repositories, the state of each.
    fn members(&self) -> Result<Vec<Member>, NeedsOneShot>;

    /// Which of `files` may have changed within the last `commits`, if git can say.
    fn documents(
        &self,
        files: &[PathBuf],
        commits: usize,
    ) -> Result<Option<Documents>, NeedsOneShot>;

    /// The work done since `file` last changed, if git can say. In a folder of repositories it is
    /// the sum over them.
    fn work_since(
        &self,
        file: &Path,
        modified: Timestamp,
    ) -> Result<Option<WorkSince>, NeedsOneShot>;

    /// A number that changes with HEAD and with any uncommitted file, if git can say.
    fn fingerprint(&self) -> Result<Option<u64>, NeedsOneShot>;
}

/// A repository that lies directly in the request's folder.
pub struct Member {
    pub root: PathBuf,
    pub snapshot: Arc<Snapshot>,
}

/// What planpin has stored.
pub trait Records {
    /// A session that was never seen has an empty state.
    fn session(&self, id: &SessionId) -> Session;

    /// Whether an opt-out or `forget` applies to the session.
    fn is_private(&self, id: &SessionId) -> bool;

    fn index(&self) -> Arc<Index>;

    /// The worktree's sessions that were active since `since`, the latest first.
    fn active_sessions(&self, root: &Path, since: Timestamp) -> Vec<SessionId>;

    /// The worktree's choices of plan, at most one for each branch, the latest first.
    fn choices(&self, root: &Path) -> Vec<Choice>;

    /// The text of the session's plan, if it was kept at this version.
    fn seen_plan(&self, id: &SessionId, version: u64) -> Option<String>;

    fn pins(&self, id: &SessionId) -> Pins;

    /// The summary that the client has made for the compaction that is under way.
    fn ready_summary(&self, id: &SessionId) -> Option<String>;

    /// Where the session's handoff is, or would be saved.
    fn handoff_path(&self, id: &SessionId) -> PathBuf;

    /// The text of the session's handoff, as it was last saved.
    fn handoff(&self, id: &SessionId) -> Option<String>;

    fn handoff_saved_at(&self, id: &SessionId) -> Option<Timestamp>;

    /// What a model wrote for the session's handoff.
    fn model_account(&self, id: &SessionId) -> Option<ModelAccount>;

    fn job_outcome(&self, job: Job, root: &Path) -> Option<Outcome>;

    fn is_job_running(&self, job: Job, root: &Path) -> bool;

    /// The path of the session's handoff, if one is on disk.
    fn saved_handoff(&self, id: &SessionId) -> Option<PathBuf> {
        self.handoff_saved_at(id).map(|_| self.handoff_path(id))
    }
}

#[derive(Clone, Debug)]
pub struct ModelAccount {
    pub at: Timestamp,
    pub text: String,
}

/// A ledger that the daemon also holds in its cache.
pub type SharedLedger = Arc<dyn Deref<Target = Ledger>>;

/// What sessions' transcripts say, whichever agent wrote them.
pub trait Transcripts {
    /// The ledger, with as much of the transcript as there is time to read.
    fn ledger(&self, session: &Session) -> SharedLedger;

    /// The same for a figure that can do without it: a long transcript gets half a second.
    fn ledger_in_haste(&self, session: &Session) -> SharedLedger;

    /// The same once it has `message`, for which it waits a moment at most.
    fn ledger_with(&self, session: &Session, message: MessageId) -> SharedLedger;

    /// The newest reply, which takes one read of the transcript's end.
    fn last_reply(&self, session: &Session) -> Option<Reply>;

    /// For an agent that sends no event at a compaction: looks for one past the session's mark.
    fn search_for_compaction(&self, session: &Session, transcript: &Path) -> Option<Search>;
}

#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub was_compacted: bool,
    pub reached: TranscriptMark,
}
