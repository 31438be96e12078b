//! Takes in a handoff that comes as a file. It is kept as a session of its own, so it is offered,
//! forgotten and expired like any other.

use std::io::Read;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use planpin_base::{files, text};
use planpin_core::handover::file::{self, MAX_BYTES};
use planpin_core::session::{Client, Event, IndexKind, Offer, Row, SessionId};

use super::request::Request;

/// Stores a copy of the file, and offers it to the next session in this worktree.
pub fn offer(request: &Request, path: &Path) -> Result<SessionId> {
    let content = read(path)?;
    // The digits that change fastest come first, since a short id shows only those.
    let digits: String = format!("{:x}", request.now.as_microsecond()).chars().rev().collect();
    let id = SessionId::from(format!("file-{digits}"));
    request.require_words(&id)?;
    request.engine.follow_move(&request.checkout, true, request.deadline);

    let store = &request.engine.store;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let client =
        Client { root: request.place().root.clone(), agent: "file".into(), ..Client::default() };
    let events = vec![
        Event::RunsIn(client),
        Event::CameFromFile { copy: id.clone() },
        Event::Ended { exited: true, approved: false },
        Event::Offered(Offer { next: true, client_seen: false }),
    ];
    store.record(&id, request.now, events)?;
    for kind in [IndexKind::Ran, IndexKind::Offered] {
        store.add_to_index(request.now, Row::new(&id, kind, request.place(), None))?;
    }
    store.save_handoff(&id, &file::copy(&name, &content))?;
    Ok(id)
}

/// A byte order mark may choose UTF-16, which is what `>` writes in Windows PowerShell.
fn read(path: &Path) -> Result<String> {
    let (file, _) = files::open_regular(path)?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).context("it cannot be read")?;
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is over the limit of {}; lower `handoff.budget` and write it again",
        text::size(MAX_BYTES)
    );
    let (content, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !content.contains('\0'), "it is not text; save it as UTF-8");
    ensure!(!content.trim().is_empty(), "it is empty; `planpin handoff > FILE` writes one");
    Ok(content.into_owned())
}
