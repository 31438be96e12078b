//! Forgets sessions, along with the copies of their words that are kept under other names.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::Path;

use jiff::Timestamp;

use super::{Engine, Summary};
use crate::config::Limit;
use crate::session::{Event, SessionId};
use crate::store::{Mark, Record};

/// Where `summary_in_project` puts a summary, from the worktree's root.
pub const SUMMARY_IN_PROJECT: &str = ".claude/last-compact-summary.md";

impl Engine {
    pub fn forget(&self, sessions: &HashSet<SessionId>) -> io::Result<()> {
        // The mark comes first, so that a hook that runs meanwhile stores nothing again. On a full
        // disk it can be written only once the records are gone.
        let mark = |id| self.store.mark(id, vec![Mark::Limited { to: Limit::NoWords }]);
        let unmarked: Vec<_> = sessions.iter().filter(|id| mark(id).is_err()).collect();
        sessions.iter().try_for_each(|id| self.delete_summary_in_project(id))?;
        self.store.forget_sessions(sessions)?;
        unmarked.into_iter().try_for_each(mark)?;
        self.heirs(sessions).iter().try_for_each(|heir| {
            // The event reaches a daemon that holds the heir's ledger in memory.
            self.store.record(heir, Timestamp::now(), vec![Event::Disinherited])?;
            self.delete_inherited(heir)
        })
    }

    /// Deletes the files that mix a session's words with inherited ones. Its transcript gives
    /// its own back.
    pub(super) fn delete_inherited(&self, heir: &SessionId) -> io::Result<()> {
        let mixed = [Record::Ledger, Record::Handoff];
        mixed.into_iter().try_for_each(|record| delete(&self.store.path(record, heir)))
    }

    /// The stored sessions that continue one of `givers`, however long the chain.
    fn heirs(&self, givers: &HashSet<SessionId>) -> Vec<SessionId> {
        let link = |id: SessionId| Some((self.store.session(&id).received.clone()?, id));
        let mut links: Vec<_> = self.store.stored_sessions().filter_map(link).collect();
        let (mut heirs, mut generation) = (Vec::new(), givers.clone());
        while !generation.is_empty() {
            let next = links.extract_if(.., |(giver, _)| generation.contains(giver));
            generation = next.map(|(_, heir)| heir).collect();
            heirs.extend(generation.iter().cloned());
        }
        heirs
    }

    /// A file that differs from the stored summary is another session's, or the user's.
    fn delete_summary_in_project(&self, id: &SessionId) -> io::Result<()> {
        let Some(stored) = Summary::latest(&self.store, id) else { return Ok(()) };
        let copy = self.store.session(id).seat.root.join(SUMMARY_IN_PROJECT);
        let is_copy =
            copy.is_file() && std::fs::read(&copy).is_ok_and(|it| it == stored.text.as_bytes());
        if is_copy { delete(&copy) } else { Ok(()) }
    }
}

pub(super) fn delete(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path)
        .or_else(|it| (it.kind() == ErrorKind::NotFound).then_some(()).ok_or(it))
}
