//! What a handler decides. The daemon carries it out in the order of the fields.

use std::path::PathBuf;

use crate::bridge::BridgeResponse;
use crate::job::Job;
use crate::session::{Event, IndexKind, Pending, Pins, SessionId};

#[derive(Debug, Default)]
pub struct Decision {
    /// A handoff to save first, since the events and the response may point to it.
    pub handoff: Option<String>,
    /// For the session's journal.
    pub events: Vec<Event>,
    /// To be done once the events are recorded.
    pub effects: Vec<Effect>,
    pub response: Response,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Let other sessions and the commands find this one.
    Index(IndexKind),
    /// Bring the session's ledger up to date and store it, after the reply.
    StoreLedger,
    /// Keep a message until the ledger has it.
    KeepPending(Pending),
    /// Keep the plan's text as the agent knows it.
    KeepPlan {
        version: u64,
        text: String,
    },
    KeepPins(Pins),
    /// Keep a summary until the brief that follows it is built.
    KeepReadySummary(String),
    SaveSummary(String),
    /// Drop the `planpin use` that holds on this branch.
    DropChoice {
        branch: String,
    },
    /// Save the handoff of a session that ended without offering it.
    SaveHandoffOf {
        giver: SessionId,
        text: String,
    },
    /// Use up another session's offer of its handoff.
    TakeOffer {
        giver: SessionId,
    },
}

/// What a hook has to say.
#[derive(Debug, Default, PartialEq)]
pub struct Response {
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub messages: Vec<String>,
    /// Printed as it is, for the summariser or the status line.
    pub plain: Option<String>,
    /// Stops what the event announced, with this message.
    pub block: Option<String>,
    pub title: Option<String>,
    /// A file for the client to watch.
    pub watch: Option<PathBuf>,
    /// For the shim to start, in the hook's own environment.
    pub jobs: Vec<Job>,
    pub bridge: BridgeResponse,
}
