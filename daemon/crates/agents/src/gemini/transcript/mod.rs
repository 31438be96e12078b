//! Gemini CLI's transcripts: a log of messages, in which a later line with the same id replaces an
//! earlier one. Removals are ignored, since a compression removes the user's own messages.

mod reader;
mod reply;
mod speech;
mod tools;

use planpin_core::ledger::Kind;
use planpin_core::ledger::item::{Compacted, Size, Speech};
use serde::Deserialize;

use self::reader::RecordReader;
use self::reply::{ACKNOWLEDGEMENT, is_copied_reply, usage};
pub use self::speech::without_files;
use crate::transcript::json::Members;
use crate::transcript::{Reader, TranscriptFormat};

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
