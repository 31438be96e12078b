//! What every handler works with: the request, the session so far, and what it has decided.

use std::path::PathBuf;
use std::sync::Arc;

use planpin_proto::{Agent, Mode, vars};

use super::{Output, Payload};
use crate::binding::{PlanFile, Resolution};
use crate::jobs::Job;
use crate::request::Request;
use crate::session::{Event, Notice, Seat, Session, SessionId};
use crate::store::{Deed, Fold, SeenPlan};

pub struct Hook<'a, 'e> {
    pub request: &'a Request<'e>,
    pub agent: Agent,
    pub payload: &'a Payload<'a>,
    /// A payload typed by hand has none. It is answered, and nothing is remembered.
    pub id: Option<&'a SessionId>,
    /// The session's state, with this hook's events applied.
    pub session: Arc<Session>,
    pub events: Vec<Event>,
    pub out: Output,
    /// What the index is to learn once the events are recorded.
    pub deeds: Vec<Deed>,
    /// Whether the ledger is to be stored once the events are recorded.
    pub follow: bool,
    /// The session whose offer this one uses up once the events are recorded.
    pub takes_offer_of: Option<SessionId>,
    /// The plan's text that is to be stored once the events are recorded.
    pub seen_plan: Option<SeenPlan>,
}

impl<'a, 'e> Hook<'a, 'e> {
    pub fn new(
        request: &'a Request<'e>,
        mode: Mode,
        payload: &'a Payload<'a>,
        id: Option<&'a SessionId>,
        session: Arc<Session>,
    ) -> Self {
        Self {
            request,
            agent: mode.agent(),
            payload,
            id,
            session,
            events: Vec::new(),
            out: Output::default(),
            deeds: Vec::new(),
            follow: false,
            takes_offer_of: None,
            seen_plan: None,
        }
    }

    pub fn record(&mut self, event: Event) {
        Arc::make_mut(&mut self.session).apply(self.request.now, &event);
        self.events.push(event);
    }

    /// Records that the notice about `key` has been given. Returns false if it had been already.
    pub fn once(&mut self, kind: Notice, key: impl Into<String>, summary: Option<String>) -> bool {
        let key = key.into();
        let is_new = !self.session.was_told(kind, &key);
        if is_new {
            self.record(Event::Noticed { kind, key, summary });
        }
        is_new
    }

    pub fn tell_user(&mut self, message: &str) {
        self.out.messages.push(format!("planpin: {message}"));
    }

    pub fn tell_agent(&mut self, notice: &str) {
        self.out.context.push(format!("planpin notice: {notice}"));
    }

    /// Records where and how the session runs, if that has changed.
    pub fn take_seat(&mut self) {
        // Another agent may have been started from Claude Code, and have inherited its variables.
        let is_claude = self.agent == Agent::Claude;
        let variable = |name| self.request.vars.get(name).filter(|_| is_claude);
        let known = &self.session.seat;
        let said = variable("CLAUDE_CODE_SESSION_ATTENDED").map(vars::is_on);
        let named = self.payload.text("transcript_path").filter(|_| is_claude);
        let named = named.map(|path| PathBuf::from(&*path)).filter(|path| path.is_absolute());
        // After a resume from another folder, the client at first names a file that is not there.
        let is_better = |named: &PathBuf| {
            known.transcript.as_ref().is_none_or(|it| it == named || named.exists() || !it.exists())
        };
        let seat = Seat {
            root: self.request.place.root.clone(),
            agent: self.agent.name().to_owned(),
            client: variable("CLAUDE_PID").and_then(|pid| pid.parse().ok()),
            attended: said.or(variable("CLAUDE_CODE_ENTRYPOINT").map(|entry| entry == "cli")),
            transcript: named.filter(is_better).or_else(|| known.transcript.clone()),
            plan_variable: self.request.vars.get("PLANPIN_PLAN").map(str::to_owned),
        };
        if seat.root != known.root || seat.client != known.client {
            self.deeds.push(Deed::Ran);
        }
        if seat != *known {
            self.record(Event::Seated(seat));
        }
    }

    /// Only a session that is known to have a person at it is ever blocked.
    pub fn is_attended(&self) -> bool {
        self.id.is_some() && self.session.seat.attended == Some(true)
    }

    /// Finds the session's plan, and records it if it is another than before.
    pub fn resolve(&mut self) -> Resolution {
        let resolution = self.request.resolve(self.id, self.session.binding.as_ref());
        if let Some(binding) = &resolution.binding
            && self.session.binding.as_ref() != Some(binding)
        {
            self.record(Event::Bound(binding.clone()));
        }
        resolution
    }

    /// Records that the agent knows this version of the plan, so later changes can be told apart.
    pub fn saw(&mut self, file: &PlanFile) {
        if self.id.is_none() || self.session.seen_plan == Some(file.version) {
            return;
        }
        self.seen_plan =
            Some(SeenPlan { version: file.version, text: file.plan.text().to_owned() });
        self.record(Event::SawPlan { version: file.version });
    }

    /// Saves the handoff and returns its path.
    pub fn save_handoff(&mut self) -> Option<PathBuf> {
        let id = self.id.filter(|_| self.request.config.store_words)?;
        let saved = self.request.save_handoff(id, &self.session);
        if let Err(error) = &saved
            && !self.request.is_abandoned()
        {
            tracing::warn!("could not save a handoff: {error}");
        }
        let (path, event) = saved.ok()?;
        self.record(event);
        Some(path)
    }

    /// Has the shim start a job, in the hook's own environment, unless it is running.
    pub fn start_job(&mut self, job: Job) {
        let Some(id) = self.id.filter(|_| !self.request.is_running(job)) else { return };
        if self.out.jobs.is_empty() {
            self.out.jobs.push(id.to_string());
        }
        self.out.jobs.push(job.name().to_owned());
    }

    /// Does what had to wait until the events were recorded.
    pub fn finish(self) -> Output {
        let Request { engine, place, now, config, .. } = self.request;
        let Some(id) = self.id else { return self.out };
        let row = |&did| place.row(id, did, self.session.seat.client);
        let indexed =
            self.deeds.iter().try_for_each(|did| engine.store.add_to_index(*now, row(did)));
        let take = |giver| engine.store.record(&giver, *now, vec![Event::OfferTaken]);
        if let Err(error) = indexed.and(self.takes_offer_of.map_or(Ok(()), take)) {
            tracing::warn!("could not write to the store: {error}");
        }
        if config.store_words
            && let Some(seen) = &self.seen_plan
            && let Err(error) = engine.store.keep_seen_plan(id, seen)
        {
            tracing::warn!("could not store the plan that a session saw: {error}");
        }
        if self.follow && self.agent == Agent::Claude {
            engine.follow_later(id, config.store_words);
        }
        self.out
    }
}
