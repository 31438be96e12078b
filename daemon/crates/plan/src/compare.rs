//! Compares a plan with another plan, and a decision with a summary.

use std::collections::HashSet;

use crate::plan::Plan;
use crate::types::Decision;
use crate::{marks, words};

/// Words are compared by this many opening letters, so that inflections match.
const STEM_LETTERS: usize = 5;
/// Shorter words are in every line.
const MIN_WORD_LETTERS: usize = 4;

impl Plan {
    /// Whether `other` is a version of this plan: the two have the same title, or share more than
    /// half of the shorter one's lines. A title that any plan could have, such as "Implementation
    /// plan", does not count, and neither do marks, case and spacing.
    pub fn is_same_plan(&self, other: &Plan) -> bool {
        let title = self.title().map(wording);
        if self.title().is_some_and(is_distinctive) && title == other.title().map(wording) {
            return true;
        }
        let ours = wordings(self);
        let theirs = wordings(other);
        ours == theirs || 2 * ours.intersection(&theirs).count() > ours.len().min(theirs.len())
    }

    /// The lines of this plan whose words `other` lacks, whatever their marks, case and spacing.
    pub fn lines_missing_from(&self, other: &Plan) -> Vec<&str> {
        let mut present: HashSet<String> = other.text().lines().map(wording).collect();
        present.insert(String::new());
        let missing = self.text().lines().filter(|line| !present.contains(&wording(line)));
        missing.map(str::trim).collect()
    }
}

impl Decision {
    /// The line of `summary` that shares the most words with this decision, if any shares one.
    /// It may say the opposite: only a reader can tell.
    pub fn nearest_line<'a>(&self, summary: &'a str) -> Option<&'a str> {
        let wanted = stems(&self.text);
        let scored = summary.lines().rev().map(|it| (stems(it).intersection(&wanted).count(), it));
        let (shared, line) = scored.max_by_key(|(shared, _)| *shared)?;
        (shared > 0).then_some(line.trim())
    }
}

/// Whether `line` has a word that the plans' common vocabulary lacks.
fn is_distinctive(line: &str) -> bool {
    words::terms(&words::fold(line)).iter().any(|term| term.meaning.is_none())
}

fn wordings(plan: &Plan) -> HashSet<String> {
    plan.text().lines().filter(|line| is_distinctive(line)).map(wording).collect()
}

/// The letters and digits of a line, after any bullet, number and box, and before any status tag.
fn wording(line: &str) -> String {
    let mut line = line.trim_start_matches(is_marker);
    if let Some((_, rest)) = marks::checkbox(line) {
        line = rest.trim_start_matches(is_marker);
    }
    if let Some((before, tag)) = line.rsplit_once(['(', '[', '—', ':'])
        && marks::tag(tag).is_some()
    {
        line = before;
    }
    line.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_marker(character: char) -> bool {
    character.is_whitespace() || character.is_ascii_digit() || "-*+#>.)".contains(character)
}

/// The stems of the longer words of `text`, and pairs of characters where words have no spaces.
fn stems(text: &str) -> HashSet<String> {
    let mut stems = HashSet::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        let characters: Vec<char> = word.chars().collect();
        for run in characters.chunk_by(|&a, &b| words::is_wide(a) == words::is_wide(b)) {
            if words::is_wide(run[0]) {
                stems.extend(run.windows(2).map(String::from_iter));
            } else if run.len() >= MIN_WORD_LETTERS {
                stems.insert(run.iter().take(STEM_LETTERS).collect());
            }
        }
    }
    stems
}
