//! Readings of a transcript from its start, for what no ledger keeps.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use planpin_base::files;
use planpin_core::handoff;
use planpin_core::ledger::item::Item;
use planpin_core::ledger::{LoggedCall, in_full};

use super::cursor::Cursor;
use super::{FollowedLedger, MAX_LINE_BYTES, TranscriptFormat, decode, visit_items};

/// The condensed conversation within `max_units`, for a model to summarise.
pub fn conversation(format: &dyn TranscriptFormat, transcript: &Path, max_units: usize) -> String {
    let mut followed = FollowedLedger::default();
    followed.catch_up(format, transcript, None);
    handoff::conversation(&followed.ledger, max_units)
}

/// A call with all its input and output, redacted. `None` if this transcript does not have it, as
/// when an earlier session made it.
pub fn call_in_full(
    format: &dyn TranscriptFormat,
    transcript: &Path,
    wanted: &LoggedCall,
) -> Option<String> {
    let mut cursor = Cursor::default();
    let opened = cursor.open(transcript)?;
    let mut reader = format.reader(&serde_json::Value::Null);
    let mut call = None;
    let mut results = Vec::new();
    // An id may be used again, so only the results up to its next use count.
    let mut is_current = false;
    cursor.read(opened, None, |line| {
        visit_items(reader.as_mut(), line, |at, item| match item {
            Item::Call(found) if found.id == wanted.id => {
                is_current = at == wanted.at && call.is_none();
                if is_current {
                    call = Some(found);
                }
            }
            Item::Result(result) if is_current && result.id == wanted.id => results.push(result),
            _ => {}
        })
    });
    results.dedup();
    Some(in_full(&call?, &results))
}

/// The first line that is not blank.
pub fn first_line(transcript: &Path) -> Option<String> {
    let (file, _) = files::open_regular(transcript).ok()?;
    let lines = BufReader::new(file.take(MAX_LINE_BYTES as u64)).split(b'\n');
    let mut lines = lines.map_while(Result::ok).map(|line| decode(&line).trim().to_owned());
    lines.find(|line| !line.is_empty())
}
