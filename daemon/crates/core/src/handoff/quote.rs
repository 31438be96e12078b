//! Quoting. Every line of quoted text has a mark before it, so none can pass for a line of ours.

use planpin_base::text;

/// Marks what a person or a model said.
pub(super) const WORDS: &str = "> ";
/// Marks what a tool printed.
pub(super) const OUTPUT: &str = "| ";

/// Each line of `quoted` after `mark`, and with its line break.
pub(super) fn lines(mark: &str, quoted: &str) -> String {
    let mut marked = String::with_capacity(quoted.len() + 16);
    for line in text::inert(quoted).lines() {
        marked.extend([if line.is_empty() { mark.trim_end() } else { mark }, line, "\n"]);
    }
    marked
}

/// `words` after `label`: on its line if they are one line, and else below it.
pub(super) fn labelled(label: &str, words: &str) -> String {
    let words = text::inert(words);
    if words.contains('\n') {
        format!("{label}:\n{}", lines(WORDS, &words))
    } else {
        format!("{label}: {words}\n")
    }
}
