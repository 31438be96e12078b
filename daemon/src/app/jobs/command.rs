//! Runs a job's command, and says in words how it failed.

use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use planpin_base::process::{Options, Running, Stopped};
use planpin_base::text;

/// More than a large test suite prints. A command that goes past it is ended.
const MAX_OUTPUT: usize = 32 << 20;

/// What becomes of standard error.
#[derive(Clone, Copy, PartialEq)]
pub enum Errors {
    /// It only explains a failure.
    Apart,
    /// It is interleaved with standard output.
    Joined,
}

pub struct Ran {
    pub output: String,
    status: ExitStatus,
    errors: String,
}

impl Ran {
    pub fn require_success(&self) -> Result<()> {
        let mut lines = self.errors.lines().chain(self.output.lines().rev());
        let said = lines.find(|line| !line.trim().is_empty());
        let said = said.map(|line| format!(": {}", line.trim_end_matches('.'))).unwrap_or_default();
        ensure!(self.status.success(), "the command failed ({}){said}", self.status);
        Ok(())
    }
}

pub fn run(mut command: Command, input: String, errors: Errors, timeout: Duration) -> Result<Ran> {
    let name = command.get_program().to_string_lossy().into_owned();
    // An agent that the command starts must not run our hooks, which could start this job again.
    command.env("PLANPIN_DISABLE", "1");
    let options = Options {
        input: Some(input.into_bytes()),
        join_errors: errors == Errors::Joined,
        max_output: MAX_OUTPUT,
        leave_nothing: true,
    };
    let running =
        Running::start(command, options).with_context(|| format!("could not start {name}"))?;
    match running.finish(Instant::now() + timeout) {
        Ok(finished) => Ok(Ran {
            status: finished.status,
            output: String::from_utf8_lossy(&finished.output).into_owned(),
            errors: String::from_utf8_lossy(&finished.errors).into_owned(),
        }),
        Err(Stopped::Late) => bail!("it was ended after {}", text::span(timeout.as_secs() as i64)),
        Err(Stopped::TooMuchOutput) => {
            bail!("it printed more than {} MiB and was ended", MAX_OUTPUT >> 20)
        }
    }
}
