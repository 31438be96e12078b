//! Reading the output of cargo, nextest, pytest, jest, vitest and go test.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::clip;

/// Holds a nested JavaScript test title.
const MAX_NAME_UNITS: usize = 240;
/// How many " - " a pytest id may hold, which keeps the search for its end linear.
const MAX_DASHES: usize = 8;
/// Headings that jest marks like a failed test.
const JEST_NOTES: &[&str] = &["Console", "Validation", "Deprecation", "Cannot log", "process.exit"];

/// The names of the tests that failed in `output`, redacted, each once and in order.
pub fn failing_tests(output: &str) -> Vec<String> {
    read(output).failed.into_iter().map(|failure| failure.name).collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Runner {
    Rust,
    Pytest,
    JavaScript,
    Go,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Failure {
    pub name: String,
    pub runner: Runner,
    /// The Go package or the jest file, which the name does not include.
    pub suite: String,
}

#[derive(Default)]
pub(super) struct Run {
    pub failed: Vec<Failure>,
    pub passed: HashSet<String>,
    /// The runners that got as far as a verdict, and whose failures are all named.
    pub concluded: HashSet<Runner>,
    /// More tests failed than the output names, as when it went through `tail`.
    pub hides_failures: bool,
}

enum Line<'a> {
    Failed(Runner, &'a str),
    /// Failed, by a shorter name that is used only if the output has no full ones.
    Hinted(Runner, &'a str),
    /// The heading of a failure, if the output is jest's.
    Bullet(&'a str),
    Passed(&'a str),
    /// Passed on a retry.
    Recovered(&'a str),
    /// The end of a run, with how many tests failed.
    Verdict(Runner, usize),
    /// The jest file that the next failures are in.
    File(&'a str),
    /// The Go package that the failures so far were in.
    Package(&'a str),
}

pub(super) fn read(output: &str) -> Run {
    let output = without_colours(output);
    let mut run = Run::default();
    let (mut hinted, mut recovered) = (Vec::new(), HashSet::new());
    let is_jest = ["FAIL ", "Tests:", " › "].iter().any(|mark| output.contains(mark));
    let (mut file, mut placed, mut in_cargo_list) = ("", 0, false);
    let mut tally = 0;
    for raw in output.lines() {
        let line = raw.trim();
        // With `--nocapture`, or after `tail`, cargo's closing list is the only place with names.
        let listed = in_cargo_list && raw.starts_with("    ") && !line.is_empty();
        in_cargo_list = listed || raw == "failures:";
        match if listed { Some(Line::Failed(Runner::Rust, line)) } else { classify(line) } {
            // Other programs print bullets too.
            Some(Line::Bullet(_)) if !is_jest => {}
            Some(Line::Bullet(title)) => {
                let name = if title == "Test suite failed to run" { file } else { title };
                run.failed.push(failure(Runner::JavaScript, name, file));
            }
            Some(Line::Failed(runner, name)) => run.failed.push(failure(runner, name, file)),
            Some(Line::Hinted(runner, name)) => hinted.push(failure(runner, name, file)),
            Some(Line::Passed(name)) => drop(run.passed.insert(name.to_owned())),
            Some(Line::Recovered(name)) => drop(recovered.insert(name)),
            Some(Line::Verdict(runner, failed)) => {
                run.concluded.insert(runner);
                // Not a sum: nextest repeats each test's own tally.
                tally = tally.max(failed);
            }
            Some(Line::File(path)) => file = path,
            Some(Line::Package(package)) => {
                let suite = clip::line(package, MAX_NAME_UNITS);
                run.failed[placed..].iter_mut().for_each(|test| test.suite.clone_from(&suite));
                placed = run.failed.len();
                tally = tally.max(1);
            }
            None => {}
        }
    }
    if run.failed.is_empty() {
        run.failed = hinted;
    }
    let mut seen: HashSet<_> = recovered.into_iter().map(str::to_owned).collect();
    run.failed.retain(|test| !test.name.is_empty() && seen.insert(test.name.clone()));
    run.concluded.extend(run.failed.iter().map(|test| test.runner));
    run.hides_failures = tally > seen.len();
    if run.hides_failures {
        run.concluded.clear();
    }
    run
}

/// Whether `line` reports a test that passed, whatever words its name has in it.
pub(super) fn is_pass(line: &str) -> bool {
    line.starts_with("=== RUN")
        || line.starts_with('✓')
        || matches!(classify(line), Some(Line::Passed(_)))
}

/// `output` without the escape sequences that colour it.
pub(super) fn without_colours(output: &str) -> Cow<'_, str> {
    if output.contains('\u{1b}') {
        anstream::adapter::strip_str(output).to_string().into()
    } else {
        output.into()
    }
}

fn failure(runner: Runner, name: &str, suite: &str) -> Failure {
    let [name, suite] = [name, suite].map(|text| clip::line(text, MAX_NAME_UNITS));
    Failure { name, runner, suite }
}

fn classify(line: &str) -> Option<Line<'_>> {
    let (first, rest) = line.split_once([' ', '\t'])?;
    let rest = rest.trim_start();
    match first {
        "test" => cargo(rest),
        "---" => go_test(rest),
        "ok" if rest.contains('\t') && !rest.contains("no tests to run") => {
            Some(Line::Verdict(Runner::Go, 0))
        }
        "FAIL" if line.starts_with("FAIL\t") => rest.split(['\t', ' ']).next().map(Line::Package),
        "FAIL" | "PASS" | "TIMEOUT" | "ABORT" | "SIGSEGV" | "SIGABRT" if rest.starts_with('[') => {
            let name = rest.rsplit(' ').next()?;
            Some(if first == "PASS" {
                Line::Passed(name)
            } else {
                Line::Failed(Runner::Rust, name)
            })
        }
        "TRY" if !rest.contains("TRY") => match classify(rest.split_once(' ')?.1)? {
            Line::Passed(name) => Some(Line::Recovered(name)),
            attempt => Some(attempt),
        },
        "Summary" if rest.contains(" run: ") => Some(verdict(Runner::Rust, rest)),
        // Cargo's last word, which follows the tallies of any targets that passed.
        "error:"
            if rest.starts_with("test failed")
                || rest.contains(" target") && rest.ends_with(" failed:") =>
        {
            Some(Line::Verdict(Runner::Rust, 1))
        }
        "FAIL" if rest.contains(" > ") || rest.ends_with(" ]") => {
            Some(Line::Failed(Runner::JavaScript, rest.split(" [ ").next()?))
        }
        "FAIL" => rest.split(' ').next().map(Line::File),
        "●" if !JEST_NOTES.iter().any(|note| rest.starts_with(note)) => Some(Line::Bullet(rest)),
        "✕" | "×" if first == "✕" || without_duration(rest) != rest => {
            Some(Line::Hinted(Runner::JavaScript, without_duration(rest)))
        }
        "Tests:" | "Tests" if has_count(rest) => Some(verdict(Runner::JavaScript, rest)),
        "FAILED" | "ERROR" if is_pytest_id(rest) => {
            Some(Line::Failed(Runner::Pytest, pytest_id(rest)))
        }
        _ => pytest(line, first, rest),
    }
}

fn cargo(rest: &str) -> Option<Line<'_>> {
    if let Some(result) = rest.strip_prefix("result: ") {
        // A filter that matched nothing proves nothing. A target with no tests is often the last,
        // and cargo only reaches it when the others have passed.
        let is_idle = result.starts_with("ok. 0 passed") && !result.contains(" 0 filtered");
        return (!is_idle).then(|| verdict(Runner::Rust, result));
    }
    let (name, status) = rest.rsplit_once(" ... ")?;
    let name = name.trim_end_matches(" - should panic");
    match status {
        "FAILED" => Some(Line::Failed(Runner::Rust, name)),
        "ok" => Some(Line::Passed(name)),
        _ => None,
    }
}

fn go_test(rest: &str) -> Option<Line<'_>> {
    match rest.split_once(": ")? {
        ("FAIL", name) => Some(Line::Failed(Runner::Go, name.split(' ').next()?)),
        ("PASS", name) => name.split(' ').next().map(Line::Passed),
        _ => None,
    }
}

fn pytest<'a>(line: &'a str, first: &'a str, rest: &'a str) -> Option<Line<'a>> {
    if first.contains(".py::") {
        let failed = line.split_once(" FAILED").or_else(|| line.split_once(" ERROR"));
        let failed = failed.map(|(name, _)| Line::Failed(Runner::Pytest, name));
        return failed.or_else(|| line.split_once(" PASSED").map(|(name, _)| Line::Passed(name)));
    }
    if first.starts_with("___") && line.ends_with("___") {
        let name = rest.trim_end_matches(['_', ' ']);
        return name.contains("test").then_some(Line::Hinted(Runner::Pytest, name));
    }
    let summary = line.trim_start_matches(['=', ' ']);
    (has_count(summary) && summary.contains(" in ")).then(|| verdict(Runner::Pytest, summary))
}

fn is_pytest_id(text: &str) -> bool {
    text.split(' ').next().is_some_and(|id| id.contains(".py::"))
        || pytest_id(text).ends_with(".py") && !pytest_id(text).contains(' ')
}

/// The id before the " - " that starts the message. Parameters in brackets may hold one too.
fn pytest_id(text: &str) -> &str {
    let mut ids = text.match_indices(" - ").take(MAX_DASHES).map(|(at, _)| &text[..at]);
    ids.find(|id| !id.contains('[') || id.ends_with(']')).unwrap_or(text)
}

/// Whether `text` is a tally, such as "2 failed, 7 passed".
fn has_count(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && (text.contains(" passed") || text.contains(" failed"))
}

fn verdict(runner: Runner, tally: &str) -> Line<'_> {
    let failed =
        tally.split_once(" failed").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    Line::Verdict(runner, failed.unwrap_or(0))
}

/// A title without the "(3 ms)" or "3ms" after it.
fn without_duration(title: &str) -> &str {
    let timed = title.strip_suffix(" ms)").or_else(|| title.strip_suffix("ms"));
    let untimed = timed.filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    untimed.and_then(|rest| rest.rsplit_once(' ')).map_or(title, |(name, _)| name)
}
