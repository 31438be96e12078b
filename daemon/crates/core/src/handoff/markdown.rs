//! Writing Markdown in which quoted text stays quoted.

use planpin_base::text;

#[derive(Default)]
pub(super) struct Markdown {
    out: String,
    /// Nothing has been written since the last heading.
    bare: bool,
}

impl Markdown {
    pub fn finish(self) -> String {
        text::inert(self.out.trim()).into_owned() + "\n"
    }

    /// A part of the document. It is always there, and says so if it has nothing in it.
    pub fn part(&mut self, title: &str, fill: impl FnOnce(&mut Self)) {
        self.paragraph(&format!("## {title}"));
        self.bare = true;
        fill(self);
        if self.bare {
            self.paragraph("Nothing recorded.");
        }
    }

    pub fn paragraph(&mut self, markdown: &str) {
        self.out.extend(["\n", markdown, "\n"]);
        self.bare = false;
    }

    /// A captioned list, left out if it is empty.
    pub fn list(&mut self, caption: &str, items: impl IntoIterator<Item = String>) {
        self.quotes(caption, items.into_iter().map(|item| (item, None)));
    }

    /// A captioned list of one-line Markdown, each with optional text quoted verbatim under it.
    pub fn quotes<'a>(
        &mut self,
        caption: &str,
        items: impl IntoIterator<Item = (String, Option<&'a str>)>,
    ) {
        for (index, (item, quoted)) in items.into_iter().enumerate() {
            if index == 0 {
                self.paragraph(&format!("{caption}:\n"));
            }
            self.out.extend(["- ", &item, "\n"]);
            quoted.into_iter().for_each(|quoted| self.fence(quoted));
        }
    }

    /// Captioned text, quoted verbatim, if there is any.
    pub fn quote(&mut self, caption: &str, quoted: Option<&str>) {
        if let Some(quoted) = quoted.filter(|quoted| !quoted.trim().is_empty()) {
            self.paragraph(&format!("{caption}:\n"));
            self.fence(quoted);
        }
    }

    /// The indent keeps the block inside a list item, and its lines from looking like headings.
    fn fence(&mut self, quoted: &str) {
        let fence = "`".repeat(longest_backticks(quoted).max(2) + 1);
        let quoted = text::inert(quoted);
        for line in [fence.as_str()].into_iter().chain(quoted.lines()).chain([fence.as_str()]) {
            self.out.extend([if line.is_empty() { "" } else { "  " }, line, "\n"]);
        }
    }
}

/// `text` as a code span on one line.
pub(super) fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_backticks(text) + 1);
    let pad = if ticks.len() > 1 { " " } else { "" };
    [&ticks, pad, &text.replace(['\n', '\r'], " "), pad, &ticks].concat()
}

/// `text` as one line. Whatever could open a block or an HTML element goes in a code span.
pub(super) fn prose(text: &str) -> String {
    let line = text::line(text, usize::MAX);
    let start = line.trim_start_matches(|c: char| c.is_ascii_digit() || " .)*+-".contains(c));
    let opens_block = start.starts_with(['#', '>', '~', '[']) || start.starts_with("```");
    if opens_block || line.contains('<') { code(&line) } else { line }
}

fn longest_backticks(text: &str) -> usize {
    let (mut longest, mut run, mut next) = (0, 0, 0);
    for at in memchr::memchr_iter(b'`', text.as_bytes()) {
        run = if at == next { run + 1 } else { 1 };
        (longest, next) = (longest.max(run), at + 1);
    }
    longest
}
