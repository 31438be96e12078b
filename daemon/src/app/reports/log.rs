//! `log`: what each session was asked, did and cost, and what planpin did in it.

use std::path::Path;

use jiff::Timestamp;
use planpin_base::text;
use planpin_core::cost::{self, Choice, Rates, Sizes};
use planpin_core::ledger::{Compaction, Spent, Story};
use planpin_core::outlook::kept_by;
use planpin_core::session::{Event, Session, SessionId, SessionState, StartKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::report::{Query, Report, ReportError};
use super::standing::{self, Standing};
use super::{digests, parallel};
use crate::app::request::Request;
use crate::app::sessions::RECENT_SESSIONS;
use crate::store::{Digest, Store};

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
    #[serde(flatten)]
    pub standing: Standing,
    /// Null for a session that stores no words.
    pub story: Option<Story>,
    /// For the whole session, whatever `since` is. Null if it is unknown.
    pub cost: Option<Spent>,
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

/// What is stored of one session.
struct Records {
    session: Session,
    history: Vec<(Timestamp, Event)>,
    digest: Digest,
}

struct Reader<'a, 'engine> {
    request: &'a Request<'engine>,
    since: Timestamp,
}

impl Report for LogReport {
    const NAME: &str = "log";
    const ABOUT: &str =
        "For each session: what was asked, its commits, checks, last reply, cost and timeline.";
    const IS_KEPT_WARM: bool = false;

    fn needs_folder(query: &Query) -> bool {
        !query.all
    }

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let store = &request.engine.store;
        let since = query.since.unwrap_or(Timestamp::MIN);
        let mut ids = match query.named(request)? {
            Some(session) => vec![session.id],
            None if query.all => store.all_active_sessions(since),
            None => store.active_sessions(&request.place().root, since),
        };
        let default_limit = if query.since.is_some() { usize::MAX } else { DEFAULT_SESSIONS };
        let limit = query.limit.unwrap_or(default_limit);
        let earlier = ids.len().saturating_sub(limit);
        ids.truncate(limit);
        let (recent, older) = ids.split_at(ids.len().min(RECENT_SESSIONS));
        let mut all = Vec::new();
        for id in recent {
            all.push(Records::read(store, id, |session| digests::current_head(request, session)));
        }
        all.extend(parallel::map(older, |id| {
            Records::read(store, id, |session| digests::stored_head(store, session))
        }));
        let reader = Reader { request, since };
        let mut sessions: Vec<_> = all.into_iter().rev().map(|it| reader.read(it)).collect();
        sessions.retain(|session| session.has_anything_since(since));
        Ok(Self { sessions, earlier })
    }
}

impl SessionLog {
    fn has_anything_since(&self, since: Timestamp) -> bool {
        !self.entries.is_empty()
            || !self.context.is_empty()
            || self.standing.last_active >= Some(since)
    }
}

impl Records {
    fn read(store: &Store, id: &SessionId, digest: impl FnOnce(&Session) -> Digest) -> Self {
        let history = store.history(id);
        let mut state = SessionState::default();
        for (at, event) in &history {
            state.apply(*at, event);
        }
        let session = Session { id: id.clone(), is_tracked: true, state: state.into() };
        Self { digest: digest(&session), session, history }
    }
}

impl Reader<'_, '_> {
    fn read(&self, Records { session, history, mut digest }: Records) -> SessionLog {
        let mut state = SessionState::default();
        let mut entries = Vec::new();
        for (at, event) in history {
            if let Some(entry) = self.describe(&state, &event) {
                entries.push(LogEntry { at, ..entry });
            }
            state.apply(at, &event);
        }
        for compaction in &digest.compactions {
            insert_before_its_brief(&mut entries, self.compaction(&state, compaction, &digest));
        }
        entries.retain(|entry| entry.at >= self.since);
        entries.sort_by_key(|entry| entry.at);
        digest.context.retain(|(at, _)| *at >= self.since);
        let mut outline = standing::take_outline(self.request, &session, &mut digest);
        if let Some(story) = &mut outline.story {
            story.keep_since(self.since);
        }
        SessionLog {
            id: session.id.to_string(),
            agent: state.client.agent,
            standing: Standing::of(self.request, &session, &outline),
            cost: outline.spending.spent(&self.request.config.prices),
            story: outline.story,
            entries,
            context: digest.context,
        }
    }

    /// `before` is the session as it was before the event.
    fn describe(&self, before: &SessionState, event: &Event) -> Option<LogEntry> {
        let show = |path: &Path| self.request.place().show(path);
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
            Event::Received { from } => (
                "handoff",
                format!("received from session {}", self.request.engine.store.short_id(from)),
            ),
            Event::Ended { exited: true, .. } => ("end", "the client exited".to_owned()),
            Event::Ended { .. } => ("end", "the client moved to another session".to_owned()),
            _ => return None,
        };
        Some(LogEntry { kind: kind.to_owned(), text, ..LogEntry::default() })
    }

    fn compaction(&self, session: &SessionState, it: &Compaction, digest: &Digest) -> LogEntry {
        let lifetime = it.cache_ttl_secs.unwrap_or(cost::lifetime_secs(None));
        let is_warm = it.idle_secs.is_none_or(|idle| idle <= lifetime);
        let one_hour = lifetime >= cost::LONG_LIFETIME_SECS;
        let rates = Rates::of(
            &it.model,
            &self.request.config.prices,
            one_hour,
            session.costs.client_write(&it.model),
        );
        let first = digest.context.first().map(|(_, tokens)| *tokens);
        let kept = kept_by(it, &digest.context);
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
