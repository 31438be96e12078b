//! The conversation in order, thinned to a budget.
//!
//! Room is given out in steps, the most needed text first, and within each step to the newest
//! first. Each early step has a share of the budget, so that none starves those after it.

use planpin_base::text;

use super::calls::{Calls, Wanted};
use super::page::Page;
use super::paths::Paths;
use super::quote;
use super::words::{self, Fit, Message};
use crate::ledger::{Kind, Ledger, MarkKind, Remark, abridge};

/// Room for the sentence that counts what is left out.
const OMISSION_UNITS: usize = 200;
/// What a reply keeps until there is room for more.
const SHORT_REPLY_UNITS: usize = 300;
/// A reply this long is only shown where it was last said.
const MIN_FOLDED_BYTES: usize = 120;

/// Shares of the budget, in hundredths.
const WORDS_SHARE: usize = 45;
const SHORT_REPLIES_SHARE: usize = 35;
const WHOLE_REPLIES_SHARE: usize = 35;
const SUMMARY_SHARE: usize = 10;
const CALL_LIST_SHARE: usize = 25;
const WHOLE_CALLS_SHARE: usize = 10;

/// Steps that add lines of output: which lines, for how many of the newest calls, up to how many
/// units a call.
const LINE_STEPS: [(Wanted, usize, usize); 6] = [
    (Wanted::Key, 40, 300),
    (Wanted::NewName, 40, 1_000),
    (Wanted::Key, usize::MAX, 150),
    (Wanted::NewName, usize::MAX, 400),
    (Wanted::NewName, usize::MAX, 3_000),
    (Wanted::Key, usize::MAX, 3_000),
];

pub(super) struct Conversation {
    pub text: String,
    /// Every message is whole, and every reply is there or has a summary in its place.
    pub has_all_words: bool,
}

/// The conversation before the place `end`. `known` is text that the reader gets beside it.
pub(super) fn condense(
    ledger: &Ledger,
    paths: &Paths,
    end: u64,
    known: &str,
    budget: usize,
) -> Conversation {
    let share = |hundredths: usize| budget / 100 * hundredths;
    let mut page = Page::new(budget.saturating_sub(OMISSION_UNITS));
    let messages = words::messages(ledger, end);
    let replies = newest_replies(ledger, end);
    let mut calls = Calls::new(ledger.calls().rev().filter(|call| call.place < end), paths);

    let others = calls.need() + replies.iter().map(|reply| reply.text.len()).sum::<usize>();
    let words_room = share(WORDS_SHARE).max(share(80).saturating_sub(others)).min(page.room());
    let fit = Fit::new(&messages, words_room, |it, cap| message(it, cap, true));
    for (index, it) in messages.iter().enumerate().skip(fit.first) {
        page.put(it.said.place, message(it, fit.cap(index), true));
    }

    // A reply or a call from before the oldest message shown would stand without its request.
    let start = match messages.get(fit.first) {
        Some(oldest) if fit.first > 0 => oldest.said.place,
        _ => 0,
    };
    let summary = ledger.talk().summary().filter(|summary| summary.place < end);
    let mut summarised = 0;
    if let Some(summary) = summary {
        let has_earlier = messages.first().is_some_and(|first| first.said.place < summary.place);
        if !has_earlier || fit.first > 0 || others > page.room() / 2 {
            let max = if has_earlier {
                share(SUMMARY_SHARE)
            } else {
                share(SUMMARY_SHARE).max(page.room().saturating_sub(others) / 2)
            };
            let text = abridge(&paths.shorten(&summary.text), max).into_owned();
            if page.put(
                summary.place,
                quote::labelled("\nA model's summary of what came before", &text),
            ) {
                summarised = summary.place;
            }
        }
    }
    let recent = summarised.max(start);

    page.limit(share(SHORT_REPLIES_SHARE));
    put_replies(&mut page, &replies, recent, SHORT_REPLY_UNITS);
    page.limit(share(WHOLE_REPLIES_SHARE));
    lengthen_replies(&mut page, &replies);
    page.limit(share(2));
    for mark in ledger.talk().marks().iter().rev().filter(|it| (recent..end).contains(&it.place)) {
        page.put(mark.place, format!("[{}]\n", describe(mark.kind)));
    }
    calls.know(known);
    for text in page.texts() {
        calls.know(text);
    }

    page.limit(share(WHOLE_CALLS_SHARE));
    calls.show_whole(&mut page, share(WHOLE_CALLS_SHARE) * 3 / 4);
    page.limit(share(CALL_LIST_SHARE));
    calls.list(&mut page, recent, false);
    page.limit(usize::MAX);
    for (wanted, count, allowance) in LINE_STEPS {
        calls.show_lines(&mut page, wanted, count, allowance);
    }

    put_replies(&mut page, &replies, start, SHORT_REPLY_UNITS);
    lengthen_replies(&mut page, &replies);
    calls.list(&mut page, start, true);
    calls.show_whole(&mut page, usize::MAX);
    calls.show_lines(&mut page, Wanted::Any, usize::MAX, usize::MAX / 4);
    calls.write(&mut page);

    // A short message needs its question only where the reply before it is not shown whole.
    for (index, it) in messages.iter().enumerate().skip(fit.first) {
        let before = replies.iter().find(|reply| reply.place < it.said.place);
        if it.said.question.is_some() && before.is_some_and(|reply| page.has(reply.place)) {
            page.put(it.said.place, message(it, fit.cap(index), false));
        }
    }

    let lost_replies: Vec<_> = replies.iter().filter(|reply| !page.has(reply.place)).collect();
    let lost_calls =
        ledger.calls().filter(|call| call.place < end && !page.has(call.place)).count();
    let never_kept =
        ledger.calls().next().map_or(0, |oldest| oldest.number.saturating_sub(1) as usize);
    let lost_messages = fit.first + ledger.talk().dropped_words();
    let newest_lost =
        lost_replies.first().map(|reply| reply.place).or(ledger.talk().dropped_replies().newest);
    Conversation {
        text: omission(
            lost_messages,
            lost_replies.len() + ledger.talk().dropped_replies().count,
            lost_calls + never_kept,
        ) + page.texts().collect::<String>().trim_start(),
        has_all_words: lost_messages == 0
            && fit.shortened(&messages) == 0
            && newest_lost.is_none_or(|place| place < summarised),
    }
}

/// The replies before `end`, newest first, without those that were said again later.
fn newest_replies(ledger: &Ledger, end: u64) -> Vec<&Remark> {
    let mut seen = std::collections::HashSet::new();
    let replies = ledger.talk().replies().rev().filter(|reply| reply.place < end);
    replies
        .filter(|reply| reply.text.len() < MIN_FOLDED_BYTES || seen.insert(&reply.text))
        .collect()
}

fn put_replies(page: &mut Page, replies: &[&Remark], from: u64, max: usize) {
    for reply in replies.iter().take_while(|reply| reply.place > from) {
        let text = quote::labelled("Agent", &abridge(&reply.text, max));
        if !page.has(reply.place) && !page.put(reply.place, text) {
            break;
        }
    }
}

fn lengthen_replies(page: &mut Page, replies: &[&Remark]) {
    for reply in replies.iter().filter(|reply| reply.text.len() > SHORT_REPLY_UNITS) {
        if page.has(reply.place) {
            page.put(reply.place, quote::labelled("Agent", &reply.text));
        }
    }
}

fn message(message: &Message, cap: usize, with_question: bool) -> String {
    let Message { said, number, .. } = message;
    if let Some(later) = message.repeated_as {
        return format!("\nUser [{number}]: [the same as message {later}]\n");
    }
    let time = said.at.map(|at| at.strftime(" %Y-%m-%d %H:%M").to_string()).unwrap_or_default();
    let timing = if said.kind == Kind::Queued { " (while the agent worked)" } else { "" };
    let label = format!("\nUser [{number}]{time}{timing}{}", message.notes(with_question));
    quote::labelled(&label, &abridge(&said.text, cap))
}

fn describe(mark: MarkKind) -> &'static str {
    match mark {
        MarkKind::Interrupted => "The user interrupted",
        MarkKind::PlanApproved => "The user approved a plan",
        MarkKind::Rewound => "The user went back to here. Edits from the abandoned part may remain",
        MarkKind::SessionEnded => "A new session continued from here",
    }
}

fn omission(messages: usize, replies: usize, calls: usize) -> String {
    let counts = [(messages, "user message"), (replies, "agent message"), (calls, "call")];
    let counts = counts.into_iter().filter(|(number, _)| *number > 0);
    let counts: Vec<_> = counts.map(|(number, noun)| text::count(number, noun)).collect();
    if counts.is_empty() {
        return String::new();
    }
    format!("[Left out, as the oldest or as repeated later: {}]\n\n", counts.join(", "))
}
