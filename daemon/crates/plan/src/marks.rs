//! Reads the marks that give a step its state: boxes, emoji and status words.

use crate::types::State;
use crate::words::{self, Meaning, Term, Topic};

/// Enough for a status and a date. Anything longer is a remark.
const MAX_TAG_BYTES: usize = 40;
/// What may stand around a mark without being part of the step's wording.
const DECORATION: [char; 6] = ['*', '_', ' ', '\u{A0}', '\u{FE0F}', ':'];

/// The state of the box that `text` opens with, and the text after it.
pub fn checkbox(text: &str) -> Option<(State, &str)> {
    let rest = text.strip_prefix(['[', '［'])?;
    let close = rest[..rest.floor_char_boundary(16)].find([']', '］'])?;
    let after = rest[close..].trim_start_matches([']', '］']);
    if after.starts_with('(') && !rest[..close].trim().is_empty() {
        return None;
    }
    let state = match rest[..close].trim() {
        "" => State::Open,
        "x" | "X" | "х" | "Х" | "×" | "ｘ" | "*" | "+" | "√" => State::Done,
        "~" | "/" | ">" | "." => State::Active,
        "-" => State::Skipped,
        "!" | "?" => State::Blocked,
        other => other.chars().find_map(emoji).or_else(|| tag(other))?,
    };
    Some((state, after.trim_start_matches('\\').strip_prefix("* ").unwrap_or(after).trim_start()))
}

/// Whether `text` opens with an empty box and a star, which is how Kiro marks an optional task.
pub fn is_optional(text: &str) -> bool {
    text.starts_with("[ ]* ") || text.starts_with("[ ]\\* ")
}

/// The state that an emoji stands for.
pub fn emoji(character: char) -> Option<State> {
    match character {
        '✅' | '✔' | '✓' | '☑' | '☒' => Some(State::Done),
        '🔄' | '🚧' | '◐' => Some(State::Active),
        '⬜' | '☐' | '□' | '🔲' | '◻' | '⏳' | '🔜' => Some(State::Open),
        '⛔' | '⏸' => Some(State::Blocked),
        '⏭' => Some(State::Skipped),
        _ => None,
    }
}

/// The state that a mark at either end of a step's line gives it: an emoji, "[DONE]" or "— done".
pub fn at_edges(text: &str) -> Option<State> {
    let line = text.lines().next()?.trim_matches(DECORATION);
    at_end(line).or_else(|| emoji(line.chars().next()?))
}

fn at_end(line: &str) -> Option<State> {
    let tail = &line[line.ceil_char_boundary(line.len().saturating_sub(MAX_TAG_BYTES))..];
    if let Some((at, state)) = tail.char_indices().find_map(|(at, c)| Some((at, emoji(c)?))) {
        // Words outweigh the emoji, as in "✅ partial". Other words make it part of a sentence.
        let after = &tail[at..];
        return if after.contains(char::is_alphabetic) { tag(after) } else { Some(state) };
    }
    if tail.ends_with([')', ']', '）', '】']) {
        return tag(tail.rsplit_once(['(', '[', '（', '【'])?.1);
    }
    let (_, last) = tail.rsplit_once(['—', '–']).or_else(|| tail.rsplit_once(" - "))?;
    tag(last)
}

/// The state that `text` names, if it names nothing else but a date.
pub fn tag(text: &str) -> Option<State> {
    let folded = words::fold(text);
    let terms = words::terms(&folded);
    let is_tag = terms.iter().all(|term| term.state().is_some() || term.is_number());
    if is_tag { status(text) } else { None }
}

/// The state in the value of a status line or a status cell. "Done" counts only if nothing limits it.
pub fn status(value: &str) -> Option<State> {
    if let Some((state, _)) = checkbox(value).filter(|_| value.len() <= 3) {
        return Some(state);
    }
    let folded = words::fold(value);
    let terms = words::terms(&folded);
    let opening = terms.iter().find(|term| !is_general(term)).and_then(Term::state);
    let symbol = value.trim_start_matches(DECORATION).chars().next().and_then(emoji);
    let state = opening.or(symbol)?;
    let is_limited = terms.iter().filter_map(Term::state).any(State::is_pending)
        || is_part_way(first_clause(value));
    Some(if state == State::Done && is_limited { State::Active } else { state })
}

/// Whether a plan's status says that all of it is done, and not one part of it.
pub fn says_all_done(value: &str) -> bool {
    let folded = words::fold(first_clause(value));
    let terms = words::terms(&folded);
    let names_a_part = terms.iter().any(|term| {
        term.topic() == Some(Topic::Phase) || term.state().is_none() && !is_general(term)
    });
    !names_a_part && status(value) == Some(State::Done)
}

/// Whether `value` reports that some work is done.
pub fn mentions_done(value: &str) -> bool {
    let folded = words::fold(value);
    words::terms(&folded).iter().any(|term| term.state() == Some(State::Done))
        || value.chars().any(|c| emoji(c) == Some(State::Done))
}

/// Whether `text` is an entry that stands for no entry, such as "None yet" or "[your goal]".
pub fn is_blank(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c));
    if text.starts_with('[') && text.find(']') == Some(text.len() - 1) {
        return true;
    }
    let folded = words::fold(first_clause(text));
    let terms = words::terms(&folded);
    let says_none = terms.first().is_some_and(|it| it.meaning == Some(Meaning::Nothing));
    // Without spaces, a word that starts with "none" is told from it only by what follows.
    let most_terms = if folded.starts_with(words::is_wide) { 1 } else { 3 };
    says_none && terms.len() <= most_terms || !text.contains(char::is_alphanumeric)
}

/// The two numbers of the first count in `text`, such as "2 of 5" or "2/5".
pub fn count(text: &str) -> Option<(u32, u32)> {
    // With two slashes it is a date.
    let spelt =
        if text.matches('/').count() == 1 { text.replace('/', " of ") } else { text.into() };
    let folded = words::fold(&spelt);
    let words: Vec<&str> = folded.split(' ').collect();
    words.windows(3).find_map(|window| match window {
        [reached, "of" | "de" | "sur" | "von" | "van" | "из", total] => {
            reached.parse().ok().zip(total.parse().ok())
        }
        _ => None,
    })
}

/// Whether `text` holds a count or a percentage that is not full.
pub fn is_part_way(text: &str) -> bool {
    let before_sign = text.split_once('%').map(|(before, _)| before);
    let digits =
        before_sign.and_then(|it| it.rsplit(|c: char| !c.is_ascii_digit() && c != '.').next());
    let percent = digits.and_then(|digits| digits.parse::<f32>().ok());
    percent.is_some_and(|percent| percent < 100.0)
        || count(text).is_some_and(|(reached, total)| reached < total)
}

/// Whether `term` may come before a status word without narrowing it, as in "all 3 phases done".
fn is_general(term: &Term) -> bool {
    term.is_number()
        || term.meaning == Some(Meaning::Filler)
        || matches!(term.topic(), Some(Topic::Steps | Topic::Phase))
}

fn first_clause(text: &str) -> &str {
    let ends = [". ", ",", ";", " (", "（", "—", " - ", "。", "，", "\n"];
    let head = &text[..text.floor_char_boundary(4 * MAX_TAG_BYTES)];
    &head[..ends.iter().filter_map(|end| head.find(end)).min().unwrap_or(head.len())]
}
