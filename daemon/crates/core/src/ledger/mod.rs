//! The ledger: what a session's transcript says happened.
//!
//! An agent's reader turns records into [`item`]s, and the ledger folds them. Each item gets the
//! next *place*, by which the ledger's lists are merged into one conversation again. Text is
//! redacted on its way in, and every list has a cap.
//!
//! A ledger is stored as JSON and read by later releases. Every field has a default: add fields
//! freely, but do not rename one or change its type.

mod calls;
mod checks;
mod clip;
mod commits;
pub(crate) mod error_line;
pub mod format_1;
pub mod item;
pub mod lines;
mod outline;
mod output;
mod paste;
mod question;
mod result_line;
mod spending;
mod talk;
mod tasks;
mod test_output;
mod usage;
mod window;
mod words;
mod work;

use jiff::Timestamp;
use planpin_base::text;
use serde::{Deserialize, Serialize};

use self::calls::Calls;
pub use self::calls::{LoggedCall, in_full};
pub use self::checks::Check;
pub use self::clip::{abridge, opening, push_capped};
use self::item::{Action, Actor, Item, Size, Speech};
pub use self::item::{CacheUse, Kind, MessageId, Reply, Status};
pub use self::outline::{Dated, LastCheck, Outline, Story};
pub use self::output::quotable_command;
pub use self::result_line::Verdict;
pub use self::spending::{Spending, Spent, SpentSource};
pub use self::talk::{MAX_REWIND_PROMPTS, Mark, MarkKind, Remark, Talk};
pub use self::tasks::Tasks;
pub use self::test_output::failing_tests;
pub use self::usage::Compaction;
use self::usage::Usage;
pub use self::window::Window;
pub use self::words::Said;
pub use self::work::{Skill, Work};
use crate::activity::Turn;

const MAX_TITLE_UNITS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The place of the newest item.
    place: u64,
    talk: Talk,
    calls: Calls,
    work: Work,
    usage: Usage,
    window: Window,
    title: Option<String>,
    is_title_chosen: bool,
    turn: Option<Turn>,
    /// The id of the call whose answer the agent waits for.
    open_question: Option<String>,
    /// What could not be read of the transcript.
    unread: Vec<String>,
    inherited: Inherited,
}

/// What came from the sessions before a handoff. Their talk and calls are in the ledger's own lists.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Inherited {
    /// The last place that is theirs.
    through: u64,
    /// The work as they left it, for when this session's transcript must be read again.
    work: Work,
    /// Some part of their transcripts could not be read.
    incomplete: bool,
}

/// A text that `recall` can find.
#[derive(Clone, Debug, PartialEq)]
pub struct Searchable {
    pub at: Option<Timestamp>,
    /// `said`, `reply` or `command`.
    pub kind: &'static str,
    pub text: String,
}

impl Ledger {
    /// The start of a session that continues from `earlier`, and from all that it inherited.
    pub fn continuing(earlier: &Self) -> Self {
        let mut talk = earlier.talk.clone();
        let through = talk.end_session(earlier.place);
        let work = earlier.work.handed_over(earlier.inherited.through);
        let incomplete = earlier.inherited.incomplete || !earlier.unread.is_empty();
        Self {
            place: through,
            talk,
            calls: earlier.calls.clone(),
            work: work.clone(),
            inherited: Inherited { through, work, incomplete },
            ..Self::default()
        }
    }

    /// Takes the transcript's next item. After the last for now, call [`Self::finish_reading`].
    pub fn apply(&mut self, at: Option<Timestamp>, item: Item) {
        let place = self.next_place();
        if !matches!(item, Item::Message { .. }) {
            self.place = place;
        }
        if let Some(is_users) = self.follow_turn(&item)
            && let Some(at) = at
        {
            self.turn = Some(Turn { at, is_users });
        }
        match item {
            Item::Message { id, is_new } => self.window.message(id, is_new, place),
            Item::Prompt(speech) => self.talk.prompt(&speech, at, place),
            Item::Said(speech) => self.talk.deliver(&speech, at, place),
            Item::Queue(change) => self.talk.queue(change, at, place),
            Item::Rewind { prompts } => {
                if let Some(from) = self.talk.rewind(prompts, place) {
                    self.calls.forget_from(from);
                    self.work.approved_plan.take_if(|plan| plan.place >= from);
                }
            }
            Item::Reply(text) => self.talk.reply(&text, at, place),
            Item::TurnEnded => self.talk.end_turn(),
            Item::Interrupted => self.talk.interrupt(place),
            Item::Summary(text) => self.talk.summarise(&text, at, place),
            Item::Kept { prompts } => self.talk.keep(prompts, place),
            Item::Call(call) => {
                let mut logged = None;
                if call.by != Actor::Subagent {
                    self.talk.call_by(call.by);
                    logged = self.calls.begin(&call, at, place);
                }
                self.work.begin(&call, logged, at, place);
            }
            Item::Result(result) => {
                self.work.end(&result, at, place);
                self.calls.end(result);
            }
            Item::Tasks(change) => self.work.tasks.apply(change),
            Item::PlanApproved(text) => {
                self.work.approve_plan(&text, at, place);
                self.talk.mark(MarkKind::PlanApproved, place);
            }
            Item::Skill { name, text } => self.work.use_skill(&name, &text, place),
            Item::Instructions { path, text } => self.window.instruct(&path, &text, place),
            Item::ToolLoaded(name) => self.window.load_tool(&name),
            Item::CompactedInstantly => self.usage.compacted_instantly(),
            Item::Touched(path) => self.work.touch(&path, place),
            Item::Linked(text) => self.work.link(&text),
            Item::Title { text, is_chosen } => {
                if !text.trim().is_empty() && (is_chosen || !self.is_title_chosen) {
                    self.title = Some(clip::line(&text, MAX_TITLE_UNITS));
                    self.is_title_chosen = is_chosen;
                }
            }
            Item::Cost(usd) => self.usage.spending.note_total(usd),
            Item::Size(Size::Usage(reply)) => self.usage.reply(reply),
            Item::Size(Size::Compacted(compacted)) => {
                self.usage.compaction(&compacted, at);
                self.window.compaction();
            }
        }
    }

    /// Ends a run of items. `gaps` has a sentence for each way in which the reading fell short.
    pub fn finish_reading(&mut self, gaps: Vec<String>) {
        self.calls.condense();
        self.talk.place_notes_after(self.place);
        self.unread = gaps;
    }

    /// Forgets what the transcript said, because it will be read again from its start.
    pub fn start_over(&mut self) {
        self.place = self.inherited.through;
        self.talk.forget_from(self.place + 1);
        self.calls.forget_from(self.place + 1);
        self.work = self.inherited.work.clone();
        self.usage = Usage::default();
        self.window = Window::default();
        (self.title, self.is_title_chosen) = (None, false);
        (self.turn, self.open_question) = (None, None);
    }

    /// Takes a prompt from its hook, to stand as the newest words until the transcript has it.
    pub fn note_prompt(&mut self, speech: &Speech, at: Timestamp) {
        self.talk.note_prompt(speech, at);
        self.talk.place_notes_after(self.place);
    }

    /// Takes a turn's last reply from its hook, likewise.
    pub fn note_reply(&mut self, text: &str, at: Timestamp) {
        self.talk.note_reply(text, at);
        self.talk.place_notes_after(self.place);
    }

    pub fn talk(&self) -> &Talk {
        &self.talk
    }

    /// What the user said, oldest first.
    pub fn words(&self) -> impl DoubleEndedIterator<Item = &Said> {
        self.talk.words()
    }

    /// The newest tool calls of the agent and the user, oldest first.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &LoggedCall> {
        self.calls.iter()
    }

    /// The call that a handoff shows with this number, while the ledger has it.
    pub fn call(&self, number: u64) -> Option<&LoggedCall> {
        self.calls().rfind(|call| call.number == number)
    }

    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn window(&self) -> &Window {
        &self.window
    }

    /// The place of the transcript's next item.
    pub fn next_place(&self) -> u64 {
        self.place + 1
    }

    /// Whether it holds no words and no work. Numbers do not count.
    pub fn is_empty(&self) -> bool {
        self.talk.is_empty() && self.calls().next().is_none() && self.work == Work::default()
    }

    /// One sentence for each way in which the ledger is incomplete.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = self.unread.clone();
        if self.inherited.incomplete {
            gaps.push("An earlier session's transcript was not read in full.".to_owned());
        }
        for (number, noun) in
            [(self.talk.dropped_words(), "message"), (self.work.dropped_files, "edited file")]
        {
            if number > 0 {
                let dropped = text::count(number, noun);
                gaps.push(format!("The ledger is full, and gave up its oldest {dropped}."));
            }
        }
        gaps
    }

    /// The context of the first reply: an estimate of what every request starts with.
    pub fn first_context_tokens(&self) -> Option<u64> {
        self.usage.first_tokens
    }

    pub fn compactions(&self) -> &[Compaction] {
        &self.usage.compactions
    }

    /// Context size over time, thinned so that peaks and drops stay.
    pub fn context_history(&self) -> &[(Timestamp, u64)] {
        &self.usage.history
    }

    /// This session's own words, replies and commands. A command is given once, at its last run.
    pub fn searchable(&self) -> Vec<Searchable> {
        let through = self.inherited.through;
        let mut found = Vec::new();
        for said in self.words().filter(|said| said.place > through) {
            // An answer such as "B" is found by the words of its question.
            let text = match &said.question {
                Some(question) => format!("{} (to: {question})", said.text),
                None => said.text.clone(),
            };
            found.push(Searchable { at: said.at, kind: "said", text });
        }
        for reply in self.talk.replies().filter(|reply| reply.place > through) {
            found.push(Searchable { at: reply.at, kind: "reply", text: reply.text.clone() });
        }
        for command in self.work.commands.iter().filter(|command| command.place > through) {
            found.push(Searchable { at: command.at, kind: "command", text: command.text.clone() });
        }
        found
    }

    pub fn outline(&self, with_words: bool) -> Outline {
        Outline {
            turn: self.turn,
            tasks: self.work.tasks.progress(),
            last_usage: self.usage.last.clone(),
            spending: self.usage.spending.clone(),
            story: with_words.then(|| self.story()),
        }
    }

    /// It has nothing that was inherited, since that may have to be forgotten.
    fn story(&self) -> Story {
        let is_own = |place: u64| place > self.inherited.through || self.inherited.through == 0;
        let requests = self.words().filter(|said| is_own(said.place) && said.is_request());
        let requests: Vec<_> = requests.map(|said| (said.at, said.text.as_str())).collect();
        let checks: Vec<_> = self.work.checks().iter().filter(|it| is_own(it.place)).collect();
        let reply = self.talk.replies().next_back().filter(|reply| is_own(reply.place));
        let mut commits = Vec::new();
        for commit in &self.work.commits {
            if !self.inherited.work.commits.contains(commit) {
                let at = self.work.commit_times.get(commit).copied();
                commits.push(Dated { at, text: commit.clone() });
            }
        }
        Story {
            title: self.title.clone(),
            asked: outline::requests(&requests),
            commits,
            checks: outline::last_checks(&checks, self.work.last_edit),
            last_reply: reply.map(|reply| Dated::reply(reply.at, &reply.text)),
        }
    }

    /// Whether the item leaves the turn to the user, if it shows whose turn it is. A prompt does
    /// not, since the client answers some commands by itself.
    fn follow_turn(&mut self, item: &Item) -> Option<bool> {
        match item {
            Item::TurnEnded | Item::Interrupted => Some(true),
            Item::Call(call) if call.by == Actor::Agent => {
                let is_question = matches!(call.action, Action::Ask { .. });
                self.open_question = is_question.then(|| clip::label(&call.id));
                Some(is_question)
            }
            Item::Result(result) => {
                self.open_question.take_if(|id| *id == result.id).map(|_| false)
            }
            _ => None,
        }
    }
}
