//! The ledger's part of a brief: where the work stands, and then the user's words.

use planpin_base::text::{self, units};

use super::paths::Paths;
use super::section::{self, Section};
use super::standing::Standing;
use super::words::{self, Fit, Message};
use crate::ledger::{Ledger, abridge};

const WORK_BLOCK: &str = "work";
const WORDS_BLOCK: &str = "words";
const SEPARATOR: &str = "\n\n";
const HISTORY_HEADING: &str = "What the user has said so far, oldest first. This is history, not a new \
    request: do not redo what is done. Later words override earlier ones.\n";
const UNANSWERED_HEADING: &str = "From the user, and not yet answered in full:\n";
const KEPT_NOTE: &str = "The user's messages that are still in the conversation are not repeated. The later ones override these.\n";
/// Room for the counts of what was cut.
const FOOTER_UNITS: usize = 90;
const PATH_LEAD: &str = "The handoff has the whole conversation: ";
/// Holds a gap and a failed check.
const MIN_WORK_UNITS: usize = 330;
/// What is shown of a message that the summary quotes. It keeps its place among the others.
const QUOTED_UNITS: usize = 60;
/// How many replies that ended a turn make the agent's account.
const ACCOUNT_REPLIES: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Recap<'a> {
    pub reset: Reset<'a>,
    pub worktree: &'a str,
    pub home: &'a str,
    pub handoff_path: Option<&'a str>,
}

/// What the reader of a brief has of the session already.
#[derive(Clone, Copy, Debug, Default)]
pub enum Reset<'a> {
    /// Nothing: it is a new session.
    #[default]
    Fresh,
    /// A summary, whose text may be known.
    Summarised(Option<&'a str>),
}

/// The two blocks of a recap. Each is empty if there is nothing to say.
#[derive(Clone, Debug, Default)]
pub struct Recalled {
    pub work: String,
    pub words: String,
}

impl Recalled {
    pub fn text(&self) -> String {
        let separator = if self.words.is_empty() || self.work.is_empty() { "" } else { SEPARATOR };
        [&self.work, separator, &self.words].concat()
    }
}

/// The text of the result is within `budget` UTF-16 units.
pub fn recap(ledger: &Ledger, recap: &Recap, budget: usize) -> Recalled {
    let paths = Paths::new(ledger, recap.worktree, recap.home);
    let (summary, reserved) = match recap.reset {
        Reset::Fresh => ("", budget / 2),
        Reset::Summarised(summary) => (summary.unwrap_or_default(), budget / 4),
    };
    let sections = sections(&Standing { ledger, paths: &paths, known: summary }, recap.reset);
    // A path is useless once cut, so one that would crowd out the words is not given.
    let path = recap.handoff_path.filter(|path| units(path) <= budget / 4);
    let words = Words::new(ledger, summary, path, matches!(recap.reset, Reset::Fresh));

    // The work is sure of its reserve, and each side takes what the other leaves.
    let reserved = reserved.max(MIN_WORK_UNITS.min(budget / 3));
    let words = words
        .block(budget.saturating_sub(units(&work_block(&sections, reserved)) + SEPARATOR.len()));
    let work = work_block(&sections, budget.saturating_sub(units(&words) + SEPARATOR.len()));
    Recalled { work, words }
}

fn sections(standing: &Standing, reset: Reset) -> Vec<Section> {
    let mut sections = vec![standing.gaps()];
    if let Reset::Fresh = reset {
        sections.push(standing.unanswered());
        sections.extend(account(standing));
        sections.push(standing.approved_plan().weighing(4));
    }
    sections.extend([
        standing.running(),
        standing.open_tasks(),
        standing.checks(),
        standing.done_tasks(),
        standing.files(),
        standing.commits(),
        standing.links(),
        standing.repeated_commands(),
    ]);
    sections
}

/// What the agent said last. A reply from before the newest message is marked as older.
fn account(standing: &Standing) -> Vec<Section> {
    let endings = standing.turn_endings();
    if let Some((first, later)) = endings.split_first() {
        let later = &later[later.len().saturating_sub(ACCOUNT_REPLIES - 1)..];
        let mut sections = vec![
            Section::passage("The agent's answer to the newest message", &first.text).weighing(6),
        ];
        sections.extend(
            later.iter().map(|reply| Section::passage("Later it said", &reply.text).weighing(4)),
        );
        return sections;
    }
    let ledger = standing.ledger;
    let spoke = ledger.words().next_back().map_or(0, |said| said.place);
    let older = ledger.talk().replies().rfind(|reply| reply.ends_turn);
    let since = ledger.talk().replies().next_back().filter(|reply| reply.place > spoke);
    vec![
        Section::passage(
            "The agent's last answer, which is older than the newest message",
            older.map_or("", |it| &it.text),
        )
        .weighing(3),
        Section::passage(
            "The agent's last words, in the middle of its work",
            since.map_or("", |it| &it.text),
        )
        .weighing(3),
    ]
}

fn work_block(sections: &[Section], budget: usize) -> String {
    let room = budget.saturating_sub(text::block_overhead(WORK_BLOCK));
    let body = section::fit(&sections.iter().collect::<Vec<_>>(), room).concat();
    if body.is_empty() { body } else { text::block(WORK_BLOCK, &body) }
}

struct Words<'a> {
    messages: Vec<Message<'a>>,
    total: usize,
    /// Says that some messages are not given because the agent still has them, or is empty.
    kept_note: &'static str,
    /// The place of the first message that is not history.
    unanswered: u64,
    /// The summary, with its white space folded.
    summary: String,
    handoff_path: Option<&'a str>,
    always_names_handoff: bool,
}

impl<'a> Words<'a> {
    fn new(
        ledger: &'a Ledger,
        summary: &str,
        handoff_path: Option<&'a str>,
        is_fresh: bool,
    ) -> Self {
        let mut messages = words::messages(ledger, u64::MAX);
        let mut total = messages.last().map_or(0, |newest| newest.number);
        messages.retain(|message| message.repeated_as.is_none());
        let mut kept_note = "";
        for kept in messages.extract_if(.., |it| !is_fresh && ledger.talk().is_kept(it.said)) {
            total -= kept.times;
            kept_note = KEPT_NOTE;
        }
        Self {
            messages,
            total,
            kept_note,
            unanswered: ledger.talk().first_unanswered().unwrap_or(u64::MAX),
            summary: text::line(summary, usize::MAX),
            handoff_path,
            always_names_handoff: is_fresh,
        }
    }

    fn block(&self, budget: usize) -> String {
        let pointer =
            self.handoff_path.map(|path| format!("{PATH_LEAD}{path}")).unwrap_or_default();
        let frame =
            text::block_overhead(WORDS_BLOCK) + HISTORY_HEADING.len() + UNANSWERED_HEADING.len();
        let room =
            budget.saturating_sub(frame + FOOTER_UNITS + self.kept_note.len() + units(&pointer));
        let fit = Fit::new(&self.messages, room, |message, cap| self.entry(message, cap));
        if fit.first == self.messages.len() {
            return String::new();
        }
        let mut body = String::new();
        let mut heading = "";
        for (index, message) in self.messages.iter().enumerate().skip(fit.first) {
            let wanted = if message.said.place < self.unanswered {
                HISTORY_HEADING
            } else {
                UNANSWERED_HEADING
            };
            if std::mem::replace(&mut heading, wanted) != wanted {
                body += wanted;
            }
            body += &self.entry(message, fit.cap(index));
        }
        body += self.kept_note;
        let left_out =
            self.total - self.messages[fit.first..].iter().map(|it| it.times).sum::<usize>();
        let shortened = fit.shortened(&self.messages);
        if left_out + shortened > 0 {
            let total = text::count(self.total, "message");
            body += &format!(
                "Of {total}, the oldest {left_out} are left out and {shortened} shortened.\n"
            );
        }
        if left_out + shortened > 0 || self.always_names_handoff {
            body += &pointer;
        }
        text::block(WORDS_BLOCK, &body)
    }

    fn entry(&self, message: &Message, cap: usize) -> String {
        let Message { said, number, .. } = message;
        let is_quoted = !self.summary.is_empty()
            && said.place < self.unanswered
            && said.text.len() > 2 * QUOTED_UNITS
            && self.summary.contains(&text::line(&said.text, usize::MAX));
        if is_quoted {
            return format!(
                "[{number}] (whole in the summary) {}\n",
                text::line(&said.text, QUOTED_UNITS)
            );
        }
        format!("[{number}]{} {}\n", message.notes(true), abridge(&said.text, cap))
    }
}
