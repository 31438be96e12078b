//! Keeps each session's ledger level with its transcript, in memory and in the store.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Engine;
use super::forgetting::delete;
use crate::config::Limit;
use crate::files::Stamp;
use crate::ledger::{Compaction, Ledger};
use crate::session::{Session, SessionId};
use crate::store::{self, Record};

/// More sessions than anyone runs at once. A ledger that is dropped is read back from the store.
const CACHED_LEDGERS: usize = 32;
/// A ledger is stored within a second, so only handoffs made in one rush lack theirs.
const CHAIN: usize = 16;

/// What `log` and `recall` need of a ledger, stored apart so that they can read a thousand.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    pub compactions: Vec<Compaction>,
    pub context: Vec<(Timestamp, u64)>,
    /// The transcript's size and time before it was read, if it was read to its end.
    transcript: Option<(u64, Timestamp)>,
    /// The time, "said" or "reason", and the text.
    pub texts: Vec<(Option<Timestamp>, String, String)>,
}

#[derive(Default)]
pub(super) struct Ledgers(Mutex<HashMap<SessionId, Arc<Mutex<Option<Followed>>>>>);

/// A ledger as it is stored, and what the engine knows about its copy in memory.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Followed {
    ledger: Ledger,
    /// The journal's prompts and replies up to this time have been passed to the ledger.
    noted_until: Option<Timestamp>,
    /// The stored ledger that this one grew from. If that changes, another process knows better.
    #[serde(skip)]
    stored: Option<Stamp>,
    /// The session's `ledger_since`. If that changes, some of these words were forgotten.
    #[serde(skip)]
    since: Option<Timestamp>,
    #[serde(skip)]
    unsaved: bool,
}

impl Engine {
    /// Lends the session's ledger, having read its transcript until `deadline`.
    pub fn with_ledger<T>(
        &self,
        id: Option<&SessionId>,
        session: &Session,
        deadline: Instant,
        read: impl FnOnce(&Ledger) -> T,
    ) -> T {
        self.follow(id, session, deadline, |followed| read(&followed.ledger))
    }

    /// Reads on until `deadline` and stores what is new. Returns false if there is more to read.
    pub fn store_ledger(
        &self,
        id: &SessionId,
        store_words: bool,
        deadline: Instant,
    ) -> io::Result<bool> {
        let session = self.store.session(id);
        // No journal means that the session was forgotten since this was asked for.
        let limit = self.limit_of(id);
        if session.first_at.is_none() || limit == Limit::Off {
            return Ok(true);
        }
        let store_words = store_words && limit == Limit::None;
        let transcript = session.seat.transcript.as_deref().and_then(Stamp::at);
        let (read_all, fresh) = self.follow(Some(id), &session, deadline, |followed| {
            let read_all = Instant::now() < deadline;
            let is_due = followed.unsaved && (read_all || !self.chores.has_worker());
            followed.unsaved &= !is_due;
            (read_all, is_due.then(|| followed.clone()))
        });
        // Written without the lock, so that a hook never waits for the disk.
        if let Some(fresh) = fresh {
            let transcript = transcript.filter(|_| read_all).map(version);
            let digest = Digest { transcript, ..Digest::of(&fresh.ledger, store_words) };
            store::save(&self.store.path(Record::Digest, id), &digest)?;
            if store_words {
                let path = self.store.path(Record::Ledger, id);
                store::save(&path, &fresh)?;
                if let Some(followed) = &mut *self.ledgers.slot(id).lock() {
                    followed.stored = Stamp::at(&path);
                }
            }
            // Words that were forgotten during the write must not come back through it.
            match self.store.session(id).ledger_since {
                None => self.store.forget_sessions(&[id.clone()].into())?,
                since if since != session.ledger_since => {
                    delete(&self.store.path(Record::Digest, id))?;
                    self.delete_inherited(id)?;
                }
                Some(_) => {}
            }
        }
        Ok(read_all)
    }

    fn follow<T>(
        &self,
        id: Option<&SessionId>,
        session: &Session,
        deadline: Instant,
        use_it: impl FnOnce(&mut Followed) -> T,
    ) -> T {
        let slot = id.map(|id| self.ledgers.slot(id)).unwrap_or_default();
        let mut slot = slot.lock();
        let stored = id.and_then(|id| Stamp::at(&self.store.path(Record::Ledger, id)));
        let is_current = |it: &Followed| it.stored == stored && it.since == session.ledger_since;
        // Taken out while in use, so that a panic leaves no half-updated ledger behind.
        let mut followed = slot.take().filter(is_current).unwrap_or_else(|| {
            let ledger = id.and_then(|id| self.stored_ledger(id, session, deadline, CHAIN));
            Followed { stored, since: session.ledger_since, ..ledger.unwrap_or_default() }
        });
        followed.catch_up(session, deadline);
        use_it(slot.insert(followed))
    }

    /// The session's stored ledger or, before it has one, the start that a handoff gave it.
    fn stored_ledger(
        &self,
        id: &SessionId,
        session: &Session,
        deadline: Instant,
        depth: usize,
    ) -> Option<Followed> {
        store::load(&self.store.path(Record::Ledger, id)).or_else(|| {
            let (from, depth) = (session.received.as_ref()?, depth.checked_sub(1)?);
            if !self.may_store_words(from) {
                return None;
            }
            let giver = self.store.session(from);
            let mut earlier = self.stored_ledger(from, &giver, deadline, depth).unwrap_or_default();
            earlier.catch_up(&giver, deadline);
            let mut ledger = Ledger::default();
            ledger.inherit(&earlier.ledger);
            Some(Followed { ledger, unsaved: true, ..Followed::default() })
        })
    }
}

impl Followed {
    fn catch_up(&mut self, session: &Session, deadline: Instant) {
        // A session that has only been handed words has no transcript yet, and that is no gap.
        let is_begun =
            |it: &&PathBuf| session.has_worked || session.received.is_none() || it.exists();
        if let Some(transcript) = session.seat.transcript.as_ref().filter(is_begun) {
            self.unsaved |= self.ledger.catch_up(transcript, Some(deadline));
        }
        let known = self.noted_until;
        let is_new = |(at, _): &&(Timestamp, _)| Some(*at) > known;
        let prompts = session.prompts.iter().filter(is_new).map(|prompt| (prompt, true));
        let mut notes: Vec<_> = prompts
            .chain(session.reply.iter().filter(is_new).map(|reply| (reply, false)))
            .collect();
        notes.sort();
        for ((at, text), is_prompt) in notes {
            let note = if is_prompt { Ledger::note_prompt } else { Ledger::note_reply };
            note(&mut self.ledger, text, *at);
            (self.noted_until, self.unsaved) = (Some(*at), true);
        }
    }
}

impl Ledgers {
    fn slot(&self, id: &SessionId) -> Arc<Mutex<Option<Followed>>> {
        let mut slots = self.0.lock();
        if slots.len() >= CACHED_LEDGERS && !slots.contains_key(id) {
            slots.retain(|_, slot| Arc::strong_count(slot) > 1);
        }
        slots.entry(id.clone()).or_default().clone()
    }
}

impl Digest {
    /// Whether it has all that the transcript has. One that is gone has nothing to add.
    pub fn covers(&self, transcript: Option<Stamp>) -> bool {
        transcript.is_none_or(|stamp| Some(version(stamp)) == self.transcript)
    }

    pub fn of(ledger: &Ledger, with_words: bool) -> Self {
        // An answer such as "B" is found by the words of its question.
        let answers =
            ledger.words().filter_map(|it| Some(((it.at, &*it.text), it.question.as_ref()?)));
        let questions: HashMap<_, _> = answers.collect();
        let texts = ledger.searchable().filter(|_| with_words).map(|(at, kind, text)| {
            let question = questions.get(&(at, text)).map(|asked| format!(" (to: {asked})"));
            (at, kind.to_owned(), text.to_owned() + &question.unwrap_or_default())
        });
        Self {
            compactions: ledger.compactions().to_vec(),
            context: ledger.context_history().to_vec(),
            transcript: None,
            texts: texts.collect(),
        }
    }
}

fn version(stamp: Stamp) -> (u64, Timestamp) {
    (stamp.size, stamp.modified_at())
}
