//! What is particular to each coding agent: one folder each, behind the [`Adapter`] trait.

mod adapter;
pub mod claude;
mod codex;
mod copilot;
mod gemini;
pub mod hooks;
mod opencode;
mod patch;
pub mod setup;
pub mod transcript;
pub mod version;
mod wire;

use std::path::Path;

use planpin_core::session::{Session, SessionId};
use planpin_proto::Agent;

pub use self::adapter::{Adapter, Decoded};
pub use self::claude::writer;

pub fn of(agent: Agent) -> &'static dyn Adapter {
    match agent {
        Agent::Claude => &claude::Claude,
        Agent::Codex => &codex::Codex,
        Agent::Gemini => &gemini::Gemini,
        Agent::OpenCode => &opencode::OpenCode,
        Agent::Copilot => &copilot::Copilot,
    }
}

pub fn all() -> impl Iterator<Item = &'static dyn Adapter> {
    Agent::ALL.into_iter().map(of)
}

/// The agent that is meant where none is named.
pub fn default_agent() -> &'static dyn Adapter {
    of(Agent::default())
}

pub fn of_session(session: &Session) -> &'static dyn Adapter {
    of(Agent::named(&session.state.client.agent).unwrap_or_default())
}

/// The agent that wrote a transcript, and the session that it is of.
pub fn of_transcript(path: &Path) -> (&'static dyn Adapter, SessionId) {
    let header = transcript::first_line(path).unwrap_or_default();
    for adapter in all() {
        if let Some(id) = adapter.transcript().and_then(|format| format.session_in(&header)) {
            return (adapter, id.into());
        }
    }
    // A transcript with no header is named after its session.
    (default_agent(), SessionId::from(&*path.file_stem().unwrap_or_default().to_string_lossy()))
}
