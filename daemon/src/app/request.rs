//! One request's place, config and clock, from which the core's context is made.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use planpin_core::config::{Config, Limit};
use planpin_core::context::{Context, Environment};
use planpin_core::place::Place;
use planpin_core::session::SessionId;
use planpin_proto::vars::Vars;

use super::checkout::Checkout;
use super::engine::Engine;
use super::privacy;
use super::sources::{LiveGit, LiveTranscripts, StoredRecords};
use crate::config::Settings;

pub struct Request<'a> {
    pub engine: &'a Engine,
    pub vars: &'a Vars,
    pub environment: Environment,
    pub checkout: Checkout,
    pub settings: Arc<Settings>,
    pub config: Arc<Config>,
    pub now: Timestamp,
    /// When reading must stop, so that the answer still arrives in time.
    pub deadline: Instant,
    git: LiveGit<'a>,
    records: StoredRecords<'a>,
    transcripts: LiveTranscripts<'a>,
}

impl<'a> Request<'a> {
    pub fn new(
        engine: &'a Engine,
        vars: &'a Vars,
        environment: Environment,
        checkout: Checkout,
        deadline: Instant,
    ) -> Self {
        let settings = engine.settings();
        Self {
            config: checkout.config(&settings),
            now: Timestamp::now(),
            git: LiveGit::new(&engine.snapshots, checkout.clone(), settings.clone(), deadline),
            records: StoredRecords { store: &engine.store, settings: settings.clone() },
            transcripts: LiveTranscripts {
                ledgers: &engine.ledgers,
                reader: engine.reader(deadline),
            },
            engine,
            vars,
            environment,
            checkout,
            settings,
            deadline,
        }
    }

    /// A request from a command or a job in `cwd`. `None` if that folder does not exist.
    pub fn for_command(
        engine: &'a Engine,
        vars: &'a Vars,
        cwd: &Path,
        deadline: Instant,
    ) -> Option<Self> {
        let environment = planpin_agents::default_agent().environment(vars);
        let checkout = Checkout::at(cwd, environment.project_dir.as_deref())?;
        engine.follow_move(&checkout, false, deadline);
        Some(Self::new(engine, vars, environment, checkout, deadline))
    }

    pub fn context(&self) -> Context<'_> {
        Context {
            place: self.place(),
            config: &self.config,
            now: self.now,
            home: &self.engine.dirs.home,
            vars: self.vars,
            environment: &self.environment,
            files: &self.engine.files,
            git: &self.git,
            records: &self.records,
            transcripts: &self.transcripts,
            surveys: &self.engine.surveys,
        }
    }

    pub fn place(&self) -> &Place {
        &self.checkout.place
    }

    /// Why planpin is off here, if it is.
    pub fn why_off(&self) -> Option<&'static str> {
        if self.config.enabled {
            None
        } else if self.settings.is_unreadable {
            Some("the config file cannot be read or parsed")
        } else if self.settings.is_off_by_fault {
            Some("the config has a value of `enabled` that is not true or false")
        } else {
            Some("the config has `enabled = false`")
        }
    }

    /// Makes the config at least as strict as `limit`.
    pub fn limit_to(&mut self, limit: Limit) {
        self.config = self.config.limited(limit);
    }

    /// Fails, with the reason, unless the session's words may be stored at this moment.
    pub fn require_words(&self, id: &SessionId) -> io::Result<()> {
        let engine = self.engine;
        if self.config.store_words
            && privacy::may_store_words(&engine.store, &engine.settings(), id)
        {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "no words are stored for session {}: it was forgotten, or the config turned off \
             `store_words` or `enabled` where it ran",
            engine.store.short_id(id)
        )))
    }
}
