//! Reads the name that a heading or a line gives to what follows it.

use super::State;
use super::words::{self, Meaning, Term, Topic};

/// A colon further into a line than this ends a clause, not a label.
const MAX_LABEL_BYTES: usize = 72;
/// Enough for markup, a word such as "Meilenstein" and a number.
const MAX_NUMBERING_BYTES: usize = 32;
/// A shorter line, such as "Phase 1 set up the store", is a name typed without a colon.
const MIN_SENTENCE_WORDS: usize = 7;

/// A line of the form `name: value`.
pub struct Label<'a> {
    pub name: &'a str,
    /// Always a suffix of the line.
    pub value: &'a str,
}

/// How a step is numbered: "Phase 2b" has the word "phase" and the id "2b".
#[derive(PartialEq, Eq, Hash)]
pub struct Numbering {
    /// Empty for a bare number.
    pub word: String,
    pub id: String,
}

/// Splits `Name: value`, `**Name:** value` or `**Name** value`.
pub fn split(text: &str) -> Option<Label<'_>> {
    let head = &text[..text.floor_char_boundary(MAX_LABEL_BYTES)];
    let head = &head[..memchr::memchr(b'\n', head.as_bytes()).unwrap_or(head.len())];
    // The wide colon is found by its first byte. A colon in a URL, a path or a time is not one.
    let colon = memchr::memchr2_iter(b':', 0xEF, head.as_bytes()).find_map(|at| {
        match &text.as_bytes()[at..] {
            [b':', b'/' | b':' | b'\\', ..] => None,
            [b':', b'0'..=b'9', ..] if topic(&text[..at]).is_none() => None,
            [b':', ..] => Some((at, ":")),
            _ => text[at..].starts_with('：').then_some((at, "：")),
        }
    });
    let bold = head
        .strip_prefix("**")
        .and_then(|rest| rest.as_bytes().windows(2).position(|pair| pair == b"**"));
    let bold = bold.map(|at| (at + 2, "**"));
    let (at, separator) = colon.into_iter().chain(bold).min()?;
    let (name, mut value) = (&text[..at], &text[at + separator.len()..]);
    if separator == "**" {
        let trimmed = value.trim_start_matches(' ');
        let rest = trimmed.strip_prefix([':', '：', '—', '–', '-', '→']);
        value = rest.or(Some(value).filter(|_| trimmed.is_empty() || trimmed.starts_with('\n')))?;
    } else if name.contains(['*', '_']) {
        value = value.trim_start_matches(['*', '_']);
    }
    (name.matches('`').count() % 2 == 0).then(|| Label { name, value: value.trim_start() })
}

/// What `name` introduces, if it is mostly a known phrase.
pub fn topic(name: &str) -> Option<Topic> {
    let (head, remark) = split_remark(name);
    let folded = words::fold(head);
    let all: Vec<Term> = words::terms(&folded).collect();
    if phase_numbering(&all).is_some() {
        // "Phase 2 decisions" is about a phase, but is not one.
        let about = all
            .get(2)
            .filter(|_| all.len() == 3 && !head.contains(['.', '-']))
            .and_then(Term::topic);
        return about.filter(|topic| topic.is_binding()).or(Some(Topic::Phase));
    }
    let terms = &all[all.iter().take_while(|term| is_ordinal(term.text)).count()..];
    if let [Term { meaning: Some(Meaning::State(state)), .. }, rest @ ..] = terms
        && rest.iter().all(|term| matches!(term.topic(), Some(Topic::Steps | Topic::Phase)))
    {
        return Some(Topic::Bucket(*state));
    }
    let topic = best_topic(terms)?;
    if topic == Topic::Decisions && terms.last()?.state() == Some(State::Open) {
        return Some(Topic::Questions);
    }
    let is_later = || words::terms(&words::fold(name)).any(|it| it.topic() == Some(Topic::Later));
    let postponed = topic == Topic::Next && (terms.len() > 1 || !remark.is_empty()) && is_later();
    Some(if postponed { Topic::Later } else { topic })
}

/// Whether `name` opens with a word for the goal, as "Goal and constraints" does.
pub fn opens_with_goal(name: &str) -> bool {
    let folded = words::fold(name);
    let first = words::terms(&folded).find(|term| !is_ordinal(term.text));
    first.is_some_and(|term| term.topic() == Some(Topic::Goal))
}

/// Like [`topic`], for a label within the text, where "Build status" is not the plan's status.
pub fn topic_of_field(name: &str) -> Option<Topic> {
    topic(name).filter(|&topic| topic != Topic::Status || is_plain(name))
}

/// Whether every word of `name` is known, so that none narrows it to one part of the work.
pub fn is_plain(name: &str) -> bool {
    let folded = words::fold(split_remark(name).0);
    words::terms(&folded).all(|term| term.meaning.is_some())
}

/// The number that `text` opens with.
pub fn numbering(text: &str) -> Option<Numbering> {
    let folded = words::fold(&text[..text.floor_char_boundary(MAX_NUMBERING_BYTES)]);
    let terms: Vec<Term> = words::terms(&folded).take(4).collect();
    numbering_of(&terms)
}

/// The number that `terms` open with.
pub fn numbering_of(terms: &[Term]) -> Option<Numbering> {
    let bare = terms.first().map(|term| ("", term.text)).filter(|(_, id)| is_ordinal(id));
    let (word, id) = phase_numbering(terms).or(bare)?;
    Some(Numbering { word: word.into(), id: id.trim_start_matches('0').into() })
}

/// Whether `text` runs on from its number, as "Phase 6 is the only one left" does.
pub fn is_sentence(text: &str) -> bool {
    let words: Vec<&str> = text.split_whitespace().take(MIN_SENTENCE_WORDS).collect();
    words.len() == MIN_SENTENCE_WORDS
        && words[1].ends_with(|c: char| c.is_ascii_digit())
        && words[2].starts_with(char::is_lowercase)
}

/// Whether `text` is a template's blank, or says only that there is nothing to say.
pub fn is_placeholder(text: &str) -> bool {
    let bare = text.trim_start_matches(|c: char| c.is_ascii_digit() || " .*_|".contains(c));
    let bare = bare.trim_end_matches([' ', '.', '*', '_', '|']);
    let is_wrapped = |(open, close): (char, char)| {
        let inner = bare.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inner.is_some_and(|inner| !inner.contains(close))
    };
    let is_filler = |term: Term| term.meaning == Some(Meaning::Nothing) || term.text == "yet";
    [('[', ']'), ('<', '>'), ('{', '}')].into_iter().any(is_wrapped)
        || !text.contains(char::is_alphanumeric)
        || text.len() < MAX_LABEL_BYTES && words::terms(&words::fold(text)).all(is_filler)
}

/// Separates "Decisions" from "(agreed on Monday)".
fn split_remark(name: &str) -> (&str, &str) {
    let first_letter = name.find(char::is_alphabetic).unwrap_or(0);
    let rest = &name[first_letter..];
    let at = rest.find(['(', '（', '—', '–']).or_else(|| rest.find(" - "));
    name.split_at(at.map_or(name.len(), |at| first_letter + at))
}

fn best_topic(terms: &[Term]) -> Option<Topic> {
    // Two Chinese characters carry about as much as one word.
    let halves = |term: &Term| match term.meaning {
        None if term.text.starts_with(words::is_wide) => 1,
        _ => 2,
    };
    let other_words = terms.iter().map(halves).sum::<usize>().saturating_sub(2) / 2;
    let last = terms.len().checked_sub(1)?;
    let candidates = terms.iter().enumerate().filter_map(|(at, term)| {
        let topic = term.topic()?;
        let (rank, fits) = match topic {
            Topic::ReadFirst | Topic::Legend => (0, other_words <= 5),
            Topic::Questions if term.text.contains(' ') => (0, other_words <= 3),
            // "Update the firewall rules" is a step, and "Business rules" is not.
            Topic::Constraints if at > 0 => {
                (1, other_words <= 1 + usize::from(term.text.len() > 6))
            }
            _ if topic.is_binding() => {
                // "Decision engine" and "Rule parser" name things to build.
                let modifies = matches!(term.text, "decision" | "rule" | "constraint")
                    && terms.get(at + 1).is_some_and(|next| next.meaning.is_none());
                (1, !modifies && other_words <= if at == 0 || at == last { 6 } else { 4 })
            }
            Topic::Next | Topic::Current => {
                let is_phrase = term.text.contains(' ') || term.text.starts_with(words::is_wide);
                let ends_known = terms[last].meaning.is_some();
                let is_short = term.text.chars().count() == 1;
                let fits = other_words <= 2 && !is_short && (is_phrase || ends_known);
                (2, at == 0 && (last == 0 || fits))
            }
            Topic::Later | Topic::Checks => (3, other_words <= 2),
            Topic::Steps | Topic::Phase => (4, other_words <= 2 && (at == 0 || at == last)),
            Topic::Goal | Topic::Status => (5, other_words <= 1 || other_words == 2 && at == last),
            Topic::Overview => (6, other_words <= 1),
            _ => (6, other_words <= 2),
        };
        fits.then_some((rank, if topic == Topic::Phase { Topic::Steps } else { topic }))
    });
    candidates.min_by_key(|&(rank, _)| rank).map(|(_, topic)| topic)
}

/// The word and id in "Phase 2", "3. Step B", "第一阶段" or "1단계".
fn phase_numbering<'a>(terms: &[Term<'a>]) -> Option<(&'a str, &'a str)> {
    let at = terms.iter().take(3).position(|term| term.topic() == Some(Topic::Phase))?;
    let (before, word) = (&terms[..at], terms[at].text);
    if !before.iter().all(|term| term.text == "第" || is_ordinal(term.text)) {
        return None;
    }
    let is_id = |id: &&str| {
        let is_letter = id.len() == 1;
        is_ordinal(id) || is_letter || id.bytes().all(|byte| matches!(byte, b'i' | b'v' | b'x'))
    };
    let after = terms.get(at + 1).map(|term| term.text).filter(is_id);
    let leading = before.last().map(|term| term.text).filter(|_| word.starts_with(words::is_wide));
    Some((word, after.or(leading)?))
}

/// Whether `word` is like "2", "4.1", "4b", "t018" or "三". A year is not.
fn is_ordinal(word: &str) -> bool {
    let digits = word.strip_prefix(|c: char| c.is_ascii_alphabetic() && c != 'v').unwrap_or(word);
    let count = digits.bytes().take_while(u8::is_ascii_digit).count();
    (1..=3).contains(&count) && word.len() <= 8
        || word.starts_with(['一', '二', '三', '四', '五', '六', '七', '八', '九', '十'])
}
