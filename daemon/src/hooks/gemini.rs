//! Gemini CLI, which is briefed at a prompt or tool event.
//!
//! It has no event after a compression. It drops what SessionStart says after /clear, and under
//! `-p` joins that to the prompt, which a resume then drops with it.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::{Hook, news, start, tool};
use crate::files;
use crate::request::Warm;
use crate::session::{Event, Notice, Source};

/// The reply that the client writes after its summary. Inside a message its quotes would be escaped.
const COMPRESSED: &[u8] = br#""content":[{"text":"Got it. Thanks for the additional context!"}]"#;
/// Only what is new is searched, and of that no more than fits a hook's deadline.
const SEARCHED_BYTES: u64 = 32 << 20;
/// Less than this is searched again at the next event, which spares the journal a line for each.
const UNRECORDED_BYTES: u64 = 256 << 10;

pub fn before_agent(hook: &mut Hook) -> Warm<()> {
    hook.take_seat();
    let start = match hook.session.unprompted_start {
        // The conversation still holds the brief that came with an earlier prompt.
        Some(Source::Resume) if hook.session.has_worked => None,
        start => start,
    };
    hook.record(Event::Prompted { text: None });
    if was_compressed(hook) {
        return brief(hook, Source::Compact);
    }
    match start {
        Some(source) => brief(hook, source),
        None => news::deliver(hook),
    }
}

pub fn after_tool(hook: &mut Hook) -> Warm<()> {
    tool::after(hook)?;
    if !was_compressed(hook) {
        return Ok(());
    }
    hook.out.context.clear();
    brief(hook, Source::Compact)
}

fn brief(hook: &mut Hook, source: Source) -> Warm<()> {
    if source == Source::Compact {
        hook.record(Event::Started { source });
    }
    let resolution = hook.resolve();
    start::give_brief(hook, source, &resolution)
}

/// Whether the transcript has gained a compression since it was last searched.
fn was_compressed(hook: &mut Hook) -> bool {
    let Some(path) = hook.payload.text("transcript_path").filter(|_| hook.id.is_some()) else {
        return false;
    };
    let file = xxhash_rust::xxh3::xxh3_64(path.as_bytes());
    let searched = hook.session.last_notice(Notice::Compression);
    let from = searched.and_then(|key| key.strip_prefix(&format!("{file:x} "))?.parse().ok());
    let from = from.unwrap_or(0);
    let Ok((found, end)) = search(Path::new(&*path), from) else { return false };
    if found || !(from..from.saturating_add(UNRECORDED_BYTES)).contains(&end) {
        hook.once(Notice::Compression, format!("{file:x} {end}"), None);
    }
    found
}

fn search(transcript: &Path, searched: u64) -> io::Result<(bool, u64)> {
    let (mut file, metadata) = files::open_regular(transcript)?;
    let end = metadata.len();
    // The marker may have been half written last time. A shorter file was rewritten.
    let from =
        if searched > end { 0 } else { searched.saturating_sub(COMPRESSED.len() as u64 - 1) };
    let from = file.seek(SeekFrom::Start(from.max(end.saturating_sub(SEARCHED_BYTES))))?;
    let mut bytes = Vec::new();
    file.take(end - from).read_to_end(&mut bytes)?;
    Ok((memchr::memmem::find(&bytes, COMPRESSED).is_some(), end))
}
