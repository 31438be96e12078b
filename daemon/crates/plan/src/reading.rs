//! Finds the files that a plan asks to have read before the current work.

use super::blocks::Kind;
use super::document::Document;
use super::marks;
use super::steps::{self, Found, Source};
use super::words::Topic;

/// Nobody reads more files than this first, and each one named costs room in the brief.
const MAX_PATHS: usize = 64;

/// The paths under "Read first" that apply to the whole plan or to the step at node `current`.
pub fn read_first(document: &Document, steps: &[Found], current: Option<usize>) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    let mut skip_until = 0;

    for (at, node) in document.nodes.iter().enumerate() {
        // A heading with nothing but a number may as well be a chapter as a step.
        let is_marked = |step: &Found| step.source != Source::Absent;
        let is_step =
            node.topic == Some(Topic::Phase) || steps::at_node(steps, at).is_some_and(is_marked);
        let is_current = current.is_some_and(|current| (at..node.end).contains(&current));
        if at < skip_until || paths.len() >= MAX_PATHS {
            continue;
        } else if node.topic == Some(Topic::ReadFirst) {
            for path in listed(document, at) {
                if paths.len() < MAX_PATHS && !paths.iter().any(|known| known == path) {
                    paths.push(path.into());
                }
            }
            skip_until = node.end;
        } else if is_step && !is_current {
            skip_until = node.end;
        }
    }
    paths
}

fn listed(document: &Document, label: usize) -> impl Iterator<Item = &str> {
    let is_beside = |&at: &usize| !document.nodes[at].is_heading();
    // A box in the list is the first step after it, unless it opens with a file.
    let is_entry = |&at: &usize| {
        let is_step = |(_, rest): (_, &str)| !rest.starts_with(['`', '[']) && rest.contains(' ');
        document.nodes[at].kind != Kind::TableHead
            && !marks::checkbox(document.text(at)).is_some_and(is_step)
    };
    let entries = document.descendants(label).take_while(is_beside).filter(is_entry);
    document.value(label).into_iter().chain(entries.map(|at| document.text(at))).flat_map(paths_in)
}

/// The paths in `text`: link targets, code spans and bare words that look like one.
fn paths_in(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let link = || {
            let inner = rest.strip_prefix('[')?;
            inner[inner.find(['[', ']'])?..].strip_prefix("](")?.split_once([')', '('])
        };
        let code = || rest.strip_prefix('`')?.split_once('`');
        let word = || {
            let is_break = |c: char| c.is_whitespace() || "`[](),;|*\"，、；：（）".contains(c);
            let end = if is_break(first) {
                first.len_utf8()
            } else {
                rest.find(is_break).unwrap_or(rest.len())
            };
            rest.split_at(end)
        };
        let quoted = link().or_else(code);
        let (candidate, after) = quoted.unwrap_or_else(word);
        found.extend(as_path(candidate, quoted.is_some()));
        rest = after;
    }
    found
}

fn as_path(candidate: &str, is_quoted: bool) -> Option<&str> {
    let path = candidate.trim_start_matches(['@', '<']).trim_end_matches(['.', '。', ':', '>']);
    let path = path.split('#').next()?;
    let is_lines = |after: &str| after.starts_with(|c: char| c.is_ascii_digit() || c == 'L');
    let path = path.split_once(':').filter(|(_, after)| is_lines(after)).map_or(path, |it| it.0);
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
