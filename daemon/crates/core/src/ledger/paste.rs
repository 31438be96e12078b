//! Cutting the logs that are pasted into a message. What a person wrote around them stays whole.

use std::borrow::Cow;
use std::collections::HashSet;

use super::error_line::names_error;

/// A shorter run of log lines is kept as it is.
const MIN_LOG_LINES: usize = 12;
const OPENING_LINES: usize = 2;
const MAX_ERROR_LINES: usize = 6;
const LOG_STARTS: &[&str] = &[
    "at ",
    "File \"",
    "DEBUG",
    "INFO",
    "WARN",
    "ERROR",
    "[DEBUG",
    "[INFO",
    "[WARN",
    "[ERROR",
    "{\"",
    "=== RUN",
    "--- PASS",
    "npm ",
    "Compiling ",
    "Downloading ",
    "✓ ",
];

/// `message` with each long run of log lines cut to its opening, its errors and its end.
pub(super) fn cut_logs(message: &str) -> Cow<'_, str> {
    let all: Vec<_> = message.lines().collect();
    if all.len() < MIN_LOG_LINES {
        return message.into();
    }
    let mut shapes = HashSet::new();
    let judged: Vec<_> = all.iter().map(|line| (*line, is_log(line.trim(), &mut shapes))).collect();
    let mut kept = Vec::new();
    for run in judged.chunk_by(|(_, a), (_, b)| a == b) {
        let lines: Vec<_> = run.iter().map(|(line, _)| *line).collect();
        let has_text = lines.iter().filter(|line| !line.trim().is_empty()).count() >= MIN_LOG_LINES;
        if run[0].1 && has_text {
            kept.extend(telling(&lines));
        } else {
            kept.extend(lines.into_iter().map(Cow::from));
        }
    }
    if kept.len() == all.len() { message.into() } else { kept.join("\n").into() }
}

/// Whether `line` starts as a program's log does, or repeats an earlier line but for its numbers.
fn is_log(line: &str, shapes: &mut HashSet<String>) -> bool {
    !shapes.insert(shape(line))
        || LOG_STARTS.iter().any(|start| line.starts_with(start))
        || starts_with_time(line)
        // A frame of a browser's stack: "render @ chunk.js:12".
        || (line.contains(" @ ") && line.ends_with(|c: char| c.is_ascii_digit()))
}

/// Whether one of the first two words has a time of day with its seconds.
fn starts_with_time(line: &str) -> bool {
    line.split(' ').take(2).any(|word| {
        word.matches(':').count() >= 2 && word.bytes().filter(u8::is_ascii_digit).count() >= 6
    })
}

fn shape(line: &str) -> String {
    line.chars().filter(|character| !character.is_ascii_digit()).collect()
}

fn telling<'a>(log: &[&'a str]) -> Vec<Cow<'a, str>> {
    let mut shapes: HashSet<_> = log[..OPENING_LINES].iter().map(|line| shape(line)).collect();
    let middle = &log[OPENING_LINES..log.len() - 1];
    let errors = middle.iter().filter(|line| names_error(line) && shapes.insert(shape(line)));
    let mut kept: Vec<Cow<str>> = log[..OPENING_LINES]
        .iter()
        .chain(errors.take(MAX_ERROR_LINES))
        .map(|&it| it.into())
        .collect();
    kept.push(
        format!("[… {} more lines of this log left out …]", log.len() - kept.len() - 1).into(),
    );
    kept.push(log[log.len() - 1].into());
    kept
}
