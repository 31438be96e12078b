//! Fitting the user's messages into a budget.
//!
//! Every message is cut to one common length, the longest that fits, so short ones stay whole and
//! pastes pay first. Only when that length would say too little do the oldest go. What is shown is
//! therefore always the newest messages with none missing, and no rule lacks a later change to it.

use std::collections::HashMap;

use planpin_base::text::units;

use crate::ledger::{Kind, Ledger, Said};

/// A few sentences. Less would not tell what a long message asked.
const MIN_CAP_UNITS: usize = 240;
/// The newest message is being worked on, so it may be this many times as long.
const NEWEST_WEIGHT: usize = 4;

pub(super) struct Message<'a> {
    pub said: &'a Said,
    pub number: usize,
    /// How often it was said, if this is the last time.
    pub times: usize,
    /// The number of the last message with the same words, if that is a later one.
    pub repeated_as: Option<usize>,
}

/// The messages from index `first` on fit, if each is rendered within [`Fit::cap`].
pub(super) struct Fit {
    pub first: usize,
    cap: usize,
    count: usize,
}

/// The user's messages before the place `end`, numbered from the session's first.
pub(super) fn messages(ledger: &Ledger, end: u64) -> Vec<Message<'_>> {
    let dropped = ledger.talk().dropped_words();
    let mut messages = Vec::new();
    for (index, said) in ledger.words().filter(|said| said.place < end).enumerate() {
        let number = if index == 0 { 1 } else { index + 1 + dropped };
        messages.push(Message { said, number, times: 1, repeated_as: None });
    }
    let mut last = HashMap::new();
    for index in (0..messages.len()).rev() {
        let said = messages[index].said;
        // A short reply, such as "yes", is only the same if its question is.
        let later = *last.entry((&said.text, &said.question)).or_insert(index);
        if later != index {
            messages[later].times += 1;
            messages[index].repeated_as = Some(messages[later].number);
        }
    }
    messages
}

impl Message<'_> {
    /// What it answers or refuses, and how often it was said.
    pub fn notes(&self, with_question: bool) -> String {
        let mut notes = String::new();
        if let Some(question) = &self.said.question
            && (with_question || !self.said.is_request())
        {
            let relation = if self.said.kind == Kind::Refusal { "refusing" } else { "replying to" };
            notes += &format!(" ({relation}: {question})");
        }
        if self.times > 1 {
            notes += &format!(" (said {} times)", self.times);
        }
        notes
    }
}

impl Fit {
    /// `render` gives a message's text, with its words cut to a number of units.
    pub fn new(
        messages: &[Message],
        room: usize,
        render: impl Fn(&Message, usize) -> String,
    ) -> Self {
        let count = messages.len();
        let size = |fit: &Self, index: usize| units(&render(&messages[index], fit.cap(index)));
        let mut fit =
            Self { first: count, cap: MIN_CAP_UNITS.min(room / 2 / NEWEST_WEIGHT), count };
        let mut used = 0;
        let mut long = Vec::new();
        let mut room_for_long = room;
        while fit.first > 0 {
            let index = fit.first - 1;
            let needed = size(&fit, index);
            if used + needed > room {
                return fit;
            }
            used += needed;
            fit.first = index;
            if messages[index].said.text.len() > fit.cap {
                long.push(index);
            } else {
                room_for_long -= needed;
            }
        }
        let fits = |cap| {
            let tried = Self { cap, ..fit };
            long.iter().map(|&index| size(&tried, index)).sum::<usize>() <= room_for_long
        };
        let longest = long.iter().map(|&index| messages[index].said.text.len()).max().unwrap_or(0);
        if fits(longest) {
            return Self { cap: longest.max(fit.cap), ..fit };
        }
        let (mut cap, mut too_long) = (fit.cap, longest);
        while too_long - cap > MIN_CAP_UNITS / 8 {
            let middle = cap.midpoint(too_long);
            if fits(middle) { cap = middle } else { too_long = middle }
        }
        Self { cap, ..fit }
    }

    /// The units that the words of the message at `index` may take.
    pub fn cap(&self, index: usize) -> usize {
        if index + 1 == self.count { self.cap * NEWEST_WEIGHT } else { self.cap }
    }

    /// How many of the messages that are shown are cut.
    pub fn shortened(&self, messages: &[Message]) -> usize {
        let shown = messages.iter().enumerate().skip(self.first);
        shown
            .filter(|(index, it)| {
                it.repeated_as.is_none() && units(&it.said.text) > self.cap(*index)
            })
            .count()
    }
}
