//! Claude Code's transcripts. The format is not a published interface, so what is unknown is skipped.

mod action;
mod dialog;
mod history;
mod injected;
mod output;
mod reader;
mod record;
mod size;
mod speech;
mod tools;

use std::path::{Path, PathBuf};

use memchr::memmem;
use planpin_core::ledger::item::{Size, Speech};
use serde::Deserialize;

use self::reader::RecordReader;
use self::record::Record;
use crate::transcript::{Reader, TranscriptFormat};

pub struct Format;

impl TranscriptFormat for Format {
    fn reader(&self, state: &serde_json::Value) -> Box<dyn Reader> {
        Box::new(RecordReader::deserialize(state).unwrap_or_default())
    }

    fn speech(&self, prompt: &str) -> Option<Speech> {
        speech::spoken(prompt).map(|(kind, text)| Speech::new(kind, text))
    }

    fn subagent_transcript(&self, transcript: &Path, id: &str) -> Option<PathBuf> {
        Some(transcript.with_extension("").join("subagents").join(format!("agent-{id}.jsonl")))
    }

    fn size(&self, line: &str) -> Option<Size> {
        let marks: [&[u8]; 2] = [b"\"usage\"", b"compact_boundary"];
        if marks.iter().all(|mark| memmem::find(line.as_bytes(), mark).is_none()) {
            return None;
        }
        size::read(&Record::parse(line)?)
    }
}
