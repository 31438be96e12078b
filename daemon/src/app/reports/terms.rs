//! The words that `recall` looks for, and how well a text matches them.

use planpin_base::text;
use regex::bytes::{Regex, RegexBuilder};

/// A longer query is a paste.
const MAX_QUERY_BYTES: usize = 1_000;
const MAX_WORDS: usize = 32;
/// A word of up to this many letters must start a word of the text, or it would be in most texts.
const SHORT_WORD: usize = 3;
const EXCERPT_UNITS: usize = 400;
const LEAD_IN_BYTES: usize = 120;

pub struct Terms(Vec<Term>);

struct Term {
    word: String,
    pattern: Regex,
}

/// Which of the words a text has, one bit for each.
#[derive(Clone, Copy)]
pub struct Found(u32);

/// A weight for each word, which is higher the fewer texts have it.
pub struct Rarity(Vec<u64>);

impl Terms {
    /// The error is for the user.
    pub fn new(query: &str) -> Result<Self, String> {
        let count = query.split_whitespace().count();
        if !(1..=MAX_WORDS).contains(&count) || query.len() > MAX_QUERY_BYTES {
            let limit = text::thousands(MAX_QUERY_BYTES as u64);
            return Err(format!(
                "give some words to look for: at most {MAX_WORDS}, in {limit} bytes"
            ));
        }
        query.split_whitespace().map(Term::new).collect::<Result<_, _>>().map(Self)
    }

    pub fn count(&self) -> u32 {
        self.0.len() as u32
    }

    /// The most words that any text in a file could have. JSON spells quotes and backslashes
    /// otherwise, so a word with one is taken to be there.
    pub fn most_in(&self, file: &[u8]) -> u32 {
        let terms = self.0.iter();
        terms.filter(|it| it.word.contains(['"', '\\']) || it.pattern.is_match(file)).count() as u32
    }

    pub fn found_in(&self, text: &str) -> Found {
        let mut bits = 0;
        for (index, term) in self.0.iter().enumerate() {
            if term.start_in(text).is_some() {
                bits |= 1 << index;
            }
        }
        Found(bits)
    }

    pub fn lacking(&self, found: Found) -> Vec<String> {
        let lacking = self.0.iter().enumerate().filter(|(index, _)| !found.has(*index));
        lacking.map(|(_, term)| term.word.clone()).collect()
    }

    pub fn rarity(&self, all: impl Iterator<Item = Found> + Clone) -> Rarity {
        let texts_with =
            (0..self.0.len()).map(|index| all.clone().filter(|it| it.has(index)).count());
        // Of two words that are as rare, the longer says more.
        let weights = texts_with
            .zip(&self.0)
            .map(|(texts, term)| term.word.len() as u64 * 1_000_000 / texts.max(1) as u64);
        Rarity(weights.collect())
    }

    /// The text around its rarest word.
    pub fn excerpt(&self, text: &str, rarity: &Rarity) -> String {
        let starts = self
            .0
            .iter()
            .zip(&rarity.0)
            .filter_map(|(term, weight)| Some((weight, term.start_in(text)?)));
        let start = starts.max().map_or(0, |(_, start)| start);
        if text.len() <= EXCERPT_UNITS || start <= LEAD_IN_BYTES {
            return text::line(text, EXCERPT_UNITS);
        }
        let from = text.floor_char_boundary(start - LEAD_IN_BYTES);
        format!("…{}", text::line(&text[from..], EXCERPT_UNITS))
    }
}

impl Term {
    fn new(typed: &str) -> Result<Self, String> {
        let word = match typed.trim_end_matches(['?', '!', ',']) {
            "" => typed,
            bare => bare,
        };
        let pattern = RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build();
        Ok(Self { word: word.to_owned(), pattern: pattern.map_err(|error| error.to_string())? })
    }

    fn start_in(&self, text: &str) -> Option<usize> {
        let is_short =
            self.word.len() <= SHORT_WORD && self.word.bytes().all(|it| it.is_ascii_alphabetic());
        let mut starts = self.pattern.find_iter(text.as_bytes()).map(|found| found.start());
        starts
            .find(|&start| !is_short || !text[..start].ends_with(|c: char| c.is_ascii_alphabetic()))
    }
}

impl Found {
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    fn has(self, index: usize) -> bool {
        self.0 & (1 << index) != 0
    }
}

impl Rarity {
    pub fn of(&self, found: Found) -> u64 {
        self.0
            .iter()
            .enumerate()
            .filter(|(index, _)| found.has(*index))
            .map(|(_, weight)| weight)
            .sum()
    }
}
