//! Terminal output: coloured and wrapped on a terminal, plain in a pipe or with `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use planpin_base::text;
use textwrap::WordSplitter;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// In a column that is narrower than this, text is harder to read than the terminal's own wrapping.
const NARROWEST_COLUMN: usize = 24;

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Prints `text`, ending it with a line break unless it is empty.
pub fn print(text: &str) -> Result<()> {
    let text = only_styled(text);
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    finish(anstream::stdout().lock().write_all(format!("{text}{end}").as_bytes()))
}

/// Prints `text` to standard error, for when standard output is on its way somewhere.
pub fn print_aside(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", only_styled(text.trim_end()));
}

/// `text` with no active character but those of our own styles, whatever a command put in it.
fn only_styled(text: &str) -> String {
    static OURS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let styles = [BOLD, DIM, GOOD, WARN, BAD].map(|style| style.to_string());
        styles.into_iter().chain([anstyle::Reset.to_string()]).collect()
    });
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_safe =
            !text::is_active(character) || OURS.iter().any(|style| text[at..].starts_with(style));
        safe.push(if is_safe { character } else { char::REPLACEMENT_CHARACTER });
    }
    safe
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn warn(message: &str) {
    let _ = writeln!(anstream::stderr(), "{} {}", paint(BAD, "planpin:"), text::inert(message));
}

/// One line of a table, whose last column wraps under itself on a terminal.
pub fn row(columns: &str, last: &str) -> String {
    static WIDTH: LazyLock<Option<usize>> =
        LazyLock::new(|| io::stdout().is_terminal().then(textwrap::termwidth));
    match *WIDTH {
        Some(width) => wrap(columns, last, width) + "\n",
        None => format!("{columns}{last}\n"),
    }
}

/// A line of `doctor` or `check`: a mark, the finding and, below it, the fix.
pub fn finding(style: Style, mark: &str, what: &str, fix: Option<&str>) -> String {
    // A fix holds a command to copy, so no line break is put into it.
    let fix = fix.map(|fix| format!("     {} {}\n", paint(BOLD, "Fix:"), text::inert(fix)));
    row(&paint(style, format!("{mark:5}")), &text::inert(what)) + &fix.unwrap_or_default()
}

/// Local date and time, to the minute.
pub fn time(at: Timestamp) -> String {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    ZONE.to_datetime(at).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn ago(at: Timestamp) -> String {
    format!("{} ago", text::span(Timestamp::now().duration_since(at).as_secs()))
}

/// Breaks only at spaces, so that a path stays whole.
fn wrap(columns: &str, last: &str, width: usize) -> String {
    let own_indent = last.len() - last.trim_start_matches(' ').len();
    let indent = " ".repeat(textwrap::core::display_width(columns) + own_indent);
    if width < indent.len() + NARROWEST_COLUMN {
        return format!("{columns}{last}");
    }
    let options = textwrap::Options::new(width)
        .initial_indent(columns)
        .subsequent_indent(&indent)
        .break_words(false)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(last, options)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_styles_are_the_only_codes_that_are_printed() {
        let printed = only_styled(&paint(WARN, "a\u{1b}[2J\u{202E}"));
        assert_eq!(printed, paint(WARN, "a\u{FFFD}[2J\u{FFFD}"));
    }

    #[test]
    fn the_last_column_wraps_under_itself_and_keeps_a_path_whole() {
        let (label, text) = (paint(BOLD, "Plan  "), "chosen over docs/plans/a-long-name.md today");
        let wrapped = format!("{label}chosen over\n      docs/plans/a-long-name.md\n      today");
        assert_eq!(wrap(&label, text, 32), wrapped);
        assert_eq!(
            wrap("Cost ", "  pays back after eleven more calls", 32),
            "Cost   pays back after eleven\n       more calls"
        );
        assert_eq!(wrap(&label, text, 20), format!("{label}{text}"));
    }
}
