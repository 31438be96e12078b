//! An opt-out belongs to the session as well as the folder: once it has applied, it stays.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use planpin_agents::Adapter;
use planpin_core::config::Limit;
use planpin_core::event::Caller;
use planpin_core::place::Place;
use planpin_core::session::SessionId;

use super::checkout::Checkout;
use crate::config::Settings;
use crate::store::{Mark, Marks, Store};

/// A hook, as far as it bears on its session's privacy.
pub struct Arrival<'a> {
    pub adapter: &'a dyn Adapter,
    pub caller: &'a Caller,
    pub place: &'a Place,
    /// What the config allows in the hook's own folder.
    pub limit_here: Limit,
    /// The hook announces that the session is a copy of another conversation.
    pub is_fork: bool,
    pub deadline: Instant,
}

/// The strictest limit on a session, wherever it is asked about.
pub fn limit_of(store: &Store, settings: &Settings, id: &SessionId) -> Limit {
    let marks = store.marks(id);
    let limit = known_limit(store, settings, id, &marks, None);
    if marks.is_unchecked_fork { limit.max(Limit::NoWords) } else { limit }
}

pub fn may_store_words(store: &Store, settings: &Settings, id: &SessionId) -> bool {
    limit_of(store, settings, id) == Limit::None
}

/// The limit for a hook. Any that is new and certain is marked on its session for good.
pub fn admit(store: &Store, settings: &Settings, arrival: &Arrival) -> Limit {
    let place = arrival.place;
    let started_in = place.project_dir.as_ref().filter(|folder| **folder != place.cwd);
    let mut lasting = arrival.limit_here;
    if settings.has_limits()
        && let Some(folder) = started_in
    {
        lasting = lasting.max(limit_in(settings, folder));
    }
    let Some(id) = &arrival.caller.session else { return lasting };

    let marks = store.marks(id);
    let mut new_marks = Vec::new();
    let mut for_now = Limit::None;
    let is_fork = arrival.is_fork && store.marked_sessions().next().is_some();
    if is_fork && !marks.is_unchecked_fork {
        new_marks.push(Mark::Forked);
    }
    if settings.is_unreadable {
        for folder in [&place.cwd].into_iter().chain(started_in) {
            if !marks.unchecked_folders.contains(folder) {
                new_marks.push(Mark::RanIn { folder: folder.clone() });
            }
        }
        lasting = marks.limit;
        for_now = Limit::Off;
    } else {
        lasting = lasting.max(known_limit(store, settings, id, &marks, Some(&place.root)));
        if !marks.unchecked_folders.is_empty() {
            new_marks.push(Mark::FoldersChecked);
        }
    }
    if (is_fork || marks.is_unchecked_fork) && lasting.max(for_now) == Limit::None {
        match is_fork_of_private(store, settings, id, arrival) {
            Some(true) => lasting = Limit::NoWords,
            Some(false) => new_marks.push(Mark::ForkChecked),
            None => for_now = Limit::NoWords,
        }
    }
    // A damaged file stands for a limit only until something is added to it.
    if lasting > marks.limit || (lasting > Limit::None && !new_marks.is_empty()) {
        new_marks.push(Mark::Limited { to: lasting });
    }
    if !new_marks.is_empty()
        && let Err(error) = store.mark(id, new_marks)
    {
        tracing::warn!("could not mark session {id} as private: {error}");
    }
    lasting.max(for_now)
}

/// The limit by the session's marks, and by the folders other than `here` that it has run in.
fn known_limit(
    store: &Store,
    settings: &Settings,
    id: &SessionId,
    marks: &Marks,
    here: Option<&Path>,
) -> Limit {
    let mut limit = marks.limit;
    if !settings.has_limits() {
        return limit;
    }
    for folder in &marks.unchecked_folders {
        limit = limit.max(limit_in(settings, folder));
    }
    let state = store.session(id).state;
    let last = state.client.root.as_path();
    // The journal has only the root, which says nothing of a folder with a table of its own.
    let has_inner_table = settings.project_folders().any(|it| it != last && it.starts_with(last));
    if last.is_absolute() && Some(last) != here && !has_inner_table {
        limit = limit.max(limit_in(settings, last));
    }
    limit
}

/// `None` until the client has written the fork's transcript.
fn is_fork_of_private(
    store: &Store,
    settings: &Settings,
    fork: &SessionId,
    arrival: &Arrival,
) -> Option<bool> {
    let marked: HashSet<_> = store.marked_sessions().filter(|id| id != fork).collect();
    arrival.adapter.is_fork_of(
        arrival.caller.transcript.as_ref()?,
        &|id| marked.contains(id) && !may_store_words(store, settings, id),
        arrival.deadline,
    )
}

/// The limit that the config sets in a folder, which may be gone.
fn limit_in(settings: &Settings, folder: &Path) -> Limit {
    match Checkout::at(folder, None) {
        Some(checkout) => checkout.config(settings).limit(),
        None => settings.project(folder).map_or(&settings.base, |it| &it.config).limit(),
    }
}
