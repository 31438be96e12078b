//! Finds out whether a fork copies a private conversation. The client does not name a fork's
//! parent, but the messages that it copies keep their ids.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;

use super::Engine;
use crate::files;
use crate::session::SessionId;

#[derive(Deserialize)]
struct Message {
    uuid: String,
    #[serde(rename = "message")]
    _content: serde::de::IgnoredAny,
}

/// `None` until the client has written the fork's transcript. Out of time, the answer is yes.
pub fn is_of_private(
    engine: &Engine,
    fork: &SessionId,
    transcript: &Path,
    deadline: Instant,
) -> Option<bool> {
    let first = lines(transcript).find_map(|line| serde_json::from_slice::<Message>(&line).ok())?;
    let quoted = format!("\"{}\"", first.uuid);
    let finder = memchr::memmem::Finder::new(&quoted);
    let marked: HashSet<_> = engine.store.marked_sessions().filter(|id| id != fork).collect();
    let is_private = |path: &PathBuf| {
        let id =
            SessionId::from(path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        marked.contains(&id) && !engine.may_store_words(&id)
    };
    // The client keeps one folder of transcripts for each project, side by side.
    let projects = entries(transcript.parent()?.parent()?);
    let private = projects.flat_map(|project| entries(&project)).filter(is_private);
    let mut said = private.flat_map(|path| lines(&path));
    Some(said.any(|line| finder.find(&line).is_some() || Instant::now() > deadline))
}

fn lines(path: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let opened = files::open_regular(path).into_iter();
    opened.flat_map(|(file, _)| BufReader::new(file).split(b'\n').map_while(Result::ok))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
