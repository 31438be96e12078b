//! Finds the issue number in a branch's name, fetches the issue, and takes its acceptance criteria.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::process::{self, Streams};
use crate::git::{Environment, program};
use crate::redact::redact;
use crate::text;

/// Words that mark the number after them as an issue's.
const MARKERS: [&str; 9] =
    ["issue", "issues", "gh", "fix", "bug", "bugfix", "feat", "feature", "ticket"];
const CRITERIA_LABELS: [&str; 4] =
    ["acceptance", "done when", "definition of done", "success criteria"];
const TIMEOUT: Duration = Duration::from_secs(15);
const TITLE_UNITS: usize = 160;
const CRITERIA_UNITS: usize = 800;

#[derive(Deserialize)]
struct Issue {
    title: String,
    body: Option<String>,
    #[serde(default)]
    url: String,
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

pub fn fetch(root: &Path, number: &str) -> Result<String> {
    let mut gh = Command::new("gh");
    gh.args(["issue", "view", number, "--json", "title,body,url"]).current_dir(root);
    // With either of these, gh colours its JSON even in a pipe.
    gh.env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY");
    if std::env::var_os("GH_REPO").is_none_or(|chosen| chosen.is_empty())
        && let Some(origin) = origin_to_name(root)
    {
        gh.env("GH_REPO", origin);
    }
    let ran = process::run(gh, String::new(), Streams::Apart, TIMEOUT)?;
    ran.require_success()?;
    let Ok(issue) = serde_json::from_str::<Issue>(&ran.output) else {
        bail!("gh did not print an issue")
    };
    // Issues and pull requests share their numbers, and `gh issue view` shows either.
    ensure!(issue.url.rsplit('/').nth(1) != Some("pull"), "#{number} is a pull request");
    Ok(describe(number, &issue))
}

/// The address of `origin`, where gh would pick among several remotes and the user has not chosen
/// with `gh repo set-default`. Its own pick is `upstream`, whose numbers name other issues.
fn origin_to_name(root: &Path) -> Option<String> {
    let git = |arguments: &[&str]| {
        let mut git = Environment::of_process().git_in(root);
        let output = program::run(git.args(arguments), Instant::now() + TIMEOUT).ok()?;
        String::from_utf8(output).ok()
    };
    let has_chosen = git(&["config", "--get-regexp", r"^remote\..*\.gh-resolved$"]).is_some();
    if has_chosen || git(&["remote"])?.lines().count() < 2 {
        return None;
    }
    Some(git(&["remote", "get-url", "origin"])?.trim().to_owned())
}

fn describe(number: &str, issue: &Issue) -> String {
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
