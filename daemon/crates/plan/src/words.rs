//! Looks words up in `vocabulary.txt`, whatever their case, accents and punctuation.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::State;

/// A name or a status is told by its opening words, so longer text is not looked at.
const MAX_FOLDED_BYTES: usize = 96;

/// What a heading or a label introduces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Goal,
    /// Stands in for a goal where there is none.
    Overview,
    Decisions,
    Constraints,
    /// Non-goals and rejected options.
    Exclusions,
    Approach,
    /// Open questions, risks and other lists that are neither work nor decisions.
    Questions,
    Next,
    Current,
    Status,
    /// How things stood before the work, where a tick means "exists" and not "done".
    Baseline,
    ReadFirst,
    Steps,
    /// Acceptance criteria, which follow the work.
    Checks,
    Later,
    Legend,
    /// One numbered unit of work, such as "Phase 2".
    Phase,
    /// A list of the steps in one state, such as "Done".
    Bucket(State),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Topic(Topic),
    State(State),
    Reason,
    /// A word that may come before a step's name, as in "start with step 2".
    LeadIn,
    /// A word that puts "done" off, as in "to be done" and "code done, needs tests".
    Owed,
    All,
    Nothing,
}

/// A known phrase, or one unknown word.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    pub text: &'a str,
    pub meaning: Option<Meaning>,
}

/// How firmly a phrase in running text marks a decision, the firmest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cue {
    Ruling,
    Caution,
    Hint,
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
    let mut folded = String::with_capacity(MAX_FOLDED_BYTES + 8);
    let head = composed(&text[..text.floor_char_boundary(3 * MAX_FOLDED_BYTES)]);
    let mut characters = head.chars().peekable();
    let (mut gap, mut was_wide) = (false, false);
    while let Some(character) = characters.next().filter(|_| folded.len() < MAX_FOLDED_BYTES) {
        // A dot inside a word stays, which keeps "Next.js" and "2.1" whole.
        let joins =
            character == '.' && !gap && characters.peek().is_some_and(char::is_ascii_alphanumeric);
        if character.is_ascii_alphanumeric() && !gap && !was_wide {
            folded.push(character.to_ascii_lowercase());
            continue;
        } else if matches!(character, '\'' | '’' | '\u{300}'..='\u{36F}') {
            continue;
        } else if !joins && !is_wide(character) && !character.is_alphanumeric() {
            gap = true;
            continue;
        }
        let wide = is_wide(character);
        if !folded.is_empty() && (wide != was_wide || gap && !wide) {
            folded.push(' ');
        }
        match character.is_ascii() || wide {
            true => folded.push(character.to_ascii_lowercase()),
            false => folded.extend(character.to_lowercase().map(without_accent)),
        }
        (gap, was_wide) = (false, wide);
    }
    folded
}

/// Splits the result of [`fold`] into terms, taking the longest known phrase at each point.
pub fn terms(folded: &str) -> impl Iterator<Item = Term<'_>> {
    let mut rest = folded;
    std::iter::from_fn(move || {
        let word = first_word(rest)?;
        let is_whole = |phrase: &str| {
            let after = rest.strip_prefix(phrase);
            after.is_some_and(|after| after.chars().next().is_none_or(|c| c == ' ' || is_wide(c)))
        };
        let candidates = INDEX.phrases.get(word).into_iter().flatten();
        let known = candidates.filter(|(phrase, _)| is_whole(phrase)).max_by_key(|it| it.0.len());
        let (text, after) = rest.split_at(known.map_or(word.len(), |it| it.0.len()));
        rest = after.trim_start();
        Some(Term { text, meaning: known.map(|it| it.1) })
    })
}

/// Whether `name` means "status" at the head of a column, though not as a heading or a label.
pub fn is_state_column(name: &str) -> bool {
    INDEX.state_columns.contains(&fold(name).as_str())
}

/// Each cue in `text`, with its offset.
pub fn cues(text: &str) -> impl Iterator<Item = (Cue, usize)> {
    let (index, bytes) = (&*INDEX, text.as_bytes());
    bytes.windows(3).enumerate().filter_map(move |(at, start)| {
        let group = usize::from(index.cue_starts[slot(start)]).checked_sub(1)?;
        if at > 0 && start[0].is_ascii() && bytes[at - 1].is_ascii_alphanumeric() {
            return None;
        }
        let is_here = |phrase: &str| {
            let here = bytes.get(at..at + phrase.len());
            here.is_some_and(|here| here.eq_ignore_ascii_case(phrase.as_bytes()))
        };
        let found = index.cues[group].iter().filter(|(phrase, _)| is_here(phrase));
        found.map(|&(_, cue)| (cue, at)).min()
    })
}

/// Whether `character` is Chinese, Japanese or Korean, where spaces do not mark off words.
pub fn is_wide(character: char) -> bool {
    let is_kana = matches!(character, '\u{3040}'..='\u{30FA}' | 'ー');
    is_kana || matches!(character, '\u{3400}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// The row of the vocabulary whose words have a meaning only at the head of a column.
const STATE_COLUMN: &str = "state-column";
/// Large enough that few places in a text share a slot with a cue by chance.
const CUE_SLOTS: usize = 1 << 15;

struct Index {
    /// Phrases by their first word.
    phrases: HashMap<&'static str, Vec<(&'static str, Meaning)>>,
    state_columns: Vec<&'static str>,
    /// Cues in groups that share a slot.
    cues: Vec<Vec<(&'static str, Cue)>>,
    /// Cues are sought in the whole plan, so their first three bytes rule out most places.
    /// Each slot holds the number of its group, counted from 1, or 0 for none.
    cue_starts: Box<[u16; CUE_SLOTS]>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let phrases = HashMap::with_capacity(1_024);
    let mut index = Index {
        phrases,
        state_columns: Vec::new(),
        cues: Vec::new(),
        cue_starts: Box::new([0; CUE_SLOTS]),
    };
    for (name, phrases) in rows() {
        if let Some(meaning) = meaning_named(name) {
            for phrase in phrases {
                let word = first_word(phrase).unwrap_or(phrase);
                index.phrases.entry(word).or_default().push((phrase, meaning));
            }
        } else if name == STATE_COLUMN {
            index.state_columns.extend(phrases);
        } else if let Some(cue) = cue_named(name) {
            for phrase in phrases {
                let group = &mut index.cue_starts[slot(phrase.as_bytes())];
                if *group == 0 {
                    index.cues.push(Vec::new());
                    *group = index.cues.len() as u16;
                }
                index.cues[usize::from(*group) - 1].push((phrase, cue));
            }
        }
    }
    index
});

fn rows() -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    let lines = include_str!("vocabulary.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(':'));
    rows.map(|(name, phrases)| (name, phrases.split(',').map(str::trim_ascii_start)))
}

fn meaning_named(name: &str) -> Option<Meaning> {
    Some(match name {
        "goal" => Meaning::Topic(Topic::Goal),
        "overview" => Meaning::Topic(Topic::Overview),
        "decisions" => Meaning::Topic(Topic::Decisions),
        "constraints" => Meaning::Topic(Topic::Constraints),
        "exclusions" => Meaning::Topic(Topic::Exclusions),
        "approach" => Meaning::Topic(Topic::Approach),
        "questions" => Meaning::Topic(Topic::Questions),
        "next" => Meaning::Topic(Topic::Next),
        "current" => Meaning::Topic(Topic::Current),
        "status" => Meaning::Topic(Topic::Status),
        "baseline" => Meaning::Topic(Topic::Baseline),
        "read-first" => Meaning::Topic(Topic::ReadFirst),
        "steps" => Meaning::Topic(Topic::Steps),
        "checks" => Meaning::Topic(Topic::Checks),
        "later" => Meaning::Topic(Topic::Later),
        "legend" => Meaning::Topic(Topic::Legend),
        "phase" => Meaning::Topic(Topic::Phase),
        "done" => Meaning::State(State::Done),
        "active" => Meaning::State(State::Active),
        "open" => Meaning::State(State::Open),
        "blocked" => Meaning::State(State::Blocked),
        "skipped" => Meaning::State(State::Skipped),
        "reason" => Meaning::Reason,
        "lead-in" => Meaning::LeadIn,
        "owed" => Meaning::Owed,
        "all" => Meaning::All,
        "nothing" => Meaning::Nothing,
        _ => return None,
    })
}

fn cue_named(name: &str) -> Option<Cue> {
    match name {
        "ruling" => Some(Cue::Ruling),
        "hint" => Some(Cue::Hint),
        "caution" => Some(Cue::Caution),
        _ => None,
    }
}

fn slot(start: &[u8]) -> usize {
    let key = u32::from_le_bytes([start[0], start[1], start[2], 0]) | 0x0020_2020;
    (key.wrapping_mul(0x9E37_79B1) >> (32 - CUE_SLOTS.ilog2())) as usize
}

/// `text` with accents joined to their letters, and full-width letters and digits made plain.
fn composed(text: &str) -> Cow<'_, str> {
    // Normalising is slow, and these are the only characters that it would help with.
    let is_apart = |c: char| {
        matches!(c, '\u{300}'..='\u{36F}' | '\u{1100}'..='\u{11FF}' | '\u{3099}' | '\u{309A}')
            || matches!(c, '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ')
    };
    match !text.is_ascii() && text.contains(is_apart) {
        true => text.nfkc().collect::<String>().into(),
        false => text.into(),
    }
}

fn first_word(folded: &str) -> Option<&str> {
    let first = folded.chars().next()?;
    let end = match is_wide(first) {
        true => first.len_utf8(),
        false => folded.bytes().position(|byte| byte == b' ').unwrap_or(folded.len()),
    };
    Some(&folded[..end])
}

fn without_accent(character: char) -> char {
    match character {
        'à'..='å' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        'ё' => 'е',
        _ => character,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_in_the_vocabulary_is_found_with_its_own_meaning() {
        for (name, phrases) in rows() {
            for phrase in phrases {
                if let Some(expected) = cue_named(name) {
                    assert_eq!(cues(phrase).next(), Some((expected, 0)), "{phrase}");
                    continue;
                } else if name == STATE_COLUMN {
                    assert!(is_state_column(phrase), "{phrase}");
                    continue;
                }
                let folded = fold(phrase);
                let found: Vec<_> = terms(&folded).map(|term| (term.text, term.meaning)).collect();
                assert_eq!(found, [(phrase, Some(meaning_named(name).expect(name)))]);
            }
        }
    }

    #[test]
    fn folding_drops_case_accents_and_markup() {
        assert_eq!(fold("**Próximos  PASOS** (Next.js 2.1)"), "proximos pasos next.js 2.1");
        assert_eq!(fold("다음 단계2: API설계"), "다음단계 2 api 설계");
    }
}
