//! Which lines of a tool's output tell the most. Lines are only ever chosen, never reworded.

use std::collections::HashSet;

use planpin_base::text;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::error_line::names_error;
use super::result_line;

/// A longer line is cut, unless it is prose.
const MAX_LINE_UNITS: usize = 180;
const MAX_PROSE_UNITS: usize = 400;
/// Output of up to this many lines is told by all of them.
const FEW_LINES: usize = 5;
/// Shorter words, such as `a.b`, are too common to say what a line is about.
const MIN_NAME_BYTES: usize = 6;

const MODIFIERS: &[&str] = &[
    "pub",
    "pub(crate)",
    "pub(super)",
    "export",
    "default",
    "async",
    "public",
    "private",
    "protected",
    "static",
    "abstract",
];
const DEFINERS: &[&str] = &[
    "fn",
    "func",
    "fun",
    "def",
    "function",
    "class",
    "struct",
    "enum",
    "trait",
    "impl",
    "interface",
    "type",
    "module",
    "#",
    "##",
    "###",
];

/// What a call's output is, which decides what in it is telling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// The text of a file.
    File,
    /// The lines that an edit added and removed.
    Change,
    Matches,
    /// What another agent reported.
    Report,
    #[default]
    #[serde(other)]
    Log,
}

/// The identifiers and file names that some text has shown.
#[derive(Default)]
pub struct Names(HashSet<u64>);

impl Names {
    pub fn add(&mut self, text: &str) {
        self.0.extend(names(text));
    }

    /// How many of the names in `line` are not here.
    pub fn missing(&self, line: &str) -> usize {
        names(line).filter(|name| !self.0.contains(name)).count()
    }
}

/// Whether the line at `index` of `count` is one that says what the output was: an error or a
/// result, a definition or a heading, or one of the first matches.
pub fn is_key(content: Content, line: &str, index: usize, count: usize) -> bool {
    count <= FEW_LINES
        || match content {
            Content::File => defines(line),
            Content::Change => match line.strip_prefix('+') {
                Some(added) => index < FEW_LINES || defines(added.trim_start()),
                None => index < 2 && line.starts_with('-'),
            },
            Content::Matches => index < 3 || defines(after_location(line)),
            Content::Report => true,
            Content::Log => {
                index == 0
                    || index + 2 >= count
                    || names_error(line)
                    || result_line::verdict_of(line).is_some()
            }
        }
}

/// The telling lines of `output` within `max` bytes, in order: its key lines, and then those that
/// name something that no chosen line does.
pub(super) fn excerpt(content: Content, output: &str, max: usize) -> String {
    let longest = if content == Content::Report { MAX_PROSE_UNITS } else { MAX_LINE_UNITS };
    let lines: Vec<_> = output.lines().map(str::trim).filter(|it| says_something(it)).collect();
    let mut chosen = vec![false; lines.len()];
    let mut names = Names::default();
    let mut used = 0;
    // A program prints its result last, so the end of a log is chosen first.
    let ending = if content == Content::Log { lines.len().saturating_sub(FEW_LINES) } else { 0 };
    for wants_key in [true, false] {
        for index in (ending..lines.len()).chain(0..ending) {
            let line = text::prefix(lines[index], longest);
            if used + line.len() > max {
                break;
            }
            let is_wanted = !chosen[index]
                && if wants_key {
                    is_key(content, line, index, lines.len())
                } else {
                    names.missing(line) > 0
                };
            if is_wanted {
                chosen[index] = true;
                used += line.len() + 1;
                names.add(line);
            }
        }
    }
    let kept = lines.iter().zip(chosen).filter(|(_, is_chosen)| *is_chosen);
    kept.map(|(line, _)| text::line(line, longest)).collect::<Vec<_>>().join("\n")
}

fn says_something(line: &str) -> bool {
    line.chars().any(char::is_alphanumeric)
}

fn defines(line: &str) -> bool {
    let mut words = line.split(' ');
    let Some(first) = words.next() else { return false };
    DEFINERS.contains(&first) || (MODIFIERS.contains(&first) && words.next().is_some())
}

/// A match without the `path:12:` before it.
fn after_location(line: &str) -> &str {
    let location = line.split([' ', '\t']).next().unwrap_or_default();
    line[location.rfind(':').map_or(0, |colon| colon + 1)..].trim_start()
}

/// A hash of each word that is spelled like an identifier or a file name, and not like prose.
fn names(text: &str) -> impl Iterator<Item = u64> {
    let is_break =
        |byte: &u8| !(byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-'));
    let words = text.as_bytes().split(is_break).filter(|word| word.len() >= MIN_NAME_BYTES);
    words.filter_map(|word| {
        let start = word.iter().position(u8::is_ascii_alphabetic)?;
        let end = word.iter().rposition(u8::is_ascii_alphanumeric)?;
        let word = &word[start..=end];
        let is_joined = word.array_windows().any(|[a, b]| {
            matches!(a, b'_' | b'.') || (a.is_ascii_lowercase() && b.is_ascii_uppercase())
        });
        is_joined.then(|| xxh3_64(word))
    })
}
