//! What Gemini CLI records of a reply, other than its words.

use planpin_core::ledger::Reply;
use planpin_core::ledger::item::Size;

use crate::transcript::json::Members;

/// The reply that the client writes after its summary.
pub const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";

/// A reply's content is a string when it is made, and a list of parts when it is written again.
pub fn is_copied_reply(record: &Members) -> bool {
    record.get("type").name() == "gemini"
        && record.get("content").source().starts_with('[')
        && !record.get("model").is_present()
}

pub fn usage(record: &Members) -> Option<Size> {
    let tokens = record.get("tokens");
    let context_tokens = tokens.get("input").number().filter(|&tokens| tokens > 0)?;
    Some(Size::Usage(Reply {
        at: record.get("timestamp").time(),
        id: record.get("id").name().to_owned(),
        model: record.get("model").name().to_owned(),
        context_tokens,
        output_tokens: tokens.get("output").number().unwrap_or(0),
        ..Reply::default()
    }))
}
