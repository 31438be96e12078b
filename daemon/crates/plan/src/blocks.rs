//! Cuts Markdown into a flat list of blocks that point into the source.
//!
//! pulldown-cmark settles the structure. Plans are typed line by line, though, so a paragraph is
//! cut again wherever a line starts with a label, a box or a bullet that CommonMark does not know.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::types::State;
use crate::{front_matter, labels, marks};

/// A plain label with more words than this is more likely a clause of wrapped prose.
const MAX_LABEL_WORDS: usize = 3;
/// The tags that GSD's plans use in place of headings.
const SECTION_TAGS: [&str; 6] =
    ["objective", "context", "tasks", "verification", "success_criteria", "output"];
const FENCE: &str = "```";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Heading(usize),
    Item {
        ordered: bool,
    },
    Text,
    TableHead,
    Row,
    /// Quoted, but never interpreted.
    Code,
    /// A top-level key of the front matter.
    Key,
    /// A todo in the front matter.
    Todo(State),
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
    let front = front_matter::read(source).unwrap_or_default();
    for front_matter::Entry { range, is_todo } in front.entries {
        if is_todo {
            let todo = &source[range.clone()];
            let content = front_matter::content(todo);
            let text = range.start + content.start..range.start + content.end;
            reader.push(Kind::Todo(front_matter::state(todo)), 0, text);
        } else {
            reader.push(Kind::Key, 0, range);
        }
    }
    let markdown = hide_nested_fences(&source[front.end..]);
    let mut events = Parser::new_ext(&markdown, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if let Some(end) = reader.take(event, front.end + range.start..front.end + range.end) {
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
    /// Takes one event. Returns the end tag to skip to, when the event covers a whole block.
    fn take(&mut self, event: Event, range: Range<usize>) -> Option<TagEnd> {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }) => {
                self.extend(range);
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(tag) => {
                self.flush();
                return self.start(&tag, range);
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

    fn start(&mut self, tag: &Tag, range: Range<usize>) -> Option<TagEnd> {
        let depth = self.lists.len();
        match tag {
            Tag::List(first) => self.lists.push(first.is_some()),
            Tag::Item => self.opened = self.lists.last().map(|&ordered| Kind::Item { ordered }),
            Tag::Heading { level, .. } => self.opened = Some(Kind::Heading(*level as usize)),
            Tag::TableHead => self.push(Kind::TableHead, depth, range),
            Tag::TableRow => self.push(Kind::Row, depth, range),
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => self.push(Kind::Code, depth, range),
            Tag::HtmlBlock if self.source[range.clone()].trim_start().starts_with("<!--") => {}
            // Indentation in a plan is far more often layout than code.
            Tag::CodeBlock(_) | Tag::HtmlBlock => self.push_lines(Kind::Text, depth, range),
            _ => {}
        }
        let is_taken =
            matches!(tag, Tag::TableHead | Tag::TableRow | Tag::CodeBlock(_) | Tag::HtmlBlock);
        is_taken.then(|| tag.to_end())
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

    /// Pushes a paragraph, as several blocks if some of its lines open one.
    fn push_lines(&mut self, mut kind: Kind, mut depth: usize, run: Range<usize>) {
        let mut text = run.start..run.start;
        let mut start = run.start;
        for line in self.source[run.clone()].split('\n') {
            let end = start + line.len();
            let content = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
            let is_first = start == run.start;
            if let Some((level, name)) = tag_heading(content) {
                self.push(kind, depth, text);
                let name_start = start + line.find(name).unwrap_or(0);
                self.push(Kind::Heading(level), 0, name_start..name_start + name.len());
                kind = Kind::Text;
                text = end..end;
            } else if (!is_first || kind == Kind::Text)
                && let Some((opened, rest)) = opening(content)
            {
                self.push(kind, depth, text.clone());
                // A line at the margin leaves the list that CommonMark would continue.
                depth = if is_first || content.len() < line.len() { self.lists.len() } else { 0 };
                kind = opened;
                text.start = end - rest.len();
            }
            text.end = end;
            if let Kind::Heading(_) = kind {
                self.push(kind, 0, text);
                kind = Kind::Text;
                text = end..end;
            }
            start = end + 1;
        }
        self.push(kind, depth, text);
    }

    fn push(&mut self, kind: Kind, depth: usize, range: Range<usize>) {
        let mut text = self.source[range.clone()].trim_start();
        let start = range.end - text.len();
        if kind != Kind::Code && text.trim_end().ends_with("-->") {
            text = text.rsplit_once("<!--").map_or(text, |(before, _)| before);
        }
        let text = start..start + text.trim_end().len();
        if !text.is_empty() {
            self.blocks.push(Block { kind, depth, text });
        }
    }
}

/// The level and name of the heading that a GSD tag stands for. A closing tag has an empty name.
fn tag_heading(line: &str) -> Option<(usize, &str)> {
    let tag = line.trim_end().strip_prefix('<')?.strip_suffix('>')?;
    if let Some(task) = tag.strip_prefix("name>").and_then(|it| it.strip_suffix("</name")) {
        return Some((3, task));
    }
    let name = if tag.starts_with('/') { "" } else { tag };
    SECTION_TAGS.contains(&tag.trim_start_matches('/')).then_some((2, name))
}

/// The kind of block that `line` starts, if any, and the line after its bullet or hashes.
fn opening(line: &str) -> Option<(Kind, &str)> {
    const BULLET: Kind = Kind::Item { ordered: false };
    let first = line.chars().next()?;
    let rest = &line[first.len_utf8()..];
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    if let Some(rest) = after_number(line) {
        return Some((Kind::Item { ordered: true }, rest));
    }
    match first {
        '#' if level <= 6 && title.trim_start().starts_with(char::is_alphabetic) => {
            Some((Kind::Heading(level), title))
        }
        '•' | '・' | '‣' | '◦' => Some((BULLET, rest)),
        '-' | '*' | '+' | '–' | '－' if rest.starts_with(char::is_whitespace) => {
            Some((BULLET, rest))
        }
        '-' | '*' | '+' if marks::checkbox(rest).is_some() => Some((BULLET, rest)),
        _ if marks::checkbox(line).is_some() || marks::emoji(first).is_some() => {
            Some((BULLET, line))
        }
        _ => opens_with_label(line).then_some((Kind::Text, line)),
    }
}

fn after_number(line: &str) -> Option<&str> {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let rest = line[digits..].strip_prefix(['.', ')', '、', '．'])?;
    ((1..=3).contains(&digits) && !rest.starts_with(|c: char| c.is_ascii_digit())).then_some(rest)
}

fn opens_with_label(line: &str) -> bool {
    let Some(label) = labels::split(line) else { return false };
    let is_short = label.name.split_whitespace().count() <= MAX_LABEL_WORDS;
    line.starts_with("**") || is_short && !label.name.contains(['.', ',', '(', ')'])
}

struct OpenFence {
    length: usize,
    holds_markdown: bool,
    /// Where the fences inside it start.
    inner: Vec<usize>,
}

/// Blanks out the fences of code that is nested in a Markdown example, keeping every offset.
///
/// CommonMark ends the example at the first inner fence that closes. That is never what the writer
/// meant, and it would turn the rest of the plan inside out.
fn hide_nested_fences(source: &str) -> Cow<'_, str> {
    let mut hidden = Vec::new();
    let mut open: Option<OpenFence> = None;
    for (at, _) in source.match_indices(FENCE) {
        if !matches!(source[..at].trim_end_matches(' ').bytes().last(), None | Some(b'\n')) {
            continue;
        }
        let line = source[at..].lines().next().unwrap_or(FENCE);
        let length = line.bytes().take_while(|&byte| byte == b'`').count();
        let info = line[length..].trim();
        let Some(outer) = &mut open else {
            let holds_markdown = length == FENCE.len() && matches!(info, "md" | "markdown");
            open = Some(OpenFence { length, holds_markdown, inner: Vec::new() });
            continue;
        };
        let is_inner_open = outer.inner.len() % 2 == 1;
        if outer.holds_markdown && length == FENCE.len() && info.is_empty() == is_inner_open {
            outer.inner.push(at);
        } else if length >= outer.length && info.is_empty() {
            hidden.append(&mut outer.inner);
            open = None;
        }
    }
    let mut markdown = Cow::from(source);
    for at in hidden {
        markdown.to_mut().replace_range(at..at + FENCE.len(), "...");
    }
    markdown
}
