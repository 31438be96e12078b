//! Chooses the newest messages that stay exactly as they are.

use std::collections::HashSet;

use crate::ledger::{Ledger, MessageId};
use crate::session::Speaker;

/// The most that is kept, unless the agent has yet to read it.
pub const KEPT_UNITS: usize = 20_000;
/// What a message takes beside its text.
const FRAME_UNITS: usize = 100;

/// The outline of one message in the agent's context.
#[derive(Clone, Debug)]
pub struct Message {
    pub id: MessageId,
    pub by: Speaker,
    pub length: usize,
    /// The ids of the calls that it makes.
    pub calls: Vec<String>,
    /// The ids of the calls whose results it holds.
    pub results: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Kept {
    /// The index of the first message that is kept. Past the last if none is.
    pub index: usize,
    /// The ledger's place at which the kept messages start.
    pub place: u64,
    pub units: usize,
}

impl Message {
    pub fn units(&self) -> usize {
        self.length + FRAME_UNITS
    }
}

/// The index from which messages must be kept: a prompt or results that the agent is about to read.
pub fn required_from(messages: &[Message], is_mid_turn: bool) -> usize {
    if is_mid_turn && messages.last().is_some_and(|last| last.by == Speaker::User) {
        starts(messages).first().copied().unwrap_or(0)
    } else {
        messages.len()
    }
}

/// `None` if the ledger lacks some of what would be dropped.
///
/// The client keeps what it has attached to a message along with it. So neither the first message
/// nor what an earlier compaction left is kept by choice, since each may carry an older brief.
pub fn choose(messages: &[Message], required_from: usize, ledger: &Ledger) -> Option<Kept> {
    let position = |index: usize| ledger.window().position(messages.get(index)?.id);
    let units_from = |index: usize| messages[index..].iter().map(Message::units).sum();
    let mut kept = None;
    for index in starts(messages) {
        let units = units_from(index);
        if index == 0 || (units > KEPT_UNITS && index < required_from) {
            break;
        }
        if let Some(position) = position(index)
            && position.is_new
        {
            kept = Some(Kept { index, place: position.place, units });
        }
    }
    if kept.is_some() {
        return kept;
    }
    if required_from > 0 {
        position(required_from - 1)?;
    }
    let place = position(required_from).map_or(ledger.next_place(), |position| position.place);
    Some(Kept { index: required_from, place, units: units_from(required_from) })
}

/// The indices at which a conversation can start with every result after its call, newest first.
fn starts(messages: &[Message]) -> Vec<usize> {
    let mut starts = Vec::new();
    let mut awaiting_call = HashSet::new();
    for (index, message) in messages.iter().enumerate().rev() {
        awaiting_call.extend(&message.results);
        for call in &message.calls {
            awaiting_call.remove(call);
        }
        // One reply may come as several messages, such as its thinking and then its calls.
        let continues_reply =
            message.by == Speaker::Agent && index > 0 && messages[index - 1].by == Speaker::Agent;
        if awaiting_call.is_empty() && !continues_reply {
            starts.push(index);
        }
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::item::{Compacted, Item, Size};

    /// Each word is a message: `u` a prompt, `a` a reply, `cN` a call and `rN` its result. A
    /// trailing `!` makes it longer than all that is kept.
    fn messages(outline: &str) -> Vec<Message> {
        let mut messages = Vec::new();
        for (index, word) in outline.split(' ').enumerate() {
            let (kind, call) = word.trim_end_matches('!').split_at(1);
            let ids = |wanted| if kind == wanted { vec![call.to_owned()] } else { Vec::new() };
            messages.push(Message {
                id: MessageId::of(&index.to_string()),
                by: if "ur".contains(kind) { Speaker::User } else { Speaker::Agent },
                length: if word.ends_with('!') { KEPT_UNITS } else { 10 },
                calls: ids("c"),
                results: ids("r"),
            });
        }
        messages
    }

    fn read(ledger: &mut Ledger, messages: &[Message]) {
        for message in messages {
            ledger.apply(None, Item::Message { id: message.id, is_new: true });
            ledger.apply(None, Item::TurnEnded);
        }
    }

    fn first_kept(outline: &str, is_mid_turn: bool, unwritten: usize) -> Option<usize> {
        let messages = messages(outline);
        let mut ledger = Ledger::default();
        read(&mut ledger, &messages[..messages.len() - unwritten]);
        let kept = choose(&messages, required_from(&messages, is_mid_turn), &ledger)?;
        assert_eq!(kept.place, kept.index as u64 + 1);
        Some(kept.index)
    }

    #[test]
    fn the_newest_that_fit_are_kept_but_never_the_first() {
        assert_eq!(first_kept("u a! u c1 r1 a", false, 0), Some(2));
        assert_eq!(first_kept("u a u a", false, 0), Some(1));
        assert_eq!(first_kept("u a u a!", false, 0), Some(4));
    }

    #[test]
    fn a_result_is_never_parted_from_its_call() {
        assert_eq!(first_kept("u c1! r1 a", false, 0), Some(3));
        assert_eq!(first_kept("u c1 c2 r1! r2 c3 r3 a", false, 0), Some(5));
        assert_eq!(first_kept("u a! c1 r1 a", false, 0), Some(4));
    }

    #[test]
    fn what_the_agent_has_yet_to_read_is_kept_whatever_its_size() {
        assert_eq!(first_kept("u c1 r1 a c2 c3 r2! r3", true, 0), Some(3));
        assert_eq!(first_kept("u a u!", true, 1), Some(2));
    }

    #[test]
    fn nothing_is_dropped_that_the_ledger_lacks() {
        assert_eq!(first_kept("u a! u c1 r1 c2 r2", true, 4), Some(2));
        assert_eq!(first_kept("u c1 r1! c2 r2", true, 2), Some(3));
        assert_eq!(first_kept("u c1 r1! c2 r2", true, 3), None);
        assert_eq!(first_kept("u a!", false, 1), None);
    }

    #[test]
    fn what_an_earlier_compaction_kept_is_not_kept_again() {
        let messages = messages("u u a u a");
        let mut ledger = Ledger::default();
        read(&mut ledger, &messages[..3]);
        let compacted =
            Compacted { trigger: String::new(), tokens_before: None, tokens_after: None };
        ledger.apply(None, Item::Size(Size::Compacted(compacted)));
        read(&mut ledger, &messages[3..]);
        assert_eq!(choose(&messages, 5, &ledger).map(|kept| kept.index), Some(3));
    }
}
