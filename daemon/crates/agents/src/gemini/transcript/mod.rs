//! Gemini CLI's transcripts: a log of messages, in which a later line with the same id replaces an
//! earlier one. Removals are ignored, since a compression removes the user's own messages.

mod reader;
mod speech;
mod tools;

use planpin_core::ledger::item::{Compacted, Size, Speech};
use planpin_core::ledger::{Kind, Reply};
use serde::Deserialize;

use self::reader::RecordReader;
pub use self::speech::without_files;
use crate::transcript::json::Members;
use crate::transcript::{Reader, TranscriptFormat};

/// The reply that the client writes after its summary.
const ACKNOWLEDGEMENT: &str = "Got it. Thanks for the additional context!";

pub struct Format;

impl TranscriptFormat for Format {
    fn reader(&self, state: &serde_json::Value) -> Box<dyn Reader> {
        Box::new(RecordReader::deserialize(state).unwrap_or_default())
    }

    fn speech(&self, prompt: &str) -> Option<Speech> {
        speech::spoken(prompt).map(|text| Speech::new(Kind::Typed, text.to_owned()))
    }

    fn session_in(&self, first_line: &str) -> Option<String> {
        let header = Members::parse(first_line)?;
        let id = header.get("sessionId").name();
        (header.get("projectHash").is_present() && !id.is_empty()).then(|| id.to_owned())
    }

    fn size(&self, line: &str) -> Option<Size> {
        let record = Members::parse(line)?;
        if is_copied_reply(&record) && record.get("content").prose() == ACKNOWLEDGEMENT {
            return Some(Size::Compacted(Compacted::default()));
        }
        usage(&record)
    }
}

/// A reply's content is a string when it is made, and a list of parts when it is written again.
fn is_copied_reply(record: &Members) -> bool {
    record.get("type").name() == "gemini"
        && record.get("content").source().starts_with('[')
        && !record.get("model").is_present()
}

fn usage(record: &Members) -> Option<Size> {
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
