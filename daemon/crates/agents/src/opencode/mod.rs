//! OpenCode, which has plugins in place of hooks. `bridge.js` is one that runs the shim.
//!
//! The brief goes into the system prompt, which OpenCode builds anew for each request.

mod payload;
mod setup;

use planpin_core::context::{Capabilities, WholeHandoff};
use planpin_core::decision::Response;
use planpin_proto::{Agent, Answer, Registration};

use self::payload::Payload;
use crate::adapter::{Adapter, Decoded};
use crate::hooks::{EventKind, HookSpec, look_up};
use crate::setup::Setup;
use crate::wire::{self, Envelope};

/// The names are the bridge's.
const HOOKS: &[HookSpec] = &[
    HookSpec::new("SessionStart", EventKind::Start),
    HookSpec::new("Prompt", EventKind::Prompt),
    HookSpec::new("ToolDone", EventKind::ToolSucceeded),
    HookSpec::new("TurnEnd", EventKind::TurnEnd),
    HookSpec::new("SessionEnd", EventKind::End),
];

pub struct OpenCode;

impl Adapter for OpenCode {
    fn agent(&self) -> Agent {
        Agent::OpenCode
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            max_bytes: None,
            briefs_at_prompt: false,
            loses_brief_on_resume: true,
            briefs_late_after_compaction: false,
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
        HOOKS
    }

    fn decode<'a>(&self, json: &'a str, _: Registration) -> Result<Decoded<'a>, String> {
        let payload: Payload = wire::parse(json)?;
        let spec = look_up(HOOKS, payload.hook_event_name, payload.source)?;
        let event = payload.event(spec.kind)?;
        Ok(Decoded { caller: payload.caller(), event_name: spec.event, event })
    }

    fn encode(&self, event_name: &str, response: Response) -> Answer {
        Envelope::of(&response).answer(event_name)
    }
}
