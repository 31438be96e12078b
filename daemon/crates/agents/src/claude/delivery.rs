//! Whether Claude Code's transcript shows that a brief was passed on to the model.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use jiff::Timestamp;
use memchr::memmem;
use planpin_base::files;
use serde::Deserialize;
use serde_json::Value;

use crate::setup::Delivery;

/// How every brief begins.
const TITLE: &str = "planpin brief";

#[derive(Deserialize)]
struct Record {
    r#type: String,
    timestamp: Timestamp,
    #[serde(default)]
    attachment: Value,
}

/// What became of the brief that was sent at `sent`.
pub fn check(transcript: &Path, sent: Timestamp) -> io::Result<Delivery> {
    let (file, _) = files::open_regular(transcript)?;
    let (mut has_attachments, mut has_replied) = (false, false);
    let kinds = [r#""attachment""#, r#""assistant""#].map(memmem::Finder::new);
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        if kinds.iter().all(|kind| kind.find(&line).is_none()) {
            continue;
        }
        let Ok(record) = serde_json::from_slice::<Record>(&line) else { continue };
        has_attachments |= record.r#type == "attachment";
        // The client's times are cut to whole milliseconds.
        if record.timestamp.as_millisecond() < sent.as_millisecond() {
            continue;
        }
        has_replied |= record.r#type == "assistant";
        if record.attachment["type"] == "hook_additional_context"
            && record.attachment["content"].to_string().contains(TITLE)
        {
            return Ok(Delivery::Arrived);
        }
    }
    Ok(if has_attachments && has_replied { Delivery::Lost } else { Delivery::Unknown })
}
