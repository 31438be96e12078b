//! An opt-out belongs to the session as well as the folder: once it has applied, it stays.

use std::io;
use std::path::Path;

use planpin_proto::vars::Vars;

use super::{Engine, Place, forks};
use crate::config::{Limit, Settings};
use crate::request::Request;
use crate::session::SessionId;
use crate::store::{Mark, Marks};

impl Engine {
    /// The strictest limit on a session, wherever it is asked about.
    pub fn limit_of(&self, id: &SessionId) -> Limit {
        let marks = self.store.marks(id);
        self.known_limit(&self.settings(), id, &marks, None).max(fork_limit(&marks))
    }

    pub fn may_store_words(&self, id: &SessionId) -> bool {
        self.limit_of(id) == Limit::None
    }

    /// The limit by the session's marks, and by the folders other than `here` that it has run in.
    fn known_limit(
        &self,
        settings: &Settings,
        id: &SessionId,
        marks: &Marks,
        here: Option<&Path>,
    ) -> Limit {
        if !settings.has_limits() {
            return marks.limit;
        }
        let last = self.store.session(id).seat.root.clone();
        // The journal has only the root, which says nothing of a folder with a table of its own.
        let has_inner_table =
            settings.project_folders().any(|it| it != last && it.starts_with(&last));
        let is_elsewhere = last.is_absolute() && Some(last.as_path()) != here && !has_inner_table;
        let folders = marks.unchecked_folders.iter().chain(is_elsewhere.then_some(&last));
        folders.map(|folder| limit_in(settings, folder)).fold(marks.limit, Limit::max)
    }
}

impl Request<'_> {
    /// Makes the config as strict as the session's, for a command or a job that acts on it.
    pub fn for_session(mut self, id: &SessionId) -> Self {
        self.config = self.config.limited(self.engine.limit_of(id));
        self
    }

    /// Fails, with the reason, unless the session's words may be stored.
    pub fn require_words(&self, id: &SessionId) -> io::Result<()> {
        if self.config.store_words && self.engine.may_store_words(id) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "no words are stored for session {}: it was forgotten, or the config turned off \
             `store_words` or `enabled` where it ran",
            id.short()
        )))
    }

    /// Makes a hook's config as strict as its session's, and marks the session with any new limit.
    pub fn join_session(
        &mut self,
        id: Option<&SessionId>,
        is_fork: bool,
        transcript: Option<&Path>,
    ) {
        let started_in = self.place.project_dir.as_ref().filter(|it| **it != self.place.cwd);
        let mut limit = self.config.limit();
        if let Some(folder) = started_in.filter(|_| self.settings.has_limits()) {
            limit = limit.max(limit_in(&self.settings, folder));
        }
        let Some(id) = id else {
            self.config = self.config.limited(limit);
            return;
        };
        let store = &self.engine.store;
        let marks = store.marks(id);
        let is_fork = is_fork && store.marked_sessions().next().is_some();
        let mut new = Vec::from_iter((is_fork && !marks.is_unchecked_fork).then_some(Mark::Forked));
        let mut for_now = Limit::None;
        if self.settings.is_unreadable {
            let folders = [&self.place.cwd].into_iter().chain(started_in);
            let unnoted = folders.filter(|folder| !marks.unchecked_folders.contains(folder));
            new.extend(unnoted.map(|folder| Mark::RanIn { folder: folder.clone() }));
            (limit, for_now) = (marks.limit, Limit::Off);
        } else {
            let here = Some(self.place.root.as_path());
            limit = limit.max(self.engine.known_limit(&self.settings, id, &marks, here));
            new.extend((!marks.unchecked_folders.is_empty()).then_some(Mark::FoldersChecked));
        }
        if (is_fork || marks.is_unchecked_fork) && limit.max(for_now) == Limit::None {
            match transcript.and_then(|it| forks::is_of_private(self.engine, id, it, self.deadline))
            {
                Some(true) => limit = Limit::NoWords,
                Some(false) => new.push(Mark::ForkChecked),
                None => for_now = Limit::NoWords,
            }
        }
        // A damaged file stands for a limit only until something is added to it.
        if limit > marks.limit || (limit > Limit::None && !new.is_empty()) {
            new.push(Mark::Limited { to: limit });
        }
        if !new.is_empty()
            && let Err(error) = store.mark(id, new)
        {
            tracing::warn!("could not mark session {id} as private: {error}");
        }
        self.config = self.config.limited(limit.max(for_now));
    }
}

fn fork_limit(marks: &Marks) -> Limit {
    if marks.is_unchecked_fork { Limit::NoWords } else { Limit::None }
}

/// The limit that the config sets in a folder, which may be gone.
fn limit_in(settings: &Settings, folder: &Path) -> Limit {
    match Place::at(folder, &Vars::default()) {
        Some(place) => place.config(settings).limit(),
        None => settings.project(folder).map_or(&settings.base, |(_, config)| config).limit(),
    }
}
