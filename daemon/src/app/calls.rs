//! Fetches a tool call that a handoff has shortened.

use planpin_agents::transcript;
use planpin_core::session::Session;

use super::ledgers::format_of;
use super::request::Request;

/// How many handoffs back a call is looked for.
const LONGEST_CHAIN: usize = 64;

/// The call with all its input and output, redacted. The error is for the user.
pub fn in_full(request: &Request, session: &Session, number: u64) -> Result<String, String> {
    let cx = request.context();
    let ledger = cx.transcripts.ledger(session);
    let Some(call) = ledger.call(number) else {
        let id = request.engine.store.short_id(&session.id);
        return Err(match ledger.calls().next().zip(ledger.calls().next_back()) {
            Some((first, last)) => {
                format!("session {id} has the calls {} to {}", first.number, last.number)
            }
            None => format!("session {id} has no calls on record"),
        });
    };
    let chain = std::iter::successors(Some(session.clone()), |heir| {
        let giver = heir.state.received.as_ref().filter(|giver| !cx.records.is_private(giver))?;
        Some(cx.records.session(giver))
    });
    for owner in chain.take(LONGEST_CHAIN) {
        if let Some((format, path)) = format_of(&owner).zip(owner.state.client.transcript.as_ref())
            && let Some(text) = transcript::call_in_full(format, path, call)
        {
            return Ok(text);
        }
    }
    let kept = if call.whole.is_empty() { &call.excerpt } else { &call.whole };
    Ok(format!(
        "{}\n(Its transcript is gone, so this is all that was kept of it.)\n{kept}",
        call.title
    ))
}
