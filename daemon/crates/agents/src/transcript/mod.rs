//! Reading a transcript, whichever agent wrote it.
//!
//! A [`TranscriptFormat`] turns lines into the ledger's items. Everything else here is the same for
//! all agents. Reading never fails: what could not be read becomes one of the ledger's gaps.

mod cursor;
mod followed;
pub(crate) mod json;
pub(crate) mod parts;
pub(crate) mod prompts;
pub(crate) mod scanner;
mod tail;
mod whole;

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use planpin_core::ledger::item::{Item, Size, Speech};

pub use self::cursor::MAX_LINE_BYTES;
pub use self::followed::FollowedLedger;
pub use self::tail::last_reply;
pub(crate) use self::whole::first_line;
pub use self::whole::{call_in_full, conversation};

/// One agent's way of writing a transcript, which is one record to a line.
pub trait TranscriptFormat: Sync {
    /// A reader that goes on from what [`Reader::state`] gave. Null, or a state that it cannot use,
    /// gives a new reader.
    fn reader(&self, state: &serde_json::Value) -> Box<dyn Reader>;

    /// The user's own part of a prompt that a hook reported, as a reader would give it.
    fn speech(&self, prompt: &str) -> Option<Speech>;

    /// The session's id, if `first_line` is a header of this format.
    fn session_in(&self, _first_line: &str) -> Option<String> {
        None
    }

    /// The file in which a subagent of the session writes its own records.
    fn subagent_transcript(&self, _transcript: &Path, _id: &str) -> Option<PathBuf> {
        None
    }

    /// What a line says of the context's size, taken alone. Lines are given newest first.
    fn size(&self, line: &str) -> Option<Size>;
}

pub trait Reader {
    /// Adds the line's items to `items`.
    fn read(&mut self, line: &str, items: &mut Vec<Item>) -> Line;

    /// All that the reader must remember between readings. It is stored, so any text in it is redacted.
    fn state(&self) -> serde_json::Value;
}

/// What a line turned out to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    /// A record of this format, with its time.
    Record(Option<Timestamp>),
    /// JSON that this format does not know.
    Foreign(Option<Timestamp>),
    /// A record of a kind that this format does not know. It is counted.
    Unknown,
    Broken,
}

/// Reads a line, and passes each of its items to `visit`.
fn visit_items(
    reader: &mut dyn Reader,
    line: &str,
    mut visit: impl FnMut(Option<Timestamp>, Item),
) -> Line {
    let mut items = Vec::new();
    let read = reader.read(line, &mut items);
    if let Line::Record(at) | Line::Foreign(at) = read {
        for item in items {
            visit(at, item);
        }
    }
    read
}

/// The text of a line. A byte order mark is dropped, and invalid bytes are replaced.
fn decode(line: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(line).0
}
