//! Finds the files that a plan asks to have read before the current work.

use crate::blocks::Kind;
use crate::document::Document;
use crate::marks;
use crate::words::Topic;

/// Nobody reads more files than this first, and each one named costs room in the brief.
const MAX_PATHS: usize = 64;

/// The paths under "Read first" that apply to the whole plan or to the step at node `current`.
pub fn read_first(document: &Document, current: Option<usize>) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for label in document.with_topic(Topic::ReadFirst) {
        if is_for_another_step(document, label, current) {
            continue;
        }
        let below = document.descendants(label).take_while(|&at| !document.nodes[at].is_heading());
        let entries = below.filter(|&at| is_entry(document, at)).map(|at| document.text(at));
        for path in document.value(label).into_iter().chain(entries).flat_map(paths_in) {
            if paths.len() < MAX_PATHS && !paths.iter().any(|known| known == path) {
                paths.push(path.into());
            }
        }
    }
    paths
}

fn is_for_another_step(document: &Document, label: usize, current: Option<usize>) -> bool {
    document.ancestors(label).any(|above| {
        let node = &document.nodes[above];
        let is_current = current.is_some_and(|current| (above..node.end).contains(&current));
        (node.topic == Some(Topic::Phase) || node.is_item()) && !is_current
    })
}

/// A box in the list is the first step after it, unless it opens with a file.
fn is_entry(document: &Document, at: usize) -> bool {
    let is_step = marks::checkbox(document.text(at))
        .is_some_and(|(_, rest)| !rest.starts_with(['`', '[']) && rest.contains(' '));
    document.nodes[at].kind != Kind::TableHead && !is_step
}

/// The paths in `text`: link targets, code spans and bare words that look like one.
fn paths_in(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let quoted = link_target(rest).or_else(|| rest.strip_prefix('`')?.split_once('`'));
        let word_end = rest.find(ends_word).unwrap_or(rest.len()).max(first.len_utf8());
        let (candidate, after) = quoted.unwrap_or(rest.split_at(word_end));
        found.extend(as_path(candidate, quoted.is_some()));
        rest = after;
    }
    found
}

/// The target of the link that `text` opens with, and the text after it.
fn link_target(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('[')?;
    inner[inner.find(['[', ']'])?..].strip_prefix("](")?.split_once([')', '('])
}

fn ends_word(character: char) -> bool {
    character.is_whitespace() || "`[](),;|*\"，、；：（）".contains(character)
}

fn as_path(candidate: &str, is_quoted: bool) -> Option<&str> {
    let path = candidate.trim_start_matches(['@', '<']).trim_end_matches(['.', '。', ':', '>']);
    let mut path = path.split('#').next()?;
    if let Some((file, lines)) = path.split_once(':')
        && lines.starts_with(|c: char| c.is_ascii_digit() || c == 'L')
    {
        path = file;
    }
    let has_extension = path.rsplit_once('.').is_some_and(|(stem, extension)| {
        let is_abbreviation = stem.len() == 1 && extension.len() == 1 && !is_quoted;
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
            && !is_abbreviation
    });
    let is_folder = path.len() > 1
        && (path.ends_with('/') || is_quoted && path.contains('/') && !path.contains(' '));
    let is_bare_name = path.ends_with("file") && path.starts_with(char::is_uppercase)
        || matches!(path, "README" | "LICENSE");
    let is_other = path.contains("://") || path.contains(['\n', '(']);
    ((has_extension || is_folder || is_bare_name) && !is_other).then_some(path)
}
