//! The command that opens a fresh session on a plan or a handoff.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use planpin_core::handover::offers::{self, ONLY_IF_ASKED};
use planpin_core::session::{Session, SessionId};
use planpin_proto::Agent;

use super::request::Request;

pub struct Opening {
    pub agent: Agent,
    pub plan: Option<PathBuf>,
    /// The session whose pins are brought along.
    pub designer: Option<Session>,
    pub model: Option<String>,
    /// The session whose handoff has been offered to the new one.
    pub continues: Option<SessionId>,
    /// Further arguments for the agent.
    pub arguments: Vec<OsString>,
}

/// Whether a handoff waits for the next session in this worktree.
pub fn has_offer(request: &Request) -> bool {
    offers::in_worktree(&request.context(), None, |offer, _| offer.next).is_some()
}

/// The command that starts the agent.
pub fn command(opening: Opening) -> Command {
    let launch = &planpin_agents::of(opening.agent).setup().launch;
    let mut command = Command::new(launch.program);
    command.args(launch.arguments);
    if let Some(model) = &opening.model {
        command.args([launch.model_flag, model]);
    }
    command.args(opening.arguments);
    if let Some(plan) = opening.plan {
        command.env("PLANPIN_PLAN", plan);
    }
    match &opening.designer {
        Some(session) if session.state.has_pins => command.env("PLANPIN_PINS", session.id.as_str()),
        _ => command.env_remove("PLANPIN_PINS"),
    };
    // A block that the design session left behind must not bring its conversation along.
    let continues = opening.continues.as_ref().map_or(ONLY_IF_ASKED, SessionId::as_str);
    command.env("PLANPIN_CONTINUE", continues);
    command
}
