//! Finding the newest reply from the end of a transcript alone.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use planpin_base::files;
use planpin_core::ledger::Reply;
use planpin_core::ledger::item::Size;

use super::{TranscriptFormat, decode};

/// The tails that are searched for a reply, in turn. The first nearly always holds one, and the
/// last leaves room for a turn's worth of images.
const TAIL_BYTES: [u64; 4] = [16 << 10, 128 << 10, 1 << 20, 16 << 20];

enum Search {
    Found(Reply),
    SizeUnknown,
    FurtherBack,
}

/// The newest reply.
///
/// If a compaction follows it, `context_tokens` is the size after that, and the result is `None`
/// where the client did not record that size.
pub fn last_reply(format: &dyn TranscriptFormat, transcript: &Path) -> Option<Reply> {
    let (mut file, metadata) = files::open_regular(transcript).ok()?;
    for length in TAIL_BYTES.map(|length| length.min(metadata.len())) {
        let mut tail = vec![0; length as usize];
        file.seek(SeekFrom::Start(metadata.len() - length)).ok()?;
        file.read_exact(&mut tail).ok()?;
        match search(format, &tail) {
            Search::Found(reply) => return Some(reply),
            Search::FurtherBack if length < metadata.len() => {}
            _ => break,
        }
    }
    None
}

/// A line that the tail's start has cut is not JSON, so it says nothing.
fn search(format: &dyn TranscriptFormat, mut tail: &[u8]) -> Search {
    let mut compacted_to = None;
    while !tail.is_empty() {
        let (before, line) = tail.split_at(memchr::memrchr(b'\n', tail).unwrap_or(0));
        tail = before;
        match (format.size(&decode(line)), compacted_to) {
            (Some(Size::Usage(reply)), None) => return Search::Found(reply),
            (Some(Size::Usage(reply)), Some(tokens)) => {
                return Search::Found(reply.compacted(tokens));
            }
            (Some(Size::Compacted(compacted)), None) => {
                let Some(tokens) = compacted.tokens_after else { return Search::SizeUnknown };
                compacted_to = Some(tokens);
            }
            _ => {}
        }
    }
    Search::FurtherBack
}
