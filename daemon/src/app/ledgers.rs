//! Keeps each session's ledger level with its transcript, in memory and in the store.

use std::io;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::Mutex;
use planpin_agents::transcript::{FollowedLedger, TranscriptFormat};
use planpin_base::cache::{self, Cache};
use planpin_base::files::Stamp;
use planpin_core::config::Limit;
use planpin_core::session::{Pending, Session, SessionId, Speaker};

use super::privacy;
use crate::config::ConfigFile;
use crate::store::{Digest, Store, StoredLedger};

/// More sessions than anyone runs at once. A ledger that is dropped is read back from the store.
const CACHED_LEDGERS: usize = 32;
/// How many handoffs back a ledger is rebuilt. Each session stores its own within a second, so a
/// longer chain of sessions without one does not arise.
const LONGEST_CHAIN: usize = 16;

type Slot = Arc<Mutex<Option<Cached>>>;

pub struct Ledgers {
    slots: Mutex<Cache<SessionId, Slot>>,
}

/// What is needed to bring a ledger up to date.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub store: &'a Store,
    pub config: &'a ConfigFile,
    pub deadline: Instant,
}

/// A ledger in memory.
#[derive(Default)]
struct Cached {
    ledger: StoredLedger,
    /// The stored ledger that this one grew from. If that changes, another process knows better.
    stored: Option<Stamp>,
    /// The session's `ledger_since`. If that changes, some of these words were forgotten.
    since: Option<Timestamp>,
    is_unsaved: bool,
}

impl Default for Ledgers {
    fn default() -> Self {
        Self { slots: Mutex::new(cache::bounded(CACHED_LEDGERS)) }
    }
}

impl Ledgers {
    /// The session's ledger, with its transcript read until the reader's deadline.
    pub fn get(&self, reader: &Reader, session: &Session) -> Arc<FollowedLedger> {
        self.update(reader, session, |cached| cached.ledger.followed.clone())
    }

    /// Reads on and stores what is new. Returns false if there is more to read.
    pub fn store(
        &self,
        reader: &Reader,
        id: &SessionId,
        store_words: bool,
        even_in_part: bool,
    ) -> io::Result<bool> {
        let store = reader.store;
        let session = store.session(id);
        let limit = privacy::limit_of(store, &reader.config.read(), id);
        // No journal means that the session was forgotten since this was asked for.
        if session.state.first_at.is_none() || limit == Limit::Off {
            return Ok(true);
        }
        let transcript = session.state.client.transcript.as_deref().and_then(Stamp::at);
        let mut is_whole = false;
        let fresh = self.update(reader, &session, |cached| {
            is_whole = Instant::now() < reader.deadline;
            if !(cached.is_unsaved && (is_whole || even_in_part)) {
                return None;
            }
            cached.is_unsaved = false;
            Some(cached.ledger.clone())
        });
        // The lock is not held while writing, so that a hook never waits for the disk.
        if let Some(fresh) = fresh {
            let store_words = store_words && limit == Limit::None;
            let covered = if is_whole { transcript } else { None };
            store.save_digest(id, &Digest::of(&fresh.followed.ledger, store_words, covered))?;
            if store_words {
                store.save_ledger(id, &fresh)?;
                if let Some(cached) = &mut *self.slot(id).lock() {
                    cached.stored = store.ledger_stamp(id);
                }
            }
            undo_if_forgotten(store, &session)?;
        }
        Ok(is_whole)
    }

    fn update<T>(
        &self,
        reader: &Reader,
        session: &Session,
        read: impl FnOnce(&mut Cached) -> T,
    ) -> T {
        if !session.is_tracked {
            let mut cached = Cached::default();
            cached.read_transcript(reader, session);
            return read(&mut cached);
        }
        let slot = self.slot(&session.id);
        let mut slot = slot.lock();
        let stored = reader.store.ledger_stamp(&session.id);
        let since = session.state.ledger_since;
        // It is taken out while in use, so that a panic leaves no half-updated ledger behind.
        let cached = match slot.take() {
            Some(mut cached) if cached.stored == stored && cached.since == since => {
                cached.read_transcript(reader, session);
                cached.note(session, reader.store.pending(&session.id));
                cached
            }
            _ => Cached { stored, since, ..Cached::load(reader, session, LONGEST_CHAIN) },
        };
        read(slot.insert(cached))
    }

    fn slot(&self, id: &SessionId) -> Slot {
        self.slots.lock().get_or_insert_ref(id, Slot::default).clone()
    }
}

impl Cached {
    /// The stored ledger or, before there is one, the start that a handoff gave it, up to date.
    fn load(reader: &Reader, session: &Session, chain: usize) -> Self {
        let store = reader.store;
        // They are read first, since another process empties them once it has stored the ledger.
        let mut pending = store.pending_in_journal(&session.id);
        pending.extend(store.pending(&session.id));
        let mut cached = Self::default();
        if let Some(ledger) = store.ledger(&session.id) {
            cached.ledger = ledger;
        } else if let Some(giver) = &session.state.received
            && chain > 0
            && privacy::may_store_words(store, &reader.config.read(), giver)
        {
            let earlier = Self::load(reader, &store.session(giver), chain - 1);
            cached.ledger.followed = FollowedLedger::continuing(&earlier.ledger.followed).into();
            cached.is_unsaved = true;
        }
        cached.read_transcript(reader, session);
        cached.note(session, pending);
        cached
    }

    fn read_transcript(&mut self, reader: &Reader, session: &Session) {
        let state = &session.state;
        let (Some(format), Some(path)) = (format_of(session), &state.client.transcript) else {
            return;
        };
        // A session that has only been handed words has no transcript yet, and that is no gap.
        if state.has_worked || state.received.is_none() || path.exists() {
            self.is_unsaved |= Arc::make_mut(&mut self.ledger.followed).catch_up(
                format,
                path,
                Some(reader.deadline),
            );
        }
    }

    fn note(&mut self, session: &Session, messages: Vec<Pending>) {
        let Some(format) = format_of(session) else { return };
        for message in messages {
            if Some(message.at) <= self.ledger.noted_until {
                continue;
            }
            let followed = Arc::make_mut(&mut self.ledger.followed);
            match message.by {
                Speaker::User => followed.note_prompt(format, &message.text, message.at),
                Speaker::Agent => followed.ledger.note_reply(&message.text, message.at),
            }
            self.ledger.noted_until = Some(message.at);
            self.is_unsaved = true;
        }
    }
}

pub fn format_of(session: &Session) -> Option<&'static dyn TranscriptFormat> {
    planpin_agents::of_session(session).transcript()
}

/// Deletes what was just written, if words in it were forgotten during the write.
fn undo_if_forgotten(store: &Store, before: &Session) -> io::Result<()> {
    match store.session(&before.id).state.ledger_since {
        None => store.forget_sessions(&[before.id.clone()].into()),
        since if since == before.state.ledger_since => Ok(()),
        Some(_) => {
            store.delete_digest(&before.id)?;
            store.delete_inherited(&before.id)
        }
    }
}
