//! Finding the lines in which a test runner, compiler or linter gives its own result.

use serde::{Deserialize, Serialize};

use super::clip;
use super::error_line::names_error;
use super::item::Ending;

/// A result is a short line. A longer one is a message that happens to have a number in it.
const MAX_LINE_BYTES: usize = 200;
const ENDING_LINES: usize = 10;
const MAX_SHOWN_LINES: usize = 2;
const MAX_RESULT_UNITS: usize = 240;

const PASS_COUNTS: &[&str] = &["passed", "pass", "passing"];
const FAILURE_COUNTS: &[&str] =
    &["failed", "fail", "failing", "failure", "failures", "error", "errors", "issue", "issues"];
/// Other things that a result counts.
const OTHER_COUNTS: &[&str] = &[
    "test",
    "tests",
    "examples",
    "runs",
    "assertions",
    "skipped",
    "ignored",
    "total",
    "warning",
    "warnings",
    "problem",
    "problems",
    "run",
];
/// The words that may stand before the first count.
const LEADS: &[&str] = &[
    "test", "tests", "result", "ok", "failed", "passed", "files", "suites", "summary", "found",
    "info", "error", "executed", "run",
];
const PASS_STARTS: &[&str] =
    &["ok  \t", "BUILD SUCCESS", "[INFO] BUILD SUCCESS", "OK (", "All checks passed"];
const FAILURE_STARTS: &[&str] = &[
    "FAIL\t",
    "BUILD FAILED",
    "[INFO] BUILD FAILURE",
    "FAILED (",
    "error: test failed",
    "error: could not compile",
];
/// How a compiler or a task runner starts its report of an error.
const ERROR_STARTS: &[&str] =
    &["error:", "error[", "FAIL", "--- FAIL", "npm ERR!", "npm error", "make: ***"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    #[default]
    #[serde(other)]
    Unknown,
}

/// How a check ended, and the words that show it.
pub(super) struct Outcome {
    pub verdict: Verdict,
    pub line: String,
}

/// `ending` is [`Ending::Unknown`] if the exit status is not the check's own.
pub(super) fn outcome(output: &str, ending: Ending) -> Outcome {
    let all = || output.lines().map(str::trim);
    let (mut passes, mut failures) = (Vec::new(), Vec::new());
    for line in all() {
        match verdict_of(line) {
            Some(Verdict::Passed) => passes.push(line),
            Some(Verdict::Failed) => failures.push(line),
            _ => {}
        }
    }
    if !failures.is_empty() {
        // A bare "FAIL" adds nothing to another line, and a count of errors does not say which.
        if failures.iter().any(|line| *line != "FAIL") {
            failures.retain(|line| *line != "FAIL");
        }
        let mut shown = last(&failures).to_vec();
        shown.extend(all().find(|line| is_located(line)));
        return Outcome::of(Verdict::Failed, &shown);
    }
    match ending {
        Ending::Failed => {
            let error = all().find(|it| is_error(it)).or_else(|| all().find(|it| names_error(it)));
            let line = error.or_else(|| all().rfind(|line| !line.is_empty()));
            Outcome::of(Verdict::Failed, line.as_slice())
        }
        Ending::Ok => Outcome::of(Verdict::Passed, last(&passes)),
        // An error before a result is one that the code under test logged.
        _ => match all()
            .rev()
            .take_while(|it| Some(it) != passes.last())
            .filter(|it| is_error(it))
            .last()
        {
            Some(error) => Outcome::of(Verdict::Failed, &[error]),
            None if passes.is_empty() => Outcome::of(Verdict::Unknown, &[]),
            None => Outcome::of(Verdict::Passed, last(&passes)),
        },
    }
}

/// Whether `output` ends as a test runner's does, with a count of what passed or failed.
pub(super) fn counts_tests(output: &str) -> bool {
    output.lines().rev().take(ENDING_LINES).map(str::trim).any(|line| {
        (line.contains(" pass") || line.contains(" fail")) && verdict_of(line).is_some()
    })
}

/// What `line` says of a whole run, if it is a result: "2 failed, 7 passed", "Failures: 0".
pub(super) fn verdict_of(line: &str) -> Option<Verdict> {
    if line == "FAIL" || FAILURE_STARTS.iter().any(|start| line.starts_with(start)) {
        return Some(Verdict::Failed);
    }
    if line == "OK" || PASS_STARTS.iter().any(|start| line.starts_with(start)) {
        return (!line.contains("no tests to run")).then_some(Verdict::Passed);
    }
    if line.len() > MAX_LINE_BYTES || !line.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let words = line.split([' ', '\t', ',', ';', '|', '(', ')', '[', ']']);
    let mut words =
        words.filter(|word| word.bytes().any(|byte| byte.is_ascii_alphanumeric())).peekable();
    let mut verdict = None;
    let mut has_count = false;
    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        let Some((number, noun)) = count(word, next) else {
            // A line that starts with other words is a sentence, or the name of a test.
            if has_count || is_among(word, LEADS) || word.starts_with(|c: char| c.is_ascii_digit())
            {
                continue;
            }
            return None;
        };
        has_count = true;
        words.next();
        if is_among(noun, FAILURE_COUNTS) && number > 0 {
            return Some(Verdict::Failed);
        }
        if is_among(noun, FAILURE_COUNTS) || (is_among(noun, PASS_COUNTS) && number > 0) {
            verdict = Some(Verdict::Passed);
        }
    }
    verdict
}

/// The number and the noun of "2 failed", "Failed: 2" or "fail 2".
fn count<'a>(word: &'a str, next: &'a str) -> Option<(u64, &'a str)> {
    let is_result = |noun| is_among(noun, PASS_COUNTS) || is_among(noun, FAILURE_COUNTS);
    if let Ok(number) = word.parse() {
        // In "Tests run: 5, Failures: 0" the noun belongs to the next number.
        if next.ends_with(':') && next != "issues:" {
            return None;
        }
        return (is_result(next) || is_among(next, OTHER_COUNTS)).then_some((number, next));
    }
    // "Error: 404" is a message, and "Tests: 1 failed" has its noun after the number.
    let is_label = word.ends_with(':') && !is_among(word, &["error", "issue", "failure"]);
    let is_counted = ["pass", "fail"].contains(&word) || (is_label && is_result(word));
    if is_counted { Some((next.parse().ok()?, word)) } else { None }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    let word = word.trim_end_matches([':', '.', '!']);
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_error(line: &str) -> bool {
    ERROR_STARTS.iter().any(|start| line.starts_with(start))
        || line.contains(" error TS")
        || line.contains(": error: ")
        || is_located(line)
}

/// Whether `line` is a compiler's or a linter's complaint: `path:line:column: message`.
fn is_located(line: &str) -> bool {
    let Some((place, message)) = line.split_once(": ") else { return false };
    let mut parts = place.rsplit(':');
    let has_numbers = parts.by_ref().take(2).all(|part| part.parse::<u32>().is_ok());
    let has_path = parts.next().is_some_and(|path| path.contains('.') && !path.contains(' '));
    has_numbers && has_path && !message.starts_with("warning") && !message.starts_with("note")
}

fn last<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    &lines[lines.len().saturating_sub(MAX_SHOWN_LINES)..]
}

impl Outcome {
    fn of(verdict: Verdict, lines: &[&str]) -> Self {
        let lines: Vec<_> = lines.iter().map(|line| line.trim_matches(['=', ' '])).collect();
        Self { verdict, line: clip::line(&lines.join(" / "), MAX_RESULT_UNITS) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_known_whatever_the_runner() {
        for (passed, failed) in [
            ("test result: ok. 3 passed; 0 failed", "test result: FAILED. 3 passed; 1 failed"),
            (
                "Summary [ 1.2s] 4 tests run: 4 passed",
                "Summary [ 1.2s] 4 tests run: 3 passed, 1 failed",
            ),
            ("=== 4 passed in 0.1s ===", "=== 1 error in 0.1s ==="),
            ("Tests:       3 passed, 3 total", "Tests:       1 failed, 3 passed, 4 total"),
            ("Tests  3 passed (3)", "Test Files  1 failed | 3 passed (4)"),
            ("ok  \tapp/a\t1s", "FAIL\tapp/a\t1s"),
            ("0 fail", "29 fail"),
            ("8 passing (2s)", "1 failing"),
            ("ℹ fail 0", "# fail 2"),
            ("12 examples, 0 failures", "12 examples, 1 failure"),
            (
                "[INFO] Tests run: 5, Failures: 0, Errors: 0",
                "[ERROR] Tests run: 5, Failures: 0, Errors: 1",
            ),
            ("Passed!  - Failed: 0, Passed: 3", "Failed!  - Failed: 1, Passed: 3"),
            ("✖ 2 problems (0 errors, 2 warnings)", "Found 3 errors in 2 files."),
            ("OK", "FAILED (failures=1)"),
        ] {
            assert_eq!(verdict_of(passed), Some(Verdict::Passed), "{passed}");
            assert_eq!(verdict_of(failed), Some(Verdict::Failed), "{failed}");
        }
    }

    #[test]
    fn a_message_with_a_number_is_no_result() {
        for line in
            ["✓ locks after 3 failed logins", "Error: 404", "retry 2 failed", "12 files changed"]
        {
            assert_eq!(verdict_of(line), None, "{line}");
        }
    }
}
