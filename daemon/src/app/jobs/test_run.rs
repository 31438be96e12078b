//! Runs the project's test command, and names the tests that fail.

use std::time::Duration;

use anyhow::{Context as _, Result};
use planpin_base::redact::redact;
use planpin_base::{process, text};
use planpin_core::context::Context;
use planpin_core::ledger;

use super::command::{self, Errors};

/// More failures than this share a cause, and their names would crowd out the plan.
const NAMES: usize = 10;
const NAME_UNITS: usize = 90;

/// One failing test a line. Empty if all pass.
pub fn run(cx: &Context) -> Result<String> {
    let mut tests = process::shell(&cx.config.test.command);
    tests.current_dir(&cx.place.root);
    let timeout = Duration::from_secs(cx.config.test.timeout_secs);
    let ran = command::run(tests, String::new(), Errors::Joined, timeout)?;
    let failing = ledger::failing_tests(&ran.output);
    if failing.is_empty() {
        ran.require_success().context("no failing test was named")?;
    }
    let named = failing.iter().take(NAMES);
    let mut lines: Vec<_> = named.map(|name| text::line(&redact(name), NAME_UNITS)).collect();
    if failing.len() > NAMES {
        lines.push(format!("… and {} more", failing.len() - NAMES));
    }
    Ok(lines.join("\n"))
}
