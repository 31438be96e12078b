//! Edits to a JSON document that leave every other byte alone. Everything here is pure.
//!
//! [`Document::remove`] is the exact inverse of [`Document::append`], except for the white space
//! inside a container that was empty. The parser's own editor re-lays the containers that it
//! touches, so only its positions are used.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

/// JSON with comments, which is the most that any of the agents reads.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const LINE_ENDS: [char; 2] = ['\r', '\n'];
const BLANKS: [char; 2] = [' ', '\t'];

/// Valid JSON text. A place in it is a list of keys and array indexes; the root is `&[]`.
#[derive(Clone, Debug)]
pub struct Document {
    text: String,
}

impl Document {
    /// An error names the line of the fault.
    pub fn parse(text: &str) -> Result<Self> {
        let document = Self { text: text.to_owned() };
        // The parser lets through a raw tab or line break in a string, and the agents do not.
        let is_broken = |token: &&TokenAndRange| {
            matches!(token.token, Token::String(_))
                && text[span(token.range)].bytes().any(|byte| byte < b' ')
        };
        if let Some(token) = document.tree()?.1.iter().find(is_broken) {
            bail!(
                "line {}: a string holds a tab or a line break",
                line_at(text, token.range.start)
            );
        }
        Ok(document)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn value(&self) -> Result<Value> {
        Ok(self.tree()?.0.into())
    }

    /// The line on which the value at `place` starts.
    pub fn line(&self, place: &[&str]) -> Result<usize> {
        Ok(line_at(&self.text, self.find(&self.tree()?.0, place)?.start()))
    }

    pub fn first_comment_line(&self) -> Option<usize> {
        let (_, tokens) = self.tree().ok()?;
        let comment = tokens
            .iter()
            .find(|t| matches!(t.token, Token::CommentLine(_) | Token::CommentBlock(_)))?;
        Some(line_at(&self.text, comment.range.start))
    }

    /// The white space inside the container at `place`, if it holds no item and no comment.
    pub fn blank_inside(&self, place: &[&str]) -> Result<Option<&str>> {
        let inside = &self.text[self.inside(place)?];
        Ok(inside.trim().is_empty().then_some(inside))
    }

    pub fn set_inside(&mut self, place: &[&str], blank: &str) -> Result<()> {
        self.text.replace_range(self.inside(place)?, blank);
        Ok(())
    }

    pub fn set(&mut self, place: &[&str], scalar: &Value) -> Result<()> {
        let range = span(self.find(&self.tree()?.0, place)?.range());
        self.text.replace_range(range, &scalar.to_string());
        Ok(())
    }

    /// Adds a last item to an object (with `key`) or an array, laid out like its neighbours.
    pub fn append(&mut self, at: &[&str], key: Option<&str>, value: &impl Serialize) -> Result<()> {
        let (root, _) = self.tree()?;
        let node = self.find(&root, at)?;
        let (inside, last) = (node.start() + 1..node.end() - 1, items(node).pop());
        let content_end = inside.start + self.text[inside.clone()].trim_end().len();
        let break_after = self.text[content_end..inside.end].find(LINE_ENDS);

        let unit = items(&root).first().and_then(|first| self.own_line_indent(first.start));
        let unit = unit.unwrap_or("  ");
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let outer = format!("{newline}{}", self.indent_of_line(node.start()));
        let like_last = last.as_ref().and_then(|last| self.own_line_indent(last.start));
        let is_blank = content_end == inside.start;
        let opens_up = is_blank && self.ends_its_line(node.end());
        let lead = match like_last {
            Some(indent) => Some(format!("{newline}{indent}")),
            None if opens_up || break_after.is_some() => Some(format!("{outer}{unit}")),
            None => None,
        };
        let mut item = render(key, value, lead.as_deref(), unit)?;

        if is_blank {
            item.extend(lead.map(|_| outer));
            self.text.replace_range(inside, &item);
            return Ok(());
        }
        // The item goes after any comment on the last one, and the comma before that comment.
        self.text.insert_str(content_end + break_after.unwrap_or(0), &item);
        if let Some(last) = last {
            self.text.insert(last.end, ',');
        }
        Ok(())
    }

    /// Takes out an item with its key, its comma and the line break before it.
    pub fn remove(&mut self, place: &[&str]) -> Result<()> {
        let (step, parent) = place.split_last().context("the root cannot be removed")?;
        let (root, tokens) = self.tree()?;
        let parent = self.find(&root, parent)?;
        let (index, _) = self.child(parent, step)?;
        let items = items(parent);
        let item = items[index].clone();

        let comma_after = |item: &Range<usize>| {
            let comma =
                tokens.iter().find(|t| t.range.start >= item.end && t.token == Token::Comma);
            comma.map(|comma| span(comma.range))
        };
        let comma = (items.len() > 1).then(|| comma_after(&items[index.min(items.len() - 2)]));
        let before = tokens.iter().rfind(|token| token.range.end <= item.start);
        let gap_start = before.map_or(0, |token| token.range.end);
        // What follows the item must not be pulled up into a comment.
        let rest = self.text[item.end..].trim_start_matches([' ', '\t', ',']);
        let keep_break = before.is_some_and(|token| matches!(token.token, Token::CommentLine(_)))
            && !rest.starts_with(LINE_ENDS);
        let start = if keep_break {
            item.start
        } else {
            gap_start + last_break(&self.text[gap_start..item.start]).unwrap_or(0)
        };

        let mut cuts: Vec<_> = comma.flatten().into_iter().chain(Some(start..item.end)).collect();
        cuts.sort_by_key(|cut| cut.start);
        for cut in cuts.into_iter().rev() {
            self.text.replace_range(cut, "");
        }
        Ok(())
    }

    fn tree(&self) -> Result<(Node<'_>, Vec<TokenAndRange<'_>>)> {
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = jsonc_parser::parse_to_ast(&self.text, &collect, &DIALECT)
            .map_err(|error| anyhow!("line {}: {}", error.line_display(), error.kind()))?;
        let root = parsed.value.context("line 1: there is no JSON value")?;
        Ok((root, parsed.tokens.unwrap_or_default()))
    }

    fn find<'n, 't>(&self, root: &'n Node<'t>, place: &[&str]) -> Result<&'n Node<'t>> {
        place.iter().try_fold(root, |node, step| Ok(self.child(node, step)?.1))
    }

    /// A repeated key is an error, because readers disagree on which one counts.
    fn child<'n, 't>(&self, node: &'n Node<'t>, step: &str) -> Result<(usize, &'n Node<'t>)> {
        let found = match node {
            Node::Object(object) => {
                let properties = object.properties.iter().enumerate();
                let mut named = properties.filter(|(_, property)| property.name.as_str() == step);
                let first = named.next();
                if let Some((_, again)) = named.next() {
                    bail!("line {}: {step:?} appears twice", line_at(&self.text, again.start()));
                }
                first.map(|(index, property)| (index, &property.value))
            }
            Node::Array(array) => step.parse().ok().and_then(|i| Some((i, array.elements.get(i)?))),
            _ => None,
        };
        found.with_context(|| format!("{step:?} is missing"))
    }

    fn inside(&self, place: &[&str]) -> Result<Range<usize>> {
        let whole = self.find(&self.tree()?.0, place)?.range();
        Ok(whole.start + 1..whole.end - 1)
    }

    fn line_before(&self, at: usize) -> &str {
        self.text[..at].rsplit(LINE_ENDS).next().unwrap_or_default()
    }

    fn indent_of_line(&self, at: usize) -> &str {
        let line = self.line_before(at);
        &line[..line.len() - line.trim_start_matches(BLANKS).len()]
    }

    /// The indentation before `at`, if nothing else comes before it on its line.
    fn own_line_indent(&self, at: usize) -> Option<&str> {
        Some(self.indent_of_line(at)).filter(|indent| *indent == self.line_before(at))
    }

    fn ends_its_line(&self, at: usize) -> bool {
        let rest = self.text[at..].trim_start_matches([' ', '\t', ',']);
        rest.is_empty() || rest.starts_with(['\r', '\n', '/'])
    }
}

/// The line, counted from 1, of the byte at `at`.
pub fn line_at(text: impl AsRef<[u8]>, at: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_ref()[..at]).count()
}

/// An item on lines that each start with `lead`, or minified when there is none.
fn render(
    key: Option<&str>,
    value: &impl Serialize,
    lead: Option<&str>,
    unit: &str,
) -> Result<String> {
    let key = key.map(serde_json::to_string).transpose()?;
    let Some(lead) = lead else {
        return Ok(key.map(|key| key + ":").unwrap_or_default() + &serde_json::to_string(value)?);
    };
    let mut pretty = Vec::new();
    let formatter = PrettyFormatter::with_indent(unit.as_bytes());
    value.serialize(&mut Serializer::with_formatter(&mut pretty, formatter))?;
    let key = key.map(|key| key + ": ").unwrap_or_default();
    Ok(format!("{lead}{key}{}", String::from_utf8(pretty)?.replace('\n', lead)))
}

/// Where each item of a container lies, keys included.
fn items(node: &Node) -> Vec<Range<usize>> {
    match node {
        Node::Object(object) => object.properties.iter().map(|item| span(item.range())).collect(),
        Node::Array(array) => array.elements.iter().map(|item| span(item.range())).collect(),
        _ => Vec::new(),
    }
}

fn last_break(gap: &str) -> Option<usize> {
    let at = gap.rfind('\n')?;
    Some(at - usize::from(gap[..at].ends_with('\r')))
}

fn span(range: jsonc_parser::common::Range) -> Range<usize> {
    range.start..range.end
}
