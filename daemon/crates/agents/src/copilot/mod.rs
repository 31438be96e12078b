//! GitHub's Copilot CLI.

mod hooks;
mod payload;
mod setup;

use planpin_core::context::{Capabilities, WholeHandoff};
use planpin_core::decision::Response;
use planpin_proto::{Agent, Answer, Registration};
use serde_json::json;

use self::payload::Payload;
use crate::adapter::{Adapter, Decoded};
use crate::hooks::{HookSpec, look_up};
use crate::setup::Setup;
use crate::wire::{self, Envelope};

pub struct Copilot;

impl Adapter for Copilot {
    fn agent(&self) -> Agent {
        Agent::Copilot
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            max_bytes: None,
            briefs_at_prompt: false,
            loses_brief_on_resume: true,
            briefs_late_after_compaction: true,
            has_turn_events: true,
            has_ledger: false,
            restores_approved_plan: false,
            has_cache_prices: false,
            whole_handoff: WholeHandoff::WithBrief,
        }
    }

    fn setup(&self) -> &'static Setup {
        &setup::SETUP
    }

    fn hooks(&self) -> &'static [HookSpec] {
        hooks::HOOKS
    }

    fn decode<'a>(&self, json: &'a str, _: Registration) -> Result<Decoded<'a>, String> {
        let payload: Payload = wire::parse(json)?;
        let spec = look_up(self.hooks(), payload.hook_event_name, payload.source)?;
        let event = payload.event(spec.kind)?;
        Ok(Decoded { caller: payload.caller(), event_name: spec.event, event })
    }

    /// The client shows the user nothing from a hook, so messages are left out.
    fn encode(&self, _: &str, response: Response) -> Answer {
        let context = Envelope::of(&response).context;
        if context.is_empty() {
            return Answer::default();
        }
        Answer::line(json!({ "additionalContext": context }).to_string())
    }
}
