//! `recall`: searches the words, reasons and summaries of a repository's sessions.

use std::collections::HashSet;

use jiff::Timestamp;
use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use planpin_base::text;
use planpin_core::handover::recent;
use planpin_core::session::SessionId;

use super::report::{Query, Report, ReportError};
use super::{digests, parallel};
use crate::app::request::Request;
use crate::store::{Digest, Store, Summary};

const DEFAULT_MATCHES: usize = 20;
/// A longer query is a paste, and would match nothing.
const MAX_QUERY_BYTES: usize = 1_000;
/// Sessions are searched this many at a time, latest first, until there are enough matches.
const BATCH: usize = 128;
/// Only the latest sessions can have said more than their stored digest holds.
const LIVE_SESSIONS: usize = 4;
const EXCERPT_UNITS: usize = 400;
const LEAD_IN_BYTES: usize = 120;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct RecallReport {
    /// The latest first.
    pub matches: Vec<Match>,
    /// Whether the limit cut the list.
    pub more: bool,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Match {
    pub session: String,
    #[schema(value_type = Option<String>)]
    pub at: Option<Timestamp>,
    /// "said" by the user, a "reason" that the agent gave, or a line of a "summary".
    pub kind: String,
    pub excerpt: String,
}

struct Terms {
    all: Vec<Regex>,
    /// Those that read the same inside JSON, so that most files need not be parsed.
    plain: Vec<Regex>,
}

impl Report for RecallReport {
    const NAME: &str = "recall";
    const ABOUT: &str =
        "Where `words` occur in what this repository's sessions said and summarised.";
    const IS_KEPT_WARM: bool = false;

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let terms = Terms::new(query.words.as_deref().unwrap_or_default())?;
        let (store, limit) = (&request.engine.store, query.limit.unwrap_or(DEFAULT_MATCHES));
        let mut matches = Vec::new();
        let live = recent::sessions(&request.context(), LIVE_SESSIONS);
        for session in &live {
            matches.extend(terms.search(
                store,
                &session.id,
                Some(digests::current(request, session)),
            ));
        }
        let (index, repo) = (store.index(), request.place().repo.as_os_str());
        let stored = index.sessions(|row| row.repo.as_os_str() == repo);
        let stored: Vec<_> = stored.filter(|&id| live.iter().all(|live| live.id != *id)).collect();
        for batch in stored.chunks(BATCH) {
            let found =
                parallel::map(batch, |id| terms.search(store, id, terms.stored_digest(store, id)));
            matches.extend(found.into_iter().flatten());
            if matches.len() > limit {
                break;
            }
        }
        matches.sort_by(|one, other| (other.at, &other.excerpt).cmp(&(one.at, &one.excerpt)));
        // A fork repeats its parent's conversation.
        matches.dedup_by(|one, other| (one.at, &one.excerpt) == (other.at, &other.excerpt));
        let more = matches.len() > limit;
        matches.truncate(limit);
        Ok(Self { matches, more })
    }
}

impl Terms {
    fn new(words: &str) -> Result<Self, ReportError> {
        if words.trim().is_empty() || words.len() > MAX_QUERY_BYTES {
            let limit = text::thousands(MAX_QUERY_BYTES as u64);
            return Err(ReportError::Query(format!(
                "give some words to look for, in at most {limit} bytes"
            )));
        }
        let mut terms = Self { all: Vec::new(), plain: Vec::new() };
        for word in words.split_whitespace() {
            let pattern = RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build();
            let pattern = pattern.map_err(|error| ReportError::Query(error.to_string()))?;
            terms.plain.extend((!word.contains(['"', '\\'])).then(|| pattern.clone()));
            terms.all.push(pattern);
        }
        Ok(terms)
    }

    fn stored_digest(&self, store: &Store, id: &SessionId) -> Option<Digest> {
        store.digest_if(id, |json| self.plain.iter().all(|term| term.is_match(json)))
    }

    fn search(&self, store: &Store, id: &SessionId, digest: Option<Digest>) -> Vec<Match> {
        let found = |at, kind: &str, text: &str| {
            Some(Match {
                excerpt: self.excerpt(text)?,
                session: id.to_string(),
                at,
                kind: kind.to_owned(),
            })
        };
        let texts = digest.iter().flat_map(|digest| &digest.texts);
        let mut matches: Vec<_> = texts.filter_map(|it| found(it.at, &it.kind, &it.text)).collect();
        let has_words = |text: &str| self.all.iter().all(|term| term.is_match(text.as_bytes()));
        let (summaries, mut seen) = (store.summaries_if(id, has_words), HashSet::new());
        for Summary { at, text } in &summaries {
            let lines = text.lines().filter(|line| has_words(line) && seen.insert(*line));
            matches.extend(lines.filter_map(|line| found(Some(*at), "summary", line)));
        }
        matches
    }

    /// The text around the first word, if every word occurs in it.
    fn excerpt(&self, text: &str) -> Option<String> {
        let starts = self.all.iter().map(|term| Some(term.find(text.as_bytes())?.start()));
        let first = starts.collect::<Option<Vec<_>>>()?.into_iter().min()?;
        let from = match text.len() <= EXCERPT_UNITS {
            true => 0,
            false => text.floor_char_boundary(first.saturating_sub(LEAD_IN_BYTES)),
        };
        Some(format!(
            "{}{}",
            if from > 0 { "…" } else { "" },
            text::line(&text[from..], EXCERPT_UNITS)
        ))
    }
}
