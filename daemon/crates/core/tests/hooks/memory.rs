//! The core's sources, answered from memory: a folder outside git, with at most a plan in it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_base::snapshot::{Documents, NeedsOneShot, Snapshot, WorkSince};
use planpin_core::job::{Job, Outcome};
use planpin_core::ledger::{Ledger, MessageId, Reply};
use planpin_core::plan_file::PlanFile;
use planpin_core::session::{Choice, Index, Pins, Session, SessionId, TranscriptMark};
use planpin_core::sources::{
    Entry, EntryKind, Files, Git, Member, ModelAccount, Records, Search, SharedLedger, Transcripts,
};

pub const ROOT: &str = "/project";
pub const PLAN_PATH: &str = "/project/PLAN.md";

#[derive(Default)]
pub struct Memory {
    /// The plan's text, and when it was written.
    pub plan: Option<(String, Timestamp)>,
    pub dead_pids: Vec<u32>,
    pub sessions: HashMap<SessionId, Session>,
    pub index: Index,
    pub seen_plans: HashMap<u64, String>,
    pub handoffs: HashMap<SessionId, Timestamp>,
    pub account: Option<ModelAccount>,
    pub ledger: Ledger,
    pub last_reply: Option<Reply>,
    /// Where each compaction is in the transcript.
    pub compactions: Vec<u64>,
}

impl Files for Memory {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        let stamp = self.stamp(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Entry { kind: EntryKind::File, stamp })
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        if path != Path::new(PLAN_PATH) {
            return None;
        }
        let (text, written) = self.plan.as_ref()?;
        let modified = SystemTime::UNIX_EPOCH + written.as_duration().unsigned_abs();
        Some(Stamp { identity: (0, 0), size: text.len() as u64, modified, changed: modified })
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn find(&self, folder: &Path, names: &[String]) -> Vec<PathBuf> {
        Vec::from_iter(names.iter().map(|name| folder.join(name)).find(|path| self.exists(path)))
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn small_text(&self, _: &Path) -> Option<String> {
        None
    }

    fn plan(&self, _: &Path, _: Stamp) -> Result<Arc<PlanFile>, String> {
        let (text, _) = self.plan.as_ref().ok_or("it does not exist")?;
        Ok(Arc::new(PlanFile::parse(text.as_bytes())))
    }

    fn is_running(&self, pid: u32) -> bool {
        !self.dead_pids.contains(&pid)
    }
}

impl Git for Memory {
    fn prepare(&self) {}

    fn branch(&self) -> Option<String> {
        None
    }

    fn main_checkout(&self) -> Option<PathBuf> {
        None
    }

    fn is_slow(&self) -> bool {
        false
    }

    fn snapshot(&self) -> Result<Option<Arc<Snapshot>>, NeedsOneShot> {
        Ok(None)
    }

    fn work_since(&self, _: &Path, _: Timestamp) -> Result<Option<WorkSince>, NeedsOneShot> {
        Ok(None)
    }

    fn members(&self) -> Result<Vec<Member>, NeedsOneShot> {
        Ok(Vec::new())
    }

    fn documents(&self, _: &[PathBuf], _: usize) -> Result<Option<Documents>, NeedsOneShot> {
        Ok(None)
    }

    fn fingerprint(&self) -> Result<Option<u64>, NeedsOneShot> {
        Ok(None)
    }
}

impl Records for Memory {
    fn session(&self, id: &SessionId) -> Session {
        match self.sessions.get(id) {
            Some(session) => session.clone(),
            None => Session { id: id.clone(), is_tracked: true, state: Arc::default() },
        }
    }

    fn is_private(&self, _: &SessionId) -> bool {
        false
    }

    fn index(&self) -> Arc<Index> {
        Arc::new(self.index.clone())
    }

    fn active_sessions(&self, root: &Path, since: Timestamp) -> Vec<SessionId> {
        let sessions = self.index.in_worktree(root);
        sessions.filter(|id| self.session(id).state.last_at >= Some(since)).cloned().collect()
    }

    fn choices(&self, _: &Path) -> Vec<Choice> {
        Vec::new()
    }

    fn seen_plan(&self, _: &SessionId, version: u64) -> Option<String> {
        self.seen_plans.get(&version).cloned()
    }

    fn pins(&self, _: &SessionId) -> Pins {
        Pins::default()
    }

    fn ready_summary(&self, _: &SessionId) -> Option<String> {
        None
    }

    fn handoff_path(&self, id: &SessionId) -> PathBuf {
        format!("/handoffs/{id}.md").into()
    }

    fn handoff(&self, _: &SessionId) -> Option<String> {
        None
    }

    fn handoff_saved_at(&self, id: &SessionId) -> Option<Timestamp> {
        self.handoffs.get(id).copied()
    }

    fn model_account(&self, _: &SessionId) -> Option<ModelAccount> {
        self.account.clone()
    }

    fn job_outcome(&self, _: Job, _: &Path) -> Option<Outcome> {
        None
    }

    fn is_job_running(&self, _: Job, _: &Path) -> bool {
        false
    }
}

impl Transcripts for Memory {
    fn ledger(&self, _: &Session) -> SharedLedger {
        Arc::new(Box::new(self.ledger.clone()))
    }

    fn ledger_in_haste(&self, session: &Session) -> SharedLedger {
        self.ledger(session)
    }

    fn ledger_with(&self, session: &Session, _: MessageId) -> SharedLedger {
        self.ledger(session)
    }

    fn last_reply(&self, _: &Session) -> Option<Reply> {
        self.last_reply.clone()
    }

    fn search_for_compaction(&self, session: &Session, _: &Path) -> Option<Search> {
        let from = session.state.searched.map_or(0, |mark| mark.offset);
        let offset = self.compactions.last().copied().unwrap_or(0);
        Some(Search { was_compacted: offset > from, reached: TranscriptMark { file: 0, offset } })
    }
}
