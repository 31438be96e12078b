//! Where a session runs and whether it is still at work, for the reports that list sessions.

use jiff::Timestamp;
use planpin_base::files::Stamp;
use planpin_core::activity::{Activity, Signs};
use planpin_core::ledger::Outline;
use planpin_core::session::Session;
use planpin_core::sources::Files;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::app::privacy;
use crate::app::request::Request;
use crate::store::Digest;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    /// The worktree that it last ran in.
    pub root: String,
    /// The branch at its last start or end of a turn.
    pub branch: Option<String>,
    pub state: Activity,
    #[schema(value_type = Option<String>)]
    pub last_active: Option<Timestamp>,
}

impl Standing {
    pub fn of(request: &Request, session: &Session, outline: &Outline) -> Self {
        let state = &session.state;
        let client = &state.client;
        let mut last_active = state.last_at.max(outline.turn.map(|turn| turn.at));
        last_active = last_active.max(outline.last_usage.as_ref().and_then(|reply| reply.at));
        let turn = outline.turn.into_iter().chain(state.turn).max_by_key(|turn| turn.at);
        if !state.ended && turn.is_some_and(|turn| !turn.is_users) {
            let transcript = client.transcript.as_deref().and_then(Stamp::at);
            last_active = last_active.max(transcript.map(|stamp| stamp.modified_at()));
        }
        let mut is_running = None;
        if client.was_seen {
            is_running = client.pid.map(|pid| request.engine.files.is_running(pid));
        }
        let quiet_for = request.now.duration_since(last_active.unwrap_or_default());
        Self {
            root: client.root.display().to_string(),
            branch: state.branch.clone().filter(|name| !name.is_empty()),
            state: Activity::of(Signs { has_ended: state.ended, is_running, turn, quiet_for }),
            last_active,
        }
    }
}

/// Takes the digest's outline, without its words if the session has opted out since it was stored.
pub fn take_outline(request: &Request, session: &Session, digest: &mut Digest) -> Outline {
    let mut outline = digest.outline.take().unwrap_or_default();
    let is_here = session.state.client.root == request.place().root;
    if (is_here && !request.config.store_words)
        || !privacy::may_store_words(&request.engine.store, &request.settings, &session.id)
    {
        outline.story = None;
    }
    outline
}
