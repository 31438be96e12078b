//! The one trait that stands between planpin and an agent.

use std::path::Path;
use std::time::Instant;

use planpin_core::context::{Capabilities, Environment};
use planpin_core::decision::Response;
use planpin_core::event::{Caller, HookEvent};
use planpin_core::session::{SessionId, TranscriptMark};
use planpin_core::sources::Search;
use planpin_proto::vars::Vars;
use planpin_proto::{Agent, Answer, Registration};

use crate::hooks::HookSpec;
use crate::setup::Setup;
use crate::transcript::TranscriptFormat;

pub trait Adapter: Sync {
    fn agent(&self) -> Agent;

    fn capabilities(&self) -> &'static Capabilities;

    /// The hooks that are installed, which are also the only ones that are answered.
    fn hooks(&self) -> &'static [HookSpec];

    /// How it is installed, checked and started.
    fn setup(&self) -> &'static Setup;

    /// What the client says about itself through its variables.
    fn environment(&self, _vars: &Vars) -> Environment {
        Environment::default()
    }

    /// Reads a hook's payload. The error gives the cause, and never quotes the user's text.
    fn decode<'a>(&self, json: &'a str, via: Registration) -> Result<Decoded<'a>, String>;

    /// Puts a response in the form that the agent accepts for the event of that name.
    fn encode(&self, event_name: &str, response: Response) -> Answer;

    fn transcript(&self) -> Option<&'static dyn TranscriptFormat> {
        None
    }

    /// For an agent that sends no event at a compaction: looks for one in its transcript.
    fn search_for_compaction(&self, _: &Path, _from: Option<TranscriptMark>) -> Option<Search> {
        None
    }

    /// Whether a transcript began as a copy of that of a session which `is_candidate` accepts.
    ///
    /// `None` until the client has written it. Past the deadline the answer is yes.
    fn is_fork_of(
        &self,
        _transcript: &Path,
        _is_candidate: &dyn Fn(&SessionId) -> bool,
        _deadline: Instant,
    ) -> Option<bool> {
        None
    }
}

pub struct Decoded<'a> {
    pub caller: Caller,
    /// The agent's own name for the event.
    pub event_name: &'static str,
    pub event: HookEvent<'a>,
}
