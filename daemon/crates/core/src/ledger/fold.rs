//! Folding a transcript's items, one at a time, into what they say happened.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::agent::{self, Agent, Remark};
use super::calls::{Calls, MAX_SUBJECT_UNITS};
use super::clip::{self, push_capped};
use super::item::{Actor, Item, QueueChange, Size, Speech};
use super::usage::Usage;
use super::words::{Kind, Said, Stage, Words};
use super::work::Work;

/// How many prompts back a rewind can go.
pub const MAX_REWIND_PROMPTS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Fold {
    pub words: Words,
    pub agent: Agent,
    pub work: Work,
    pub usage: Usage,
    /// Prompts and a reply that hooks reported and the transcript does not have yet.
    pub noted_prompts: Words,
    pub noted_reply: Option<Remark>,
    /// The number of the current item.
    pub place: u64,
    calls: Calls,
    /// The places of the newest prompts.
    prompts: Vec<u64>,
    /// The latest time on any item.
    newest: Option<Timestamp>,
}

impl Fold {
    pub fn apply(&mut self, at: Option<Timestamp>, item: Item) {
        self.place += 1;
        match item {
            Item::Prompt(speech) => {
                push_capped(&mut self.prompts, self.place, MAX_REWIND_PROMPTS);
                self.deliver(&speech, at);
            }
            Item::Said(speech) => self.deliver(&speech, at),
            Item::Queue(change) => self.queue(change, at),
            Item::Rewind { prompts } => self.rewind(prompts),
            Item::Reply(text) => {
                self.agent.say(&text, at, self.place);
                let latest = self.agent.latest.as_ref().map(|latest| &latest.text);
                self.noted_reply.take_if(|noted| noted.at < at || Some(&noted.text) == latest);
            }
            Item::Call(call) => {
                self.agent.working |= call.by == Actor::Agent;
                self.calls.begin(&call, &mut self.work);
            }
            Item::Result(result) => self.calls.end(&result, &mut self.work),
            Item::Tasks(change) => self.work.tasks.apply(change),
            Item::PlanApproved(text) => self.work.approve_plan(&text),
            Item::Touched(path) => self.work.touch(&clip::passage(&path, MAX_SUBJECT_UNITS)),
            Item::Linked(text) => self.work.mention(&text),
            Item::Size(Size::Usage(reply)) => self.usage.reply(reply),
            Item::Size(Size::Compacted(compacted)) => self.usage.compaction(&compacted, at),
        }
        self.newest = self.newest.max(at);
    }

    /// Forgets what the transcript said, but not what the hooks did.
    pub fn start_over(&mut self, work: Work) {
        let Self { noted_prompts, noted_reply, .. } = std::mem::take(self);
        *self = Self { work, noted_prompts, noted_reply, ..Self::default() };
    }

    pub fn note_prompt(&mut self, speech: &Speech, at: Timestamp) {
        let Speech { kind, text, .. } = speech;
        // The transcript is past it, so it is recorded already, or was blocked or rewound.
        let last_typed = self.words.list.iter().rfind(|said| said.kind == Kind::Typed);
        if last_typed.is_some_and(|said| said.at > Some(at)) {
            return;
        }
        let mut said = Said::new(*kind, text, Some(at), self.place);
        let asked = self.open_remark().filter(|remark| remark.at <= Some(at));
        let newest =
            if self.noted_prompts.list.is_empty() { &self.words } else { &self.noted_prompts };
        if newest.ends_with(&said, asked.is_some()) {
            return;
        }
        said.question = asked
            .filter(|_| *kind == Kind::Typed)
            .and_then(|asked| agent::question(&asked.text, &said));
        self.work.mention(&said.text);
        self.noted_prompts.push(said);
    }

    pub fn note_reply(&mut self, raw: &str, at: Timestamp) {
        let reply = Remark::new(raw, Some(at), self.place);
        if !reply.text.is_empty() {
            let is_recorded = self.agent.latest.as_ref().is_some_and(|l| l.text == reply.text);
            self.noted_reply = Some(reply).filter(|_| !is_recorded);
        }
    }

    /// The agent's newest text, if the user has not spoken since.
    fn open_remark(&self) -> Option<&Remark> {
        let noted = self.noted_prompts.list.last();
        match &self.noted_reply {
            Some(reply) => Some(reply).filter(|_| noted.is_none_or(|said| said.at <= reply.at)),
            None => self.recorded_open_remark().filter(|_| noted.is_none()),
        }
    }

    fn recorded_open_remark(&self) -> Option<&Remark> {
        let spoke_at = self.words.list.iter().rfind(|said| said.stage == Stage::Delivered);
        self.agent.latest.as_ref().filter(|l| spoke_at.is_none_or(|said| said.place < l.place))
    }

    fn deliver(&mut self, speech: &Speech, at: Option<Timestamp>) {
        let mut said = Said::new(speech.kind, &speech.text, at, self.place);
        if let Some(question) = &speech.question {
            let question = clip::line(question, MAX_SUBJECT_UNITS);
            said.question = (!question.is_empty()).then_some(question);
            return self.hear(said);
        }
        if speech.kind == Kind::Typed
            && let Some(asked) = self.recorded_open_remark()
        {
            said.question = agent::question(&asked.text, &said);
        }
        self.words.unqueue(&said);
        self.hear(said);
    }

    fn hear(&mut self, said: Said) {
        let is_repeat = said.at.is_some() && said.at < self.newest && self.words.has(&said);
        if !is_repeat {
            self.noted_prompts.confirm(&said);
            self.work.mention(&said.text);
            self.words.push(said);
        }
    }

    fn rewind(&mut self, prompts: usize) {
        let abandoned = self.prompts.split_off(self.prompts.len().saturating_sub(prompts));
        let Some(&place) = abandoned.first() else { return };
        self.words.list.retain(|said| said.place < place);
        self.agent.rewind(place);
        self.noted_reply = None;
    }

    fn queue(&mut self, change: QueueChange, at: Option<Timestamp>) {
        let place = self.place;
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
}
