//! The ledger: what a session's transcript says happened.
//!
//! An agent's reader turns records into [`item`]s, and the ledger folds them.
//!
//! - Text is redacted on its way in, and every list has a cap.
//!
//! A ledger is stored as JSON and read by later releases. Every field has a default and every enum
//! a fallback: add fields freely, but do not rename one or change its type.

mod agent;
mod calls;
mod clip;
mod failing;
mod fold;
mod ids;
pub mod item;
mod mistakes;
mod narrowing;
mod tasks;
mod test_output;
mod usage;
mod words;
mod work;

use std::mem;

use jiff::Timestamp;
pub use planpin_base::shell::Purpose;
use planpin_base::text;
use serde::{Deserialize, Serialize};

pub use self::agent::Remark;
pub use self::clip::{abridge, passage, push_capped};
pub use self::fold::MAX_REWIND_PROMPTS;
pub use self::mistakes::Mistake;
pub use self::tasks::Status;
pub use self::test_output::failing_tests;
pub use self::usage::{Compaction, Reply};
pub use self::words::{Kind, SHORT_REPLY_UNITS, Said};
pub use self::work::{Command, Outcome, Work};

use self::agent::Agent;
use self::fold::Fold;
use self::item::{Item, Speech};
use self::words::Words;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    session: Fold,
    /// What could not be read of the transcript.
    unread: Vec<String>,
    earlier: Earlier,
}

/// What came from the sessions before a handoff.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Earlier {
    words: Words,
    reasons: Vec<Remark>,
    accounts: Vec<Remark>,
    /// The session's own work starts as a copy of this, so that it can fix what failed here.
    work: Work,
    /// Some part of their transcripts could not be read.
    incomplete: bool,
}

impl Ledger {
    /// Takes the transcript's next item. After the last for now, call [`Self::finish_reading`].
    pub fn apply(&mut self, at: Option<Timestamp>, item: Item) {
        self.session.apply(at, item);
    }

    /// Ends a run of items. `gaps` has a sentence for each way in which the reading fell short.
    pub fn finish_reading(&mut self, gaps: Vec<String>) {
        self.unread = gaps;
    }

    /// Forgets what the transcript said, because it will be read again from its start.
    pub fn start_over(&mut self) {
        self.session.start_over(self.earlier.work.clone());
    }

    /// The number of the newest item.
    pub fn place(&self) -> u64 {
        self.session.place
    }

    /// Takes a prompt from its hook, to stand as the newest words until the transcript has it.
    pub fn note_prompt(&mut self, speech: &Speech, at: Timestamp) {
        self.session.note_prompt(speech, at);
    }

    /// Takes a turn's last reply from its hook, likewise.
    pub fn note_reply(&mut self, text: &str, at: Timestamp) {
        self.session.note_reply(text, at);
    }

    /// Puts all that `earlier` knows, and all that it inherited, before this session's own.
    pub fn inherit(&mut self, earlier: &Ledger) {
        let mut words = Words { list: Vec::new(), dropped: earlier.dropped_words() };
        earlier.words().for_each(|said| words.push(said.clone()));
        let earlier = Earlier {
            words,
            reasons: Agent::newest_reasons(earlier.reasons().cloned().collect()),
            accounts: earlier.accounts().into_iter().cloned().collect(),
            work: earlier.work().clone(),
            incomplete: earlier.earlier.incomplete || !earlier.unread.is_empty(),
        };
        if earlier != self.earlier {
            self.session.work = earlier.work.clone().then(mem::take(&mut self.session.work));
            self.earlier = earlier;
        }
    }

    /// What the user said, oldest first.
    pub fn words(&self) -> impl Iterator<Item = &Said> {
        self.earlier.words.list.iter().chain(self.own_words())
    }

    pub fn work(&self) -> &Work {
        &self.session.work
    }

    /// The reasons that the agent gave, oldest first.
    pub fn reasons(&self) -> impl Iterator<Item = &Remark> {
        self.earlier.reasons.iter().chain(&self.session.agent.reasons)
    }

    /// Whether it holds no words and no work. Numbers do not count.
    pub fn is_empty(&self) -> bool {
        self.words().next().is_none() && self.account().is_none() && *self.work() == Work::default()
    }

    /// One sentence for each way in which the ledger is incomplete.
    pub fn gaps(&self) -> Vec<String> {
        let dropped =
            [(self.dropped_words(), "message"), (self.work().dropped_files, "edited file")];
        let dropped =
            dropped.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| {
                format!("The ledger is full, and gave up its oldest {}.", text::count(number, noun))
            });
        let inherited = self
            .earlier
            .incomplete
            .then(|| "An earlier session's transcript was not read in full.".to_owned());
        self.unread.iter().cloned().chain(inherited).chain(dropped).collect()
    }

    /// The tests that failed when they last ran.
    pub fn failing_tests(&self) -> Vec<&str> {
        self.work().failing.names().collect()
    }

    /// The agent's last account of the work.
    pub fn account(&self) -> Option<&str> {
        let own = self.session.noted_reply.as_ref().or(self.session.agent.account());
        own.or(self.earlier.accounts.last()).map(|remark| remark.text.as_str())
    }

    /// The agent's newest text, after its last longer report if the newest is only a line or two.
    pub fn accounts(&self) -> Vec<&Remark> {
        let Agent { report, latest, .. } = &self.session.agent;
        let all = self.earlier.accounts.iter().chain(report).chain(latest);
        let mut all: Vec<_> = all.chain(&self.session.noted_reply).collect();
        let newest = all.pop();
        let is_brief = newest.is_some_and(|newest| !newest.is_report());
        all.into_iter()
            .rfind(|remark| is_brief && remark.is_report())
            .into_iter()
            .chain(newest)
            .collect()
    }

    /// The newest reply. After a compaction it is as [`Reply::compacted`] describes.
    pub fn last_reply(&self) -> Option<&Reply> {
        self.session.usage.last_reply()
    }

    /// The context of the first reply: an estimate of what every request starts with.
    pub fn first_context_tokens(&self) -> Option<u64> {
        self.session.usage.first_tokens
    }

    pub fn compactions(&self) -> &[Compaction] {
        &self.session.usage.compactions
    }

    /// Context size over time, thinned so that peaks and drops stay.
    pub fn context_history(&self) -> &[(Timestamp, u64)] {
        &self.session.usage.history
    }

    /// This session's own words (`"said"`) and the agent's reasons (`"reason"`).
    pub fn searchable(&self) -> impl Iterator<Item = (Option<Timestamp>, &'static str, &str)> {
        let said = self.own_words().map(|said| (said.at, "said", said.text.as_str()));
        let reasons = self.session.agent.reasons.iter();
        said.chain(reasons.map(|reason| (reason.at, "reason", reason.text.as_str())))
    }

    fn own_words(&self) -> impl Iterator<Item = &Said> {
        self.session.words.list.iter().chain(&self.session.noted_prompts.list)
    }

    fn dropped_words(&self) -> usize {
        self.earlier.words.dropped + self.session.words.dropped + self.session.noted_prompts.dropped
    }
}
