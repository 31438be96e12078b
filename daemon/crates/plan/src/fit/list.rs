//! Fits a list into a given room, shortening its long entries before it drops any.

use std::borrow::Cow;
use std::ops::Range;

use super::page::Shown;
use crate::words::{self, Meaning};
use crate::{Plan, Quote};
use planpin_base::text;

/// An entry cut shorter than this no longer says anything, so others are dropped instead.
const MIN_ENTRY_UNITS: usize = 72;
/// With less room than this, an entry cannot show both its point and its reason.
const MIN_UNITS_FOR_REASON: usize = 160;

pub struct Entry<'a> {
    /// Never shortened: a caption, and the place in the plan.
    pub prefix: String,
    pub text: Cow<'a, str>,
    pub line: usize,
    /// The nodes that the entry quotes.
    pub nodes: Range<usize>,
    /// Whether `text` leaves out some of those nodes' text.
    pub is_part: bool,
}

#[derive(Clone, Copy)]
pub enum Order<'a> {
    /// As given, with no heading.
    Given,
    /// As in the plan, under a heading, with a note of what is left out.
    Under(&'a str),
}

/// The nodes of each entry that is shown, and how much of it is.
pub type Kept = Vec<(Range<usize>, Shown)>;

impl<'a> Entry<'a> {
    pub fn numbered(plan: &Plan, quote: &'a Quote) -> Self {
        let (line, nodes) = (plan.document.nodes[quote.node].line, quote.node..quote.end);
        Self {
            prefix: format!("{line}: "),
            text: quote.text.as_str().into(),
            line,
            nodes,
            is_part: false,
        }
    }

    pub fn captioned(plan: &Plan, caption: &str, quote: &'a Quote) -> Self {
        let entry = Self::numbered(plan, quote);
        Self { prefix: format!("{caption} (line {}): ", entry.line), ..entry }
    }

    /// The units that it takes when nothing is cut.
    pub fn size(&self) -> usize {
        let (fixed, text) = self.units();
        fixed + text
    }

    fn units(&self) -> (usize, usize) {
        (text::units(&self.prefix) + 1, text::units(&self.text))
    }
}

/// The start of `entries`, up to the first that could not be shown in `room` even if all were cut.
pub fn candidates<'a>(entries: impl Iterator<Item = Entry<'a>>, room: usize) -> Vec<Entry<'a>> {
    let (mut taken, mut used) = (Vec::new(), 0);
    for entry in entries {
        let (fixed, size) = entry.units();
        used += fixed + size.min(MIN_ENTRY_UNITS);
        taken.push(entry);
        if used > room {
            break;
        }
    }
    taken
}

/// Lists within `room` the first of `entries`, which are the start of a list of `total`.
pub fn fit(order: Order, entries: &[Entry], total: usize, room: usize) -> (String, Kept) {
    let heading = match order {
        Order::Given => String::new(),
        Order::Under(heading) => format!("\n{heading}:\n"),
    };
    let note = |count: usize| match (order, entries.get(count)) {
        (Order::Under(_), Some(first)) => {
            format!("({} more left out, such as line {})\n", total - count, first.line)
        }
        _ => String::new(),
    };
    let sizes: Vec<(usize, usize)> = entries.iter().map(Entry::units).collect();
    let fits = |count: usize, cap: usize| {
        let lines: usize = sizes[..count].iter().map(|&(fixed, size)| fixed + size.min(cap)).sum();
        heading.len() + lines + note(count).len() <= room
    };
    let count = largest(entries.len(), |count| fits(count, MIN_ENTRY_UNITS));
    let cap = largest(room, |cap| fits(count, cap));
    if !fits(count, cap) {
        return Default::default();
    }
    let mut chosen: Vec<&Entry> = entries[..count].iter().collect();
    if let Order::Under(_) = order {
        chosen.sort_by_key(|entry| entry.line);
    }
    let (mut listed, mut kept) = (heading.clone(), Kept::new());
    for entry in chosen {
        let text = shorten(&entry.text, cap);
        listed.extend([&entry.prefix, &*text, "\n"]);
        kept.push((
            entry.nodes.clone(),
            if text == entry.text && !entry.is_part { Shown::Whole } else { Shown::Part },
        ));
    }
    (listed + &note(count), kept)
}

/// The largest number up to `max` that `fits`, or 0. Whatever fits, smaller numbers fit too.
fn largest(max: usize, fits: impl Fn(usize) -> bool) -> usize {
    if fits(max) {
        return max;
    }
    let (mut low, mut high) = (0, max);
    while high - low > 1 {
        let middle = low + (high - low) / 2;
        *(if fits(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// `entry` within `cap` units. A reason that would be cut off takes part of the room.
fn shorten(entry: &str, cap: usize) -> Cow<'_, str> {
    let cut = text::prefix(entry, cap).len();
    if cut == entry.len() || cap < MIN_UNITS_FOR_REASON {
        return text::shorten(entry, cap);
    }
    let is_reason = |word: &&str| {
        words::terms(&words::fold(word))
            .next()
            .is_some_and(|it| it.meaning == Some(Meaning::Reason))
    };
    let point = text::shorten(entry, cap * 2 / 3);
    let mut offset = 0;
    let before_reason = entry.split_inclusive(' ').take_while(|word| !is_reason(word));
    before_reason.for_each(|word| offset += word.len());
    if offset == entry.len() || offset <= point.len() {
        return text::shorten(entry, cap);
    }
    format!("{point} {}", text::shorten(&entry[offset..], cap - text::units(&point) - 1)).into()
}
