//! `status --all`: the recent sessions of every agent and worktree.
//!
//! Each stored session costs one `stat`. Only those that are listed are read, from their digests.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use planpin_core::context::Environment;
use planpin_core::ledger::{Outline, Reply};
use planpin_core::plans;
use planpin_core::session::{Origin, Session};
use planpin_plan::Progress;
use planpin_proto::vars::Vars;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::digests;
use super::report::{Query, Report, ReportError};
use super::standing::{self, Standing};
use crate::app::checkout::Checkout;
use crate::app::request::Request;
use crate::app::sessions::RECENT_SESSIONS;
use crate::store::Digest;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionsReport {
    /// The most recently active first.
    pub sessions: Vec<SessionOverview>,
    /// How many earlier sessions the limit left out.
    pub earlier: usize,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct SessionOverview {
    pub id: String,
    /// A start of the id that no other stored session has.
    pub short_id: String,
    pub agent: String,
    /// Its title or else its first request, unless it stores no words.
    pub title: Option<String>,
    #[serde(flatten)]
    pub standing: Standing,
    /// Of its plan as that is now, or else of its task list.
    pub progress: Option<Progress>,
    pub context_tokens: Option<u64>,
    /// Known only where the transcript gives the cache's lifetime.
    #[schema(value_type = Option<String>)]
    pub cache_expires_at: Option<Timestamp>,
}

impl Report for SessionsReport {
    const NAME: &str = "sessions";
    const ABOUT: &str = "The recent sessions of every agent and worktree, as in `status --all`.";

    fn needs_folder(_: &Query) -> bool {
        false
    }

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError> {
        let store = &request.engine.store;
        let ids = store.all_active_sessions(query.since.unwrap_or(Timestamp::MIN));
        let limit = query.limit.unwrap_or(RECENT_SESSIONS);
        let mut sessions = Vec::new();
        for (rank, id) in ids.iter().take(limit).enumerate() {
            let session = store.session(id);
            let mut digest = if rank < RECENT_SESSIONS {
                recent_digest(request, &session)
            } else {
                digests::stored_head(store, &session)
            };
            let outline = standing::take_outline(request, &session, &mut digest);
            sessions.push(SessionOverview::of(request, &session, outline));
        }
        sessions.sort_by_key(|session| Reverse(session.standing.last_active));
        Ok(Self { sessions, earlier: ids.len().saturating_sub(limit) })
    }
}

impl SessionOverview {
    fn of(request: &Request, session: &Session, outline: Outline) -> Self {
        let standing = Standing::of(request, session, &outline);
        let usage = outline.last_usage.as_ref();
        let story = outline.story.unwrap_or_default();
        let first_request = story.asked.into_iter().next().map(|request| request.text);
        Self {
            id: session.id.to_string(),
            short_id: request.engine.store.short_id(&session.id).to_owned(),
            agent: session.state.client.agent.clone(),
            title: story.title.or(first_request),
            standing,
            progress: progress(request, session, outline.tasks),
            context_tokens: usage.map(|it| it.context_tokens.saturating_add(it.output_tokens)),
            cache_expires_at: usage.and_then(cache_expiry),
        }
    }
}

/// What a client writes after a session's end changes nothing that is shown here.
fn recent_digest(request: &Request, session: &Session) -> Digest {
    let store = &request.engine.store;
    if session.state.ended
        && store.pending(&session.id).is_empty()
        && let Some(stored) = store.digest_head(&session.id)
        && stored.outline.is_some()
    {
        return stored;
    }
    digests::current_head(request, session)
}

fn cache_expiry(reply: &Reply) -> Option<Timestamp> {
    let lifetime = SignedDuration::from_secs(reply.cache_ttl_secs?.try_into().ok()?);
    reply.at?.checked_add(lifetime).ok()
}

/// A task list carries the progress of an approved plan, whose file nobody ticks.
fn progress(request: &Request, session: &Session, tasks: Option<Progress>) -> Option<Progress> {
    let plan = session.state.plan.as_ref();
    if plan.is_none_or(|plan| plan.origin == Origin::Approved) && tasks.is_some() {
        return tasks;
    }
    plan_progress(request, session).or(tasks)
}

/// The plan is read as from the session's own worktree, whatever folder and variables ask.
fn plan_progress(request: &Request, session: &Session) -> Option<Progress> {
    let plan = session.state.plan.as_ref()?;
    let checkout = Checkout::at(&session.state.client.root, None)?;
    let (vars, environment) = (Vars::default(), Environment::default());
    let there = Request::new(request.engine, &vars, environment, checkout, request.deadline);
    if !there.config.enabled {
        return None;
    }
    let cx = there.context();
    // Another plan may have been chosen since, which an ended session never worked on.
    let known = plans::known(&cx, session).filter(|known| known.path == plan.path)?;
    plans::read(&cx, &known).ok()?.file.plan.progress()
}
