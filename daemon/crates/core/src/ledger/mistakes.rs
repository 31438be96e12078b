//! What went wrong, and what was done between the failure and the next success.

use serde::{Deserialize, Serialize};

use super::clip::{push_capped, take};
use super::{narrowing, test_output};
use planpin_base::redact::redact;
use planpin_base::text;

/// Older ones have been worked past.
const MAX_MISTAKES: usize = 30;
/// A fix that touches more files is told well enough by its first few.
const MAX_EDITS: usize = 5;
const MAX_ERROR_UNITS: usize = 300;
const MAX_ERROR_LINES: usize = 3;
const ERROR_WORDS: &[&str] = &[
    "error",
    "Error",
    "ERROR",
    "FAIL",
    "failed",
    "fatal",
    "panic",
    "CONFLICT",
    "not found",
    "cannot",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mistakes(Vec<Mistake>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mistake {
    /// The command, or the path of the file if `is_edit`.
    pub subject: String,
    pub is_edit: bool,
    pub error: String,
    /// The files edited after it, up to the fix.
    pub edited: Vec<String>,
    /// The command or path that later succeeded.
    pub fixed_by: Option<String>,
}

impl Mistakes {
    pub fn all(&self) -> &[Mistake] {
        &self.0
    }

    pub(super) fn command_failed(&mut self, command: &str, output: &str) {
        self.add(Mistake {
            subject: command.to_owned(),
            error: gist(output),
            ..Mistake::default()
        });
    }

    pub(super) fn edit_failed(&mut self, path: &str, output: &str) {
        let error = gist(
            output.trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>"),
        );
        self.add(Mistake { subject: path.to_owned(), is_edit: true, error, ..Mistake::default() });
    }

    pub(super) fn command_worked(&mut self, command: &str) {
        for mistake in self.open().filter(|mistake| narrowing::retries(command, &mistake.subject)) {
            mistake.fixed_by = Some(command.to_owned());
        }
    }

    /// An edit that missed and then landed teaches a later session nothing, so it is dropped.
    pub(super) fn edited(&mut self, path: &str) {
        self.0.retain(|mistake| !(mistake.is_edit && mistake.subject == path));
        for mistake in self.open().filter(|mistake| mistake.edited.len() < MAX_EDITS) {
            if !mistake.edited.iter().any(|known| known == path) {
                mistake.edited.push(path.to_owned());
            }
        }
    }

    pub(super) fn extend(&mut self, later: Self) {
        later.0.into_iter().for_each(|mistake| self.add(mistake));
    }

    fn open(&mut self) -> impl Iterator<Item = &mut Mistake> {
        self.0.iter_mut().filter(|mistake| !mistake.is_edit && mistake.fixed_by.is_none())
    }

    /// Failing again at the same thing is one mistake, with the newest error.
    fn add(&mut self, mut mistake: Mistake) {
        let is_same =
            |known: &Mistake| known.fixed_by.is_none() && known.subject == mistake.subject;
        if let Some(earlier) = take(&mut self.0, is_same) {
            mistake.edited = earlier.edited;
        }
        push_capped(&mut self.0, mistake, MAX_MISTAKES);
    }
}

/// The first lines of `output` that name an error, or else its last lines.
fn gist(output: &str) -> String {
    let plain = test_output::without_colours(output);
    let output = redact(&plain);
    let lines = || output.lines().map(str::trim).filter(|line| !line.is_empty());
    let names_error = |line: &&str| {
        // Pytest explains a failure on lines that start with "E", under a banner that says nothing.
        let is_noise = test_output::is_pass(line)
            || line.contains("= FAILURES =")
            || line.contains("= ERRORS =");
        line.starts_with("E  ") || (!is_noise && ERROR_WORDS.iter().any(|word| line.contains(word)))
    };
    let mut picked: Vec<_> = lines().filter(names_error).take(MAX_ERROR_LINES).collect();
    if picked.is_empty() {
        picked.extend(lines().rev().take(MAX_ERROR_LINES));
        picked.reverse();
    }
    text::line(&picked.join(" / "), MAX_ERROR_UNITS)
}
