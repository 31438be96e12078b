//! What the user and the agent said to each other.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clip::{self, abridge, push_capped};
use super::item::{Actor, Kind, QueueChange, Speech};
use super::question;
use super::words::{Said, Stage, Words};

/// How many prompts back a rewind can go.
pub const MAX_REWIND_PROMPTS: usize = 200;
/// Holds a long report or review in full.
const MAX_REPLY_UNITS: usize = 10_000;
/// This many of the newest replies keep that length.
const RECENT_REPLIES: usize = 300;
/// What the others keep.
const MAX_OLD_REPLY_UNITS: usize = 600;
/// More than any handoff has room for.
const MAX_REPLIES: usize = 1_500;
const MAX_SUMMARY_UNITS: usize = 20_000;
const MAX_MARKS: usize = 200;
/// Holds a question that a tool put to the user, or the call that the user refused.
const MAX_QUESTION_UNITS: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Talk {
    pub(super) words: Words,
    pub(super) replies: VecDeque<Remark>,
    dropped_replies: Dropped,
    /// Prompts and a reply that hooks reported and the transcript does not have yet.
    pub(super) noted_prompts: Words,
    pub(super) noted_reply: Option<Remark>,
    /// The newest summary, which covers those before it.
    summary: Option<Remark>,
    /// The place from which the last compaction left the prompts in the conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    kept_from: Option<u64>,
    marks: Vec<Mark>,
    /// The places of the newest prompts.
    prompts: Vec<u64>,
    /// The latest time on anything said.
    newest: Option<Timestamp>,
    /// Nothing has followed the newest reply, so it is not yet known whether it ends a turn.
    reply_is_last: bool,
}

/// The replies that were given up to keep the ledger small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dropped {
    pub count: usize,
    /// The place of the newest of them.
    pub newest: Option<u64>,
}

/// A text of the agent's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remark {
    pub at: Option<Timestamp>,
    pub text: String,
    pub place: u64,
    /// The agent stopped after it, and did not go on to call a tool.
    pub ends_turn: bool,
}

/// An event in the conversation that has no words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub kind: MarkKind,
    pub place: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MarkKind {
    Interrupted,
    PlanApproved,
    Rewound,
    SessionEnded,
}

impl Remark {
    pub(super) fn new(raw: &str, max: usize, at: Option<Timestamp>, place: u64) -> Self {
        Self { at, text: clip::passage(raw, max), place, ends_turn: false }
    }

    /// The question that it ends with.
    pub fn question(&self) -> Option<&str> {
        question::closing(&self.text)
    }
}

impl Talk {
    /// What the user said, oldest first.
    pub fn words(&self) -> impl DoubleEndedIterator<Item = &Said> {
        self.words.list.iter().chain(&self.noted_prompts.list)
    }

    /// What the agent said, oldest first.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Remark> {
        self.replies.iter().chain(&self.noted_reply)
    }

    pub fn summary(&self) -> Option<&Remark> {
        self.summary.as_ref()
    }

    /// Whether the last compaction left this message in the conversation, word for word.
    pub fn is_kept(&self, said: &Said) -> bool {
        said.kind == Kind::Typed && self.kept_from.is_some_and(|from| said.place >= from)
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// How many messages after the first the ledger has given up.
    pub fn dropped_words(&self) -> usize {
        self.words.dropped + self.noted_prompts.dropped
    }

    pub fn dropped_replies(&self) -> Dropped {
        self.dropped_replies
    }

    /// The place of the first message that the agent has not ended a turn on, if there is one.
    pub fn first_unanswered(&self) -> Option<u64> {
        let answered_through = self.replies().rfind(|it| it.ends_turn).map_or(0, |it| it.place);
        let newest = self.words().next_back()?;
        if newest.stage == Stage::Waiting && newest.place < answered_through {
            return Some(newest.place);
        }
        self.words().map(|said| said.place).find(|&place| place > answered_through)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.words().next().is_none() && self.replies().next().is_none() && self.summary.is_none()
    }

    pub(super) fn prompt(&mut self, speech: &Speech, at: Option<Timestamp>, place: u64) {
        push_capped(&mut self.prompts, place, MAX_REWIND_PROMPTS);
        self.reply_is_last = false;
        self.deliver(speech, at, place);
    }

    pub(super) fn deliver(&mut self, speech: &Speech, at: Option<Timestamp>, place: u64) {
        let mut said = Said::new(speech.kind, &speech.text, at, place);
        if let Some(question) = &speech.question {
            let question = clip::line(question, MAX_QUESTION_UNITS);
            said.question = (!question.is_empty()).then_some(question);
            return self.hear(said);
        }
        if speech.kind == Kind::Typed
            && let Some(asked) = self.recorded_open_reply()
        {
            said.question = question::answered_by(&asked.text, &said);
        }
        self.words.unqueue(&said);
        self.hear(said);
    }

    pub(super) fn queue(&mut self, change: QueueChange, at: Option<Timestamp>, place: u64) {
        let queued = |text: String| Said::new(Kind::Queued, &text, at, place);
        match change {
            QueueChange::Added(text) => self.hear(Said { stage: Stage::Waiting, ..queued(text) }),
            QueueChange::Absorbed(text) => self.words.absorb(text.map(queued).as_ref()),
            QueueChange::Withdrawn(Some(text)) => self.words.unqueue(&queued(text)),
            QueueChange::Withdrawn(None) => {
                self.words.list.retain(|said| said.stage != Stage::Waiting);
            }
            QueueChange::Disowned(text) => {
                let said = queued(text);
                self.words.unqueue(&said);
                self.noted_prompts.list.retain(|noted| noted.text != said.text);
            }
        }
    }

    pub(super) fn reply(&mut self, raw: &str, at: Option<Timestamp>, place: u64) {
        let mut reply = Remark::new(raw, MAX_REPLY_UNITS, at, place);
        if reply.text.is_empty() {
            return;
        }
        self.go_on();
        // A colon announces a call, which the transcript may not have yet.
        reply.ends_turn = !reply.text.ends_with(':');
        self.noted_reply.take_if(|noted| noted.at < at || noted.text == reply.text);
        self.newest = self.newest.max(at);
        self.reply_is_last = true;
        self.replies.push_back(reply);
        if let Some(old) = self.replies.iter_mut().nth_back(RECENT_REPLIES)
            && old.text.len() > MAX_OLD_REPLY_UNITS
        {
            old.text = abridge(&old.text, MAX_OLD_REPLY_UNITS).into_owned();
        }
        if self.replies.len() > MAX_REPLIES {
            self.dropped_replies.count += 1;
            self.dropped_replies.newest = self.replies.pop_front().map(|oldest| oldest.place);
        }
    }

    pub(super) fn call_by(&mut self, actor: Actor) {
        if actor == Actor::Agent {
            self.go_on();
        }
        self.reply_is_last = false;
    }

    pub(super) fn end_turn(&mut self) {
        self.settle_last_reply(true);
    }

    pub(super) fn interrupt(&mut self, place: u64) {
        self.go_on();
        self.mark(MarkKind::Interrupted, place);
    }

    pub(super) fn summarise(&mut self, raw: &str, at: Option<Timestamp>, place: u64) {
        self.summary = Some(Remark::new(raw, MAX_SUMMARY_UNITS, at, place));
    }

    pub(super) fn keep(&mut self, prompts: usize, place: u64) {
        let first = self.prompts.get(self.prompts.len().saturating_sub(prompts));
        self.kept_from = Some(first.copied().unwrap_or(place));
    }

    pub(super) fn mark(&mut self, kind: MarkKind, place: u64) {
        push_capped(&mut self.marks, Mark { kind, place }, MAX_MARKS);
    }

    /// Abandons the newest `prompts`, and gives the place of the first of them.
    pub(super) fn rewind(&mut self, prompts: usize, place: u64) -> Option<u64> {
        let from = *self.prompts.get(self.prompts.len().saturating_sub(prompts))?;
        self.forget_from(from);
        self.noted_reply = None;
        self.mark(MarkKind::Rewound, place);
        Some(from)
    }

    /// Forgets what the transcript said from `place` on, but not what hooks reported.
    pub(super) fn forget_from(&mut self, place: u64) {
        self.prompts.retain(|&prompt| prompt < place);
        self.words.list.retain(|said| said.place < place);
        self.replies.retain(|reply| reply.place < place);
        self.marks.retain(|mark| mark.place < place);
        self.summary.take_if(|summary| summary.place >= place);
        self.kept_from.take_if(|from| *from >= place);
        self.reply_is_last = false;
    }

    /// Makes what hooks reported part of the record, and gives the last place that is then in use.
    pub(super) fn end_session(&mut self, place: u64) -> u64 {
        let end = self.place_notes_after(place) + 1;
        for said in std::mem::take(&mut self.noted_prompts).list {
            self.words.push(said);
        }
        self.replies.extend(self.noted_reply.take());
        self.prompts.clear();
        self.kept_from = None;
        self.reply_is_last = false;
        self.mark(MarkKind::SessionEnded, end);
        end
    }

    pub(super) fn note_prompt(&mut self, speech: &Speech, at: Timestamp) {
        // The transcript is past it, so it is recorded already, or was blocked or rewound.
        let last_typed = self.words.list.iter().rfind(|said| said.kind == Kind::Typed);
        if last_typed.is_some_and(|said| said.at > Some(at)) {
            return;
        }
        let mut said = Said::new(speech.kind, &speech.text, Some(at), 0);
        let asked = self.open_reply().filter(|reply| reply.at <= Some(at));
        let newest =
            if self.noted_prompts.list.is_empty() { &self.words } else { &self.noted_prompts };
        if newest.ends_with(&said, asked.is_some()) {
            return;
        }
        if speech.kind == Kind::Typed
            && let Some(asked) = asked
        {
            said.question = question::answered_by(&asked.text, &said);
        }
        self.noted_prompts.push(said);
    }

    pub(super) fn note_reply(&mut self, raw: &str, at: Timestamp) {
        let reply = Remark { ends_turn: true, ..Remark::new(raw, MAX_REPLY_UNITS, Some(at), 0) };
        let newest = self.replies.back();
        let is_recorded = newest.is_some_and(|it| it.text == reply.text || it.at > reply.at)
            || self.words.list.last().is_some_and(|said| said.at > reply.at);
        if !reply.text.is_empty() {
            self.noted_reply = (!is_recorded).then_some(reply);
        }
    }

    /// Gives what hooks reported the places after `place`, in order of time. Returns the last.
    pub(super) fn place_notes_after(&mut self, mut place: u64) -> u64 {
        let prompts = self.noted_prompts.list.iter_mut().map(|said| (said.at, &mut said.place));
        let reply = self.noted_reply.iter_mut().map(|reply| (reply.at, &mut reply.place));
        let mut notes: Vec<_> = reply.chain(prompts).collect();
        notes.sort_by_key(|(at, _)| *at);
        for (_, noted) in notes {
            place += 1;
            *noted = place;
        }
        place
    }

    fn hear(&mut self, said: Said) {
        // History that is written out again keeps its times.
        let is_repeat = said.at.is_some() && said.at < self.newest && self.words.has(&said);
        if !is_repeat {
            self.newest = self.newest.max(said.at);
            self.noted_prompts.confirm(&said);
            self.words.push(said);
        }
    }

    /// The turn went on after the newest reply, or was cut off there.
    fn go_on(&mut self) {
        self.settle_last_reply(false);
    }

    fn settle_last_reply(&mut self, ends_turn: bool) {
        if std::mem::take(&mut self.reply_is_last)
            && let Some(reply) = self.replies.back_mut()
        {
            reply.ends_turn = ends_turn;
        }
    }

    /// The agent's newest text, if the user has not spoken since.
    fn open_reply(&self) -> Option<&Remark> {
        match (&self.noted_reply, self.noted_prompts.list.last()) {
            (Some(reply), Some(said)) if said.at > reply.at => None,
            (Some(reply), _) => Some(reply),
            (None, Some(_)) => None,
            (None, None) => self.recorded_open_reply(),
        }
    }

    fn recorded_open_reply(&self) -> Option<&Remark> {
        let spoke = self.words.list.iter().rfind(|said| said.stage == Stage::Delivered);
        self.replies.back().filter(|reply| spoke.is_none_or(|said| said.place < reply.place))
    }
}
