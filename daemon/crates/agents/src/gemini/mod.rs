//! Gemini CLI, which is briefed at a prompt or tool event.
//!
//! It has no event after a compression. It drops what SessionStart says after /clear, and under
//! `-p` joins that to the prompt, which a resume then drops with it.

mod compression;
mod payload;
mod setup;
mod transcript;

use std::path::{Path, PathBuf};

use planpin_core::context::{Capabilities, Environment, WholeHandoff};
use planpin_core::decision::Response;
use planpin_core::session::TranscriptMark;
use planpin_core::sources::Search;
use planpin_proto::vars::Vars;
use planpin_proto::{Agent, Answer, Registration};

use self::payload::Payload;
use crate::adapter::{Adapter, Decoded};
use crate::hooks::{EventKind, HookSpec, look_up};
use crate::setup::Setup;
use crate::transcript::TranscriptFormat;
use crate::wire::{self, Envelope};

const HOOKS: &[HookSpec] = &[
    HookSpec::new("SessionStart", EventKind::Start),
    HookSpec { outdated_timeout: Some(5_000), ..HookSpec::new("BeforeAgent", EventKind::Prompt) },
    HookSpec::new("AfterTool", EventKind::ToolSucceeded),
    HookSpec::new("AfterAgent", EventKind::TurnEnd),
    HookSpec::new("SessionEnd", EventKind::End),
];

pub struct Gemini;

impl Adapter for Gemini {
    fn agent(&self) -> Agent {
        Agent::Gemini
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            max_bytes: None,
            briefs_at_prompt: true,
            loses_brief_on_resume: false,
            briefs_late_after_compaction: false,
            has_turn_events: true,
            has_ledger: true,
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

    fn environment(&self, vars: &Vars) -> Environment {
        // Gemini CLI sets this variable too.
        let project_dir = vars.get("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        Environment { project_dir, ..Environment::default() }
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

    fn search_for_compaction(&self, path: &Path, from: Option<TranscriptMark>) -> Option<Search> {
        compression::search(path, from).ok()
    }
}
