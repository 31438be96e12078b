//! Gathers a session's handoff, saves it, and offers it to another session.

use std::io;
use std::path::PathBuf;

use crate::handoff::{self, Context, PlanFacts};
use crate::ledger::Ledger;
use crate::plan::{Plan, State};
use crate::reports::Known;
use crate::request::Request;
use crate::session::{Event, OFFER_LIFE, Offer, Session, SessionId};
use crate::store::{Record, private};

impl Request<'_> {
    /// The handoff's text. Without `git` it names only the branch, which takes no scan.
    pub fn handoff(
        &self,
        id: Option<&SessionId>,
        session: &Session,
        ledger: &Ledger,
        git: Option<String>,
    ) -> String {
        let binding = self.resolve(id, session.binding.as_ref()).binding;
        let file = binding.as_ref().and_then(|binding| self.read_plan(binding).ok());
        let path = binding.map(|binding| binding.path.display().to_string()).unwrap_or_default();
        let git = git.or_else(|| Some(format!("Branch: {}", self.place.branch()?)));
        let model_path = id.map(|id| self.engine.store.path(Record::ModelHandoff, id));
        let model_written = model_path.and_then(|path| std::fs::read_to_string(path).ok());
        let context = Context {
            session: id.map_or("", SessionId::as_str),
            worktree: &self.place.root.to_string_lossy(),
            plan: file.as_ref().map(|(file, _)| facts(&path, &file.plan)),
            git: git.as_deref(),
            model_written: model_written.as_deref(),
        };
        handoff::document(ledger, &context)
    }

    /// Writes the handoff durably. Returns its path, and the event that records it.
    pub fn save_handoff(&self, id: &SessionId, session: &Session) -> io::Result<(PathBuf, Event)> {
        self.require_words(id)?;
        let (document, words) =
            self.engine.with_ledger(Some(id), session, self.deadline, |ledger| {
                (self.handoff(Some(id), session, ledger, None), ledger.words().count())
            });
        if self.is_abandoned() {
            return Err(io::Error::other("the hook has stopped waiting"));
        }
        // The session may have been forgotten while its transcript was read.
        self.require_words(id)?;
        let path = self.engine.store.path(Record::Handoff, id);
        private::replace(&path, document.as_bytes())?;
        Ok((path, Event::HandoffSaved { words }))
    }

    /// The path of the session's handoff, if one is on disk.
    pub fn saved_handoff(&self, id: &SessionId) -> Option<PathBuf> {
        Some(self.engine.store.path(Record::Handoff, id)).filter(|path| path.exists())
    }

    /// The first session of this worktree, latest offer first, that [`Self::on_offer`] accepts.
    pub fn offered_here(
        &self,
        taker: Option<&SessionId>,
        wanted: impl Fn(Offer, &Session) -> bool,
    ) -> Option<Known> {
        let index = self.engine.store.index();
        let mut givers = index.offers(&self.place.root, self.now - OFFER_LIFE);
        givers.find_map(|id| self.on_offer(id, taker, &wanted))
    }

    /// The session, if its handoff is on disk and on offer to `taker` in a way that `wanted` accepts.
    pub fn on_offer(
        &self,
        id: &SessionId,
        taker: Option<&SessionId>,
        wanted: impl Fn(Offer, &Session) -> bool,
    ) -> Option<Known> {
        let session = self.engine.store.session(id);
        let is_open = wanted(session.open_offer(self.now)?, &session) && Some(id) != taker;
        (is_open && self.saved_handoff(id).is_some() && self.engine.may_store_words(id))
            .then(|| (id.clone(), session))
    }
}

impl Session {
    /// Whether the client that last ran it can be seen to be running.
    pub fn has_client(&self) -> bool {
        self.seat.client.is_some_and(is_running)
    }
}

impl Offer {
    pub fn by(session: &Session, next: bool) -> Self {
        Self { next, client_seen: session.has_client() }
    }

    /// Whether a new client may have the handoff. While its session could go on, it may not.
    pub fn is_for_anyone(self, session: &Session) -> bool {
        let has_died = || self.client_seen && !session.has_client();
        self.next || session.exited || has_died()
    }
}

#[cfg(unix)]
fn is_running(process: u32) -> bool {
    let pid = i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// Here only SessionEnd tells that a client has exited.
#[cfg(not(unix))]
fn is_running(_process: u32) -> bool {
    false
}

fn facts<'a>(path: &'a str, plan: &'a Plan) -> PlanFacts<'a> {
    let steps = |wanted: &[State]| {
        let steps = plan.steps().iter().filter(|step| wanted.contains(&step.state));
        steps.map(|step| step.text.as_str()).collect()
    };
    PlanFacts {
        path,
        goal: plan.goal(),
        next: plan.next(),
        next_is_guess: plan.next_is_guess(),
        decisions: plan.decisions().iter().map(|decision| decision.text.as_str()).collect(),
        done: steps(&[State::Done]),
        open: steps(&[State::Active, State::Open, State::Blocked]),
    }
}
