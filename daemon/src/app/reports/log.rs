//! `log`: what planpin did in each session, beside what the transcript says of its context.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use planpin_base::text;
use planpin_core::cost::{self, Choice, Price, Rates, Sizes};
use planpin_core::ledger::Compaction;
use planpin_core::outlook::kept_by;
use planpin_core::place::Place;
use planpin_core::session::{Event, SessionId, SessionState, StartKind};

use super::report::{Query, Report, ReportError};
use super::{digests, parallel};
use crate::app::request::Request;
use crate::app::sessions::RECENT_SESSIONS;
use crate::store::{Digest, Numbers, Store};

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

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let store = &request.engine.store;
        let since = query.since.unwrap_or(Timestamp::MIN);
        let mut ids = match query.named(request)? {
            Some(session) => vec![session.id],
            None => store.active_sessions(&request.place().root, since),
        };
        let default_limit = if query.since.is_some() { usize::MAX } else { DEFAULT_SESSIONS };
        let limit = query.limit.unwrap_or(default_limit);
        let earlier = ids.len().saturating_sub(limit);
        ids.truncate(limit);
        let reader =
            Reader { store, place: request.place(), prices: &request.config.prices, since };
        let (recent, older) = ids.split_at(ids.len().min(RECENT_SESSIONS));
        let mut sessions = Vec::new();
        for id in recent {
            let Digest { compactions, context, .. } = digests::current(request, &store.session(id));
            sessions.push(reader.read(id, Numbers { compactions, context }));
        }
        sessions.extend(parallel::map(older, |id| reader.read(id, store.numbers(id))));
        sessions.retain(|session| !session.entries.is_empty() || !session.context.is_empty());
        sessions.reverse();
        Ok(Self { sessions, earlier })
    }
}

impl Reader<'_> {
    fn read(&self, id: &SessionId, numbers: Numbers) -> SessionLog {
        let mut session = SessionState::default();
        let mut entries = Vec::new();
        for (at, event) in self.store.history(id) {
            if let Some(entry) = self.describe(&session, &event) {
                entries.push(LogEntry { at, ..entry });
            }
            session.apply(at, &event);
        }
        for compaction in &numbers.compactions {
            insert_before_its_brief(&mut entries, self.compaction(&session, compaction, &numbers));
        }
        let mut context = numbers.context;
        entries.retain(|entry| entry.at >= self.since);
        entries.sort_by_key(|entry| entry.at);
        context.retain(|(at, _)| *at >= self.since);
        SessionLog { id: id.to_string(), agent: session.client.agent, entries, context }
    }

    /// `before` is the session as it was before the event.
    fn describe(&self, before: &SessionState, event: &Event) -> Option<LogEntry> {
        let show = |path: &Path| self.place.show(path);
        let (kind, text) = match event {
            Event::Started { kind } => ("start", kind.name().to_owned()),
            Event::Briefed { units, parts } => {
                let text = format!("{}: {}", text::count(*units, "character"), parts.join(", "));
                return Some(LogEntry {
                    kind: "brief".into(),
                    text,
                    units: Some(*units),
                    ..LogEntry::default()
                });
            }
            Event::Bound(plan) => {
                ("plan", format!("{}, {}", show(&plan.path), plan.origin.reason()))
            }
            Event::Told { summary: Some(summary), .. } => ("notice", summary.clone()),
            Event::PromptHeld => ("block", "a prompt was held".to_owned()),
            Event::Blocked => ("block", "a manual compaction was blocked".to_owned()),
            Event::HandoffSaved { words } if before.handoff.words != Some(*words) => {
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

    fn compaction(&self, session: &SessionState, it: &Compaction, numbers: &Numbers) -> LogEntry {
        let lifetime = it.cache_ttl_secs.unwrap_or(cost::lifetime_secs(None));
        let is_warm = it.idle_secs.is_none_or(|idle| idle <= lifetime);
        let one_hour = lifetime >= cost::LONG_LIFETIME_SECS;
        let rates =
            Rates::of(&it.model, self.prices, one_hour, session.costs.client_write(&it.model));
        let first = numbers.context.first().map(|(_, tokens)| *tokens);
        let kept = kept_by(it, &numbers.context);
        let sizes = Sizes { condensed: kept, ..Sizes::estimate(it.tokens_before, first, kept) };
        let (choice, how) =
            if it.is_instant { (Choice::Instant, ", instant") } else { (Choice::Compact, "") };
        let usd = cost::way(choice, sizes, rates, is_warm).usd;
        let after = it.tokens_after.map_or("an unknown number of".to_owned(), text::thousands);
        let price = usd.map(|usd| format!(", about {}", cost::dollars(usd))).unwrap_or_default();
        let (trigger, before) = (text::line(&it.trigger, 20), text::thousands(it.tokens_before));
        LogEntry {
            at: it.at,
            kind: "compaction".to_owned(),
            text: format!("{trigger}{how}: {before} to {after} tokens{price}"),
            units: None,
            tokens_before: Some(it.tokens_before),
            tokens_after: it.tokens_after,
            usd,
        }
    }
}

fn insert_before_its_brief(entries: &mut Vec<LogEntry>, compaction: LogEntry) {
    let is_its_start = |entry: &LogEntry| {
        (entry.kind == "start" && entry.text == StartKind::Compact.name())
            && entry.at <= compaction.at
            && compaction.at.duration_since(entry.at).as_secs() < HOOKS_SECS
    };
    match entries.iter().rposition(is_its_start) {
        Some(start) => entries.insert(start, LogEntry { at: entries[start].at, ..compaction }),
        None => entries.push(compaction),
    }
}
