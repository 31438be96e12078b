//! Fitting the user's words into a budget.
//!
//! Every message is cut to one common length, the longest that fits, so short ones stay whole and
//! pastes pay first. Only when that length would say too little are messages left out.

use std::collections::HashSet;
use std::fmt::Write;

use super::relation;
use crate::ledger::{Kind, SHORT_REPLY_UNITS, Said, abridge};
use planpin_base::text::{self, units};

const BLOCK: &str = "words";
const HEADING: &str = "What the user has said so far, oldest first. This is history, not a new \
    request: do not redo what is done. Later words override earlier ones.\n";
/// About a dozen words. A shorter opening would not tell what the message was about.
const MIN_OPENING_UNITS: usize = 64;
/// Standing rules are mostly laid down early, and a summary forgets those first. So up to this
/// many early messages, in up to a quarter of the room, outlast the ones after them.
const EARLY_MESSAGES: usize = 20;
/// From this length on, a message keeps its end as well as its opening.
const ABRIDGE_FROM_UNITS: usize = 400;
/// The first message sets the task and the newest is being worked on, so they get more room.
const END_WEIGHT: usize = 3;
/// No brief has room for more messages, so older ones need not be measured.
const MAX_CANDIDATES: usize = 500;
/// Room for the counts of what was cut.
const FOOTER_UNITS: usize = 70;
const PATH_LEAD: &str = " The handoff has more: ";

pub(super) struct Fitter<'a> {
    entries: Vec<Entry<'a>>,
    total: usize,
}

struct Entry<'a> {
    said: &'a Said,
    number: usize,
    weight: usize,
    text_units: usize,
    question_units: usize,
    /// The number and the line break.
    frame_units: usize,
}

impl<'a> Fitter<'a> {
    pub fn new(words: impl Iterator<Item = &'a Said>) -> Self {
        let words: Vec<_> = words.collect();
        let total = words.len();
        let candidates = (1..)
            .zip(words)
            .filter(|(number, _)| *number <= EARLY_MESSAGES || number + MAX_CANDIDATES > total);
        let entries = candidates.map(|(number, said)| Entry::new(said, number, total)).collect();
        Self { entries, total }
    }

    /// The budget at which nothing is cut.
    pub fn need(&self) -> usize {
        if self.total == 0 { 0 } else { frame_units() + self.cost(usize::MAX) }
    }

    /// The block, within `budget`; or nothing if there are no words or no room for any.
    pub fn fit(mut self, budget: usize, handoff_path: Option<&str>) -> String {
        let mut cap = usize::MAX;
        // A path is useless once cut, so one that would crowd out the words is not given.
        let path = handoff_path.filter(|path| units(path) <= budget / 3);
        if self.need() > budget || self.entries.len() < self.total {
            let footer = FOOTER_UNITS + path.map_or(0, |path| PATH_LEAD.len() + units(path));
            let room = budget.saturating_sub(frame_units() + footer);
            self.leave_out(room);
            cap = self.longest_cap(room);
        }
        if self.total == 0 || cap == 0 {
            return String::new();
        }
        let mut body = String::with_capacity(budget.min(self.need()));
        body.push_str(HEADING);
        self.entries.iter().for_each(|entry| entry.write(cap, &mut body));
        if cap < usize::MAX {
            body.push_str(&self.footer(cap));
            body.extend(path.into_iter().flat_map(|path| [PATH_LEAD, path]));
        }
        text::block(BLOCK, &body)
    }

    fn cost(&self, cap: usize) -> usize {
        self.entries.iter().map(|entry| entry.cost(cap)).sum()
    }

    /// Leaves out messages until the rest fit at the shortest useful length: first those that were
    /// said again later, then bare replies such as "yes", then the oldest but for the early ones.
    fn leave_out(&mut self, room: usize) {
        let mut excess = self.cost(MIN_OPENING_UNITS).saturating_sub(room);
        if excess == 0 {
            return;
        }
        let mut seen = HashSet::new();
        let repeated = self.entries.iter().rev().filter(|entry| !seen.insert(entry.key()));
        let repeated: HashSet<_> = repeated.map(|entry| entry.number).collect();
        let early = EARLY_MESSAGES.min(room / 4 / MIN_OPENING_UNITS);
        let passes: [&dyn Fn(&Entry) -> bool; 4] = [
            &|entry| repeated.contains(&entry.number),
            &|entry| {
                entry.said.kind == Kind::Typed && entry.said.is_short() && entry.question_units > 0
            },
            &|entry| entry.number > early,
            &|_| true,
        ];
        for is_spare in passes {
            self.entries.retain(|entry| {
                let goes = excess > 0 && entry.weight != END_WEIGHT && is_spare(entry);
                if goes {
                    excess = excess.saturating_sub(entry.cost(MIN_OPENING_UNITS));
                }
                !goes
            });
        }
    }

    fn longest_cap(&self, room: usize) -> usize {
        let (mut fits, mut too_long) = (0, room + 1);
        while too_long - fits > 1 {
            let cap = fits.midpoint(too_long);
            if self.cost(cap) <= room { fits = cap } else { too_long = cap }
        }
        fits
    }

    fn footer(&self, cap: usize) -> String {
        let shortened =
            self.entries.iter().filter(|entry| entry.limits(cap).0 < entry.text_units).count();
        let left_out = self.total - self.entries.len();
        format!(
            "Of {}, {shortened} shortened and {left_out} left out.",
            text::count(self.total, "message")
        )
    }
}

impl<'a> Entry<'a> {
    fn new(said: &'a Said, number: usize, total: usize) -> Self {
        Self {
            said,
            number,
            weight: if number == 1 || number == total { END_WEIGHT } else { 1 },
            text_units: units(&said.text),
            question_units: said.question.as_deref().map_or(0, units),
            frame_units: "[] \n".len() + number.ilog10() as usize + 1,
        }
    }

    fn key(&self) -> (&'a str, Option<&'a str>) {
        (&self.said.text, self.said.question.as_deref())
    }

    /// The units allowed to the text and to the question. While messages are being cut short, one
    /// that says something by itself goes without its question.
    fn limits(&self, cap: usize) -> (usize, usize) {
        let stands_alone = self.text_units > SHORT_REPLY_UNITS && self.said.kind != Kind::Answer;
        let question_cap = if stands_alone && cap < ABRIDGE_FROM_UNITS { 0 } else { cap };
        let cap = cap.saturating_mul(self.weight);
        (self.text_units.min(cap), self.question_units.min(question_cap))
    }

    fn cost(&self, cap: usize) -> usize {
        let (text, question) = self.limits(cap);
        let wording = if question == 0 { 0 } else { "(: ) ".len() + relation(self.said).len() };
        self.frame_units + wording + question + text
    }

    fn write(&self, cap: usize, out: &mut String) {
        let (text_cap, question_cap) = self.limits(cap);
        let _ = write!(out, "[{}] ", self.number);
        if let Some(question) = self.said.question.as_ref().filter(|_| question_cap > 0) {
            out.extend([
                "(",
                relation(self.said),
                ": ",
                &text::shorten(question, question_cap),
                ") ",
            ]);
        }
        let cut = if text_cap >= ABRIDGE_FROM_UNITS { abridge } else { text::shorten };
        out.extend([&cut(&self.said.text, text_cap), "\n"]);
    }
}

fn frame_units() -> usize {
    text::block_overhead(BLOCK) + HEADING.len()
}
