//! The journal that all sessions share: which ran where and in which client, and in what order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::id::SessionId;
use crate::place::Place;

/// One thing that a session did, which other sessions or the commands need to find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub session: SessionId,
    pub did: IndexKind,
    pub root: PathBuf,
    /// The shared git folder, or the root outside git.
    pub repo: PathBuf,
    pub client: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IndexKind {
    Ran,
    Summarised,
    Offered,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Default)]
pub struct Index {
    rows: Vec<(Timestamp, Row)>,
    /// Offers are rare and are looked for at every startup, so they are kept apart.
    offers: Vec<(Timestamp, Row)>,
}

impl Index {
    /// The sessions with a row that `wanted` accepts, latest first, each once.
    pub fn sessions(&self, wanted: impl Fn(&Row) -> bool) -> impl Iterator<Item = &SessionId> {
        let mut seen = HashSet::new();
        let rows = self.latest_first().map(|(_, row)| row).filter(move |row| wanted(row));
        rows.map(|row| &row.session).filter(move |&session| seen.insert(session))
    }

    pub fn in_worktree(&self, root: &Path) -> impl Iterator<Item = &SessionId> {
        self.sessions(move |row| row.root.as_os_str() == root.as_os_str())
    }

    /// The sessions that have offered a handoff in this worktree since `since`, latest first.
    pub fn offers(&self, root: &Path, since: Timestamp) -> impl Iterator<Item = &SessionId> {
        let recent = self.offers.iter().rev().take_while(move |(at, _)| *at >= since);
        recent.filter(move |(_, row)| row.root == root).map(|(_, row)| &row.session)
    }

    /// A start of the id that names only this session.
    pub fn short_id<'a>(&self, id: &'a SessionId) -> &'a str {
        id.short_among(self.rows.iter().map(|(_, row)| &row.session))
    }

    pub fn latest(&self, did: IndexKind) -> Option<&Row> {
        self.of_kind(did).next()
    }

    pub fn has(&self, session: &SessionId, did: IndexKind, root: &Path) -> bool {
        self.of_kind(did).any(|row| row.session == *session && row.root == root)
    }

    /// The latest first.
    fn of_kind(&self, did: IndexKind) -> impl Iterator<Item = &Row> {
        let list = if did == IndexKind::Offered { &self.offers } else { &self.rows };
        list.iter().rev().map(|(_, row)| row).filter(move |row| row.did == did)
    }

    pub fn latest_first(&self) -> impl Iterator<Item = &(Timestamp, Row)> {
        self.rows.iter().rev()
    }

    pub fn add(&mut self, at: Timestamp, row: Row) {
        let list = if row.did == IndexKind::Offered { &mut self.offers } else { &mut self.rows };
        list.push((at, row));
    }
}

impl Row {
    pub fn new(session: &SessionId, did: IndexKind, place: &Place, client: Option<u32>) -> Self {
        Self {
            session: session.clone(),
            did,
            root: place.root.clone(),
            repo: place.repo.clone(),
            client,
        }
    }
}
