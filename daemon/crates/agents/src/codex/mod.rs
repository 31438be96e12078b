//! Codex.

mod setup;

use planpin_core::context::{Capabilities, WholeHandoff};
use planpin_core::decision::Response;
use planpin_core::event::{Caller, HookEvent, Start};
use planpin_proto::{Agent, Answer, Registration};
use serde::Deserialize;

use crate::adapter::{Adapter, Decoded};
use crate::hooks::{EventKind, HookSpec, look_up, start_kind};
use crate::setup::Setup;
use crate::wire::{self, Envelope, Text};

const HOOKS: &[HookSpec] = &[HookSpec::new("SessionStart", EventKind::Start)];

pub struct Codex;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Payload<'a> {
    hook_event_name: Text<'a>,
    session_id: Text<'a>,
    agent_id: Text<'a>,
    cwd: Text<'a>,
    source: Text<'a>,
}

impl Adapter for Codex {
    fn agent(&self) -> Agent {
        Agent::Codex
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            // Codex cuts the middle out of a hook's text past 2,500 tokens of four bytes each.
            max_bytes: Some(10_000),
            briefs_at_prompt: false,
            loses_brief_on_resume: false,
            briefs_late_after_compaction: false,
            has_turn_events: false,
            has_ledger: false,
            restores_approved_plan: false,
            has_cache_prices: false,
            whole_handoff: WholeHandoff::AtFirstPrompt,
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
        let caller = Caller {
            session: payload.session_id.owned().map(Into::into),
            is_subagent: payload.agent_id.text().is_some(),
            cwd: payload.cwd.absolute_path(),
            transcript: None,
        };
        let start = Start { kind: start_kind(payload.source)?, has_title: false, cache: None };
        Ok(Decoded { caller, event_name: spec.event, event: HookEvent::Start(start) })
    }

    fn encode(&self, event_name: &str, response: Response) -> Answer {
        Envelope::of(&response).answer(event_name)
    }
}
