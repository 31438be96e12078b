//! What the user said, in order, each message once.
//!
//! One message can be reported up to three times: by the prompt hook, by the queue and by the
//! record of its delivery. Each later report replaces the earlier one.

use jiff::Timestamp;
use planpin_base::redact::redact;
use planpin_base::text;
use serde::{Deserialize, Serialize};

use super::clip::abridge;
use super::item::Kind;
use super::paste;

/// Holds a long specification. Beyond it, a message is a paste.
const MAX_MESSAGE_UNITS: usize = 24_000;
/// What a message keeps once this many newer ones exist, so that a long session's ledger stays quick
/// to load. The first message keeps its length.
const AGES: [(usize, usize); 2] = [(30, 8_000), (500, MAX_OLD_MESSAGE_UNITS)];
const MAX_OLD_MESSAGE_UNITS: usize = 1_500;
/// Weeks of talk. Past it, the oldest messages go, but for the first, which sets the task.
const MAX_MESSAGES: usize = 3_000;
/// The client's queue never holds this many, so an undelivered message is looked for no further.
const QUEUE_REACH: usize = 50;
/// A reply this short, such as "yes" or "B", needs its question, and may well be said twice.
const SHORT_REPLY_UNITS: usize = 25;

/// One thing that the user said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Said {
    pub at: Option<Timestamp>,
    pub kind: Kind,
    pub text: String,
    /// The question that this answers, or the tool call that it refuses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The number of the item that holds it.
    pub place: u64,
    #[serde(skip_serializing_if = "Stage::is_delivered")]
    pub(super) stage: Stage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// In the client's queue.
    Waiting,
    /// Taken from the queue into a running turn. Older clients write nothing more about it.
    Absorbed,
    #[default]
    #[serde(other)]
    Delivered,
}

impl Stage {
    fn is_delivered(&self) -> bool {
        *self == Self::Delivered
    }
}

impl Said {
    pub(super) fn new(kind: Kind, raw: &str, at: Option<Timestamp>, place: u64) -> Self {
        let text = abridge(&paste::cut_logs(&redact(raw.trim())), MAX_MESSAGE_UNITS).into_owned();
        Self { at, kind, text, place, ..Self::default() }
    }

    /// Whether it asks for something, as an answer or a reason for refusing does not.
    pub fn is_request(&self) -> bool {
        !matches!(self.kind, Kind::Answer | Kind::Refusal)
    }

    pub fn is_short(&self) -> bool {
        text::prefix(&self.text, SHORT_REPLY_UNITS).len() == self.text.len()
    }

    /// Whether `other` is this message or one of its lines, as when queued messages are joined.
    fn holds(&self, other: &Self) -> bool {
        let mut places = self.text.match_indices(&other.text);
        places.any(|(at, found)| {
            let (before, after) = (&self.text[..at], &self.text[at + found.len()..]);
            (before.is_empty() || before.ends_with('\n'))
                && (after.is_empty() || after.starts_with('\n'))
        })
    }
}

/// A bounded list of messages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Words {
    pub list: Vec<Said>,
    /// How many were given up to stay within [`MAX_MESSAGES`].
    pub dropped: usize,
}

impl Words {
    pub fn push(&mut self, said: Said) {
        self.list.push(said);
        for (newer, max) in AGES {
            if let Some(old) = self.list.iter_mut().skip(1).nth_back(newer)
                && old.text.len() > max
            {
                old.text = abridge(&old.text, max).into_owned();
            }
        }
        if self.list.len() > MAX_MESSAGES {
            self.list.remove(1);
            self.dropped += 1;
        }
    }

    /// Whether this very message, by its time and its opening, is already here.
    pub fn has<'a>(&'a self, said: &'a Said) -> bool {
        // An old message has lost its middle, but not this much of its opening.
        let opening = |text| text::prefix(text, MAX_OLD_MESSAGE_UNITS / 2);
        self.list.iter().rev().any(|known| {
            known.at == said.at
                && opening(&known.text) == opening(&said.text)
                && (said.kind != Kind::Answer || known.question == said.question)
        })
    }

    /// Removes the queue's reports of a message, now that it is delivered or taken back.
    pub fn unqueue(&mut self, message: &Said) {
        let mid_turn = message.kind == Kind::Queued;
        let is_open = |known: &Said| match known.stage {
            Stage::Waiting => true,
            Stage::Absorbed => mid_turn,
            Stage::Delivered => false,
        };
        let mut recent = self.list.split_off(self.list.len().saturating_sub(QUEUE_REACH));
        match recent.iter().position(|known| is_open(known) && known.text == message.text) {
            Some(index) => drop(recent.remove(index)),
            None => recent.retain(|known| !(is_open(known) && message.holds(known))),
        }
        self.list.append(&mut recent);
    }

    /// Marks a waiting message as taken into the turn, or all of them if the client named none.
    pub fn absorb(&mut self, message: Option<&Said>) {
        for known in self.list.iter_mut().rev().take(QUEUE_REACH) {
            if known.stage == Stage::Waiting && message.is_none_or(|said| said.text == known.text) {
                known.stage = Stage::Absorbed;
            }
        }
    }

    /// Whether a prompt that the hook reports is one that is here already. A short one that the
    /// agent has `answered` is being said again, unless its record is no older than the report.
    pub fn ends_with(&self, prompt: &Said, answered: bool) -> bool {
        let recent = || self.list.iter().rev().take(QUEUE_REACH);
        // A record is dated just before its hook runs, and the report may be read much later.
        let last_by_then = recent().position(|known| known.at <= prompt.at);
        recent().enumerate().any(|(age, known)| {
            known.text == prompt.text
                && (known.stage == Stage::Waiting
                    || known.at >= prompt.at
                    || (Some(age) == last_by_then && !(answered && prompt.is_short())))
        })
    }

    /// For the hook's reports: removes the one that `recorded` confirms. A typed prompt also
    /// removes those from before it, which another hook must have blocked.
    pub fn confirm(&mut self, recorded: &Said) {
        // The record of a command spells out a name that the user may have abbreviated.
        let both_commands = |noted: &Said| [noted.kind, recorded.kind] == [Kind::Command; 2];
        match self.list.iter().position(|noted| noted.text == recorded.text) {
            Some(index) => drop(self.list.remove(index)),
            None => self.list.retain(|noted| !(recorded.holds(noted) || both_commands(noted))),
        }
        if recorded.kind == Kind::Typed {
            self.list.retain(|noted| noted.at >= recorded.at);
        }
    }
}
