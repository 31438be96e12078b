//! What all reports share: the trait, the query, and how one can fail.

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use jiff::Timestamp;
use planpin_base::snapshot::NeedsOneShot;
use planpin_core::session::Session;
use planpin_proto::vars::Vars;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::app::engine::Engine;
use crate::app::request::Request;
use crate::app::sessions;

pub trait Report: Serialize + DeserializeOwned + ToSchema + Send + 'static {
    /// The command, and the last part of the route.
    const NAME: &str;
    const ABOUT: &str;
    /// Whether a command gains by asking the daemon. One that reads only the store does not.
    const IS_KEPT_WARM: bool = true;

    /// Whether the answer is about the worktree that `cwd` is in.
    fn needs_folder(_: &Query) -> bool {
        true
    }

    fn gather(request: &Request, query: &Query) -> Result<Self, ReportError>;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Query {
    /// An absolute path of a folder in the worktree. Only `sessions`, and `log` with `all`, need none.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    pub cwd: PathBuf,
    /// A session's id, or the start of it.
    pub session: Option<String>,
    /// The id of the session that is asking, if one is.
    pub asker: Option<String>,
    /// For `brief`: give the text of an instant compaction.
    pub compact: Option<bool>,
    /// For `log` and `sessions`: leave out what happened before this RFC 3339 time.
    #[param(value_type = Option<String>)]
    pub since: Option<Timestamp>,
    /// For `log`: take the sessions of every worktree.
    #[serde(default)]
    pub all: bool,
    /// For `recall`: the words to look for.
    pub words: Option<String>,
    /// The most sessions (`status`, `sessions`, `log`) or matches (`recall`).
    pub limit: Option<usize>,
}

#[derive(Debug)]
pub enum ReportError {
    OneShot(NeedsOneShot),
    /// The query is at fault, for this reason.
    Query(String),
}

pub fn gather<R: Report>(
    engine: &Engine,
    vars: &Vars,
    query: &Query,
    deadline: Instant,
) -> Result<R, ReportError> {
    let is_lacking = !R::needs_folder(query) && query.cwd.as_os_str().is_empty();
    let cwd = if is_lacking { &engine.dirs.home } else { &query.cwd };
    if cwd.is_absolute()
        && let Some(request) = Request::for_command(engine, vars, cwd, deadline)
    {
        return R::gather(&request, query);
    }
    Err(ReportError::Query("`cwd` must be the absolute path of a folder that exists".to_owned()))
}

impl Query {
    /// The session that `session` names, if it is given.
    pub fn named(&self, request: &Request) -> Result<Option<Session>, ReportError> {
        let Some(name) = &self.session else { return Ok(None) };
        sessions::named(&request.engine.store, name).map(Some).map_err(ReportError::Query)
    }

    /// The session that was named or, if none was, the one that is asking about its own project.
    pub fn named_or_asking(&self, request: &Request) -> Result<Option<Session>, ReportError> {
        Ok(self.named(request)?.or_else(|| sessions::asking(request, self.asker.as_deref())))
    }

    /// The same, or else the latest session in which anything was said.
    pub fn meant(&self, request: &Request) -> Result<Option<Session>, ReportError> {
        Ok(self.named_or_asking(request)?.or_else(|| sessions::latest_used(request)))
    }
}

impl From<NeedsOneShot> for ReportError {
    fn from(cause: NeedsOneShot) -> Self {
        Self::OneShot(cause)
    }
}

impl fmt::Display for ReportError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OneShot(cause) => cause.fmt(formatter),
            Self::Query(cause) => cause.fmt(formatter),
        }
    }
}

impl std::error::Error for ReportError {}
