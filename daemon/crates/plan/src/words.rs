//! Looks words up in `vocabulary.txt`, whatever their case, accents and punctuation.

use std::collections::HashMap;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use unicode_normalization::UnicodeNormalization;

use crate::types::State;

/// A name or a status is told by its opening words, so longer text is not looked at.
const MAX_FOLDED_BYTES: usize = 128;
/// The row of the vocabulary that is sought in running text.
const CUE_ROW: &str = "cue";

/// What a heading or a label introduces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Goal,
    Decisions,
    Constraints,
    /// Non-goals and rejected options.
    Exclusions,
    /// Questions, risks, prerequisites and other lists that are neither work nor decisions.
    Aside,
    Next,
    /// "Next steps", which as often means "after this plan".
    NextList,
    Status,
    ReadFirst,
    Steps,
    /// Acceptance criteria, which follow the work.
    Checks,
    /// A backlog or a legend, whose boxes are never this plan's steps.
    NotWork,
    /// One numbered unit of work, such as "Phase 2".
    Phase,
    /// A list of the steps in one state, such as "Done".
    Bucket(State),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Topic(Topic),
    State(State),
    /// A word that leaves a name's meaning as it is, such as "main" in "main goal".
    Filler,
    Nothing,
}

/// A known phrase, or one unknown word.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    pub text: &'a str,
    pub meaning: Option<Meaning>,
}

impl Topic {
    /// Whether what falls under it has been settled, and binds the work.
    pub fn is_binding(self) -> bool {
        matches!(self, Self::Decisions | Self::Constraints | Self::Exclusions)
    }
}

impl Term<'_> {
    pub fn topic(&self) -> Option<Topic> {
        match self.meaning {
            Some(Meaning::Topic(topic)) => Some(topic),
            _ => None,
        }
    }

    pub fn state(&self) -> Option<State> {
        match self.meaning {
            Some(Meaning::State(state)) => Some(state),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// The start of `text` in the form that the vocabulary is written in.
pub fn fold(text: &str) -> String {
    let head = &text[..text.floor_char_boundary(MAX_FOLDED_BYTES)];
    let plain: String = if head.is_ascii() {
        head.to_ascii_lowercase()
    } else {
        let bare =
            head.nfkd().filter(|c| !matches!(c, '\u{300}'..='\u{305}' | '\u{307}'..='\u{36F}'));
        bare.nfc().flat_map(char::to_lowercase).collect()
    };
    let mut folded = String::with_capacity(plain.len());
    let mut characters = plain.chars().filter(|c| !matches!(c, '\'' | '’')).peekable();
    let mut after_gap = false;
    let mut after_wide = false;
    while let Some(character) = characters.next() {
        // A dot inside a word stays, which keeps "Next.js" and "2.1" whole.
        let joins = character == '.'
            && !after_gap
            && characters.peek().is_some_and(char::is_ascii_alphanumeric);
        if !joins && !character.is_alphanumeric() {
            after_gap = true;
            continue;
        }
        let wide = is_wide(character);
        if !folded.is_empty() && (wide != after_wide || after_gap && !wide) {
            folded.push(' ');
        }
        folded.push(character);
        after_gap = false;
        after_wide = wide;
    }
    folded
}

/// Splits the result of [`fold`] into terms, taking the longest known phrase at each point.
pub fn terms(folded: &str) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    let mut rest = folded;
    while let Some(word) = first_word(rest) {
        let known = PHRASES.get(word).into_iter().flatten();
        let longest = known.filter(|it| opens_with(rest, it.text)).max_by_key(|it| it.text.len());
        let term = longest.copied().unwrap_or(Term { text: word, meaning: None });
        rest = rest[term.text.len()..].trim_start();
        terms.push(term);
    }
    terms
}

/// How many phrases in `text` suggest that it rules something in or out.
pub fn count_cues(text: &str) -> usize {
    let bytes = text.as_bytes();
    let starts = CUES.find_iter(text).map(|found| found.start());
    starts
        .filter(|&at| at == 0 || !bytes[at].is_ascii() || !bytes[at - 1].is_ascii_alphabetic())
        .count()
}

/// Whether `character` is Chinese, Japanese or Korean, where spaces do not mark off words.
pub fn is_wide(character: char) -> bool {
    let is_kana = matches!(character, '\u{3040}'..='\u{30FA}' | 'ー');
    is_kana || matches!(character, '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// The known phrases, by their first word.
static PHRASES: LazyLock<HashMap<&str, Vec<Term>>> = LazyLock::new(|| {
    let mut phrases: HashMap<&str, Vec<Term>> = HashMap::with_capacity(1_024);
    for (row, text) in entries().filter(|(row, _)| *row != CUE_ROW) {
        let word = first_word(text).unwrap_or(text);
        phrases.entry(word).or_default().push(Term { text, meaning: meaning_named(row) });
    }
    phrases
});

static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let cues = entries().filter(|(row, _)| *row == CUE_ROW).map(|(_, text)| text);
    let built = AhoCorasick::builder().ascii_case_insensitive(true).build(cues);
    built.expect("the vocabulary is small")
});

/// Each phrase of the vocabulary, after the name of its row.
fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("vocabulary.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(':'));
    rows.flat_map(|(row, phrases)| phrases.split(',').map(move |it| (row, it.trim_ascii_start())))
}

fn meaning_named(row: &str) -> Option<Meaning> {
    Some(match row {
        "goal" => Meaning::Topic(Topic::Goal),
        "decisions" => Meaning::Topic(Topic::Decisions),
        "constraints" => Meaning::Topic(Topic::Constraints),
        "exclusions" => Meaning::Topic(Topic::Exclusions),
        "aside" => Meaning::Topic(Topic::Aside),
        "next" => Meaning::Topic(Topic::Next),
        "next-list" => Meaning::Topic(Topic::NextList),
        "status" => Meaning::Topic(Topic::Status),
        "read-first" => Meaning::Topic(Topic::ReadFirst),
        "steps" => Meaning::Topic(Topic::Steps),
        "checks" => Meaning::Topic(Topic::Checks),
        "not-work" => Meaning::Topic(Topic::NotWork),
        "phase" => Meaning::Topic(Topic::Phase),
        "done" => Meaning::State(State::Done),
        "active" => Meaning::State(State::Active),
        "open" => Meaning::State(State::Open),
        "blocked" => Meaning::State(State::Blocked),
        "skipped" => Meaning::State(State::Skipped),
        "filler" => Meaning::Filler,
        "nothing" => Meaning::Nothing,
        _ => return None,
    })
}

fn opens_with(folded: &str, phrase: &str) -> bool {
    let after = folded.strip_prefix(phrase);
    after.is_some_and(|after| after.chars().next().is_none_or(|c| c == ' ' || is_wide(c)))
}

fn first_word(folded: &str) -> Option<&str> {
    let first = folded.chars().next()?;
    if is_wide(first) { Some(&folded[..first.len_utf8()]) } else { folded.split(' ').next() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_in_the_vocabulary_is_found_with_its_own_meaning() {
        for (row, phrase) in entries() {
            if row == CUE_ROW {
                assert!(count_cues(phrase) > 0, "{phrase}");
                continue;
            }
            let folded = fold(phrase);
            let found: Vec<_> = terms(&folded).iter().map(|it| (it.text, it.meaning)).collect();
            assert_eq!(found, [(phrase, Some(meaning_named(row).expect(row)))]);
        }
    }
}
