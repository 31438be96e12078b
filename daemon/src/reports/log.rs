//! `log`: what planpin did in each session, beside what the transcript says of its context.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Fault, Query, RECENT_SESSIONS, Report, in_parallel};
use crate::cost::{self, Price, Rates, Sizes};
use crate::engine::{Digest, Place, kept_by};
use crate::ledger::Compaction;
use crate::request::Request;
use crate::session::{Event, Session, SessionId, Source};
use crate::store::{self, Entry, Fold, Record, Store};
use crate::text;

const DEFAULT_SESSIONS: usize = 10;
/// The client dates a compaction after the SessionStart hooks that follow it, by at most this.
const HOOKS_SECS: i64 = 10;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct LogReport {
    /// The most recently active last.
    pub sessions: Vec<SessionLog>,
    /// How many earlier sessions the limit left out.
    pub earlier: usize,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionLog {
    pub id: String,
    pub agent: String,
    pub entries: Vec<LogEntry>,
    /// Pairs of a time and the context's size in tokens.
    #[schema(value_type = Vec<Vec<Object>>)]
    pub context: Vec<(Timestamp, u64)>,
}

#[derive(Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct LogEntry {
    #[schema(value_type = String)]
    pub at: Timestamp,
    /// One of start, brief, plan, notice, block, handoff, compaction and end.
    pub kind: String,
    pub text: String,
    /// A brief's length in UTF-16 units.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub units: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens_before: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens_after: Option<u64>,
    /// A compaction's estimated cost.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
}

/// A digest without its texts, which take most of the time to read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Numbers {
    compactions: Vec<Compaction>,
    context: Vec<(Timestamp, u64)>,
}

/// What is needed to read one session's log, on any thread.
struct Reader<'a> {
    store: &'a Store,
    place: &'a Place,
    prices: &'a BTreeMap<String, Price>,
    since: Timestamp,
}

impl Report for LogReport {
    const NAME: &str = "log";
    const ABOUT: &str =
        "The timeline of the worktree's sessions: starts, briefs, notices, blocks and compactions.";
    const IS_KEPT_WARM: bool = false;

    fn gather(request: &Request, query: &Query) -> Result<Self, Fault> {
        let (store, since) = (&request.engine.store, query.since.unwrap_or(Timestamp::MIN));
        let mut ids = match request.named_session(query)?.filter(|_| query.session.is_some()) {
            Some((id, _)) => vec![id],
            None => request.active_sessions(since),
        };
        let limit = query.limit.unwrap_or(if query.since.is_some() {
            usize::MAX
        } else {
            DEFAULT_SESSIONS
        });
        let earlier = ids.len().saturating_sub(limit);
        ids.truncate(limit);
        let reader = Reader { store, place: &request.place, prices: &request.config.prices, since };
        let (recent, older) = ids.split_at(ids.len().min(RECENT_SESSIONS));
        let afresh = |id| {
            reader.read(id, |session| {
                let Digest { compactions, context, .. } = request.current_digest(id, session);
                Numbers { compactions, context }
            })
        };
        let stored = |id: &SessionId| {
            reader.read(id, |_| store::load(&store.path(Record::Digest, id)).unwrap_or_default())
        };
        let mut sessions: Vec<_> =
            recent.iter().map(afresh).chain(in_parallel(older, stored)).collect();
        sessions.retain(|session| !session.entries.is_empty() || !session.context.is_empty());
        sessions.reverse();
        Ok(Self { sessions, earlier })
    }
}

impl Reader<'_> {
    fn read(&self, id: &SessionId, numbers: impl FnOnce(&Session) -> Numbers) -> SessionLog {
        let journal = std::fs::read(self.store.path(Record::Journal, id)).unwrap_or_default();
        let (mut session, mut entries) = (Session::default(), Vec::new());
        for Entry { at, events, .. } in Entry::all(&journal) {
            for event in &events {
                entries
                    .extend(self.describe(&session, event).map(|entry| LogEntry { at, ..entry }));
                session.apply(at, event);
            }
        }
        let numbers = numbers(&session);
        for compaction in &numbers.compactions {
            insert_before_its_brief(&mut entries, self.compaction(&session, compaction, &numbers));
        }
        let mut context = numbers.context;
        entries.retain(|entry| entry.at >= self.since);
        entries.sort_by_key(|entry| entry.at);
        context.retain(|(at, _)| *at >= self.since);
        SessionLog { id: id.to_string(), agent: session.seat.agent, entries, context }
    }

    /// `before` is the session as it was before the event.
    fn describe(&self, before: &Session, event: &Event) -> Option<LogEntry> {
        let show = |path: &Path| self.place.show(path);
        let (kind, text) = match event {
            Event::Started { source } => ("start", source.name().to_owned()),
            Event::Briefed { units, parts } => {
                let text = format!("{}: {}", text::count(*units, "character"), parts.join(", "));
                return Some(LogEntry {
                    kind: "brief".into(),
                    text,
                    units: Some(*units),
                    ..LogEntry::default()
                });
            }
            Event::Bound(binding) => {
                ("plan", format!("{}, {}", show(&binding.path), binding.origin.reason()))
            }
            Event::Noticed { summary: Some(summary), .. } => ("notice", summary.clone()),
            Event::PromptHeld => ("block", "a prompt was held".to_owned()),
            Event::Blocked => ("block", "a manual compaction was blocked".to_owned()),
            Event::HandoffSaved { words } if before.handoff_words != Some(*words) => {
                ("handoff", format!("saved, with {}", text::count(*words, "message")))
            }
            Event::Offered(offer) if offer.next => {
                ("handoff", "offered to the next session".to_owned())
            }
            Event::Received { from } => {
                ("handoff", format!("received from session {}", from.short()))
            }
            Event::Ended { exited: true, .. } => ("end", "the client exited".to_owned()),
            Event::Ended { .. } => ("end", "the client moved to another session".to_owned()),
            _ => return None,
        };
        Some(LogEntry { kind: kind.to_owned(), text, ..LogEntry::default() })
    }

    fn compaction(&self, session: &Session, it: &Compaction, numbers: &Numbers) -> LogEntry {
        let lifetime = it.cache_ttl_secs.unwrap_or(cost::lifetime_secs(None));
        let is_warm = it.idle_secs.is_none_or(|idle| idle <= lifetime);
        let one_hour = lifetime >= cost::LONG_LIFETIME_SECS;
        let rates = Rates::of(&it.model, self.prices, one_hour, session.client_write(&it.model));
        let first = numbers.context.first().map(|(_, tokens)| *tokens);
        let sizes = Sizes::estimate(it.tokens_before, first, kept_by(it, &numbers.context));
        let usd = cost::compare(sizes, rates, is_warm)[1].usd;
        let after = it.tokens_after.map_or("an unknown number of".to_owned(), text::thousands);
        let price = usd.map(|usd| format!(", about {}", cost::dollars(usd))).unwrap_or_default();
        let (trigger, before) = (text::line(&it.trigger, 20), text::thousands(it.tokens_before));
        LogEntry {
            at: it.at,
            kind: "compaction".to_owned(),
            text: format!("{trigger}: {before} to {after} tokens{price}"),
            units: None,
            tokens_before: Some(it.tokens_before),
            tokens_after: it.tokens_after,
            usd,
        }
    }
}

fn insert_before_its_brief(entries: &mut Vec<LogEntry>, compaction: LogEntry) {
    let is_its_start = |entry: &LogEntry| {
        (entry.kind == "start" && entry.text == Source::Compact.name())
            && entry.at <= compaction.at
            && compaction.at.duration_since(entry.at).as_secs() < HOOKS_SECS
    };
    match entries.iter().rposition(is_its_start) {
        Some(start) => entries.insert(start, LogEntry { at: entries[start].at, ..compaction }),
        None => entries.push(compaction),
    }
}
