//! Writes and offers a handoff for a command.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use planpin_core::brief::GitPart;
use planpin_core::handover::{document, offers};
use planpin_core::session::{Client, Event, IndexKind, Row, Session};

use super::request::Request;

/// The handoff as `planpin handoff` prints it, with the worktree's whole git state.
pub fn text(request: &Request, session: &Session) -> Result<String> {
    let cx = request.context();
    let git = cx.git.snapshot()?.map(|snapshot| GitPart::new(cx.place, &snapshot).plain());
    Ok(document::compose(&cx, session, git)?.text)
}

/// Writes the handoff durably, and returns the event that records it.
pub fn save(request: &Request, session: &Session) -> Result<Event> {
    let document = document::compose(&request.context(), session, None)?;
    // The session may have been forgotten while its transcript was read.
    request.require_words(&session.id)?;
    request.engine.store.save_handoff(&session.id, &document.text)?;
    Ok(Event::HandoffSaved { words: document.words })
}

/// Saves the session's ledger and handoff, and offers them to the next session in this worktree.
pub fn offer(here: &Request, session: &Session) -> Result<PathBuf> {
    let engine = here.engine;
    let id = &session.id;
    let home = at_home(here, session);
    let home = home.as_ref().unwrap_or(here);
    home.require_words(id).context("could not save the handoff")?;
    ensure!(
        !here.context().transcripts.ledger(session).is_empty(),
        "session {} has nothing to hand over; `planpin status` lists the others",
        engine.store.short_id(id)
    );
    let saved = save(home, session).context("could not save the handoff")?;
    engine.ledgers.store(&engine.reader(here.deadline), id, true, true)?;
    let offer = offers::new_offer(&here.context(), session, true);
    engine.store.record(id, here.now, vec![saved, Event::Offered(offer)])?;
    engine.store.add_to_index(here.now, Row::new(id, IndexKind::Offered, here.place(), None))?;
    Ok(engine.store.handoff_path(id))
}

/// A request in the session's own worktree, if that is elsewhere. A handoff tells of that worktree
/// and obeys its config, wherever it is asked for.
pub fn at_home<'a>(here: &Request<'a>, session: &Session) -> Option<Request<'a>> {
    let root = &session.state.client.root;
    if *root == here.place().root {
        return None;
    }
    Request::for_command(here.engine, here.vars, root, here.deadline)
}

/// The session whose transcript this is. One that planpin never saw is taken in if `keep` is set.
pub fn session_of(request: &Request, transcript: &Path, keep: bool) -> Result<Session> {
    let store = &request.engine.store;
    let files = request.context().files;
    let (adapter, named) = planpin_agents::of_transcript(transcript);
    let known = store.session(&named);
    let known_transcript = known.state.client.transcript.as_deref();
    if known_transcript.map(|path| files.locate(path)) == Some(files.locate(transcript)) {
        return Ok(Session { is_tracked: keep, ..known });
    }
    // Another file of the same session must not take over a stored session.
    let id = match known.state.first_at {
        None => named.clone(),
        Some(_) => transcript.display().to_string().into(),
    };
    let client = Client {
        root: request.place().root.clone(),
        agent: adapter.agent().name().to_owned(),
        transcript: Some(transcript.to_owned()),
        ..Client::default()
    };
    if !keep {
        return Ok(Session::untracked(id, client));
    }
    request.require_words(&named)?;
    request.engine.follow_move(&request.checkout, true, request.deadline);
    store.record(&id, request.now, vec![Event::RunsIn(client)])?;
    store.add_to_index(request.now, Row::new(&id, IndexKind::Ran, request.place(), None))?;
    Ok(store.session(&id))
}
