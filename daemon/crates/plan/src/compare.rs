//! Compares a plan with another plan, and with a summary.

use std::collections::{HashMap, HashSet};

use super::{Decision, Plan, marks, words};

/// Words are compared by this many opening letters, so that inflections match.
const STEM_LETTERS: usize = 5;
/// The share of a decision's words, in percent, that a summary must hold to have kept it.
const KEPT_PERCENT: usize = 60;
/// How many times longer than a decision its paraphrase may be.
const STRETCH: usize = 3;

impl Plan {
    /// The lines of this plan whose words `other` lacks, whatever their marks, case and spacing.
    pub fn lines_missing_from(&self, other: &Plan) -> Vec<&str> {
        let present: HashSet<String> = other.text().lines().map(wording).collect();
        let is_missing = |line: &&str| {
            let wording = wording(line);
            !wording.is_empty() && !present.contains(&wording)
        };
        self.text().lines().filter(is_missing).map(str::trim).collect()
    }
}

impl Decision {
    /// Whether `summary` holds most of this decision's words close together.
    ///
    /// The decision's first clause is enough, since a summary often drops the reason.
    pub fn is_kept_in(&self, summary: &str) -> bool {
        let listed = self.text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
        let whole = listed.map_or(&self.text[..], |(_, rest)| rest);
        let ends = [". ", ": ", "; ", " | ", " — ", " because ", "。", "，", "："];
        let clause =
            &whole[..ends.iter().filter_map(|end| whole.find(end)).min().unwrap_or(whole.len())];
        let summary = stems(summary);
        let clause = stems(clause);
        is_within(&stems(whole), &summary) || clause.len() >= 2 && is_within(&clause, &summary)
    }
}

/// The letters and digits of a line, after any bullet, number and box, and before any status tag.
fn wording(line: &str) -> String {
    let is_marker = |c: char| c.is_whitespace() || c.is_ascii_digit() || "-*+#>.)".contains(c);
    let line = line.trim_start_matches(is_marker);
    let line = marks::checkbox(line).map_or(line, |(_, rest)| rest).trim_start_matches(is_marker);
    let tagged =
        line.rsplit_once(['(', '[', '—', ':']).filter(|(_, tag)| marks::only_state(tag).is_some());
    let line = tagged.map_or(line, |(before, _)| before);
    line.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The telling words of `text`: stems of longer words, and pairs of characters where there are
/// no spaces between words.
fn stems(text: &str) -> Vec<String> {
    let is_common = |word: &str| {
        matches!(
            word,
            "the" | "and" | "for" | "use" | "with" | "that" | "this" | "are" | "will" | "not"
        )
    };
    let mut stems = Vec::new();
    let lower = text.to_lowercase();
    for word in lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_common(word)) {
        let characters: Vec<char> = word.chars().collect();
        for run in characters.chunk_by(|&a, &b| words::is_wide(a) == words::is_wide(b)) {
            if words::is_wide(run[0]) {
                stems.extend(run.windows(2).map(String::from_iter));
            } else if run.len() > 2 || run.iter().any(char::is_ascii_digit) {
                let singular = run.strip_suffix(&['s']).unwrap_or(run);
                stems.push(singular.iter().take(STEM_LETTERS).collect());
            }
        }
    }
    stems
}

/// Whether some stretch of `summary` holds most of `wanted`. Words scattered over a long summary
/// prove nothing.
fn is_within(wanted: &[String], summary: &[String]) -> bool {
    let mut counts: HashMap<&str, usize> = wanted.iter().map(|stem| (&stem[..], 0)).collect();
    let (needed, width) =
        ((counts.len() * KEPT_PERCENT).div_ceil(100), STRETCH * (wanted.len() + 2));
    let mut present = 0;
    summary.iter().enumerate().any(|(at, stem)| {
        if let Some(count) = at.checked_sub(width).and_then(|old| counts.get_mut(&summary[old][..]))
        {
            *count -= 1;
            present -= usize::from(*count == 0);
        }
        if let Some(count) = counts.get_mut(&stem[..]) {
            *count += 1;
            present += usize::from(*count == 1);
        }
        present >= needed.max(1)
    })
}
