//! Claude Code.

mod bridge;
mod delivery;
mod forks;
mod hooks;
mod mod_files;
mod output;
mod payload;
mod setup;
mod tools;
pub mod transcript;
pub mod writer;

use std::path::{Path, PathBuf};
use std::time::Instant;

use planpin_core::context::{Capabilities, Environment, WholeHandoff};
use planpin_core::cost;
use planpin_core::decision::Response;
use planpin_core::event::{Caller, HookEvent};
use planpin_core::session::SessionId;
use planpin_proto::vars::{self, Vars};
use planpin_proto::{Agent, Answer, Registration};

use self::payload::Payload;
use crate::adapter::{Adapter, Decoded};
use crate::hooks::{HookSpec, look_up};
use crate::setup::Setup;
use crate::transcript::TranscriptFormat;
use crate::wire;

pub struct Claude;

impl Adapter for Claude {
    fn agent(&self) -> Agent {
        Agent::Claude
    }

    fn capabilities(&self) -> &'static Capabilities {
        &Capabilities {
            max_bytes: None,
            briefs_at_prompt: false,
            loses_brief_on_resume: false,
            briefs_late_after_compaction: false,
            has_turn_events: true,
            has_ledger: true,
            restores_approved_plan: true,
            has_cache_prices: true,
            whole_handoff: WholeHandoff::Never,
        }
    }

    fn setup(&self) -> &'static Setup {
        &setup::SETUP
    }

    fn hooks(&self) -> &'static [HookSpec] {
        hooks::HOOKS
    }

    fn environment(&self, vars: &Vars) -> Environment {
        let attended = vars.get("CLAUDE_CODE_SESSION_ATTENDED").map(vars::is_on);
        let lifetime = vars.get("CLAUDE_CODE_PROMPT_CACHE_TTL");
        Environment {
            pid: vars.get("CLAUDE_PID").and_then(|pid| pid.parse().ok()),
            attended: attended.or(vars.get("CLAUDE_CODE_ENTRYPOINT").map(|entry| entry == "cli")),
            project_dir: vars.get("CLAUDE_PROJECT_DIR").map(PathBuf::from),
            cache_lifetime_secs: lifetime.map(|name| cost::lifetime_secs(Some(name))),
        }
    }

    fn decode<'a>(&self, json: &'a str, via: Registration) -> Result<Decoded<'a>, String> {
        let payload: Payload = wire::parse(json)?;
        if payload.is_another_clients() {
            let caller = Caller::default();
            return Ok(Decoded { caller, event_name: "", event: HookEvent::Irrelevant });
        }
        let caller = payload.caller();
        if via == Registration::StatusLine {
            let event = HookEvent::StatusLine(payload.status_line());
            return Ok(Decoded { caller, event_name: "", event });
        }
        if via == Registration::Mod {
            let event = HookEvent::Bridge(bridge::decode(json)?);
            return Ok(Decoded { caller, event_name: bridge::EVENT_NAME, event });
        }
        let spec = look_up(self.hooks(), payload.hook_event_name, payload.source)?;
        Ok(Decoded { caller, event_name: spec.event, event: payload.event(spec.kind)? })
    }

    fn encode(&self, event_name: &str, response: Response) -> Answer {
        if event_name == bridge::EVENT_NAME {
            bridge::encode(response)
        } else {
            output::encode(event_name, response)
        }
    }

    fn transcript(&self) -> Option<&'static dyn TranscriptFormat> {
        Some(&transcript::Format)
    }

    fn is_fork_of(
        &self,
        transcript: &Path,
        is_candidate: &dyn Fn(&SessionId) -> bool,
        deadline: Instant,
    ) -> Option<bool> {
        forks::is_fork_of(transcript, is_candidate, deadline)
    }
}
