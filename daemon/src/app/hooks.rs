//! Answers a hook: has its payload decoded, has the core decide, and carries the decision out.
//!
//! A decision's events are appended only if the journal is still as it was read; otherwise the core
//! decides again. So hooks that run at once, in any processes, send each notice once.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use planpin_agents::{Adapter, Decoded};
use planpin_base::snapshot::NeedsOneShot;
use planpin_core::context::Environment;
use planpin_core::decision::{Decision, Effect, Response};
use planpin_core::event::{Caller, HookEvent};
use planpin_core::hooks::{self, Sender};
use planpin_core::session::{Client, Event, Row, Session, SessionId, StartKind};
use planpin_proto::{Answer, Call, MAX_PAYLOAD, Registration};

use super::checkout::Checkout;
use super::engine::Engine;
use super::privacy::{self, Arrival};
use super::request::Request;
use super::summaries;
use crate::install;
use crate::store::SeenPlan;

/// Each retry means that another hook of the session succeeded, and few ever run at once.
const ATTEMPTS: usize = 32;

/// One hook on its way to an answer.
struct Run<'a> {
    request: Request<'a>,
    call: &'a Call,
    adapter: &'static dyn Adapter,
    caller: &'a Caller,
    event: &'a HookEvent<'a>,
}

/// Input that cannot be understood gets an empty answer, and the cause goes to the log.
pub fn answer(
    engine: &Engine,
    call: &Call,
    input: &[u8],
    deadline: Instant,
) -> Result<Answer, NeedsOneShot> {
    if input.len() > MAX_PAYLOAD {
        return Ok(refuse(&format!("the payload is over the limit of {} MiB", MAX_PAYLOAD >> 20)));
    }
    let adapter = planpin_agents::of(call.mode.agent);
    let json = encoding_rs::UTF_8.decode(input).0;
    let Decoded { caller, event_name, event } = match adapter.decode(&json, call.mode.via) {
        Ok(decoded) => decoded,
        Err(cause) => return Ok(refuse(&cause)),
    };
    let environment = adapter.environment(&call.vars);
    let folder = folder(call, &caller, &environment);
    let Some(checkout) = Checkout::at(&folder, environment.project_dir.as_deref()) else {
        return Ok(refuse("the payload's `cwd` is missing or names no folder"));
    };
    // The client runs a plugin's hook and the same hook in its settings both.
    if call.mode.via == Registration::Plugin
        && install::settings_answer(
            call.mode.agent,
            &engine.dirs.home,
            &call.vars,
            checkout.place.project_dir.as_deref(),
        )
    {
        return Ok(Answer::default());
    }
    let request = Request::new(engine, &call.vars, environment, checkout, deadline);
    let mut run = Run { request, call, adapter, caller: &caller, event: &event };
    let response = run.respond()?;

    let jobs: Vec<_> = response.jobs.iter().map(|job| job.name().to_owned()).collect();
    let mut answer = adapter.encode(event_name, response);
    if !jobs.is_empty()
        && let Some(id) = &caller.session
    {
        answer.jobs.push(id.to_string());
        answer.jobs.extend(jobs);
    }
    Ok(answer)
}

fn refuse(cause: &str) -> Answer {
    tracing::warn!("a hook was not answered: {cause}");
    Answer::default()
}

/// A payload typed by hand names no folder. It is for the project, or for where it was typed.
fn folder(call: &Call, caller: &Caller, environment: &Environment) -> PathBuf {
    let project: Option<&Path> = environment.project_dir.as_deref();
    let project = project.filter(|it| it.is_absolute() && !call.folder.starts_with(it));
    caller.cwd.as_deref().or(project).unwrap_or(&call.folder).to_owned()
}

impl Run<'_> {
    fn respond(&mut self) -> Result<Response, NeedsOneShot> {
        let engine = self.request.engine;
        let arrival = Arrival {
            adapter: self.adapter,
            caller: self.caller,
            place: self.request.place(),
            limit_here: self.request.config.limit(),
            is_fork: matches!(self.event, HookEvent::Start(start) if start.kind == StartKind::Fork),
            deadline: self.request.deadline,
        };
        let limit = privacy::admit(&engine.store, &self.request.settings, &arrival);
        self.request.limit_to(limit);
        if !self.request.config.enabled {
            return Ok(Response {
                messages: Vec::from_iter(self.why_off()),
                ..Response::default()
            });
        }
        let is_status_line = matches!(self.event, HookEvent::StatusLine(_));
        let will_store = self.caller.session.is_some() && !is_status_line;
        engine.follow_move(&self.request.checkout, will_store, self.request.deadline);
        match &self.caller.session {
            Some(id) => self.decide_and_record(id),
            None => self.decide_unrecorded(),
        }
    }

    /// The fault in the config that has turned planpin off, once a session.
    fn why_off(&self) -> Option<String> {
        let settings = &self.request.settings;
        let is_shown = matches!(self.event, HookEvent::Start(_) | HookEvent::Prompt(_));
        if !settings.is_off_by_fault || !is_shown || self.caller.is_subagent {
            return None;
        }
        let problem = settings.problem.as_ref()?;
        let store = &self.request.engine.store;
        let id = self.caller.session.as_ref();
        let is_news = id.is_none_or(|id| store.mark_told(id, &self.call.id, problem));
        is_news.then(|| format!("planpin: {problem}"))
    }

    /// A payload typed by hand has no session, and only a summary in it is kept.
    fn decide_unrecorded(&self) -> Result<Response, NeedsOneShot> {
        let label =
            SessionId::from(format!("typed by hand in {}", self.request.place().root.display()));
        let mut decision = self.decide(Session::untracked(label.clone(), Client::default()))?;
        decision.effects.retain(|effect| matches!(effect, Effect::SaveSummary(_)));
        self.carry_out(&label, decision.effects);
        Ok(decision.response)
    }

    fn decide_and_record(&self, id: &SessionId) -> Result<Response, NeedsOneShot> {
        let store = &self.request.engine.store;
        let mut attempts = 0;
        loop {
            let transaction = store.begin(id, &self.call.id);
            let Decision { events, mut effects, response, .. } =
                self.decide(transaction.session())?;
            if transaction.is_replay() {
                effects.retain(|effect| !self.was_done(id, effect));
            }
            attempts += 1;
            match store.commit(transaction, self.request.now, events) {
                Ok(true) => {
                    self.carry_out(id, effects);
                    return Ok(response);
                }
                Ok(false) if attempts < ATTEMPTS => continue,
                Ok(false) => {
                    tracing::warn!("a session's journal kept changing, so a hook went unrecorded");
                }
                Err(error) => tracing::warn!("could not write to a session's journal: {error}"),
            }
            return Ok(self.without_record(response));
        }
    }

    /// Has the core decide, and saves the handoff that the decision rests on.
    fn decide(&self, session: Session) -> Result<Decision, NeedsOneShot> {
        let cx = self.request.context();
        let mut sender = Sender {
            agent: self.adapter.agent().name(),
            capabilities: self.adapter.capabilities(),
            caller: self.caller,
            config_problem: self.request.settings.problem.as_deref(),
            can_save_handoff: true,
        };
        let id = session.id.clone();
        let mut decision = hooks::handle(&cx, &sender, session.clone(), self.event)?;
        self.require_listener()?;
        if let Some(handoff) = &decision.handoff {
            if let Err(error) = self.save_handoff(&id, handoff) {
                tracing::warn!("could not save a handoff: {error}");
                sender.can_save_handoff = false;
                decision = hooks::handle(&cx, &sender, session, self.event)?;
            }
            self.require_listener()?;
        }
        Ok(decision)
    }

    fn save_handoff(&self, id: &SessionId, text: &str) -> io::Result<()> {
        // The session may have been forgotten while its transcript was read.
        self.request.require_words(id)?;
        self.request.engine.store.save_handoff(id, text)
    }

    /// Nothing may be written once the shim has stopped waiting and gone one-shot. It could replace
    /// something newer, or bring back what has been forgotten since.
    fn require_listener(&self) -> Result<(), NeedsOneShot> {
        if self.call.time_left().is_some_and(|left| left.is_zero()) {
            return Err(NeedsOneShot("the caller has stopped waiting"));
        }
        Ok(())
    }

    /// A block or a notice that is not on record would come again at every event.
    fn without_record(&self, response: Response) -> Response {
        match self.event {
            HookEvent::Start(_) => Response { jobs: Vec::new(), ..response },
            _ => Response { plain: response.plain, ..Response::default() },
        }
    }

    /// Whether an earlier handling of this call got as far as `effect`.
    fn was_done(&self, id: &SessionId, effect: &Effect) -> bool {
        let store = &self.request.engine.store;
        match effect {
            Effect::Index(kind) => store.index().has(id, *kind, &self.request.place().root),
            Effect::TakeOffer { giver } => {
                store.session(giver).state.open_offer(self.request.now).is_none()
            }
            // If it did not, the transcript has the message a moment later.
            Effect::KeepPending(_) => true,
            Effect::StoreLedger
            | Effect::DropChoice { .. }
            | Effect::KeepPins(_)
            | Effect::KeepReadySummary(_)
            | Effect::KeepPlan { .. }
            | Effect::SaveHandoffOf { .. }
            | Effect::SaveSummary(_) => false,
        }
    }

    fn carry_out(&self, id: &SessionId, effects: Vec<Effect>) {
        for effect in effects {
            if let Err(error) = self.apply(id, effect) {
                tracing::warn!("could not write to the store: {error}");
            }
        }
    }

    fn apply(&self, id: &SessionId, effect: Effect) -> io::Result<()> {
        let request = &self.request;
        let store = &request.engine.store;
        match effect {
            Effect::Index(kind) => {
                let row = Row::new(id, kind, request.place(), request.environment.pid);
                store.add_to_index(request.now, row)
            }
            Effect::StoreLedger => {
                // An agent whose transcript is not read still keeps the ledger that it inherits.
                if self.adapter.capabilities().has_ledger
                    || store.session(id).state.received.is_some()
                {
                    request.engine.chores.add(id, request.config.store_words);
                }
                Ok(())
            }
            Effect::KeepPending(message) => store.add_pending(id, message),
            Effect::KeepPlan { version, text } => {
                store.keep_seen_plan(id, &SeenPlan { version, text })
            }
            Effect::DropChoice { branch } => store.choose(&request.place().root, &branch, None),
            Effect::KeepPins(pins) => store.start_pins(id, &pins),
            Effect::KeepReadySummary(summary) => store.keep_ready_summary(id, &summary),
            Effect::SaveSummary(summary) => summaries::save(request, id, &summary),
            Effect::SaveHandoffOf { giver, text } => self.save_handoff(&giver, &text),
            Effect::TakeOffer { giver } => {
                store.record(&giver, request.now, vec![Event::OfferTaken])
            }
        }
    }
}
