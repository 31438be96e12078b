//! A digest for a session that may still be running.

use planpin_base::files::Stamp;
use planpin_core::session::Session;

use crate::app::request::Request;
use crate::store::{Digest, Store};

/// The stored digest, or a new one if the transcript or the hooks have brought more since.
pub fn current(request: &Request, session: &Session) -> Digest {
    let store = &request.engine.store;
    if let Some(stored) = store.digest(&session.id)
        && is_level(store, session, &stored)
    {
        return stored;
    }
    let cx = request.context();
    let with_words = cx.config.store_words && !cx.records.is_private(&session.id);
    Digest::of(&cx.transcripts.ledger(session), with_words, None)
}

/// The same without the texts that `recall` searches. Its outline may hold words.
pub fn current_head(request: &Request, session: &Session) -> Digest {
    let store = &request.engine.store;
    match store.digest_head(&session.id) {
        Some(stored) if stored.outline.is_some() && is_level(store, session, &stored) => stored,
        stored => {
            let ledger = request.context().transcripts.ledger(session);
            match stored {
                // With no ledger stored and no transcript left, only the digest has the numbers.
                Some(stored) if ledger.is_empty() && ledger.context_history().is_empty() => stored,
                _ => Digest::head_of(&ledger, true),
            }
        }
    }
}

/// The head as it was last stored. No transcript is read.
pub fn stored_head(store: &Store, session: &Session) -> Digest {
    let mut head = store.digest_head(&session.id).unwrap_or_default();
    if head.outline.is_none()
        && let Some(stored) = store.ledger(&session.id)
    {
        head.outline = Some(stored.followed.outline(true));
    }
    head
}

fn is_level(store: &Store, session: &Session, stored: &Digest) -> bool {
    let transcript = session.state.client.transcript.as_deref().and_then(Stamp::at);
    stored.covers(transcript) && store.pending(&session.id).is_empty()
}
