//! Finds out which conversation a fork copies. The client does not name a fork's parent, but the
//! messages that it copies keep their ids.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Instant;

use memchr::memmem::Finder;
use planpin_base::files;
use planpin_core::session::SessionId;
use serde::Deserialize;

#[derive(Deserialize)]
struct Message {
    uuid: String,
    #[serde(rename = "message")]
    _content: serde::de::IgnoredAny,
}

pub fn is_fork_of(
    fork: &Path,
    is_candidate: &dyn Fn(&SessionId) -> bool,
    deadline: Instant,
) -> Option<bool> {
    let first = lines(fork).find_map(|line| serde_json::from_slice::<Message>(&line).ok())?;
    let quoted = format!("\"{}\"", first.uuid);
    let finder = Finder::new(&quoted);
    // The client keeps one folder of transcripts for each project, side by side.
    for transcript in entries(fork.parent()?.parent()?).flat_map(|project| entries(&project)) {
        let id = SessionId::from(&*transcript.file_stem().unwrap_or_default().to_string_lossy());
        if is_candidate(&id)
            && lines(&transcript)
                .any(|line| finder.find(&line).is_some() || Instant::now() > deadline)
        {
            return Some(true);
        }
    }
    Some(false)
}

fn lines(path: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let opened = files::open_regular(path).into_iter();
    opened.flat_map(|(file, _)| BufReader::new(file).split(b'\n').map_while(Result::ok))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
