//! Each session's journal, and the index of all sessions.

use std::cmp::Reverse;
use std::io;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_core::session::{Event, Index, IndexKind, Row, Session, SessionId, SessionState};

use super::folder::{Record, Store};
use super::format1;
use super::journal::{self, Entry, Fold, Reading, Upgrade};

/// A session as one call found it. [`Store::commit`] adds to it only if it is still so.
pub struct Transaction<'a> {
    id: &'a SessionId,
    call: &'a str,
    reading: Reading<SessionState>,
}

impl Transaction<'_> {
    pub fn session(&self) -> Session {
        Session { id: self.id.clone(), is_tracked: true, state: self.reading.state.clone() }
    }

    /// Whether the call has been recorded before. The session is then as it was without it.
    pub fn is_replay(&self) -> bool {
        self.reading.replayed
    }
}

impl Store {
    /// A session that was never seen has an empty state.
    pub fn session(&self, id: &SessionId) -> Session {
        self.begin(id, "").session()
    }

    pub fn begin<'a>(&self, id: &'a SessionId, call: &'a str) -> Transaction<'a> {
        Transaction { id, call, reading: self.sessions.read(&self.path(Record::Journal, id), call) }
    }

    /// Records a call's events. Returns false if the journal has changed since it was read.
    pub fn commit(
        &self,
        begun: Transaction,
        at: Timestamp,
        events: Vec<Event>,
    ) -> io::Result<bool> {
        if events.is_empty() || begun.is_replay() {
            return Ok(true);
        }
        let path = self.path(Record::Journal, begun.id);
        self.sessions.append_if_unchanged(&path, begun.reading, &Entry::new(at, begun.call, events))
    }

    /// Adds events to a session's journal from outside its own hooks.
    pub fn record(&self, id: &SessionId, at: Timestamp, events: Vec<Event>) -> io::Result<()> {
        self.sessions.append(&self.path(Record::Journal, id), at, events)
    }

    /// Each of the session's events with its time, oldest first.
    pub fn history(&self, id: &SessionId) -> Vec<(Timestamp, Event)> {
        let bytes = std::fs::read(self.path(Record::Journal, id)).unwrap_or_default();
        let mut history = Vec::new();
        for entry in journal::entries::<SessionState>(&bytes) {
            history.extend(entry.events.into_iter().map(|event| (entry.at, event)));
        }
        history
    }

    /// When the session's journal was last written.
    pub fn written_at(&self, id: &SessionId) -> Option<Timestamp> {
        Stamp::at(&self.path(Record::Journal, id)).map(|stamp| stamp.modified_at())
    }

    /// The worktree's sessions whose journal was written since `since`, the latest first.
    pub fn active_sessions(&self, root: &Path, since: Timestamp) -> Vec<SessionId> {
        self.latest_first(self.index().in_worktree(root), since)
    }

    /// The same for every worktree.
    pub fn all_active_sessions(&self, since: Timestamp) -> Vec<SessionId> {
        self.latest_first(self.index().sessions(|_| true), since)
    }

    /// A start of the id that names only this session.
    pub fn short_id<'a>(&self, id: &'a SessionId) -> &'a str {
        self.index().short_id(id)
    }

    fn latest_first<'a>(
        &self,
        ids: impl Iterator<Item = &'a SessionId>,
        since: Timestamp,
    ) -> Vec<SessionId> {
        let mut dated: Vec<_> = ids.filter_map(|id| Some((self.written_at(id)?, id))).collect();
        dated.retain(|(at, _)| *at >= since);
        dated.sort_by_key(|(at, _)| Reverse(*at));
        dated.into_iter().map(|(_, id)| id.clone()).collect()
    }

    pub fn index(&self) -> Arc<Index> {
        self.indexes.read(&self.index_path(), "").state
    }

    pub fn add_to_index(&self, at: Timestamp, row: Row) -> io::Result<()> {
        // Only the order of summaries is looked up, so a repeat adds nothing.
        if row.did == IndexKind::Summarised && self.index().latest(row.did) == Some(&row) {
            return Ok(());
        }
        self.indexes.append(&self.index_path(), at, vec![row])
    }
}

impl Fold for SessionState {
    type Event = Event;
    const UPGRADE: Option<Upgrade<Event>> = Some(format1::upgrade);

    fn apply(&mut self, at: Timestamp, event: &Event) {
        Self::apply(self, at, event);
    }
}

impl Fold for Index {
    type Event = Row;

    fn apply(&mut self, at: Timestamp, row: &Row) {
        self.add(at, row.clone());
    }
}
