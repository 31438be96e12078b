//! A session's state, as the sum of the events in its journal. All pure.

mod event;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use event::{Binding, Event, Notice, Offer, Origin, Proposal, Seat, Source};

use crate::store::Fold;

/// After this long the user has probably moved on, and a handoff would surprise them.
pub const OFFER_LIFE: SignedDuration = SignedDuration::from_hours(1);

/// As the value of `PLANPIN_CONTINUE`, accepts only a handoff that `--next` offered. It is no id.
pub const ONLY_IF_ASKED: &str = "-";

/// More prompts than can arrive before the ledger next takes them over.
const KEPT_PROMPTS: usize = 64;

/// Enough of an id to tell one person's sessions apart, and to name one in a command.
pub const SHORT_ID: usize = 8;

/// A client's session id, in a form that is safe as a file name, an argument and a header.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct SessionId(String);

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub seat: Seat,
    pub first_at: Option<Timestamp>,
    /// When it last did something itself.
    pub last_at: Option<Timestamp>,
    /// A ledger that was begun before this time may hold words that have been forgotten.
    pub ledger_since: Option<Timestamp>,
    pub binding: Option<Binding>,
    /// The latest plan that was approved in plan mode, even if the session has left it since.
    pub approved: Option<Binding>,
    pub proposal: Option<Proposal>,
    pub seen_plan: Option<u64>,
    notices: BTreeMap<Notice, String>,
    /// The newest prompts, oldest first, and the newest reply. The transcript may still lack them.
    pub prompts: Vec<(Timestamp, Arc<str>)>,
    pub reply: Option<(Timestamp, Arc<str>)>,
    pub has_worked: bool,
    /// The cost of sending the context again has been shown, and no prompt has gone through since.
    pub cost_shown: bool,
    /// The model that the user has chosen since the last turn.
    pub switched_to: Option<String>,
    pub window: Option<u64>,
    priced: Option<(String, f64)>,
    pub last_source: Option<Source>,
    /// How the session last started, if no prompt has come since. A compaction is no such start.
    pub unprompted_start: Option<Source>,
    /// The last turn ended with no prompt scheduled, so a person sends the next one.
    pub nothing_scheduled: bool,
    pub compactions: usize,
    /// Blocking has had its one turn, and no compaction has happened since.
    pub blocked: bool,
    /// How many of the user's messages the saved handoff holds.
    pub handoff_words: Option<usize>,
    /// No turn, tool call or brief has come since the handoff was saved.
    pub handoff_is_current: bool,
    offer: Option<(Timestamp, Offer)>,
    pub received: Option<SessionId>,
    pub ended: bool,
    pub exited: bool,
    pub approved_by_clear: bool,
}

impl Session {
    pub fn seated(seat: Seat) -> Self {
        Self { seat, ..Self::default() }
    }

    /// The cache-write price that the client last implied for `model`.
    pub fn client_write(&self, model: &str) -> Option<f64> {
        self.priced.as_ref().filter(|(priced, _)| priced == model).map(|(_, write)| *write)
    }

    pub fn was_told(&self, kind: Notice, key: &str) -> bool {
        self.last_notice(kind) == Some(key)
    }

    pub fn last_notice(&self, kind: Notice) -> Option<&str> {
        self.notices.get(&kind).map(String::as_str)
    }

    /// The offer of this session's handoff, unless it has lapsed or been taken.
    pub fn open_offer(&self, now: Timestamp) -> Option<Offer> {
        self.offer.filter(|(at, _)| now.duration_since(*at) < OFFER_LIFE).map(|(_, offer)| offer)
    }
}

impl Fold for Session {
    type Event = Event;

    fn apply(&mut self, at: Timestamp, event: &Event) {
        self.first_at.get_or_insert(at);
        self.ledger_since.get_or_insert(at);
        let is_by_another = matches!(
            event,
            Event::HandoffSaved { .. }
                | Event::Offered(_)
                | Event::OfferTaken
                | Event::Disinherited
        );
        if !is_by_another {
            self.last_at = Some(at);
        }
        if matches!(event, Event::Prompted { .. } | Event::Replied { .. } | Event::Briefed { .. }) {
            self.handoff_is_current = false;
        }
        match event {
            Event::Seated(seat) => self.seat = seat.clone(),
            Event::Started { source } => {
                self.last_source = Some(*source);
                if *source != Source::Compact {
                    self.unprompted_start = Some(*source);
                }
                self.compactions += usize::from(*source == Source::Compact);
                (self.ended, self.exited, self.approved_by_clear) = (false, false, false);
                self.proposal = None;
            }
            Event::Bound(binding) => {
                if self.binding.as_ref().is_none_or(|bound| bound.path != binding.path) {
                    self.seen_plan = None;
                }
                if binding.origin == Origin::Approved {
                    self.approved = Some(binding.clone());
                }
                self.binding = Some(binding.clone());
            }
            Event::Unbound => (self.binding, self.seen_plan) = (None, None),
            Event::Proposed(proposal) => self.proposal = Some(proposal.clone()),
            Event::ProposalClosed => self.proposal = None,
            Event::SawPlan { version } => self.seen_plan = Some(*version),
            Event::Noticed { kind, key, .. } => {
                self.cost_shown |= matches!(kind, Notice::Cost | Notice::ModelSwitch);
                self.notices.insert(*kind, key.clone());
            }
            Event::Prompted { text } => {
                self.prompts.extend(text.clone().map(|text| (at, text)));
                self.prompts.drain(..self.prompts.len().saturating_sub(KEPT_PROMPTS));
                (self.unprompted_start, self.nothing_scheduled) = (None, false);
                (self.has_worked, self.cost_shown) = (true, false);
                (self.offer, self.proposal) = (None, None);
            }
            Event::Replied { text } => {
                self.reply = text.clone().map(|text| (at, text));
                (self.has_worked, self.proposal) = (true, None);
                (self.switched_to, self.nothing_scheduled) = (None, false);
            }
            Event::Worked => self.handoff_is_current = false,
            Event::NothingScheduled => self.nothing_scheduled = true,
            Event::Window { tokens } => self.window = Some(*tokens),
            Event::Priced { model, write } => self.priced = Some((model.clone(), *write)),
            Event::Switched { model } => {
                (self.switched_to, self.window) = (Some(model.clone()), None);
                // What was shown was the cost on another model.
                self.cost_shown = false;
            }
            Event::Blocked => self.blocked = true,
            Event::Passed => (self.blocked, self.offer) = (true, None),
            Event::Compacted => (self.blocked, self.offer) = (false, None),
            Event::HandoffSaved { words } => {
                (self.handoff_words, self.handoff_is_current) = (Some(*words), true);
            }
            Event::Offered(offer) => self.offer = Some((at, *offer)),
            Event::OfferTaken => self.offer = None,
            Event::Received { from } => self.received = Some(from.clone()),
            Event::Disinherited => (self.ledger_since, self.handoff_words) = (Some(at), None),
            Event::Ended { exited, approved } => {
                (self.ended, self.exited, self.approved_by_clear) = (true, *exited, *approved);
            }
            Event::Briefed { .. } | Event::PromptHeld | Event::Unknown => {}
        }
    }
}

impl SessionId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        crate::text::prefix(&self.0, SHORT_ID)
    }
}

impl From<String> for SessionId {
    /// An id with other characters, or too long for a file name, is replaced by its hash.
    fn from(id: String) -> Self {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        match (1..=100).contains(&id.len()) && id.bytes().all(plain) && !id.starts_with('-') {
            true => Self(id),
            false => Self(format!("{:032x}", xxhash_rust::xxh3::xxh3_128(id.as_bytes()))),
        }
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_name_another_file() {
        for id in ["../../x", "a/b", "", "--help", "a b", &"x".repeat(300)] {
            let safe = SessionId::from(id.to_owned());
            assert!(
                safe.as_str().len() == 32 && safe.as_str().bytes().all(|b| b.is_ascii_hexdigit())
            );
        }
    }

    #[test]
    fn an_offer_lapses_after_an_hour_or_when_its_session_goes_on() {
        let (at, offer) = (Timestamp::UNIX_EPOCH, Offer { next: true, client_seen: false });
        let mut offering = Session::default();
        offering.apply(at, &Event::Offered(offer));
        assert_eq!(offering.open_offer(at + SignedDuration::from_mins(59)), Some(offer));
        assert_eq!(offering.open_offer(at + SignedDuration::from_mins(61)), None);
        for event in [Event::Prompted { text: None }, Event::Compacted, Event::OfferTaken] {
            let mut session = offering.clone();
            session.apply(at, &event);
            assert_eq!(session.open_offer(at), None);
        }
    }
}
