//! A digest for a session that may still be running.

use planpin_base::files::Stamp;
use planpin_core::session::Session;

use crate::app::request::Request;
use crate::store::Digest;

/// The stored digest, or a new one if the transcript or the hooks have brought more since.
pub fn current(request: &Request, session: &Session) -> Digest {
    let store = &request.engine.store;
    let transcript = session.state.client.transcript.as_deref().and_then(Stamp::at);
    if store.pending(&session.id).is_empty()
        && let Some(stored) = store.digest(&session.id)
        && stored.covers(transcript)
    {
        return stored;
    }
    let cx = request.context();
    let with_words = cx.config.store_words && !cx.records.is_private(&session.id);
    Digest::of(&cx.transcripts.ledger(session), with_words, None)
}
