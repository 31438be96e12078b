//! Forgets sessions, along with the copies of their words that are kept under other names.

use std::collections::HashSet;
use std::io;

use jiff::Timestamp;
use planpin_core::config::Limit;
use planpin_core::place::Place;
use planpin_core::session::{Event, Row, SessionId};

use super::summaries;
use crate::store::{Mark, Store};

pub fn sessions(store: &Store, ids: &HashSet<SessionId>) -> io::Result<()> {
    // The mark comes first, so that a hook that runs meanwhile stores nothing again. On a full
    // disk it can be written only once the records are gone.
    let unmarked: Vec<_> = ids.iter().filter(|id| mark(store, id).is_err()).collect();
    for id in ids {
        summaries::delete_copy(store, id)?;
    }
    store.forget_sessions(ids)?;
    for id in unmarked {
        mark(store, id)?;
    }
    store.forget_pins_of(ids)?;
    for heir in heirs(store, ids) {
        // The event reaches a daemon that holds the heir's ledger in memory.
        store.record(&heir, Timestamp::now(), vec![Event::Disinherited])?;
        store.delete_inherited(&heir)?;
    }
    Ok(())
}

/// The sessions that have run in any worktree of the place's repository.
pub fn sessions_of_project(store: &Store, place: &Place) -> HashSet<SessionId> {
    store.index().sessions(|row| is_of_project(row, place)).cloned().collect()
}

/// Forgets the sessions, and what is stored for each worktree of the place's repository.
pub fn project(store: &Store, place: &Place, ids: &HashSet<SessionId>) -> io::Result<()> {
    let index = store.index();
    let rows = index.latest_first().map(|(_, row)| row).filter(|row| is_of_project(row, place));
    let roots: HashSet<_> = rows.map(|row| &row.root).chain([&place.root]).collect();
    sessions(store, ids)?;
    roots.into_iter().try_for_each(|root| store.forget_worktree(root))
}

pub fn everything(store: &Store, ids: &HashSet<SessionId>) -> io::Result<()> {
    sessions(store, ids)?;
    store.forget_all()
}

fn is_of_project(row: &Row, place: &Place) -> bool {
    row.repo == place.repo || row.root == place.root
}

fn mark(store: &Store, id: &SessionId) -> io::Result<()> {
    store.mark(id, vec![Mark::Limited { to: Limit::NoWords }])
}

/// The stored sessions that continue one of `givers`, however long the chain.
fn heirs(store: &Store, givers: &HashSet<SessionId>) -> Vec<SessionId> {
    let mut others: Vec<_> = store.stored_sessions().map(|id| store.session(&id)).collect();
    let mut heirs = Vec::new();
    let mut generation = givers.clone();
    while !generation.is_empty() {
        let next = others.extract_if(.., |session| {
            session.state.received.as_ref().is_some_and(|giver| generation.contains(giver))
        });
        generation = next.map(|heir| heir.id).collect();
        heirs.extend(generation.iter().cloned());
    }
    heirs
}
