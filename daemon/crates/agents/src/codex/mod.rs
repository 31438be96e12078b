//! Codex.

mod payload;
mod setup;
mod transcript;

use planpin_core::context::{Capabilities, WholeHandoff};
use planpin_core::decision::Response;
use planpin_proto::{Agent, Answer, Registration};

use self::payload::Payload;
use crate::adapter::{Adapter, Decoded};
use crate::hooks::{EventKind, HookSpec, look_up};
use crate::setup::Setup;
use crate::transcript::TranscriptFormat;
use crate::wire::{self, Envelope};

/// Holds the longest handoff that is given whole, at four bytes a token and three a character.
const HANDOFF_TOKENS: u32 = 80_000;

const HOOKS: &[HookSpec] = &[
    HookSpec::new("SessionStart", EventKind::Start),
    HookSpec {
        context_limit: Some(HANDOFF_TOKENS),
        ..HookSpec::new("UserPromptSubmit", EventKind::Prompt)
    },
    HookSpec::new("PostToolUse", EventKind::ToolSucceeded),
    HookSpec::new("Stop", EventKind::TurnEnd),
    HookSpec { max_seconds: 3, ..HookSpec::new("SessionEnd", EventKind::End) },
];

pub struct Codex;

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
            // The user approves each hook by itself, and may have approved only the first.
            has_turn_events: false,
            has_ledger: true,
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
        let event = payload.event(spec.kind)?;
        Ok(Decoded { caller: payload.caller(), event_name: spec.event, event })
    }

    fn encode(&self, event_name: &str, response: Response) -> Answer {
        Envelope::of(&response).answer(event_name)
    }

    fn transcript(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Format)
    }
}
