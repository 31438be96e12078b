//! `recall`: searches what was said, run and summarised in a repository's sessions.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;
use planpin_core::handover::recent;
use planpin_core::session::SessionId;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::report::{Query, Report, ReportError};
use super::terms::{Found, Terms};
use super::{digests, parallel};
use crate::app::request::Request;
use crate::store::{Digest, Store};

const DEFAULT_MATCHES: usize = 20;
/// Sessions are searched this many at a time, latest first, until enough texts have every word.
const BATCH: usize = 128;
/// Only the latest sessions can have said more than their stored digest holds.
const LIVE_SESSIONS: usize = 4;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RecallReport {
    /// Those with the most words first, then those with the rarest, then the latest.
    pub matches: Vec<Match>,
    /// Whether the limit cut the list.
    pub more: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Match {
    pub session: String,
    #[schema(value_type = Option<String>)]
    pub at: Option<Timestamp>,
    /// "said" by the user, a "reply" of the agent's, a "command", or a line of a "summary".
    pub kind: String,
    pub excerpt: String,
    /// The words that the text does not have.
    pub lacks: Vec<String>,
}

/// A text that has some of the words.
struct Hit {
    session: SessionId,
    at: Option<Timestamp>,
    kind: String,
    text: String,
    found: Found,
}

/// One pass over some sessions.
struct Search<'a> {
    store: &'a Store,
    terms: &'a Terms,
    /// A text with fewer words than this could not make the list.
    fewest: u32,
}

impl Report for RecallReport {
    const NAME: &str = "recall";
    const ABOUT: &str =
        "Where `words` occur in what this repository's sessions said, ran and summarised.";
    const IS_KEPT_WARM: bool = false;

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let words = query.words.as_deref().unwrap_or_default();
        let terms = Terms::new(words).map_err(ReportError::Query)?;
        let limit = query.limit.unwrap_or(DEFAULT_MATCHES);
        let mut hits = search(request, &terms, limit);
        let rarity = terms.rarity(hits.iter().map(|hit| hit.found));
        hits.sort_by_key(|hit| Reverse((hit.found.count(), rarity.of(hit.found), hit.at)));
        // A fork repeats its parent's conversation.
        let mut seen = HashSet::new();
        let mut distinct = hits.iter().filter(|hit| seen.insert((hit.at, &hit.text)));
        let matches = distinct.by_ref().take(limit).map(|hit| Match {
            session: hit.session.to_string(),
            at: hit.at,
            kind: hit.kind.clone(),
            excerpt: terms.excerpt(&hit.text, &rarity),
            lacks: terms.lacking(hit.found),
        });
        Ok(Self { matches: matches.collect(), more: distinct.next().is_some() })
    }
}

fn search(request: &Request, terms: &Terms, limit: usize) -> Vec<Hit> {
    let store = &request.engine.store;
    let mut search = Search { store, terms, fewest: 1 };
    let mut hits = Vec::new();
    let live = recent::sessions(&request.context(), LIVE_SESSIONS);
    for session in &live {
        hits.extend(search.session(&session.id, Some(digests::current(request, session))));
    }
    let index = store.index();
    let stored = index.sessions(|row| row.repo.as_os_str() == request.place().repo.as_os_str());
    let stored: Vec<_> = stored.filter(|&id| live.iter().all(|live| live.id != *id)).collect();
    for batch in stored.chunks(BATCH) {
        let found = parallel::map(batch, |id| search.session(id, search.stored_digest(id)));
        hits.extend(found.into_iter().flatten());
        hits.sort_by_key(|hit| Reverse(hit.found.count()));
        if let Some(first_left_out) = hits.get(limit) {
            search.fewest = first_left_out.found.count();
            if search.fewest == terms.count() {
                break;
            }
        }
    }
    hits
}

impl Search<'_> {
    fn stored_digest(&self, id: &SessionId) -> Option<Digest> {
        self.store.digest_if(id, |json| self.terms.most_in(json) >= self.fewest)
    }

    fn session(&self, id: &SessionId, digest: Option<Digest>) -> Vec<Hit> {
        let texts = digest.unwrap_or_default().texts;
        let mut hits: Vec<_> =
            texts.iter().filter_map(|it| self.hit(id, it.at, &it.kind, &it.text)).collect();
        let summaries =
            self.store.summaries_if(id, |all| self.terms.most_in(all.as_bytes()) >= self.fewest);
        let mut seen = HashSet::new();
        for summary in &summaries {
            let lines = summary.text.lines().filter(|line| seen.insert(*line));
            hits.extend(lines.filter_map(|line| self.hit(id, Some(summary.at), "summary", line)));
        }
        hits
    }

    fn hit(&self, id: &SessionId, at: Option<Timestamp>, kind: &str, text: &str) -> Option<Hit> {
        let found = self.terms.found_in(text);
        if found.count() < self.fewest {
            return None;
        }
        Some(Hit { session: id.clone(), at, kind: kind.to_owned(), text: text.to_owned(), found })
    }
}
