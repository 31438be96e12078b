//! Reads the marks that give a step its state: boxes, emoji, strike-through and status words.

use super::words::{self, Meaning, Term, Topic};
use super::{State, labels};

/// A mark on a list item is near one of its ends. One in the middle is part of what it says.
const EDGE_BYTES: usize = 48;
/// Enough for a status and a date. Anything longer is a remark.
const MAX_TAG_BYTES: usize = 32;

/// The state of the box that `text` opens with, and the text after it.
pub fn checkbox(text: &str) -> Option<(State, &str)> {
    let rest = text.strip_prefix(['[', '［'])?;
    let close = rest[..rest.floor_char_boundary(12)].find([']', '］'])?;
    let after = rest[close..].trim_start_matches([']', '］']);
    let state = match rest[..close].trim() {
        _ if after.starts_with('(') => return None,
        "" => State::Open,
        "x" | "X" | "х" | "Х" | "×" | "ｘ" | "*" | "+" | "√" => State::Done,
        "~" | "/" | ">" | "." => State::Active,
        "-" => State::Skipped,
        "!" | "?" => State::Blocked,
        other => other.chars().find_map(emoji)?,
    };
    Some((state, after.strip_prefix("* ").unwrap_or(after).trim_start()))
}

/// Whether `text` opens with an empty box and a star, which is how Kiro marks an optional task.
pub fn is_optional(text: &str) -> bool {
    text.starts_with("[ ]* ")
}

/// Whether `value` lists the marks for several states, and so explains them.
pub fn is_legend(value: &str) -> bool {
    let has = |state| value.chars().any(|c| emoji(c) == Some(state));
    has(State::Done) && has(State::Active) && has(State::Open) && value.matches('/').count() >= 2
}

/// The state that an emoji stands for.
pub fn emoji(character: char) -> Option<State> {
    match character {
        '✅' | '✔' | '✓' | '☑' | '☒' => Some(State::Done),
        '🔄' | '🚧' | '🔨' | '🏗' | '▶' | '◐' => Some(State::Active),
        '⬜' | '☐' | '□' | '🔲' | '◻' | '⏳' | '🔜' | '⚪' => Some(State::Open),
        '⛔' | '🛑' | '⏸' => Some(State::Blocked),
        '⏭' => Some(State::Skipped),
        _ => None,
    }
}

/// Whether `character` is a cross, which means "not done" in a status and "rejected" elsewhere.
pub fn is_cross(character: char) -> bool {
    matches!(character, '❌' | '✗' | '✘' | '🚫')
}

/// The state that a step's own line gives it, other than by a box.
pub fn on_step(text: &str) -> Option<State> {
    at_edges(text).or_else(|| at_edges(before_remark(text)?))
}

/// `text` without the remark in brackets that ends it, which may push a mark away from the end.
fn before_remark(text: &str) -> Option<&str> {
    let mut depth = 1;
    let opening = text.strip_suffix(')')?.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth == 0
    })?;
    text[..opening].strip_suffix(' ')
}

fn at_edges(text: &str) -> Option<State> {
    let head = &text[..text.floor_char_boundary(EDGE_BYTES)];
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(EDGE_BYTES))..];
    let edges = [(0, head), (text.len() - tail.len(), tail)]
        .into_iter()
        .filter(|(_, edge)| !edge.is_ascii());
    let is_struck = text.trim_start_matches('*').starts_with("~~");
    let mut symbols =
        edges.flat_map(|(start, edge)| edge.char_indices().map(move |(at, c)| (start + at, c)));
    let by_emoji = symbols.find_map(|(at, c)| {
        // Beside other coloured circles, the white one is a colour and not an empty box.
        let is_colour = || c == '⚪' && at > 0 && text.contains(['🔴', '🟡', '🟢']);
        let is_mark = |_: &State| !is_mid_sentence(text, at) && !is_named(text, at) && !is_colour();
        let state = emoji(c).filter(is_mark)?;
        // Emoji are used loosely, so in "⛔ not started" the words decide.
        Some(only_state(&text[at..]).filter(|said| said.is_pending()).unwrap_or(state))
    });
    let by_tag = || leading_tag(head).or_else(|| stamp(head)).or_else(|| trailing_tag(tail));
    by_emoji.or_else(by_tag).or(is_struck.then_some(State::Skipped))
}

/// A status in bold or capitals that a dash sets apart from its step: "**Done** — x".
pub fn stamp(text: &str) -> Option<State> {
    let head = &text[..text.floor_char_boundary(EDGE_BYTES)];
    let tag = &head[..[" — ", " – ", " - "].into_iter().filter_map(|it| head.find(it)).min()?];
    only_state(tag).filter(|_| tag.starts_with("**") || !tag.contains(char::is_lowercase))
}

/// The state of a phase whose name ends in a bare status: "Phase 1: done", "Phase 2 Setup DONE".
pub fn after_name(text: &str) -> Option<State> {
    let (name, last) = text.trim_end_matches(['*', ':']).rsplit_once([' ', '：'])?;
    let is_shouted =
        last.bytes().all(|byte| byte.is_ascii_uppercase()) && name.contains(char::is_lowercase);
    let is_alone = name.split_whitespace().count() <= 2;
    let after_colon = || only_state(text.rsplit_once(':')?.1);
    (is_shouted || is_alone).then(|| only_state(last)).flatten().or_else(after_colon)
}

/// The state in the value of a status line or a status cell.
///
/// None for a template's list of choices, such as "done | blocked".
pub fn in_status(value: &str) -> Option<State> {
    let read = |part: &str| {
        let by_word = in_words(part);
        let by_symbol = |c: char| emoji(c).or(is_cross(c).then_some(State::Open));
        let by_box = checkbox(part).map(|(state, _)| state);
        by_box.or(by_word).or_else(|| part.chars().take(EDGE_BYTES).find_map(by_symbol))
    };
    let mut parts = value.split('|');
    let state = read(parts.next()?)?;
    let other = parts.next().filter(|part| !part.contains(':')).and_then(read);
    other.is_none_or(|other| other == state).then_some(state)
}

/// The state that the opening words of a status give. "Done" counts only if nothing limits it.
fn in_words(status: &str) -> Option<State> {
    let folded = words::fold(status);
    let terms: Vec<Term> = words::terms(&folded).collect();
    let at = terms.iter().take(6).position(|term| term.state().is_some())?;
    if terms[at].state() != Some(State::Done) {
        return terms[at].state();
    }
    let is_owed = |term: &Term| term.meaning == Some(Meaning::Owed);
    let is_left =
        |term: &Term| is_owed(term) || matches!(term.state(), Some(State::Open | State::Active));
    // "Design done" is about a part, and what follows may be about the rest.
    let is_one_part = at > 0 && !status.starts_with(|c| emoji(c) == Some(State::Done));
    let clause = first_clause(status);
    Some(match terms[..at].iter().any(is_owed) {
        true => State::Open,
        false if is_part_way(clause) || clause.split(' ').any(is_fraction) => State::Active,
        false if is_one_part && terms[at..].iter().any(is_left) => State::Active,
        false => State::Done,
    })
}

/// Whether `text` holds a count such as "2 of 5", or is a progress bar that is not full.
pub fn is_part_way(text: &str) -> bool {
    let folded = words::fold(text);
    let words: Vec<&str> = folded.split(' ').collect();
    let is_short_count = |it: &[&str]| match (it[0].parse::<u32>(), it[1], it[2].parse::<u32>()) {
        (Ok(reached), "of" | "de" | "sur" | "von" | "van" | "из", Ok(total)) => reached < total,
        _ => false,
    };
    let percent =
        text.split_once('%').and_then(|(before, _)| words::fold(before).parse::<f32>().ok());
    words.windows(3).any(is_short_count) || percent.is_some_and(|percent| percent < 100.0)
}

/// Whether `word` is a count such as "2/5". With a leading zero or a third part it is a date.
fn is_fraction(word: &str) -> bool {
    let number = |it: &str| it.parse::<u32>().ok().filter(|_| it == "0" || !it.starts_with('0'));
    let counts =
        word.split_once('/').and_then(|(reached, total)| number(reached).zip(number(total)));
    counts.is_some_and(|(reached, total)| reached < total)
}

/// Whether `text` says that all the work is done, and not merely one part of it.
pub fn says_all_done(text: &str) -> bool {
    let clause = first_clause(text);
    let folded = words::fold(clause);
    let terms: Vec<Term> = words::terms(&folded).collect();
    let Some(done) = terms.iter().position(|term| term.state() == Some(State::Done)) else {
        return terms.is_empty() && in_status(clause) == Some(State::Done);
    };
    let is_pending = |term: Term| term.state().is_some_and(State::is_pending);
    names_everything(&terms[..done], terms.get(done + 1))
        && !words::terms(&words::fold(text)).any(is_pending)
}

/// Whether `text`, given as what comes next, says that nothing does.
pub fn says_nothing_is_left(text: &str) -> bool {
    let folded = words::fold(first_clause(text));
    let mut terms = words::terms(&folded);
    // Without spaces, a word that starts with "none" can be told from it only by what follows.
    let says_none = terms.next().is_some_and(|term| term.meaning == Some(Meaning::Nothing))
        && (!folded.starts_with(words::is_wide) || terms.next().is_none());
    says_none || says_all_done(text)
}

/// The state in `tag`, if it holds nothing else but a date, a count or a reason after a comma.
pub fn only_state(tag: &str) -> Option<State> {
    let tag = tag.split([',', ':', '，']).next().filter(|tag| tag.len() <= MAX_TAG_BYTES)?;
    let folded = words::fold(tag);
    let mut terms = words::terms(&folded);
    let state = terms.next()?.state()?;
    let fits = match state {
        // Without its accent, the French for "blocked" is the Spanish for "block", as in "Bloque 2".
        State::Blocked => labels::numbering_of(&Vec::from_iter(terms)).is_none(),
        State::Open => terms.all(|term| term.is_number() || term.state() == Some(State::Blocked)),
        _ => terms.all(|term| term.is_number()),
    };
    fits.then_some(state)
}

/// Active, if `tag` only points at its step, as "next" and "you are here" do.
pub fn pointer(tag: &str) -> Option<State> {
    let folded = words::fold(tag);
    let mut terms = words::terms(&folded);
    let first = terms.next()?;
    let points =
        matches!(first.topic(), Some(Topic::Next | Topic::Current)) || first.text == "current";
    (points && terms.next().is_none()).then_some(State::Active)
}

/// `text` up to its first comma, dash, bracket or full stop.
pub fn first_clause(text: &str) -> &str {
    let end =
        text.find(['—', '–', '(', '（', ',', '，', ';', '。', '!', '\n']).unwrap_or(text.len());
    let ends = [". ", " - "].into_iter().filter_map(|mark| text[..end].find(mark));
    &text[..ends.min().unwrap_or(end)]
}

/// Whether the words around "done" leave it about the whole plan, as in "all 5 phases are done"
/// but not "phase 5 done", "all tests done" or "done: the parser".
fn names_everything(before: &[Term], after: Option<&Term>) -> bool {
    let is_all = |term: &Term| term.meaning == Some(Meaning::All);
    let is_part = |term: &Term| matches!(term.topic(), Some(Topic::Phase | Topic::Steps));
    if before.iter().any(is_all) {
        let is_particle = |term: &Term| match term.text.starts_with(words::is_wide) {
            true => term.text.chars().count() == 1,
            false => term.text.len() <= 4,
        };
        let names_one = before.windows(2).any(|pair| is_part(&pair[0]) && pair[1].is_number());
        let is_general = |term: &Term| {
            is_all(term) || is_part(term) || is_particle(term) || term.state().is_some()
        };
        return !names_one && before.iter().all(is_general);
    }
    let is_whole = |term: &Term| {
        let is_version = term.text.starts_with('v') && term.text.contains('.');
        is_version
            || matches!(term.text, "plan" | "milestone" | "implementation" | "work" | "100" | "is")
    };
    let adds_nothing = |term: &Term| {
        let is_year = term.is_number() && term.text.len() == 4;
        is_year
            || is_all(term)
            || term.state().is_some()
            || matches!(term.text, "and" | "on" | "as" | "in" | "100")
    };
    before.iter().all(is_whole) && after.is_none_or(adds_nothing)
}

/// Whether the symbol at `at` is one of a sentence's words, as in "show ✅ when saved".
fn is_mid_sentence(text: &str, at: usize) -> bool {
    let after = text[at..].trim_start_matches(|c: char| !c.is_ascii()).trim_start();
    text[..at].trim_end().ends_with(char::is_alphabetic)
        && after.starts_with(char::is_lowercase)
        && words::terms(&words::fold(after)).next().is_some_and(|term| term.state().is_none())
}

/// Whether the symbol at `at` is spoken of: in quotes, or as one of a pair such as "✓/✗".
fn is_named(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\u{FE0F}']);
    let after = text[at..].trim_start_matches(|c: char| emoji(c).is_some() || c == '\u{FE0F}');
    let is_symbol = |c: char| emoji(c).is_some() || is_cross(c);
    text[..at].ends_with(['"', '“', '„', '«', '「'])
        || before.strip_suffix('/').is_some_and(|it| it.trim_end().ends_with(is_symbol))
        || after
            .trim_start()
            .strip_prefix('/')
            .is_some_and(|it| it.trim_start().starts_with(is_symbol))
}

/// A status that opens a step: "[DONE] x" or "Done: x".
fn leading_tag(head: &str) -> Option<State> {
    let head = head.trim_start_matches(['*', '~']);
    let (tag, _) = match head.strip_prefix(['[', '(', '【', '（']) {
        Some(rest) => rest.split_once([']', ')', '】', '）']),
        // "Done, if:" opens a condition, and is not a status with a reason.
        None => head.split_once([':', '：']).filter(|(tag, _)| !tag.contains([',', '，'])),
    }?;
    only_state(tag)
}

/// A status set apart near the end of a step: "x (in progress)" or "x — COMPLETE (May)".
fn trailing_tag(tail: &str) -> Option<State> {
    let is_spaced = |at: usize| tail[..at].ends_with([' ', '*', '_', '<', '-']);
    let mut end = tail.len();
    tail.rmatch_indices(['[', '(', '-', '【', '（', '—', '–', '←', '⬅', '👈']).find_map(
        |(at, opener)| {
            let start = at + opener.len();
            let is_hyphen = opener == "-" && !tail[start..].starts_with(' ');
            if is_hyphen || opener.is_ascii() && !is_spaced(at) {
                return None;
            }
            let tag = &tail[start..std::mem::replace(&mut end, at)];
            only_state(tag).or_else(|| pointer(tag))
        },
    )
}
