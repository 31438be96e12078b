//! The names of failing tests, in the output of cargo, nextest, pytest, jest, vitest, bun,
//! Playwright and go test.

use std::collections::HashSet;

use super::clip;
use super::output::without_colours;

/// Holds a nested JavaScript test title.
const MAX_NAME_UNITS: usize = 240;
/// How many " - " a pytest id may hold, which keeps the search for its end linear.
const MAX_DASHES: usize = 8;
/// Headings that jest marks like a failed test.
const JEST_NOTES: &[&str] = &["Console", "Validation", "Deprecation", "Cannot log", "process.exit"];

enum Line<'a> {
    Failed(&'a str),
    /// Failed, by a shorter name that is used only if the output has no full ones.
    Hinted(&'a str),
    /// The heading of a failure, if the output is jest's.
    Bullet(&'a str),
    /// Passed on a retry.
    Recovered(&'a str),
    /// The jest file that the next failures are in.
    File(&'a str),
}

/// The names of the tests that failed in `output`, redacted, each once and in order.
pub fn failing_tests(output: &str) -> Vec<String> {
    let output = without_colours(output);
    let is_jest = ["FAIL ", "Tests:", " › "].iter().any(|mark| output.contains(mark));
    let (mut failed, mut hinted) = (Vec::new(), Vec::new());
    let mut settled = HashSet::new();
    let mut file = "";
    let mut in_list = false;
    for raw in output.lines() {
        let line = raw.trim();
        // After `tail`, the closing list of cargo or Playwright is the only place with names.
        let is_listed = in_list && raw.starts_with("    ") && !line.is_empty();
        let opens_list = raw == "failures:"
            || line.strip_suffix(" failed").is_some_and(|count| count.parse::<u32>().is_ok());
        in_list = is_listed || opens_list;
        if is_listed {
            failed.push(line.trim_end_matches(['─', ' ']));
            continue;
        }
        match classify(line) {
            // Other programs print bullets too.
            Some(Line::Bullet(_)) if !is_jest => {}
            Some(Line::Bullet("Test suite failed to run")) => failed.push(file),
            Some(Line::Bullet(name) | Line::Failed(name)) => failed.push(name),
            Some(Line::Hinted(name)) => hinted.push(name),
            Some(Line::Recovered(name)) => _ = settled.insert(name),
            Some(Line::File(path)) => file = path,
            None => {}
        }
    }
    let names = if failed.is_empty() { hinted } else { failed };
    let names = names.into_iter().filter(|name| !name.is_empty() && settled.insert(name));
    names.map(|name| clip::line(name, MAX_NAME_UNITS)).collect()
}

fn classify(line: &str) -> Option<Line<'_>> {
    let (first, rest) = line.split_once(' ')?;
    let rest = rest.trim_start();
    let last_word = rest.rsplit(' ').next()?;
    match first {
        "test" => {
            let name = rest.strip_suffix(" ... FAILED")?;
            Some(Line::Failed(name.trim_end_matches(" - should panic")))
        }
        "---" => rest.strip_prefix("FAIL: ")?.split(' ').next().map(Line::Failed),
        "FAIL" | "TIMEOUT" | "ABORT" | "SIGSEGV" | "SIGABRT" if rest.starts_with('[') => {
            Some(Line::Failed(last_word))
        }
        "TRY" if rest.contains(" PASS [") => Some(Line::Recovered(last_word)),
        "TRY" if rest.contains(" FAIL [") => Some(Line::Failed(last_word)),
        "FAIL" if rest.contains(" > ") || rest.ends_with(" ]") => {
            rest.split(" [ ").next().map(Line::Failed)
        }
        "FAIL" => rest.split(' ').next().map(Line::File),
        "(fail)" => Some(Line::Failed(rest.rsplit_once(" [").map_or(rest, |(name, _)| name))),
        "●" if !JEST_NOTES.iter().any(|note| rest.starts_with(note)) => Some(Line::Bullet(rest)),
        "✕" | "×" if first == "✕" || without_duration(rest) != rest => {
            Some(Line::Hinted(without_duration(rest)))
        }
        "FAILED" | "ERROR" if is_pytest_id(rest) => Some(Line::Failed(pytest_id(rest))),
        _ if first.contains(".py::") => {
            let (name, _) = line.split_once(" FAILED").or_else(|| line.split_once(" ERROR"))?;
            Some(Line::Failed(name))
        }
        _ if first.starts_with("___") && line.ends_with("___") => {
            let name = rest.trim_end_matches(['_', ' ']);
            name.contains("test").then_some(Line::Hinted(name))
        }
        _ => None,
    }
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

/// A title without the "(3 ms)" or "3ms" after it.
fn without_duration(title: &str) -> &str {
    let timed = title.strip_suffix(" ms)").or_else(|| title.strip_suffix("ms"));
    let untimed = timed.filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
    untimed.and_then(|rest| rest.rsplit_once(' ')).map_or(title, |(name, _)| name)
}
