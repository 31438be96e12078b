//! Folding a transcript's records, one at a time, into what they say happened.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::agent::{self, Agent, Remark};
use super::calls::Calls;
use super::clip::push_capped;
use super::json::Json;
use super::record::{Record, is_human};
use super::speech;
use super::usage::Usage;
use super::words::{Kind, Said, Stage, Words};
use super::work::Work;

/// How many prompts back a rewind is recognised.
const MAX_TURNS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    pub words: Words,
    pub agent: Agent,
    pub work: Work,
    pub usage: Usage,
    /// Prompts and a reply that hooks reported and the transcript does not have yet.
    pub noted_prompts: Words,
    pub noted_reply: Option<Remark>,
    /// The number of the current record.
    pub place: u64,
    calls: Calls,
    /// The prompts since the last compaction.
    turns: Vec<Turn>,
    /// The latest time on any message.
    newest: Option<Timestamp>,
    /// What `newest` was at the last compaction.
    compacted_through: Option<Timestamp>,
    /// The client is writing its history out again, and has not yet passed `newest`.
    replaying: bool,
}

/// Where a prompt hangs in the tree of records: a hash of its parent's id, one of its own id and
/// words, and its place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Turn(u64, u64, u64);

/// How a record relates to those before it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    Onward,
    Repeat,
    /// The user went back, and the records from this place on are abandoned.
    Rewind(u64),
}

impl Session {
    pub fn apply(&mut self, record: &Record) -> Step {
        self.place += 1;
        match record.kind.name() {
            "user" | "assistant" if record.is_sidechain.is_true() => self.subagent(record),
            _ if record.is_sidechain.is_true() => {}
            "user" | "assistant" => return self.message(record),
            "system" if record.is_compaction() => {
                self.usage.compaction(record, record.at());
                self.turns.clear();
                self.compacted_through = self.newest;
            }
            "queue-operation" => self.queue(record),
            "attachment" => self.attachment(record),
            "progress" => {
                Record::parse(record.relayed.source()).inspect(|inner| self.subagent(inner));
            }
            "pr-link" => self.work.mention(&record.pr_url.text()),
            "file-history-snapshot" | "file-history-delta" => {
                self.calls.backup(record, &mut self.work)
            }
            _ => {}
        }
        Step::Onward
    }

    /// Forgets what the transcript said, but not what the hooks did.
    pub fn start_over(&mut self, work: Work) {
        let Self { noted_prompts, noted_reply, .. } = std::mem::take(self);
        *self = Self { work, noted_prompts, noted_reply, ..Self::default() };
    }

    pub fn note_prompt(&mut self, raw: &str, at: Timestamp) {
        let Some((kind, text)) = speech::spoken(raw) else { return };
        // The transcript is past it, so it is recorded already, or was blocked or rewound.
        let last_typed = self.words.list.iter().rfind(|said| said.kind == Kind::Typed);
        if last_typed.is_some_and(|said| said.at > Some(at)) {
            return;
        }
        let mut said = Said::new(kind, &text, Some(at), self.place);
        let asked = self.open_remark().filter(|remark| remark.at <= Some(at));
        let newest =
            if self.noted_prompts.list.is_empty() { &self.words } else { &self.noted_prompts };
        if newest.ends_with(&said, asked.is_some()) {
            return;
        }
        said.question = asked
            .filter(|_| kind == Kind::Typed)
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

    fn message(&mut self, record: &Record) -> Step {
        let at = record.at();
        // A forked transcript starts at the compaction, so there the copy is the only record.
        if record.is_copy() && at <= self.compacted_through {
            return Step::Repeat;
        }
        self.replaying &= at <= self.newest;
        self.newest = self.newest.max(at);
        if record.kind.name() == "user" {
            return self.user(record, at);
        }
        if self.replaying {
            return Step::Repeat;
        }
        if record.is_reply() {
            self.reply(record, at);
        }
        Step::Onward
    }

    fn reply(&mut self, record: &Record, at: Option<Timestamp>) {
        self.usage.reply(record, at);
        // A reply beside its prompt, not under it, shows that the ids do not form a tree.
        if let Some(turn) = self.turns.last_mut().filter(|turn| turn.0 == hash(record.parent_uuid))
        {
            turn.0 = 0;
        }
        for text in record.texts() {
            self.agent.say(&text, at, self.place);
            let latest = self.agent.latest.as_ref().map(|latest| &latest.text);
            self.noted_reply.take_if(|noted| noted.at < at || Some(&noted.text) == latest);
        }
        for call in record.blocks("tool_use") {
            self.agent.working = true;
            self.calls.begin(call, record, &mut self.work);
        }
    }

    fn user(&mut self, record: &Record, at: Option<Timestamp>) -> Step {
        let mut has_results = false;
        for result in record.blocks("tool_result") {
            has_results = true;
            for said in self.calls.end(result, record.tool_use_result, &mut self.work) {
                self.hear(Said { at, place: self.place, ..said });
            }
        }
        let mut parts = Vec::new();
        for text in record.texts() {
            speech::approved_plan(&text).inspect(|plan| self.work.approve_plan(plan));
            parts.extend(speech::spoken(&text));
        }
        let Some(&(kind, _)) = parts.first() else { return self.pace() };
        let text = parts.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n");
        let mut said = Said::new(kind, &text, at, self.place);
        if record.is_injected() {
            self.disown(&said);
            return self.pace();
        }
        // Parallel tool calls branch the tree too, so only a prompt can be a rewind.
        let step = if has_results { Step::Onward } else { self.begin_turn(record, &said) };
        if step == Step::Repeat {
            return step;
        }
        let asked = self.recorded_open_remark().filter(|_| kind == Kind::Typed);
        said.question = asked.and_then(|asked| agent::question(&asked.text, &said));
        self.words.unqueue(&said);
        self.hear(said);
        step
    }

    fn pace(&self) -> Step {
        if self.replaying { Step::Repeat } else { Step::Onward }
    }

    /// A second prompt under one parent replaces the first, with all that followed it.
    fn begin_turn(&mut self, record: &Record, said: &Said) -> Step {
        let [parent, id] = [record.parent_uuid, record.uuid].map(hash);
        let id = xxh3_64_with_seed(said.text.as_bytes(), id);
        let [has_parent, has_id] =
            [record.parent_uuid, record.uuid].map(|id| !id.name().is_empty());
        let same_id = has_id && self.turns.iter().any(|turn| turn.1 == id);
        if same_id || self.is_repeat(said) {
            self.replaying = said.at.is_some();
            return Step::Repeat;
        }
        self.replaying = false;
        // A record with no parent starts a new chain, which says nothing against the old one.
        let sibling = self.turns.iter().find(|turn| has_parent && has_id && turn.0 == parent);
        let step = sibling.map_or(Step::Onward, |turn| Step::Rewind(turn.2));
        if let Step::Rewind(place) = step {
            self.turns.retain(|turn| turn.2 < place);
            self.words.list.retain(|said| said.place < place);
            self.agent.rewind(place);
            self.noted_reply = None;
        }
        push_capped(&mut self.turns, Turn(parent, id, self.place), MAX_TURNS);
        step
    }

    /// History that is written out again keeps its times, whatever its ids.
    fn is_repeat(&self, said: &Said) -> bool {
        let is_old = said.at.is_some() && (said.at < self.newest || self.replaying);
        is_old && self.words.has(said)
    }

    fn hear(&mut self, said: Said) {
        if !self.is_repeat(&said) {
            self.noted_prompts.confirm(&said);
            self.work.mention(&said.text);
            self.words.push(said);
        }
    }

    /// Drops earlier reports of a message whose record shows that no person sent it.
    fn disown(&mut self, said: &Said) {
        self.words.unqueue(said);
        self.noted_prompts.list.retain(|noted| noted.text != said.text);
    }

    fn queued(&self, content: Json, at: Option<Timestamp>) -> Option<Said> {
        let (kind, text) = speech::spoken(&content.prose())?;
        // A queued slash command waits for the turn to end, and then gets a record of its own.
        (kind == Kind::Typed).then(|| Said::new(Kind::Queued, &text, at, self.place))
    }

    fn queue(&mut self, record: &Record) {
        let at = record.at();
        if self.replaying && at <= self.newest {
            return;
        }
        match (record.operation.name(), self.queued(record.content, at)) {
            ("enqueue", Some(said)) => self.hear(Said { stage: Stage::Waiting, ..said }),
            ("remove", Some(said)) => self.words.absorb(Some(&said)),
            ("remove", None) if !record.content.is_present() => self.words.absorb(None),
            // The user took it back into the input box, unsent.
            ("popAll" | "popOne", Some(said)) => self.words.unqueue(&said),
            ("popAll", None) if !record.content.is_present() => {
                self.words.list.retain(|said| said.stage != Stage::Waiting);
            }
            _ => {}
        }
    }

    fn attachment(&mut self, record: &Record) {
        let attachment = record.attachment;
        if !attachment.source().contains("\"queued_command\"") {
            return;
        }
        let Some(said) = self.queued(attachment.get("prompt"), record.at()) else { return };
        let by_user = matches!(attachment.get("commandMode").name(), "" | "prompt")
            && is_human(attachment.get("origin"))
            && !attachment.get("isMeta").is_true();
        if by_user {
            self.words.unqueue(&said);
            self.hear(said);
        } else {
            self.disown(&said);
        }
    }

    /// A subagent's talk is its own, but its edits are in the user's tree.
    fn subagent(&mut self, record: &Record) {
        for call in record.blocks("tool_use").filter(|call| Calls::is_edit(call)) {
            self.calls.begin(call, record, &mut self.work);
        }
        for result in record.blocks("tool_result") {
            for said in self.calls.end(result, Json::default(), &mut self.work) {
                self.hear(Said { at: record.at(), place: self.place, ..said });
            }
        }
    }
}

fn hash(id: Json) -> u64 {
    xxh3_64(id.name().as_bytes())
}
