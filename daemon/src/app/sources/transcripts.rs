//! Sessions' transcripts, each read by its own agent's adapter.

use std::path::Path;
use std::time::{Duration, Instant};

use planpin_agents::transcript;
use planpin_core::ledger::{MessageId, Reply};
use planpin_core::session::Session;
use planpin_core::sources::{Search, SharedLedger, Transcripts};

use crate::app::ledgers::{Ledgers, Reader, format_of};

/// Enough to read a very long transcript. Past it, typical sizes stand in for the session's own.
const HASTE: Duration = Duration::from_millis(500);
/// The client writes a message to its transcript well within this.
const WRITE_LAG: Duration = Duration::from_millis(600);
const POLL: Duration = Duration::from_millis(10);

pub struct LiveTranscripts<'a> {
    pub ledgers: &'a Ledgers,
    pub reader: Reader<'a>,
}

impl Transcripts for LiveTranscripts<'_> {
    fn ledger(&self, session: &Session) -> SharedLedger {
        self.ledgers.get(&self.reader, session)
    }

    fn ledger_in_haste(&self, session: &Session) -> SharedLedger {
        let now = Instant::now();
        let deadline = now + HASTE.min(self.reader.deadline.saturating_duration_since(now) / 2);
        self.ledgers.get(&Reader { deadline, ..self.reader }, session)
    }

    fn ledger_with(&self, session: &Session, message: MessageId) -> SharedLedger {
        let until = self.reader.deadline.min(Instant::now() + WRITE_LAG);
        loop {
            let ledger = self.ledger(session);
            if ledger.window().position(message).is_some() || Instant::now() + POLL >= until {
                return ledger;
            }
            drop(ledger);
            std::thread::sleep(POLL);
        }
    }

    fn last_reply(&self, session: &Session) -> Option<Reply> {
        transcript::last_reply(format_of(session)?, session.state.client.transcript.as_ref()?)
    }

    fn search_for_compaction(&self, session: &Session, transcript: &Path) -> Option<Search> {
        planpin_agents::of_session(session)
            .search_for_compaction(transcript, session.state.searched)
    }
}
