//! What the looking commands show, as data. `GET /v1/NAME` and `planpin NAME --json` give the same.

mod brief;
mod log;
mod recall;
mod status;
mod summary;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use planpin_proto::vars::Vars;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub use self::brief::BriefReport;
pub use self::log::{LogEntry, LogReport, SessionLog};
pub use self::recall::RecallReport;
pub use self::status::{PlanStatus, SessionStatus, StatusReport};
pub use self::summary::SummaryReport;
use crate::engine::{Digest, Engine, Place};
use crate::files::Stamp;
use crate::ledger::last_reply;
use crate::request::Request;
use crate::session::{Session, SessionId};
use crate::store::{self, Record};
use crate::text;
use crate::watch::NeedsOneShot;

/// A session that matters to a command is among the latest few.
const RECENT_SESSIONS: usize = 20;

pub trait Report: Serialize + DeserializeOwned + ToSchema + Send + 'static {
    /// The command, and the last part of the route.
    const NAME: &str;
    const ABOUT: &str;
    /// Whether a command gains by asking the daemon. One that reads only the store does not.
    const IS_KEPT_WARM: bool = true;
    fn gather(request: &Request, query: &Query) -> Result<Self, Fault>;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Query {
    /// An absolute path of a folder in the worktree.
    #[param(value_type = String)]
    pub cwd: PathBuf,
    /// A session's id, or the start of it.
    pub session: Option<String>,
    /// The id of the session that is asking, if one is.
    pub asker: Option<String>,
    /// For `log`: leave out what happened before this RFC 3339 time.
    #[param(value_type = Option<String>)]
    pub since: Option<Timestamp>,
    /// For `recall`: the words that must all occur.
    pub words: Option<String>,
    /// The most sessions (`status`, `log`) or matches (`recall`).
    pub limit: Option<usize>,
}

#[derive(Debug)]
pub enum Fault {
    OneShot(NeedsOneShot),
    /// The query is at fault, for this reason.
    Query(String),
}

pub type Known = (SessionId, Arc<Session>);

pub fn gather<R: Report>(
    engine: &Engine,
    vars: &Vars,
    query: &Query,
    deadline: Instant,
) -> Result<R, Fault> {
    let place =
        Some(&query.cwd).filter(|cwd| cwd.is_absolute()).and_then(|cwd| Place::at(cwd, vars));
    let missing =
        || Fault::Query("`cwd` must be the absolute path of a folder that exists".to_owned());
    R::gather(&Request::new(engine, vars, place.ok_or_else(missing)?, deadline), query)
}

impl Request<'_> {
    /// The session that was named or, failing that, the one that is asking about its own project.
    pub fn named_session(&self, query: &Query) -> Result<Option<Known>, Fault> {
        let store = &self.engine.store;
        let known = |id: SessionId| Some((id.clone(), store.session(&id)));
        let Some(named) = query.session.as_deref().map(str::trim) else {
            let Some(asker) = query.asker.clone().map(SessionId::from) else { return Ok(None) };
            let session = store.session(&asker);
            // One whose records are gone or damaged is still itself, and no other.
            let is_meant = match session.first_at {
                Some(_) => session.seat.root == self.place.root,
                None => store.is_marked(&asker) || store.has_records(&asker),
            };
            return Ok(is_meant.then_some((asker, session)));
        };
        let exact = SessionId::from(named.to_owned());
        if store.has_records(&exact) {
            return Ok(known(exact));
        }
        // The whole id of a session that has no records is not the start of another's.
        let is_prefix = !named.is_empty() && !store.is_marked(&exact);
        let mut matching =
            store.stored_sessions().filter(|id| is_prefix && id.as_str().starts_with(named));
        let named = text::line(named, 100);
        match (matching.next(), matching.next()) {
            (Some(id), None) => Ok(known(id)),
            (Some(_), Some(_)) => Err(Fault::Query(format!(
                "several sessions start with {named}; give more of the id"
            ))),
            (None, _) => Err(Fault::Query(format!(
                "no session {named} is stored; `planpin status` lists them"
            ))),
        }
    }

    /// The worktree's latest sessions, the most recently active first.
    pub fn recent_sessions(&self, limit: usize) -> Vec<Known> {
        let store = &self.engine.store;
        let latest = self.active_sessions(Timestamp::MIN).into_iter().take(limit);
        let mut latest: Vec<_> = latest.map(|id| (id.clone(), store.session(&id))).collect();
        // A journal is also written by other sessions, and a file's time is coarse.
        latest.sort_by_key(|(_, session)| std::cmp::Reverse(session.last_at));
        latest
    }

    /// The worktree's sessions whose journal was written since `since`, the latest first.
    fn active_sessions(&self, since: Timestamp) -> Vec<SessionId> {
        let store = &self.engine.store;
        let index = store.index();
        let active_at = |id| Some((Stamp::at(&store.path(Record::Journal, id))?.modified_at(), id));
        let mut sessions: Vec<_> =
            index.in_worktree(&self.place.root).filter_map(active_at).collect();
        sessions.retain(|(at, _)| *at >= since);
        sessions.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
        sessions.into_iter().map(|(_, id)| id.clone()).collect()
    }

    /// The named session or else the latest in which anything was said.
    pub fn meant_session(&self, query: &Query) -> Result<Option<Known>, Fault> {
        Ok(self.named_session(query)?.or_else(|| {
            let recent = self.recent_sessions(RECENT_SESSIONS);
            // Only Claude Code's transcripts are read, and /clear alone already starts one.
            let transcript = |(_, it): &Known| it.seat.transcript.clone();
            let is_used = |known: &&Known| {
                transcript(known).is_some_and(|it| known.1.has_worked || last_reply(&it).is_some())
            };
            let is_begun = |known: &&Known| transcript(known).is_some_and(|it| it.exists());
            let used = recent.iter().find(is_used).or_else(|| recent.iter().find(is_begun));
            used.or(recent.first()).cloned()
        }))
    }

    /// The session's digest, read afresh if the transcript or the journal has moved on.
    fn current_digest(&self, id: &SessionId, session: &Session) -> Digest {
        let path = self.engine.store.path(Record::Digest, id);
        let transcript = session.seat.transcript.as_deref().and_then(Stamp::at);
        let prompted_at = session.prompts.last().map(|(at, _)| *at);
        let has_prompts = prompted_at <= Stamp::at(&path).map(|stamp| stamp.modified_at());
        let stored = has_prompts.then(|| store::load::<Digest>(&path)).flatten();
        let stored = stored.filter(|digest| digest.covers(transcript));
        stored.unwrap_or_else(|| {
            let with_words = self.config.store_words && self.engine.may_store_words(id);
            let digest = |ledger: &_| Digest::of(ledger, with_words);
            self.engine.with_ledger(Some(id), session, self.deadline, digest)
        })
    }
}

/// Maps in order, on several threads if there is enough to share out.
fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    const WORTH_A_THREAD: usize = 32;
    if items.len() <= WORTH_A_THREAD {
        return items.iter().map(work).collect();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(threads).max(WORTH_A_THREAD));
        let running: Vec<_> = shares
            .map(|share| scope.spawn(|| share.iter().map(&work).collect::<Vec<_>>()))
            .collect();
        let joined = running.into_iter().map(|thread| thread.join());
        joined
            .flat_map(|done| done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

impl From<NeedsOneShot> for Fault {
    fn from(cause: NeedsOneShot) -> Self {
        Self::OneShot(cause)
    }
}

impl From<Fault> for anyhow::Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::OneShot(cause) => anyhow::Error::msg(cause.0),
            Fault::Query(cause) => anyhow::Error::msg(cause),
        }
    }
}
