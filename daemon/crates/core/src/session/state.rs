//! A session's state, as the sum of the events in its journal.

use jiff::{SignedDuration, Timestamp};

use super::bridge::BridgeState;
use super::event::{
    Client, Event, Notice, Offer, Origin, PlanDate, PlanRef, Proposal, StartKind, TranscriptMark,
};
use super::id::SessionId;
use crate::activity::Turn;

/// After this long the user has probably moved on, and a handoff would surprise them.
pub const OFFER_LIFE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, Default)]
pub struct SessionState {
    pub client: Client,
    /// `None` for a session that has no journal.
    pub first_at: Option<Timestamp>,
    /// When it last did something itself.
    pub last_at: Option<Timestamp>,
    pub last_start: Option<StartKind>,
    /// How the session last started, if no prompt has come since. A compaction is no such start.
    pub unprompted_start: Option<StartKind>,
    /// A compaction has been reported, and no start has come since.
    pub awaits_start: bool,
    pub has_worked: bool,
    pub turn: Option<Turn>,
    /// The branch at the last start or end of a turn, and the one that the agent was last told of.
    pub branch: Option<String>,
    pub told_branch: Option<String>,
    pub compactions: usize,
    pub ended: bool,
    pub exited: bool,
    pub approved_by_clear: bool,

    pub plan: Option<PlanRef>,
    /// The latest plan that was approved in plan mode, even if the session has left it since.
    pub approved: Option<PlanRef>,
    pub proposal: Option<Proposal>,
    /// The version of its plan that the agent knows.
    pub seen_plan: Option<u64>,
    /// Since when `PLANPIN_PLAN` has had its present value, or has been unset.
    pub variable_since: Option<Timestamp>,
    pub seen_title: Option<u64>,
    pub saw_plan_at: Timestamp,
    pub wrote_plan_at: Option<Timestamp>,
    /// When the plans that could be found were last judged.
    pub looked_at: Option<Timestamp>,
    pub plan_date: Option<PlanDate>,
    pub scanned_at: Option<Timestamp>,

    /// It has a file of pins, all of which may have been revoked.
    pub has_pins: bool,
    /// The numbers of the pins that have changed since the agent was told.
    pub untold_pins: Vec<u32>,
    pub summary: SummaryState,
    pub costs: CostState,
    pub handoff: HandoffState,
    pub bridge: BridgeState,
    /// The session whose handoff this one was given.
    pub received: Option<SessionId>,
    /// The session that stands for the handoff file that this work began with.
    pub file_copy: Option<SessionId>,
    pub loop_name: Option<String>,
    /// A ledger that was begun before this time may hold words that have been forgotten.
    pub ledger_since: Option<Timestamp>,
    pub searched: Option<TranscriptMark>,
    /// The latest notice on each topic.
    told: Vec<Notice>,
}

/// How far the client has come with the summary for a compaction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SummaryState {
    #[default]
    None,
    Awaited,
    Ready,
    /// It was ready for the latest brief.
    Used,
}

#[derive(Clone, Debug, Default)]
pub struct CostState {
    /// The cost of sending the context again has been shown, and no prompt has gone through since.
    pub was_shown: bool,
    /// The last turn ended with no prompt scheduled, so a person sends the next one.
    pub nothing_scheduled: bool,
    /// The model that the session has switched to since the last turn.
    pub switched_to: Option<String>,
    pub window: Option<u64>,
    priced_model: String,
    write_price: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct HandoffState {
    /// How many of the user's messages the saved handoff holds.
    pub words: Option<usize>,
    /// No turn, tool call or brief has come since it was saved.
    pub is_current: bool,
    /// Blocking has had its one turn, and no compaction has happened since.
    pub has_blocked: bool,
    /// Another session has continued from it, and this one has had no prompt since.
    pub was_taken: bool,
    offer: Option<Offer>,
    offered_at: Timestamp,
}

impl SessionState {
    pub fn on(client: Client) -> Self {
        Self { client, ..Self::default() }
    }

    pub fn was_told(&self, notice: &Notice) -> bool {
        self.told.contains(notice)
    }

    pub fn was_told_on_topic_of(&self, notice: &Notice) -> bool {
        self.told.iter().any(|told| told.has_topic_of(notice))
    }

    /// The offer of this session's handoff, unless it has lapsed or been taken.
    pub fn open_offer(&self, now: Timestamp) -> Option<Offer> {
        let has_lapsed = now.duration_since(self.handoff.offered_at) >= OFFER_LIFE;
        if has_lapsed { None } else { self.handoff.offer }
    }

    /// Whether the handoff that it was given is a file, and not a session's.
    pub fn has_received_a_file(&self) -> bool {
        self.received.is_some() && self.received == self.file_copy
    }

    pub fn has_lapsed_offer(&self, now: Timestamp) -> bool {
        self.handoff.offer.is_some() && self.open_offer(now).is_none()
    }

    pub fn apply(&mut self, at: Timestamp, event: &Event) {
        self.first_at.get_or_insert(at);
        self.ledger_since.get_or_insert(at);
        if !may_come_from_outside(event) {
            self.last_at = Some(at);
        }
        self.costs.apply(event);
        self.handoff.apply(at, event);
        self.bridge.apply(at, event);
        self.apply_to_plan(at, event);
        self.apply_to_pins(event);
        if let Some(is_users) = leaves_turn_to_user(event) {
            self.turn = Some(Turn { at, is_users });
        }
        match event {
            Event::RunsIn(client) => {
                if self.variable_since.is_none()
                    || client.plan_variable != self.client.plan_variable
                {
                    self.variable_since = Some(at);
                }
                self.client = client.clone();
            }
            Event::Started { kind } => self.start(*kind),
            Event::OnBranch { name, was_told } => {
                self.branch = Some(name.clone());
                if *was_told {
                    self.told_branch = Some(name.clone());
                }
            }
            Event::Compacted => self.awaits_start = true,
            Event::SummaryAwaited => self.summary = SummaryState::Awaited,
            Event::SummaryReady => self.summary = SummaryState::Ready,
            Event::Briefed { .. } if self.summary == SummaryState::Ready => {
                self.summary = SummaryState::Used;
            }
            Event::Briefed { .. } => self.summary = SummaryState::None,
            Event::Searched(mark) => self.searched = Some(*mark),
            Event::Told { notice, .. } => {
                self.told.retain(|told| !told.has_topic_of(notice));
                self.told.push(notice.clone());
            }
            Event::Prompted => {
                self.has_worked = true;
                self.unprompted_start = None;
            }
            Event::Replied => self.has_worked = true,
            Event::Received { from } => self.received = Some(from.clone()),
            Event::CameFromFile { copy } => self.file_copy = Some(copy.clone()),
            Event::JoinedLoop { name } => self.loop_name = Some(name.clone()),
            Event::Disinherited => self.ledger_since = Some(at),
            Event::Ended { exited, approved } => {
                self.ended = true;
                self.exited = *exited;
                self.approved_by_clear = *approved;
            }
            _ => {}
        }
    }

    fn start(&mut self, kind: StartKind) {
        self.last_start = Some(kind);
        self.awaits_start = false;
        if kind == StartKind::Compact {
            self.compactions += 1;
        } else {
            self.unprompted_start = Some(kind);
        }
        self.ended = false;
        self.exited = false;
        self.approved_by_clear = false;
    }

    fn apply_to_pins(&mut self, event: &Event) {
        match event {
            Event::PinChanged { number } => {
                self.has_pins = true;
                if !self.untold_pins.contains(number) {
                    self.untold_pins.push(*number);
                }
            }
            Event::InheritedPins => self.has_pins = true,
            Event::Told { notice: Notice::Pins, .. } => self.untold_pins.clear(),
            _ => {}
        }
    }

    fn apply_to_plan(&mut self, at: Timestamp, event: &Event) {
        match event {
            Event::Bound(plan) => {
                if self.plan.as_ref().is_none_or(|known| known.path != plan.path) {
                    self.wrote_plan_at = None;
                    self.seen_plan = None;
                }
                if plan.origin == Origin::Approved {
                    self.approved = Some(plan.clone());
                }
                self.plan = Some(plan.clone());
            }
            Event::Unbound => {
                self.plan = None;
                self.seen_plan = None;
            }
            Event::SawPlan { version, title } => {
                self.seen_plan = Some(*version);
                self.seen_title = *title;
                self.saw_plan_at = at;
            }
            Event::WrotePlan => self.wrote_plan_at = Some(at),
            Event::LookedForPlan => self.looked_at = Some(at),
            Event::SawPlanRemoved => self.seen_plan = None,
            Event::PlanDated(date) => self.plan_date = Some(*date),
            Event::Scanned => self.scanned_at = Some(at),
            Event::Proposed(proposal) => self.proposal = Some(proposal.clone()),
            Event::ProposalClosed | Event::Started { .. } | Event::Prompted | Event::Replied => {
                self.proposal = None;
            }
            _ => {}
        }
    }
}

impl CostState {
    /// The cache-write price that the client last implied for `model`.
    pub fn client_write(&self, model: &str) -> Option<f64> {
        if self.priced_model == model { self.write_price } else { None }
    }

    fn apply(&mut self, event: &Event) {
        match event {
            Event::Told { notice: Notice::Cost { .. } | Notice::ModelSwitch, .. } => {
                self.was_shown = true;
            }
            Event::Prompted => {
                self.was_shown = false;
                self.nothing_scheduled = false;
            }
            Event::Replied => {
                self.switched_to = None;
                self.nothing_scheduled = false;
            }
            Event::NothingScheduled => self.nothing_scheduled = true,
            Event::Window { tokens } => self.window = Some(*tokens),
            Event::Priced { model, write } => {
                self.priced_model.clone_from(model);
                self.write_price = Some(*write);
            }
            Event::Switched { model } => {
                self.switched_to = Some(model.clone());
                self.window = None;
                // What was shown was the cost on another model.
                self.was_shown = false;
            }
            _ => {}
        }
    }
}

impl HandoffState {
    fn apply(&mut self, at: Timestamp, event: &Event) {
        match event {
            Event::HandoffSaved { words } => {
                self.words = Some(*words);
                self.is_current = true;
            }
            Event::Prompted => {
                self.is_current = false;
                self.was_taken = false;
                self.offer = None;
            }
            Event::Replied | Event::Worked | Event::Briefed { .. } => self.is_current = false,
            Event::Blocked => self.has_blocked = true,
            Event::Passed | Event::Compacted => {
                self.has_blocked = *event == Event::Passed;
                self.offer = None;
            }
            Event::Offered(offer) => {
                self.offer = Some(*offer);
                self.offered_at = at;
            }
            Event::OfferTaken => {
                self.was_taken = true;
                self.offer = None;
            }
            Event::Disinherited => self.words = None,
            _ => {}
        }
    }
}

/// `None` for an event that does not show whose turn it is.
fn leaves_turn_to_user(event: &Event) -> Option<bool> {
    match event {
        Event::Started { kind: StartKind::Compact } => None,
        Event::Started { .. } | Event::Replied | Event::Proposed(_) => Some(true),
        Event::Prompted | Event::ProposalClosed => Some(false),
        _ => None,
    }
}

/// A command or another session may record these, so they are no sign that this session is active.
fn may_come_from_outside(event: &Event) -> bool {
    matches!(
        event,
        Event::HandoffSaved { .. }
            | Event::Offered(_)
            | Event::OfferTaken
            | Event::Disinherited
            | Event::PinChanged { .. }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offer_lapses_after_an_hour_or_when_its_session_goes_on() {
        let at = Timestamp::UNIX_EPOCH;
        let offer = Offer { next: true, client_seen: false };
        let mut offering = SessionState::default();
        offering.apply(at, &Event::Offered(offer));
        assert_eq!(offering.open_offer(at + SignedDuration::from_mins(59)), Some(offer));
        assert_eq!(offering.open_offer(at + SignedDuration::from_mins(61)), None);
        for event in [Event::Prompted, Event::Compacted, Event::OfferTaken] {
            let mut state = offering.clone();
            state.apply(at, &event);
            assert_eq!(state.open_offer(at), None);
        }
    }
}
