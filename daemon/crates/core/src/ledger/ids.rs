//! Finding the ids of issues, pull requests, tickets and commits in text.

use super::clip;

const MAX_ID_UNITS: usize = 200;
const TRACKER_PATHS: &[&str] = &["/pull/", "/issues/", "/issue/", "/merge_requests/", "/browse/"];
/// Names that look like a ticket's project when a number follows.
const STANDARDS: &[&str] = &[
    "UTF", "SHA", "ISO", "RFC", "AES", "RSA", "GPT", "TLS", "HTTP", "PEP", "ES", "UTC", "GMT",
    "BSD",
];

/// Tracker URLs, keys such as `ENG-12`, and numbers such as `#123` or "PR 7".
pub(super) fn find(text: &str) -> impl Iterator<Item = String> {
    let mut previous = ["", ""];
    let words = text.split(|c: char| c.is_ascii_whitespace() || "\"'`()[]<>,*".contains(c));
    words.filter(|word| !word.is_empty()).filter_map(move |word| {
        let word = word.trim_end_matches(['.', ':', ';', '?', '!']);
        let [earlier, before] = previous;
        previous = [before, word];
        if !word.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        // `gh pr view 7` has a verb between the noun and the number.
        let is_verb = ["view", "edit", "merge", "checkout", "close", "comment"].contains(&before);
        let id = numbered(if is_verb { earlier } else { before }, word)
            .or_else(|| (is_tracker_url(word) || is_ticket(word)).then(|| word.to_owned()))?;
        Some(clip::line(&id, MAX_ID_UNITS))
    })
}

/// "1a2b3c4 Subject", from the line that `git commit` prints: `[main 1a2b3c4] Subject`.
pub(super) fn commit(line: &str) -> Option<String> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    (hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then(|| format!("{hash} {subject}"))
}

fn numbered(noun: &str, word: &str) -> Option<String> {
    let number = Some(word.trim_start_matches('#')).filter(|number| is_number(number))?;
    match ["issue", "PR", "MR", "ticket"].iter().find(|name| name.eq_ignore_ascii_case(noun)) {
        Some(name) => Some(format!("{name} #{number}")),
        // A bare "#2" is more often an item of a list, and "#333333" a colour.
        None => (word.starts_with('#') && (2..6).contains(&number.len())).then(|| word.to_owned()),
    }
}

fn is_tracker_url(word: &str) -> bool {
    word.starts_with("http") && TRACKER_PATHS.iter().any(|path| word.contains(path))
}

fn is_ticket(word: &str) -> bool {
    word.split_once('-').is_some_and(|(project, number)| {
        (2..=10).contains(&project.len())
            && project.bytes().all(|byte| byte.is_ascii_uppercase())
            && !STANDARDS.contains(&project)
            && is_number(number)
    })
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_are_told_from_other_numbers() {
        let text = "Fix ENG-12 (see #481, issue 7) in UTF-8, item #2: gh pr view 9, https://example.com/a/b/pull/3.";
        let found: Vec<_> = super::find(text).collect();
        assert_eq!(
            found,
            ["ENG-12", "#481", "issue #7", "PR #9", "https://example.com/a/b/pull/3"]
        );
    }
}
