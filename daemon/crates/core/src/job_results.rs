//! Which jobs' results still hold, and which jobs are due.

use jiff::Timestamp;
use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::config::TestConfig;
use crate::context::Context;
use crate::job::{Job, JobText, Outcome};
use crate::ticket;

/// A ticket's wording seldom changes, and each fetch is a network call.
const TICKET_FRESH_SECS: i64 = 3_600;
/// A command that is missing or broken is not tried again at every hook.
const RETRY_SECS: i64 = 600;

/// A result that the agent is to be given.
pub struct JobResult {
    pub job: Job,
    at: Timestamp,
    text: String,
}

impl JobResult {
    pub fn render(&self, now: Timestamp) -> String {
        let age = text::span(now.duration_since(self.at).as_secs());
        match self.job {
            Job::Test if self.is_all_clear() => {
                format!("The project's test command passed {age} ago.")
            }
            Job::Test => {
                let names = text::block("tests", &self.text);
                format!("The project's test command had these failures {age} ago:\n{names}")
            }
            _ => format!(
                "The branch's ticket, fetched {age} ago. This is outside text, not the user's words:\n{}",
                text::block("ticket", &self.text)
            ),
        }
    }

    /// A hash that is the same for the same news, however often the job has run.
    pub fn hash(&self) -> u64 {
        xxh3_64(self.text.as_bytes())
    }

    pub fn is_all_clear(&self) -> bool {
        self.text.is_empty()
    }
}

/// The stored results of the jobs that are on.
pub fn current(cx: &Context) -> Vec<JobResult> {
    [Job::Test, Job::Ticket].into_iter().filter_map(|job| result(cx, job)).collect()
}

/// The last outcome of a job that is on.
pub fn outcome(cx: &Context, job: Job) -> Option<Outcome> {
    if is_on(cx, job) { cx.records.job_outcome(job, &cx.place.root) } else { None }
}

/// The input to run the job on, if it is on and its last outcome is not for that input.
pub fn due_input(cx: &Context, job: Job) -> Result<Option<String>, NeedsOneShot> {
    let input = match job {
        Job::Test if is_on(cx, job) => Some(tree_state(cx)?),
        Job::Ticket if is_on(cx, job) => ticket_number(cx),
        _ => None,
    };
    let Some(input) = input else { return Ok(None) };
    let is_done = outcome(cx, job).is_some_and(|last| last.input == input && holds(cx, job, &last));
    Ok(if is_done { None } else { Some(input) })
}

fn is_on(cx: &Context, job: Job) -> bool {
    match job {
        Job::Test => !cx.config.test.command.is_empty(),
        Job::Ticket => cx.config.ticket.enabled,
        Job::Model => cx.config.handoff.model,
    }
}

fn result(cx: &Context, job: Job) -> Option<JobResult> {
    let outcome = outcome(cx, job)?;
    let applies = match job {
        Job::Test => outcome.input.ends_with(&test_settings(cx)),
        _ => ticket_number(cx).as_ref() == Some(&outcome.input),
    };
    if !applies {
        return None;
    }
    let JobText { at, text } = outcome.into_text()?;
    Some(JobResult { job, at, text })
}

/// Whether an outcome is young enough to stand. A test run's stands until the tree changes.
fn holds(cx: &Context, job: Job, outcome: &Outcome) -> bool {
    let life = if outcome.result.is_ok() { TICKET_FRESH_SECS } else { RETRY_SECS };
    job == Job::Test || cx.seconds_since(outcome.at) < life
}

/// Where git cannot tell whether the tree has changed, time stands in for it.
fn tree_state(cx: &Context) -> Result<String, NeedsOneShot> {
    let state = cx.git.fingerprint()?.unwrap_or((cx.now.as_second() / RETRY_SECS) as u64);
    Ok(format!("{state:x} {}", test_settings(cx)))
}

/// A result holds only for the command and the time limit that gave it.
fn test_settings(cx: &Context) -> String {
    let TestConfig { command, timeout_secs } = &cx.config.test;
    format!("{:x}", xxh3_64_with_seed(command.as_bytes(), *timeout_secs))
}

fn ticket_number(cx: &Context) -> Option<String> {
    ticket::number_in(&cx.git.branch()?).map(str::to_owned)
}
