//! What every command starts from: the user's folders, the working folder and a one-shot engine.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use planpin_base::text;
use planpin_core::config::Limit;
use planpin_core::session::{Session, SessionId};
use planpin_proto::Dirs;
use planpin_proto::vars::{self, Vars};
use serde::Serialize;

use super::style;
use crate::api::ApiClient;
use crate::app::engine::Engine;
use crate::app::reports::{self, Query, Report};
use crate::app::request::Request;
use crate::install::Site;
use crate::logging;

/// After this a command works the answer out itself.
const DAEMON_PATIENCE: Duration = Duration::from_secs(2);
/// A person is waiting and can interrupt, so only what is plainly hung is given up on.
const OWN_PATIENCE: Duration = Duration::from_secs(120);

pub struct Context {
    pub engine: Engine,
    pub vars: Vars,
    pub cwd: PathBuf,
}

pub fn dirs() -> Result<Dirs> {
    let dirs = Dirs::from_env().context("there is no home folder; set HOME")?;
    logging::start(&dirs.state);
    Ok(dirs)
}

impl Context {
    pub fn new() -> Result<Self> {
        let cwd =
            std::env::current_dir().context("the working folder is gone; change to another")?;
        Ok(Self { engine: Engine::one_shot(dirs()?), vars: Vars::from_env(), cwd })
    }

    pub fn request(&self) -> Result<Request<'_>> {
        Request::for_command(&self.engine, &self.vars, &self.cwd, Instant::now() + OWN_PATIENCE)
            .context("the working folder cannot be read")
    }

    pub fn site(&self) -> Result<Site> {
        Site::from_env(&self.request()?.place().root)
    }

    pub fn query(&self, session: Option<String>) -> Query {
        let mut variables = planpin_agents::all().filter_map(|it| it.setup().session_variable);
        let asker = variables.find_map(|name| std::env::var(name).ok());
        let asker = asker.or_else(|| self.session_of_shell());
        Query { cwd: self.cwd.clone(), session, asker, ..Query::default() }
    }

    /// The session whose shell this is, for an agent that tells its commands only that it runs them.
    fn session_of_shell(&self) -> Option<String> {
        let adapter = planpin_agents::all().find(|adapter| {
            adapter.setup().shell_variable.is_some_and(|name| std::env::var_os(name).is_some())
        })?;
        let session =
            crate::app::sessions::last_active(&self.request().ok()?, adapter.agent().name())?;
        Some(session.id.to_string())
    }

    /// Gets a report from the daemon or, if that gives none, by itself, and prints it.
    pub fn show<R: Report>(
        &self,
        query: &Query,
        json: bool,
        render: impl FnOnce(R) -> String,
    ) -> Result<()> {
        let asks = R::IS_KEPT_WARM && !vars::forbid_daemon();
        let client = asks.then(|| ApiClient::connect(&self.engine.dirs, DAEMON_PATIENCE));
        let report = match client.flatten().and_then(|client| client.report(query).ok()) {
            Some(report) => report,
            None => {
                reports::gather(&self.engine, &self.vars, query, Instant::now() + OWN_PATIENCE)?
            }
        };
        self.engine.settings().problem.iter().for_each(|problem| style::warn(problem));
        if json { print_json(&report) } else { style::print(&render(report)) }
    }

    /// The session that a command acts on.
    pub fn session(&self, request: &Request, named: Option<String>) -> Result<Session> {
        self.query(named).meant(request)?.with_context(|| {
            format!("no session has run in {}; `planpin doctor` checks the hooks", self.here())
        })
    }

    /// The session that ran this command, if one of this worktree did.
    pub fn asker(&self, request: &Request) -> Result<Option<SessionId>> {
        Ok(self.query(None).named_or_asking(request)?.map(|session| session.id))
    }

    /// The worktree's root. An empty answer names it, since the usual cause is the wrong folder.
    pub fn here(&self) -> String {
        let root =
            self.request().map_or_else(|_| self.cwd.clone(), |request| request.checkout.place.root);
        text::inert(&root.to_string_lossy()).into_owned()
    }

    /// A start of the id that names only that session.
    pub fn short_id(&self, session: &str) -> String {
        self.engine.store.short_id(&session.into()).to_owned()
    }

    /// Explains an empty answer, if the config is the cause.
    pub fn why_no_words(&self) -> Option<&'static str> {
        let request = self.request().ok()?;
        match request.config.limit() {
            Limit::None => None,
            _ if request.settings.problem.is_some() => {
                Some("The config has a fault, and no words are stored here.")
            }
            Limit::NoWords => Some("The config has `store_words = false`."),
            Limit::Off => Some("The config has `enabled = false`."),
        }
    }

    /// A file that the user named, which must exist.
    pub fn existing(&self, named: &Path) -> Result<PathBuf> {
        let path = self.request()?.context().files.locate(&self.cwd.join(named));
        ensure!(path.symlink_metadata().is_ok(), "{} does not exist", named.display());
        Ok(path)
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    use std::io::Write;
    let json = text::inert_json(&serde_json::to_string_pretty(value)?) + "\n";
    style::finish(std::io::stdout().write_all(json.as_bytes()))
}
