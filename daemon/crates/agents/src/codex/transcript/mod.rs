//! Codex's transcripts. New ones tell what happened in completed items, and old ones in events of
//! other names. Both also hold the model's own calls.

mod output;
mod reader;
mod record;
mod speech;
mod tools;

use planpin_core::ledger::Kind;
use planpin_core::ledger::item::{Size, Speech};
use serde::Deserialize;

use self::reader::RecordReader;
use self::record::Record;
use self::speech::spoken;
use crate::transcript::{Reader, TranscriptFormat};

pub struct Format;

impl TranscriptFormat for Format {
    fn reader(&self, state: &serde_json::Value) -> Box<dyn Reader> {
        Box::new(RecordReader::deserialize(state).unwrap_or_default())
    }

    fn speech(&self, prompt: &str) -> Option<Speech> {
        spoken(prompt).map(|text| Speech::new(Kind::Typed, text.to_owned()))
    }

    fn session_in(&self, first_line: &str) -> Option<String> {
        let record = Record::parse(first_line)?;
        let id = record.payload.get("id").name();
        (record.kind() == "session_meta" && !id.is_empty()).then(|| id.to_owned())
    }

    fn size(&self, line: &str) -> Option<Size> {
        Record::parse(line)?.size()
    }
}
