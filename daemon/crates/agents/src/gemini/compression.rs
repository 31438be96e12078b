//! Finds a compression in Gemini CLI's transcript.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use planpin_base::files;
use planpin_core::session::TranscriptMark;
use planpin_core::sources::Search;
use xxhash_rust::xxh3::xxh3_64;

/// The reply that the client writes after its summary. Inside a message its quotes would be escaped.
const MARKER: &[u8] = br#""content":[{"text":"Got it. Thanks for the additional context!"}]"#;
/// Only what is new is searched, and of that no more than fits a hook's deadline.
const SEARCHED_BYTES: u64 = 32 << 20;

pub fn search(transcript: &Path, searched: Option<TranscriptMark>) -> io::Result<Search> {
    let (mut file, metadata) = files::open_regular(transcript)?;
    let path_hash = xxh3_64(transcript.as_os_str().as_encoded_bytes());
    let end = metadata.len();
    let from = match searched {
        // The marker may have been half written last time. A shorter file was rewritten.
        Some(mark) if mark.file == path_hash && mark.offset <= end => {
            mark.offset.saturating_sub(MARKER.len() as u64 - 1)
        }
        _ => 0,
    };
    let from = file.seek(SeekFrom::Start(from.max(end.saturating_sub(SEARCHED_BYTES))))?;
    let mut bytes = Vec::new();
    file.take(end - from).read_to_end(&mut bytes)?;
    Ok(Search {
        was_compacted: memchr::memmem::find(&bytes, MARKER).is_some(),
        reached: TranscriptMark { file: path_hash, offset: end },
    })
}
