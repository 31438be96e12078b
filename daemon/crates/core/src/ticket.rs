//! Finds the issue number in a branch's name, and the acceptance criteria in the issue.

use planpin_base::redact::redact;
use planpin_base::text;
use serde::Deserialize;

/// Words that mark the number after them as an issue's.
const MARKERS: [&str; 9] =
    ["issue", "issues", "gh", "fix", "bug", "bugfix", "feat", "feature", "ticket"];
const CRITERIA_LABELS: [&str; 4] =
    ["acceptance", "done when", "definition of done", "success criteria"];
const TITLE_UNITS: usize = 160;
const CRITERIA_UNITS: usize = 800;

#[derive(Deserialize)]
pub struct Issue {
    title: String,
    body: Option<String>,
    #[serde(default)]
    pub url: String,
}

/// Only a number that opens a part of the name, or follows a marker, is an issue's.
pub fn number_in(branch: &str) -> Option<&str> {
    let is_number = |word: &str| {
        (1..=7).contains(&word.len())
            && !word.starts_with('0')
            && word.bytes().all(|b| b.is_ascii_digit())
    };
    branch.split('/').find_map(|segment| {
        let words: Vec<_> =
            segment.split(['-', '_', '#']).filter(|word| !word.is_empty()).collect();
        let is_numeric =
            |at: usize| words.get(at).is_some_and(|word| word.bytes().all(|b| b.is_ascii_digit()));
        let is_issue = |&at: &usize| {
            let before = at.checked_sub(1).map(|before| words[before]);
            let is_marked =
                before.is_none_or(|word| MARKERS.contains(&word.to_lowercase().as_str()));
            is_number(words[at]) && !is_numeric(at + 1) && is_marked
        };
        (0..words.len()).find(is_issue).map(|at| words[at])
    })
}

pub fn describe(number: &str, issue: &Issue) -> String {
    let title = format!("#{number} {}", text::line(&redact(&issue.title), TITLE_UNITS));
    match criteria(&redact(issue.body.as_deref().unwrap_or_default())).as_str() {
        "" => title,
        criteria => {
            format!("{title}\nAcceptance criteria:\n{}", text::shorten(criteria, CRITERIA_UNITS))
        }
    }
}

/// The section with a label such as "Acceptance criteria" or, failing that, the checkboxes.
fn criteria(body: &str) -> String {
    let lines = || body.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let is_heading = |line: &str| {
        line.starts_with('#') || (line.starts_with("**") && line.ends_with(['*', ':']))
    };
    let is_label = |line: &str| {
        let words = line.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase();
        !line.starts_with("- ") && CRITERIA_LABELS.iter().any(|label| words.starts_with(label))
    };
    let mut from_label = lines().skip_while(|line| !is_label(line));
    let inline = from_label
        .next()
        .and_then(|label| label.split_once(':'))
        .map(|(_, rest)| rest.trim_matches(['*', ' ']));
    let section = inline.into_iter().chain(from_label.take_while(|line| !is_heading(line)));
    let section: Vec<_> = section.filter(|line| !line.is_empty()).collect();
    let is_box = |line: &&str| {
        ["[ ]", "[x]", "[X]"]
            .iter()
            .any(|it| line.trim_start_matches(['-', '*', ' ']).starts_with(it))
    };
    match section.is_empty() {
        true => lines().filter(is_box).collect::<Vec<_>>().join("\n"),
        false => section.join("\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_issue_number_is_taken_from_a_branch() {
        for branch in ["123-export", "feat/123-export", "me/issue-123", "fix/#123", "GH-123"] {
            assert_eq!(number_in(branch), Some("123"), "{branch}");
        }
        for branch in [
            "main",
            "release/1.2",
            "v2",
            "node-20",
            "PROJ-123",
            "2026-01-02-notes",
            "001-spec",
            "fix/handle-404",
            "use-sha-256",
        ] {
            assert_eq!(number_in(branch), None, "{branch}");
        }
    }

    #[test]
    fn criteria_come_from_their_section_or_from_checkboxes() {
        let body =
            "Why.\r\n\r\n## Acceptance Criteria\r\n- quotes commas\r\n\r\n## Notes\r\n- [ ] other";
        assert_eq!(criteria(body), "- quotes commas");
        assert_eq!(criteria("**Done when:** it streams"), "it streams");
        assert_eq!(criteria("Why.\n- [ ] one\n- [x] two\nMore."), "- [ ] one\n- [x] two");
        assert_eq!(criteria("Only prose."), "");
    }
}
