//! A ledger together with how far its transcript has been read.

use std::ops::Deref;
use std::path::Path;
use std::time::Instant;

use jiff::Timestamp;
use planpin_core::ledger::Ledger;
use serde::{Deserialize, Serialize};

use super::cursor::Cursor;
use super::{TranscriptFormat, visit_items};

/// All the state of a reading is here, so reading in pieces equals reading at once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FollowedLedger {
    #[serde(flatten)]
    pub ledger: Ledger,
    cursor: Cursor,
    reader: serde_json::Value,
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
        let mut followed = Self::default();
        followed.ledger.inherit(earlier);
        followed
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
        if let Some(opened) = self.cursor.open(transcript) {
            if opened.rewritten {
                self.ledger.start_over();
                self.reader = serde_json::Value::Null;
            }
            // A reader is made only for a first line, since most calls find nothing new.
            let mut reader = None;
            self.cursor.read(opened, deadline, |line| {
                let reader = reader.get_or_insert_with(|| format.reader(&self.reader));
                visit_items(reader.as_mut(), line, |at, item| self.ledger.apply(at, item))
            });
            if let Some(reader) = reader {
                self.reader = reader.state();
            }
        }
        self.ledger.finish_reading(self.cursor.gaps());
        before != self.cursor
    }
}
