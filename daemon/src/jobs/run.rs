//! Runs a job, never two of a kind at once, and stores how it ended.

use std::fs::File;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use planpin_proto::vars;

use super::process::{self, Streams};
use super::{Job, Outcome, model, ticket};
use crate::redact::redact;
use crate::request::Request;
use crate::session::SessionId;
use crate::store::{self, private};
use crate::{ledger, text};

/// A hook that checks for a running job holds its lock for far less than this.
const LOCK_PATIENCE: Duration = Duration::from_millis(50);
/// More failures than this share a cause, and their names would crowd out the plan.
const TEST_NAMES: usize = 10;
const TEST_NAME_UNITS: usize = 90;
/// The cause of a failure takes one line of `planpin doctor`.
const CAUSE_UNITS: usize = 300;

impl Request<'_> {
    /// Runs the job if it is due. The error is also stored, for `planpin doctor`.
    pub fn run_job(&self, job: Job, session: &SessionId) -> Result<()> {
        let _lock = self.lock(job, LOCK_PATIENCE)?;
        self.run_locked(job, session)
    }

    /// Waits its turn, and has a model write the session's handoff unless the wait was for that.
    pub fn wait_for_model(&self, session: &SessionId) -> Result<()> {
        // A model command that calls this would be waiting for itself.
        let may_wait = !vars::switch("PLANPIN_DISABLE");
        let patience = if may_wait { model::TIMEOUT + LOCK_PATIENCE } else { LOCK_PATIENCE };
        let _lock = self.lock(Job::Model, patience)?;
        match store::load::<Outcome>(&self.job_file(Job::Model, "json")) {
            Some(outcome) if outcome.at > self.now && outcome.input == session.as_str() => {
                outcome.result.map(drop).map_err(anyhow::Error::msg)
            }
            _ => self.run_locked(Job::Model, session),
        }
    }

    fn run_locked(&self, job: Job, session: &SessionId) -> Result<()> {
        let due = self.is_due(job).ok().flatten();
        let (input, result) = match (job, due) {
            (Job::Model, _) => (session.to_string(), self.write_model_handoff(session)),
            (Job::Test, Some(tree)) => (tree, self.run_tests()),
            (Job::Ticket, Some(number)) => {
                (number.clone(), ticket::fetch(&self.place.root, &number))
            }
            (_, None) => return Ok(()),
        };
        let result =
            result.map_err(|error| text::line(&redact(&format!("{error:#}")), CAUSE_UNITS));
        // A ticket stays true without the network, while a test run that fails says nothing.
        let still_holds = |it: &Outcome| job == Job::Ticket && result.is_err() && it.input == input;
        let earlier = self.outcome(job).filter(still_holds).and_then(Outcome::into_text);
        let outcome = Outcome { at: Timestamp::now(), input, result, earlier };
        store::save(&self.job_file(job, "json"), &outcome)?;
        outcome.result.map(drop).map_err(anyhow::Error::msg)
    }

    fn lock(&self, job: Job, patience: Duration) -> Result<File> {
        let file = private::open_for_append(&self.job_file(job, "lock"))?;
        let deadline = Instant::now() + patience;
        while file.try_lock().is_err() {
            ensure!(Instant::now() < deadline, "another {} job is running", job.name());
            std::thread::sleep(LOCK_PATIENCE / 10);
        }
        // A lock that is in use must not expire.
        file.set_modified(std::time::SystemTime::now())?;
        Ok(file)
    }

    fn run_tests(&self) -> Result<String> {
        let mut command = process::shell(&self.config.test.command);
        command.current_dir(&self.place.root);
        let timeout = Duration::from_secs(self.config.test.timeout_secs);
        let ran = process::run(command, String::new(), Streams::Joined, timeout)?;
        let failing = ledger::failing_tests(&ran.output);
        if failing.is_empty() {
            ran.require_success().context("no failing test was named")?;
        }
        let name = |name: &String| text::line(&redact(name), TEST_NAME_UNITS);
        let mut lines: Vec<_> = failing.iter().take(TEST_NAMES).map(name).collect();
        if failing.len() > TEST_NAMES {
            lines.push(format!("… and {} more", failing.len() - TEST_NAMES));
        }
        Ok(lines.join("\n"))
    }
}
