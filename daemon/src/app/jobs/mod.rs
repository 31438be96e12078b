//! Runs the optional work that takes too long for a hook, never two of a kind at once.
//!
//! A hook only reads results and asks for a run. The shim starts `planpin job`, detached and in
//! the hook's own environment, so the daemon runs no project command and holds no credential.

mod command;
mod model;
mod test_run;
mod ticket;

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use planpin_base::redact::redact;
use planpin_base::text;
use planpin_core::job::{Job, Outcome};
use planpin_core::job_results;
use planpin_core::session::SessionId;
use planpin_proto::vars;

use super::request::Request;
use crate::store::JobLock;

/// A hook that checks for a running job holds its lock for far less than this.
const LOCK_PATIENCE: Duration = Duration::from_millis(50);
/// The cause of a failure takes one line of `planpin doctor`.
const CAUSE_UNITS: usize = 300;

/// Runs the job if it is due. The error is also stored, for `planpin doctor`.
pub fn run(request: &Request, job: Job, session: &SessionId) -> Result<()> {
    let _lock = lock(request, job, LOCK_PATIENCE)?;
    run_locked(request, job, session)
}

/// Waits its turn, and has a model write the session's account unless the wait was for that.
pub fn wait_for_model(request: &Request, session: &SessionId) -> Result<()> {
    // A model command that calls this would be waiting for itself.
    let may_wait = !vars::switch("PLANPIN_DISABLE");
    let patience = if may_wait { model::TIMEOUT + LOCK_PATIENCE } else { LOCK_PATIENCE };
    let _lock = lock(request, Job::Model, patience)?;
    match request.engine.store.job_outcome(Job::Model, &request.place().root) {
        Some(outcome) if outcome.at > request.now && outcome.input == session.as_str() => {
            outcome.result.map(drop).map_err(anyhow::Error::msg)
        }
        _ => run_locked(request, Job::Model, session),
    }
}

fn run_locked(request: &Request, job: Job, session: &SessionId) -> Result<()> {
    let cx = request.context();
    let due = match job {
        Job::Model => Some(session.to_string()),
        _ => job_results::due_input(&cx, job).ok().flatten(),
    };
    let Some(input) = due else { return Ok(()) };
    let result = match job {
        Job::Test => test_run::run(&cx),
        Job::Ticket => ticket::fetch(&cx.place.root, &input),
        Job::Model => model::write_account(request, session).map(|()| String::new()),
    };
    let result = result.map_err(|error| text::line(&redact(&format!("{error:#}")), CAUSE_UNITS));
    // A ticket stays true without the network, while a test run that fails says nothing.
    let earlier = match job_results::outcome(&cx, job) {
        Some(last) if job == Job::Ticket && result.is_err() && last.input == input => {
            last.into_text()
        }
        _ => None,
    };
    let outcome = Outcome { at: Timestamp::now(), input, result, earlier };
    request.engine.store.save_job_outcome(job, &cx.place.root, &outcome)?;
    outcome.result.map(drop).map_err(anyhow::Error::msg)
}

fn lock(request: &Request, job: Job, patience: Duration) -> Result<JobLock> {
    let deadline = Instant::now() + patience;
    let lock = request.engine.store.lock_job(job, &request.place().root, deadline)?;
    lock.with_context(|| format!("another {} job is running", job.name()))
}
