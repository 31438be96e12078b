//! Sends hooks to the core, and carries its decisions out in memory.

use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use planpin_core::config::Config;
use planpin_core::context::{Capabilities, Context, Environment, WholeHandoff};
use planpin_core::decision::{Decision, Effect, Response};
use planpin_core::event::{Caller, EndReason, HookEvent, Prompt, Start, TurnEnd};
use planpin_core::hooks::{self, Sender};
use planpin_core::place::Place;
use planpin_core::session::{Event, Row, SessionId, StartKind};
use planpin_core::sources::Records;
use planpin_core::survey::Surveys;
use planpin_proto::vars::Vars;

use crate::memory::{Memory, ROOT};

pub const PLAN: &str = "\
# Archive

Goal: export invoices.

## Decisions

- No temporary files.

## Steps

- [x] List invoices
- [ ] Stream the archive
";
pub const BLOCK: &str = "[handoff]\nblock = true\n";

/// One session, in the client that runs it.
#[derive(Clone, Copy)]
pub struct Agent {
    pub id: &'static str,
    pub pid: u32,
    pub attended: Option<bool>,
    pub is_subagent: bool,
    pub capabilities: Capabilities,
}

pub const FIRST: Agent = Agent {
    id: "first",
    pid: 1,
    attended: Some(true),
    is_subagent: false,
    capabilities: Capabilities {
        max_bytes: None,
        briefs_at_prompt: false,
        loses_brief_on_resume: false,
        briefs_late_after_compaction: false,
        has_turn_events: true,
        has_ledger: true,
        restores_approved_plan: true,
        has_cache_prices: true,
        whole_handoff: WholeHandoff::Never,
    },
};

pub struct World {
    pub memory: Memory,
    pub now: Timestamp,
    pub config_problem: Option<&'static str>,
    pub can_save_handoff: bool,
    config: Config,
    place: Place,
}

impl World {
    /// A project with [`PLAN`] in it, and this config.
    pub fn new(config: &str) -> Self {
        let now = "2026-03-02T10:00:00Z".parse().unwrap();
        Self {
            memory: Memory { plan: Some((PLAN.to_owned(), now)), ..Memory::default() },
            now,
            config_problem: None,
            can_save_handoff: true,
            config: toml::from_str(config).unwrap(),
            place: Place {
                cwd: ROOT.into(),
                root: ROOT.into(),
                repo: ROOT.into(),
                ..Place::default()
            },
        }
    }

    pub fn pass_minutes(&mut self, minutes: i64) {
        self.now += SignedDuration::from_mins(minutes);
    }

    pub fn add_step(&mut self, step: &str) {
        self.memory.plan = Some((format!("{PLAN}- [ ] {step}\n"), self.now));
    }

    /// What the core would do. Nothing is carried out.
    pub fn decide(&self, agent: Agent, event: &HookEvent) -> Decision {
        let environment = Environment {
            pid: Some(agent.pid),
            attended: agent.attended,
            ..Environment::default()
        };
        let cx = Context {
            place: &self.place,
            config: &self.config,
            now: self.now,
            home: Path::new("/home"),
            vars: &Vars::default(),
            environment: &environment,
            files: &self.memory,
            git: &self.memory,
            records: &self.memory,
            transcripts: &self.memory,
            surveys: &Surveys::default(),
        };
        let caller = Caller {
            session: Some(agent.id.into()),
            is_subagent: agent.is_subagent,
            transcript: Some("/home/transcript".into()),
            ..Caller::default()
        };
        let sender = Sender {
            agent: "any",
            capabilities: &agent.capabilities,
            caller: &caller,
            config_problem: self.config_problem,
            can_save_handoff: self.can_save_handoff,
        };
        hooks::handle(&cx, &sender, self.memory.session(&agent.id.into()), event).unwrap()
    }

    pub fn send(&mut self, agent: Agent, event: HookEvent) -> Response {
        let decision = self.decide(agent, &event);
        let id = SessionId::from(agent.id);
        if decision.handoff.is_some() {
            self.memory.handoffs.insert(id.clone(), self.now);
        }
        self.record(&id, &decision.events);
        for effect in decision.effects {
            match effect {
                Effect::Index(did) => {
                    let row = Row::new(&id, did, &self.place, Some(agent.pid));
                    self.memory.index.add(self.now, row);
                }
                Effect::KeepPlan { version, text } => {
                    self.memory.seen_plans.insert(version, text);
                }
                Effect::TakeOffer { giver } => self.record(&giver, &[Event::OfferTaken]),
                _ => {}
            }
        }
        decision.response
    }

    pub fn start(&mut self, agent: Agent, kind: StartKind) -> Response {
        self.send(agent, start(kind))
    }

    pub fn prompt(&mut self, agent: Agent) -> Response {
        self.send(agent, prompt("Go on."))
    }

    /// Starts a session, and gives it one turn.
    pub fn talk(&mut self, agent: Agent) {
        self.start(agent, StartKind::Startup);
        self.prompt(agent);
        self.send(agent, HookEvent::TurnEnd(TurnEnd::default()));
    }

    /// Asks for a manual compaction.
    pub fn is_blocked(&mut self, agent: Agent) -> bool {
        self.send(agent, HookEvent::BeforeCompact { is_manual: true }).block.is_some()
    }

    pub fn finish_compaction(&mut self, agent: Agent) {
        self.start(agent, StartKind::Compact);
        self.send(agent, HookEvent::AfterCompact { is_manual: true, summary: None });
    }

    pub fn end(&mut self, agent: Agent, reason: EndReason) {
        self.send(agent, HookEvent::End { reason, prompt_id: None });
    }

    fn record(&mut self, id: &SessionId, events: &[Event]) {
        let mut session = self.memory.session(id);
        for event in events {
            Arc::make_mut(&mut session.state).apply(self.now, event);
        }
        self.memory.sessions.insert(id.clone(), session);
    }
}

pub fn start(kind: StartKind) -> HookEvent<'static> {
    HookEvent::Start(Start { kind, has_title: false, cache: None })
}

pub fn prompt(words: &str) -> HookEvent<'_> {
    HookEvent::Prompt(Prompt::Typed(words.into()))
}

/// Requires that some line holds `part`.
#[track_caller]
pub fn has(lines: &[String], part: &str) {
    assert!(lines.iter().any(|line| line.contains(part)), "{part:?} is not in {lines:#?}");
}

#[track_caller]
pub fn assert_silent(response: Response) {
    assert_eq!(Response { watch: None, ..response }, Response::default());
}
