//! A decision in the making, and the session as that decision leaves it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_base::snapshot::NeedsOneShot;

use crate::context::{Capabilities, Context};
use crate::decision::{Decision, Effect, Response};
use crate::event::Caller;
use crate::handover::document;
use crate::job::Job;
use crate::plan_file::PlanFile;
use crate::session::{Client, Event, IndexKind, Notice, Pins, Session, SessionState};

/// Where a hook comes from.
pub struct Sender<'a> {
    /// The agent's name, which is only recorded.
    pub agent: &'a str,
    pub capabilities: &'a Capabilities,
    pub caller: &'a Caller,
    /// The fault in the config file, if it has one.
    pub config_problem: Option<&'a str>,
    /// False when the hook is decided again because its handoff could not be written.
    pub can_save_handoff: bool,
}

pub struct Hook<'a> {
    pub cx: &'a Context<'a>,
    pub sender: &'a Sender<'a>,
    /// The session, with this hook's events applied.
    pub session: Session,
    /// The pins that this hook has taken over, which are not stored yet.
    pub inherited_pins: Option<Pins>,
    /// The handoff that this hook has taken over, if it is not stored yet.
    pub received_handoff: Option<String>,
    decision: Decision,
}

impl<'a> Hook<'a> {
    pub fn new(cx: &'a Context<'a>, sender: &'a Sender<'a>, session: Session) -> Self {
        Self {
            cx,
            sender,
            session,
            inherited_pins: None,
            received_handoff: None,
            decision: Decision::default(),
        }
    }

    pub fn into_decision(self) -> Decision {
        self.decision
    }

    pub fn state(&self) -> &SessionState {
        &self.session.state
    }

    pub fn response(&mut self) -> &mut Response {
        &mut self.decision.response
    }

    pub fn record(&mut self, event: Event) {
        Arc::make_mut(&mut self.session.state).apply(self.cx.now, &event);
        self.decision.events.push(event);
    }

    pub fn effect(&mut self, effect: Effect) {
        if !self.decision.effects.contains(&effect) {
            self.decision.effects.push(effect);
        }
    }

    /// Records that a notice is being sent. `summary` is for the log.
    pub fn told(&mut self, notice: Notice, summary: Option<&str>) {
        self.record(Event::Told { notice, summary: summary.map(str::to_owned) });
    }

    /// The same, unless it has been sent already. Then it returns false.
    pub fn once(&mut self, notice: Notice, summary: Option<&str>) -> bool {
        let is_new = !self.state().was_told(&notice);
        if is_new {
            self.told(notice, summary);
        }
        is_new
    }

    pub fn tell_user(&mut self, message: &str) {
        self.response().messages.push(format!("planpin: {message}"));
    }

    pub fn tell_agent(&mut self, notice: &str) {
        self.response().context.push(format!("planpin notice: {notice}"));
    }

    /// Tells the user of a fault in the config, once a session.
    pub fn report_config(&mut self) {
        let Some(problem) = self.sender.config_problem else { return };
        let notice = Notice::Config { problem: problem.to_owned() };
        if self.once(notice, Some("the config file has a fault")) {
            self.tell_user(problem);
        }
    }

    /// Records where and how the session runs, if that has changed.
    pub fn note_client(&mut self) {
        let known = &self.state().client;
        let pid = self.cx.environment.pid;
        let mut was_seen = known.was_seen;
        if pid != known.pid {
            was_seen = pid.is_some_and(|pid| self.cx.files.is_running(pid));
        }
        let client = Client {
            root: self.cx.place.root.clone(),
            agent: self.sender.agent.to_owned(),
            pid,
            was_seen,
            attended: self.cx.environment.attended,
            transcript: self.transcript().map(Path::to_owned),
            plan_variable: self.cx.vars.get("PLANPIN_PLAN").map(str::to_owned),
        };
        if client == *known {
            return;
        }
        if client.root != known.root || client.pid != known.pid {
            self.effect(Effect::Index(IndexKind::Ran));
        }
        self.record(Event::RunsIn(client));
    }

    /// Records the size of the model's window, if it is news.
    pub fn note_window(&mut self, window: Option<u64>) {
        if let Some(tokens) = window
            && window != self.state().costs.window
        {
            self.record(Event::Window { tokens });
        }
    }

    /// Only a session that is known to have a person at it is ever blocked.
    pub fn is_attended(&self) -> bool {
        self.session.is_tracked && self.state().client.attended == Some(true)
    }

    /// Records that the agent knows this version of the plan, so later changes can be told apart.
    pub fn saw(&mut self, file: &PlanFile) {
        if self.session.is_tracked && self.state().seen_plan != Some(file.version) {
            self.saw_version(file.version, file.title_hash(), Some(file.plan.text().to_owned()));
        }
    }

    pub fn saw_version(&mut self, version: u64, title: Option<u64>, text: Option<String>) {
        self.record(Event::SawPlan { version, title });
        if self.cx.config.store_words
            && let Some(text) = text
        {
            self.effect(Effect::KeepPlan { version, text });
        }
    }

    /// Has the handoff saved, and returns where it will be.
    pub fn save_handoff(&mut self) -> Result<Option<PathBuf>, NeedsOneShot> {
        if !(self.session.is_tracked && self.cx.config.store_words && self.sender.can_save_handoff)
        {
            return Ok(None);
        }
        let document = document::compose(self.cx, &self.session, None)?;
        self.record(Event::HandoffSaved { words: document.words });
        self.decision.handoff = Some(document.text);
        Ok(Some(self.cx.records.handoff_path(&self.session.id)))
    }

    /// Has the shim start a job, unless it is running.
    pub fn start_job(&mut self, job: Job) {
        if self.session.is_tracked && !self.cx.records.is_job_running(job, &self.cx.place.root) {
            self.response().jobs.push(job);
        }
    }

    /// The transcript that the hook names, unless that is missing while the known one is there, as
    /// at first after a resume from another folder.
    fn transcript(&self) -> Option<&Path> {
        if !self.sender.capabilities.has_ledger {
            return None;
        }
        let named = self.sender.caller.transcript.as_deref();
        let known = self.state().client.transcript.as_deref();
        if let Some((named, known)) = named.zip(known)
            && named != known
            && !self.cx.files.exists(named)
            && self.cx.files.exists(known)
        {
            return Some(known);
        }
        named.or(known)
    }
}
