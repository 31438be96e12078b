//! A ledger together with how far its transcript has been read.

use std::ops::Deref;
use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;
use planpin_core::ledger::item::{Actor, CallResult, Item};
use planpin_core::ledger::{Ledger, format_1, push_capped};
use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::{TranscriptFormat, visit_items};

/// A subagent that was heard from this recently is not read from its start again.
const MAX_SUBAGENTS: usize = 30;

/// All the state of a reading is here, so reading in pieces equals reading at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct FollowedLedger {
    pub ledger: Ledger,
    cursor: Cursor,
    reader: serde_json::Value,
    subagents: Vec<Subagent>,
}

/// How far a subagent's own transcript has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Subagent {
    id: String,
    cursor: Cursor,
}

/// Format 1 has `session` and `earlier` in place of `ledger`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    ledger: Option<Ledger>,
    cursor: Cursor,
    reader: serde_json::Value,
    subagents: Vec<Subagent>,
    session: format_1::Session,
    earlier: format_1::Earlier,
}

impl From<Stored> for FollowedLedger {
    fn from(Stored { ledger, cursor, reader, subagents, session, earlier }: Stored) -> Self {
        let ledger = ledger.unwrap_or_else(|| format_1::migrate(session, earlier));
        Self { ledger, cursor, reader, subagents }
    }
}

impl Deref for FollowedLedger {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        &self.ledger
    }
}

impl FollowedLedger {
    /// The start of a session that continues the one of `earlier`.
    pub fn continuing(earlier: &Ledger) -> Self {
        Self { ledger: Ledger::continuing(earlier), ..Self::default() }
    }

    /// Takes a prompt from its hook, to stand as the newest words until the transcript has it.
    pub fn note_prompt(&mut self, format: &dyn TranscriptFormat, prompt: &str, at: Timestamp) {
        if let Some(speech) = format.speech(prompt) {
            self.ledger.note_prompt(&speech, at);
        }
    }

    /// Reads what the transcript has gained, until `deadline`. Returns whether anything changed.
    pub fn catch_up(
        &mut self,
        format: &dyn TranscriptFormat,
        transcript: &Path,
        deadline: Option<Instant>,
    ) -> bool {
        let before = self.cursor;
        let mut cursor = self.cursor;
        if let Some(opened) = cursor.open(transcript) {
            if opened.rewritten {
                self.ledger.start_over();
                self.reader = serde_json::Value::Null;
                self.subagents.clear();
            }
            // A reader is made only for a first line, since most calls find nothing new.
            let mut reader = None;
            cursor.read(opened, deadline, |line| {
                let reader = reader.get_or_insert_with(|| format.reader(&self.reader));
                visit_items(reader.as_mut(), line, |at, item| {
                    if let Item::Result(CallResult { subagent: Some(id), .. }) = &item {
                        self.read_subagent(format, transcript, id);
                    }
                    self.ledger.apply(at, item);
                })
            });
            if let Some(reader) = reader {
                self.reader = reader.state();
            }
        }
        self.cursor = cursor;
        self.ledger.finish_reading(cursor.gaps());
        before != cursor
    }

    /// Enters the calls in a subagent's own transcript, since they were made in the user's tree.
    fn read_subagent(&mut self, format: &dyn TranscriptFormat, transcript: &Path, id: &str) {
        let Some(path) = format.subagent_transcript(transcript, id) else { return };
        let known = self.subagents.iter().position(|subagent| subagent.id == id);
        let mut cursor = known.map(|index| self.subagents.remove(index).cursor).unwrap_or_default();
        let Some(opened) = cursor.open(&path) else { return };
        let mut reader = format.reader(&serde_json::Value::Null);
        cursor.read(opened, None, |line| {
            visit_items(reader.as_mut(), line, |at, mut item| match &mut item {
                Item::Call(call) => {
                    call.by = Actor::Subagent;
                    self.ledger.apply(at, item);
                }
                Item::Result(_) => self.ledger.apply(at, item),
                _ => {}
            })
        });
        push_capped(&mut self.subagents, Subagent { id: id.to_owned(), cursor }, MAX_SUBAGENTS);
    }
}
