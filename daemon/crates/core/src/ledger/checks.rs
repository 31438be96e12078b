//! The tests, builds and lints that were run, each with the result of its last run.
//!
//! Runs are the same check only if their words and folder are the same. Whether one command covers
//! another is not guessed at: both are kept, in order.

use jiff::Timestamp;
use planpin_base::redact::redact;
use planpin_base::shell::SimpleCommand;
use planpin_base::text;
use serde::{Deserialize, Serialize};

use super::clip::{self, push_capped, take};
use super::item::{Actor, Ending};
use super::output::without_colours;
use super::result_line::{self, Verdict};
use super::test_output::failing_tests;

const MAX_CHECKS: usize = 30;
/// Past this many, the build is broken and the names no longer matter.
const MAX_FAILING: usize = 20;
const MAX_COMMAND_UNITS: usize = 200;
/// Flags that change what is printed or cached, and not what is checked.
const IDLE_FLAGS: &[&str] = &["-q", "--quiet", "-v", "-vv", "--verbose", "-x", "-count=1"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    /// The command as it was last run.
    pub command: String,
    pub by: Actor,
    /// The number of its call, unless a subagent made that.
    pub call: Option<u64>,
    pub at: Option<Timestamp>,
    pub place: u64,
    pub verdict: Verdict,
    /// The run's own words for its result. Empty if it had none.
    pub result: String,
    pub failing: Vec<String>,
    /// The result of an earlier run that failed, if this one passed.
    pub failed_before: Option<String>,
    /// It was run again since, in a way that showed no result.
    pub rerun_unseen: bool,
    /// What makes two runs the same check.
    pub(super) key: String,
    /// The exit status is another program's, as after a pipe.
    pub status_is_hidden: bool,
    /// Its words show that it is a check, whatever it prints.
    is_known: bool,
}

/// Oldest first, by last run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Checks(pub Vec<Check>);

impl Check {
    /// The check that a command line makes, with no result yet. Any program that does more than
    /// look may turn out to be one, if it prints a result.
    pub(super) fn of(line: &str, commands: &[SimpleCommand], folder: &str) -> Option<Self> {
        let is_known = commands.iter().any(SimpleCommand::is_check);
        let checks: Vec<_> = commands
            .iter()
            .filter(|it| if is_known { it.is_check() } else { may_check(it) })
            .collect();
        let status_is_hidden = checks.last()?.status_is_hidden || checks[0].status_is_hidden;
        let words = checks.iter().flat_map(|it| &it.words).filter(|it| !IDLE_FLAGS.contains(it));
        let folder = folder_of(commands, folder);
        let key: Vec<_> = [folder.as_str()].into_iter().chain(words.copied()).collect();
        let line = redact(clip::opening(line, MAX_COMMAND_UNITS));
        let script: Vec<_> =
            line.trim().lines().filter(|it| !it.trim_start().starts_with('#')).collect();
        Some(Self {
            command: text::line(&script.join(" ⏎ "), MAX_COMMAND_UNITS),
            key: clip::line(&key.join(" "), 3 * MAX_COMMAND_UNITS),
            status_is_hidden,
            is_known,
            ..Self::default()
        })
    }
}

impl Checks {
    /// Enters a run that has ended.
    pub fn ran(&mut self, mut run: Check, ending: Ending, output: &str) {
        let output = without_colours(output);
        let own_status = if run.status_is_hidden { Ending::Unknown } else { ending };
        if !run.is_known && !result_line::counts_tests(&output) {
            return;
        }
        let outcome = result_line::outcome(&output, own_status);
        run.verdict = outcome.verdict;
        run.result = outcome.line;
        if run.verdict == Verdict::Failed {
            run.failing = failing_tests(&output);
            run.failing.truncate(MAX_FAILING);
        }
        if let Some(earlier) = self.0.iter_mut().find(|known| known.key == run.key) {
            // A subagent's runs are read when it ends, so they may be older than the last known.
            if run.at < earlier.at {
                return;
            }
            if run.verdict == Verdict::Unknown && earlier.verdict == Verdict::Failed {
                earlier.rerun_unseen = true;
                return;
            }
        }
        if let Some(earlier) = take(&mut self.0, |known| known.key == run.key)
            && run.verdict == Verdict::Passed
        {
            run.failed_before = match earlier.verdict {
                Verdict::Failed => {
                    Some(earlier.failing.into_iter().next().unwrap_or(earlier.result))
                }
                _ => earlier.failed_before,
            };
        }
        push_capped(&mut self.0, run, MAX_CHECKS);
    }
}

/// Git and its hosts' programs print the results of runs that were made elsewhere.
fn may_check(command: &SimpleCommand) -> bool {
    !command.only_looks() && !matches!(command.words.first(), None | Some(&("git" | "gh" | "glab")))
}

/// The folder of the first check in `commands`, as far as their words show it.
fn folder_of(commands: &[SimpleCommand], start: &str) -> String {
    let mut folder = start.to_owned();
    for command in commands.iter().take_while(|command| !command.is_check()) {
        match command.words[..] {
            ["cd", to] if to.starts_with('/') => folder = to.to_owned(),
            ["cd", to] => folder = format!("{folder}/{}", to.trim_start_matches("./")),
            _ => {}
        }
    }
    folder.trim_end_matches('/').to_owned()
}
