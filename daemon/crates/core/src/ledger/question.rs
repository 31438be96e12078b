//! Finding the question in a reply of the agent's.

use planpin_base::text;

use super::words::Said;

/// A question that is put to the user stands this close to the end, above its options.
const QUESTION_REACH_LINES: usize = 15;
const MAX_QUESTION_UNITS: usize = 160;
/// Up to this length a reply, such as "yes, but keep the old name", leans on its question.
const LEANING_REPLY_UNITS: usize = 60;

/// The last paragraph of `reply`, or the line above a closing list, if it ends in a question.
pub(super) fn closing(reply: &str) -> Option<&str> {
    let prose: Vec<_> = outside_code(reply).filter(|line| !line.is_empty()).collect();
    let mut ending = prose.into_iter().rev().take(QUESTION_REACH_LINES);
    let line = ending.find(|line| asks(line) || !is_list_item(line))?;
    asks(line).then_some(line)
}

fn asks(line: &str) -> bool {
    line.trim_end_matches('*').ends_with(['?', '？']) || line.contains("? ")
}

fn is_list_item(line: &str) -> bool {
    line.starts_with("- ") || line.chars().nth(1).is_some_and(|second| ".)".contains(second))
}

/// What `reply` answers in the agent's text before it, if it cannot be understood alone.
pub(super) fn answered_by(asked: &str, reply: &Said) -> Option<String> {
    let prose: Vec<_> = outside_code(asked).filter(|line| !line.is_empty()).collect();
    let lines = || prose.iter().rev().copied();
    let option =
        chosen_label(&reply.text).and_then(|label| lines().find(|line| offers(line, label)));
    let stands_alone = text::units(&reply.text) > LEANING_REPLY_UNITS || reply.text.ends_with('?');
    if option.is_none() && stands_alone {
        return None;
    }
    let mut closing = lines()
        .take(QUESTION_REACH_LINES)
        .filter(|line| line.contains(['?', '？']) && Some(*line) != option);
    // A bare "go" can also accept a proposal that was not put as a question.
    let is_sentence = |line: &&str| line.trim_end_matches('*').ends_with(['.', '!', '。', '！']);
    let proposal = || lines().next().filter(is_sentence).filter(|_| reply.is_short());
    let question = closing.next().or_else(proposal);
    let parts = [question.filter(|_| question != option).map(last_sentences), option];
    let parts = parts.into_iter().flatten().map(|part| {
        text::line(part.replace("**", "").trim_start_matches("- "), MAX_QUESTION_UNITS)
    });
    Some(parts.collect::<Vec<_>>().join(" ")).filter(|question| !question.is_empty())
}

/// `line` from the first sentence that lets its end, where the question is, be shown.
fn last_sentences(mut line: &str) -> &str {
    while line.len() > MAX_QUESTION_UNITS
        && let Some((_, rest)) = line.split_once(". ")
    {
        line = rest;
    }
    line
}

/// The letter or digit in "B", "option 2" or "I think A) is fine".
fn chosen_label(reply: &str) -> Option<char> {
    let mut previous = "";
    reply.split_whitespace().take(5).find_map(|word| {
        let is_named = std::mem::replace(&mut previous, word).eq_ignore_ascii_case("option");
        let bare = word.trim_matches(['(', ')', '#', '.', ',', ':']);
        let is_label = is_named || bare != word || word == reply;
        bare.parse().ok().filter(|label: &char| is_label && label.is_ascii_alphanumeric())
    })
}

fn offers(line: &str, label: char) -> bool {
    let line = line.trim_start_matches(['*', '#', '-', '(', ' ']);
    let mut characters = line.strip_prefix("Option ").unwrap_or(line).chars();
    characters.next().is_some_and(|first| first.eq_ignore_ascii_case(&label))
        && characters.next().is_some_and(|second| ").:*".contains(second))
}

/// The trimmed lines of `text`, but for fenced blocks.
fn outside_code(text: &str) -> impl Iterator<Item = &str> {
    let mut in_code = false;
    text.lines().map(str::trim).filter(move |line| {
        let is_fence = line.starts_with("```");
        in_code ^= is_fence;
        !in_code && !is_fence
    })
}
