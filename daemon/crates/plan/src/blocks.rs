//! Cuts Markdown into a flat list of blocks that point into the source.
//!
//! pulldown-cmark settles the structure. Plans are typed line by line, though, so a paragraph is
//! cut again wherever a line starts with a label, a box or a bullet that CommonMark does not know.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::words::Topic;
use super::{labels, marks};

/// A plain label with more words than this is more likely a clause of wrapped prose.
const MAX_LABEL_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Heading(usize),
    Item {
        ordered: bool,
    },
    Text,
    TableHead,
    Row,
    /// Code or HTML, which may be quoted but is never interpreted.
    Verbatim,
}

pub struct Block {
    pub kind: Kind,
    /// How many list items enclose it.
    pub depth: usize,
    /// Its own text, without its bullet or hashes and without nested blocks.
    pub text: Range<usize>,
}

/// The blocks of `source`, in order. Comments yield none.
pub fn read(source: &str) -> Vec<Block> {
    let mut reader =
        Reader { source, blocks: Vec::new(), lists: Vec::new(), opened: None, run: None };
    let body = reader.front_matter();
    let markdown = hide_nested_fences(&source[body..]);
    let mut events = Parser::new_ext(&markdown, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if let Some(end) = reader.take(event, body + range.start..body + range.end) {
            events.find(|(event, _)| *event == Event::End(end));
        }
    }
    reader.flush();
    reader.blocks
}

struct Reader<'a> {
    source: &'a str,
    blocks: Vec<Block>,
    /// For each open list, whether it is ordered.
    lists: Vec<bool>,
    /// The heading or item whose text has not come yet.
    opened: Option<Kind>,
    /// The inline text gathered so far.
    run: Option<Range<usize>>,
}

impl Reader<'_> {
    /// Reads the top-level keys of any front matter, and returns where the body starts.
    fn front_matter(&mut self) -> usize {
        let mut lines = lines(self.source, 0..self.source.len());
        let is_rule = |line: &Range<usize>| self.source[line.clone()].trim_end() == "---";
        let is_key = |line: &Range<usize>| {
            let key = self.source[line.clone()].split_once(':');
            key.is_some_and(|(key, _)| !key.contains([' ', '*']))
        };
        if !lines.next().is_some_and(|line| is_rule(&line)) {
            return 0;
        }
        let mut keys = Vec::new();
        for (number, line) in lines.enumerate() {
            if is_rule(&line) {
                keys.into_iter().for_each(|key| self.push(Kind::Text, 0, key));
                return line.end;
            } else if is_key(&line) {
                keys.push(line);
            } else if number == 0 {
                break;
            }
        }
        0
    }

    /// Takes one event. Returns the end tag to skip to, when the event covers a whole block.
    fn take(&mut self, event: Event, range: Range<usize>) -> Option<TagEnd> {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                self.extend(range);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(tag) => {
                self.flush();
                return self.start(&tag, range).then(|| tag.to_end());
            }
            Event::End(end) => {
                self.flush();
                self.opened = None;
                if let TagEnd::List(_) = end {
                    self.lists.pop();
                }
            }
            Event::Rule => self.flush(),
            _ => self.extend(range),
        }
        None
    }

    /// Returns whether the block was taken whole.
    fn start(&mut self, tag: &Tag, range: Range<usize>) -> bool {
        let depth = self.lists.len();
        match tag {
            Tag::TableHead => self.push(Kind::TableHead, depth, range),
            Tag::TableRow => self.push(Kind::Row, depth, range),
            // Indentation in a plan is far more often layout than code.
            Tag::CodeBlock(CodeBlockKind::Indented) => self.push_lines(Kind::Text, depth, range),
            Tag::HtmlBlock if self.source[range.clone()].trim_start().starts_with("<!--") => {}
            Tag::CodeBlock(_) | Tag::HtmlBlock => self.push(Kind::Verbatim, depth, range),
            _ => {
                match tag {
                    Tag::List(first) => self.lists.push(first.is_some()),
                    Tag::Item => {
                        self.opened = self.lists.last().map(|&ordered| Kind::Item { ordered })
                    }
                    Tag::Heading { level, .. } => {
                        self.opened = Some(Kind::Heading(*level as usize))
                    }
                    _ => {}
                }
                return false;
            }
        }
        true
    }

    fn extend(&mut self, range: Range<usize>) {
        let run = self.run.get_or_insert(range.clone());
        run.end = run.end.max(range.end);
    }

    fn flush(&mut self) {
        let Some(run) = self.run.take() else { return };
        let depth = self.lists.len();
        match self.opened.take() {
            Some(item @ Kind::Item { .. }) => self.push_lines(item, depth.saturating_sub(1), run),
            // Several lines above a rule are a paragraph, although CommonMark makes them a heading.
            Some(heading) if !self.source[run.clone()].contains('\n') => self.push(heading, 0, run),
            _ => self.push_lines(Kind::Text, depth, run),
        }
    }

    fn push_lines(&mut self, mut kind: Kind, mut depth: usize, run: Range<usize>) {
        let nested = self.lists.len();
        let mut text = run.start..run.start;
        let mut in_decisions = false;
        for line in lines(self.source, run.clone()) {
            let written = &self.source[line.clone()];
            let content = written.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
            let is_first = line.start == run.start;
            let opened = (!is_first || kind == Kind::Text).then(|| opening(content)).flatten();
            // Below "Decisions:", each sentence that starts a line is an entry without its bullet.
            let is_entry = in_decisions
                && self.source[text.clone()].trim_end().ends_with(['.', '。', ':', '：']);
            if let Some((new_kind, _)) = opened {
                in_decisions = new_kind == Kind::Text && heads_decisions(content);
            }
            if let Some((new_kind, rest)) =
                opened.or(is_entry.then_some((Kind::Item { ordered: false }, content)))
            {
                self.push(kind, depth, text.clone());
                // A line at the margin leaves the list that CommonMark would continue.
                depth = if is_first || content.len() < written.len() { nested } else { 0 };
                (kind, text.start) = (new_kind, line.end - rest.len());
            }
            text.end = line.end;
            if let Kind::Heading(_) = kind {
                self.push(kind, 0, text);
                (kind, text) = (Kind::Text, line.end..line.end);
            }
        }
        self.push(kind, depth, text);
    }

    fn push(&mut self, kind: Kind, depth: usize, range: Range<usize>) {
        let written = &self.source[range.clone()];
        let mut text = written.trim_start();
        let start = range.end - text.len();
        if kind != Kind::Verbatim && text.trim_end().ends_with("-->") {
            text = text.rsplit_once("<!--").map_or(text, |(before, _)| before);
        }
        let text = start..start + text.trim_end().len();
        if !text.is_empty() {
            self.blocks.push(Block { kind, depth, text });
        }
    }
}

/// Blanks out the fences of code that is nested in a Markdown example, keeping every offset.
///
/// CommonMark ends the example at the first inner fence that closes. That is never what the writer
/// meant, and it would turn the rest of the plan inside out.
fn hide_nested_fences(source: &str) -> Cow<'_, str> {
    const FENCE: &str = "```";
    let mut hidden = Vec::new();
    // The outer fence's length, whether it holds Markdown, and the inner fences seen so far.
    let mut open: Option<(usize, bool, Vec<usize>)> = None;
    for at in memchr::memmem::find_iter(source.as_bytes(), FENCE) {
        if !matches!(source[..at].trim_end_matches(' ').bytes().last(), None | Some(b'\n')) {
            continue;
        }
        let line = source[at..].lines().next().unwrap_or(FENCE);
        let info = line.trim_start_matches('`');
        let (length, info) = (line.len() - info.len(), info.trim());
        match &mut open {
            None => open = Some((length, matches!(info, "md" | "markdown"), Vec::new())),
            Some((3, true, inner)) if length == 3 && info.is_empty() == (inner.len() % 2 == 1) => {
                inner.push(at);
            }
            Some((outer, _, inner)) if length >= *outer && info.is_empty() => {
                hidden.append(inner);
                open = None;
            }
            Some(_) => {}
        }
    }
    let mut markdown = Cow::from(source);
    hidden.into_iter().for_each(|at| markdown.to_mut().replace_range(at..at + FENCE.len(), "..."));
    markdown
}

fn lines(source: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    source[range].split('\n').map(move |line| {
        let range = start..start + line.len();
        start = range.end + 1;
        range
    })
}

fn heads_decisions(line: &str) -> bool {
    let label = labels::split(line).filter(|label| label.value.is_empty());
    label.is_some_and(|label| labels::topic(label.name) == Some(Topic::Decisions))
}

/// The kind of block that `line` starts, if any, and the line after its bullet or hashes.
fn opening(line: &str) -> Option<(Kind, &str)> {
    let first = line.chars().next()?;
    let (rest, item) = (&line[first.len_utf8()..], Kind::Item { ordered: false });
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_number = after_digits.strip_prefix(['.', ')', '、', '．']).filter(|rest| {
        (1..=3).contains(&(line.len() - after_digits.len()))
            && !rest.starts_with(|c: char| c.is_ascii_digit())
    });
    let is_label = |label: labels::Label| {
        let is_short = label.name.split_whitespace().count() <= MAX_LABEL_WORDS;
        first == '*' || is_short && !label.name.contains(['.', ',', '`', '(', ')'])
    };
    match first {
        '#' if level <= 6 && title.trim_start().starts_with(char::is_alphabetic) => {
            Some((Kind::Heading(level), title))
        }
        '•' | '・' | '‣' | '◦' => Some((item, rest)),
        '-' | '*' | '+' | '–' | '－' if rest.starts_with(char::is_whitespace) => {
            Some((item, rest))
        }
        '-' | '*' | '+' if marks::checkbox(rest).is_some() => Some((item, rest)),
        _ if after_number.is_some() => {
            after_number.map(|rest| (Kind::Item { ordered: true }, rest))
        }
        _ if marks::checkbox(line).is_some() || marks::emoji(first).is_some() => Some((item, line)),
        _ => labels::split(line).is_some_and(is_label).then_some((Kind::Text, line)),
    }
}
