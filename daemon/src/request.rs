//! One request's view of the world: its place, config, clock and git state.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use planpin_proto::Call;
use planpin_proto::vars::Vars;

use crate::config::{Config, Settings};
use crate::engine::{Engine, Place};
use crate::git::Snapshot;
use crate::watch::{NeedsOneShot, View};

/// A result that the daemon may have to leave to a one-shot process.
pub type Warm<T> = Result<T, NeedsOneShot>;

pub struct Request<'a> {
    pub engine: &'a Engine,
    pub vars: &'a Vars,
    pub place: Place,
    pub settings: Arc<Settings>,
    pub config: Arc<Config>,
    pub now: Timestamp,
    /// When reading must stop, so that the answer still arrives in time.
    pub deadline: Instant,
    /// The hook's call, if this request is for one.
    call: Option<&'a Call>,
    view: OnceCell<Option<View<'a>>>,
}

impl<'a> Request<'a> {
    pub fn new(engine: &'a Engine, vars: &'a Vars, place: Place, deadline: Instant) -> Self {
        engine.follow_place(&place, false, deadline);
        Self::at(engine, vars, place, deadline)
    }

    fn at(engine: &'a Engine, vars: &'a Vars, place: Place, deadline: Instant) -> Self {
        let settings = engine.settings();
        let config = place.config(&settings);
        let (now, view) = (Timestamp::now(), OnceCell::new());
        Self { engine, vars, place, settings, config, now, deadline, call: None, view }
    }

    pub fn for_hook(engine: &'a Engine, call: &'a Call, place: Place, deadline: Instant) -> Self {
        Self { call: Some(call), ..Self::at(engine, &call.vars, place, deadline) }
    }

    /// Whether the shim has stopped waiting and gone one-shot. Nothing may be written then: it
    /// could replace something newer, or bring back what has been forgotten since.
    pub fn is_abandoned(&self) -> bool {
        self.call.and_then(Call::time_left).is_some_and(|left| left.is_zero())
    }

    /// The worktree's git state, or `None` outside git.
    ///
    /// The first call starts the barrier without waiting for it, so make it early.
    pub fn view(&self) -> Option<&View<'a>> {
        let open =
            || Some(self.engine.snapshots.view(self.place.worktree.as_ref()?, self.deadline));
        self.view.get_or_init(open).as_ref()
    }

    pub fn snapshot(&self) -> Warm<Option<Arc<Snapshot>>> {
        self.view().map(View::snapshot).transpose()
    }

    pub fn seconds_since(&self, then: Timestamp) -> i64 {
        self.now.duration_since(then).as_secs()
    }
}
