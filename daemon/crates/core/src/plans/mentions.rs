//! Finds the plan that a prompt names: with an @, or as a command's argument.

use std::path::{Path, PathBuf};

use super::location::Location;
use super::read::read;
use super::reference::reference;
use crate::context::Context;
use crate::session::Origin;

/// A prompt that names more files than this is a paste.
const MOST_FILES: usize = 16;

/// The plan that the prompt names, unless it names none or several.
pub fn mentioned(cx: &Context, prompt: &str) -> Option<PathBuf> {
    let mut plans = Vec::new();
    for name in named_files(prompt).take(MOST_FILES) {
        let name = match name.strip_prefix("~/") {
            Some(from_home) => cx.home.join(from_home),
            None => PathBuf::from(name),
        };
        let mut paths = [&cx.place.cwd, &cx.place.root].into_iter().map(|base| base.join(&name));
        if let Some(path) = paths.find(|path| cx.files.exists(path)).map(|it| cx.files.locate(&it))
            && !plans.contains(&path)
            && is_plan(cx, &path)
        {
            plans.push(path);
        }
    }
    if plans.len() == 1 { plans.pop() } else { None }
}

/// The Markdown files that are @-mentioned, or that follow a slash command on its line.
fn named_files(prompt: &str) -> impl Iterator<Item = &str> {
    let first_line = prompt.trim_start().lines().next().unwrap_or_default();
    let is_command = first_line.starts_with('/');
    let arguments = first_line.split_whitespace().skip(1).take_while(move |_| is_command);
    let mentions = prompt.match_indices('@').filter_map(|(at, _)| {
        let is_word_start = prompt[..at].chars().next_back().is_none_or(|c| !c.is_alphanumeric());
        is_word_start.then(|| first_word(&prompt[at + 1..]))
    });
    mentions.chain(arguments.filter(|word| !word.starts_with('@'))).filter_map(markdown_path)
}

fn first_word(text: &str) -> &str {
    // No path is longer, and a paste with many an @ must not take quadratic time.
    let text = &text[..text.floor_char_boundary(1_024)];
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next().unwrap_or_default(),
        None => text.split(char::is_whitespace).next().unwrap_or_default(),
    }
}

/// The word up to ".md", without the punctuation or line numbers that may follow.
fn markdown_path(word: &str) -> Option<&str> {
    let word = word.trim_start_matches(['"', '\'', '`', '(']);
    let end = word.to_ascii_lowercase().rfind(".md")? + ".md".len();
    (!word[end..].starts_with(char::is_alphanumeric)).then(|| &word[..end])
}

/// A file is a plan if it is where plans are kept, or is called one and has steps.
fn is_plan(cx: &Context, path: &Path) -> bool {
    let location = Location::in_root(cx, &cx.place.root, path);
    if location == Some(Location::Plan) {
        return true;
    }
    let is_called_one = match location {
        Some(Location::Foreign) => false,
        _ => path.iter().rev().take(2).any(|name| has_word_plan(&name.to_string_lossy())),
    };
    let candidate = reference(cx, path.to_owned(), Origin::Mentioned, None);
    is_called_one && read(cx, &candidate).is_ok_and(|read| !read.file.plan.steps().is_empty())
}

fn has_word_plan(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphabetic());
    words.any(|word| word.eq_ignore_ascii_case("plan") || word.eq_ignore_ascii_case("plans"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(prompt: &str) -> Vec<&str> {
        named_files(prompt).collect()
    }

    #[test]
    fn files_are_named_by_an_at_sign_or_as_arguments() {
        assert_eq!(
            names("Do @PLAN.md, then (@a/b.MD#L3) and @\"c d.md\"."),
            ["PLAN.md", "a/b.MD", "c d.md"]
        );
        assert_eq!(names("/execute docs/plans/x.md now\nsee y.md"), ["docs/plans/x.md"]);
        assert_eq!(names("/execute @x.md"), ["x.md"]);
        assert_eq!(names("Read PLAN.md, mail me@plan.md, or @plan.mdx"), [""; 0]);
    }
}
