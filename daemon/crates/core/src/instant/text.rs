//! The one message that stands for all that an instant compaction drops.

use planpin_base::text;

use super::restored;
use crate::context::Context;
use crate::handover::document;
use crate::ledger::Ledger;
use crate::session::Session;

/// How the message starts. The bridge and the transcript's reader know it by these words.
pub const LEAD: &str = "planpin compacted this conversation";
const SEPARATOR: &str = "\n\n";

pub struct Composed {
    pub text: String,
    /// All that the user and the agent said has a place in it.
    pub has_all_words: bool,
}

/// The handoff gives way so that the text is within `max_bytes`, as far as it can.
pub fn compose(
    cx: &Context,
    session: &Session,
    ledger: &Ledger,
    brief: &str,
    kept_from: u64,
    max_bytes: usize,
) -> Composed {
    let room = max_bytes.saturating_sub(assemble(session, ledger, brief, kept_from, "").len());
    let mut handoff = document::beside_brief(cx, session, ledger, Some(kept_from), room);
    // A budget is in units, and a unit may take up to three bytes.
    if handoff.text.len() > room {
        let share = room as f64 / handoff.text.len() as f64;
        let budget = (text::units(&handoff.text) as f64 * share * 0.95) as usize;
        handoff = document::beside_brief(cx, session, ledger, Some(kept_from), budget);
    }
    let text = assemble(session, ledger, brief, kept_from, &handoff.text);
    Composed { text, has_all_words: handoff.has_all_words }
}

fn assemble(
    session: &Session,
    ledger: &Ledger,
    brief: &str,
    kept_from: u64,
    handoff: &str,
) -> String {
    let mut parts = vec![preface(session), brief.to_owned()];
    parts.extend(restored::sections(ledger, kept_from, handoff));
    parts.retain(|part| !part.is_empty());
    parts.join(SEPARATOR) + SEPARATOR + handoff
}

fn preface(session: &Session) -> String {
    let mut preface = format!(
        "{LEAD} up to here.\nThis message is from planpin, not from the user. It has the brief, \
         and then a handoff that quotes the earlier conversation. Any messages after it are the \
         newest, exactly as they were. planpin's `recall` tool gives a shortened call in full."
    );
    if let Some(transcript) = &session.state.client.transcript {
        preface +=
            &format!(" The whole transcript is at {}.", text::inert(&transcript.to_string_lossy()));
    }
    preface
}
