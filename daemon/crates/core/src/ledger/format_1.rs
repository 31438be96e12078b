//! Opening a ledger that was stored in format 1. Its transcript may be gone, so all of it is kept.

use serde::Deserialize;

use super::checks::Check;
use super::result_line::Verdict;
use super::talk::{Remark, Talk};
use super::tasks::Tasks;
use super::usage::Usage;
use super::words::Words;
use super::work::{Command, Work};
use super::{Inherited, Ledger};

/// The `session` of a stored ledger.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Session {
    words: Words,
    agent: Agent,
    work: OldWork,
    usage: Usage,
    noted_prompts: Words,
    noted_reply: Option<Remark>,
}

/// The `earlier` of a stored ledger: what it inherited.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Earlier {
    words: Words,
    reasons: Vec<Remark>,
    accounts: Vec<Remark>,
    work: OldWork,
    incomplete: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Agent {
    reasons: Vec<Remark>,
    latest: Option<Remark>,
    report: Option<Remark>,
    working: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldWork {
    files: Vec<File>,
    commands: Vec<OldCommand>,
    mistakes: Vec<Mistake>,
    tasks: Tasks,
    ids: Vec<String>,
    commits: Vec<String>,
    approved_plan: Option<String>,
    failing: Vec<Failing>,
    dropped_files: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct File {
    path: String,
    edits: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldCommand {
    text: String,
    outcome: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Mistake {
    subject: String,
    error: String,
    fixed_by: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failing {
    command: String,
    folder: String,
    tests: Vec<Test>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Test {
    name: String,
}

pub fn migrate(session: Session, earlier: Earlier) -> Ledger {
    let mut talk = Talk::default();
    talk.words = earlier.words;
    talk.replies = replies(earlier.accounts, earlier.reasons).into();
    // Each of the earlier sessions counted its places from one, so only their times give the order.
    let words = talk.words.list.iter_mut().map(|said| (said.at, &mut said.place));
    let remarks = talk.replies.iter_mut().map(|reply| (reply.at, &mut reply.place));
    let mut inherited: Vec<_> = words.chain(remarks).collect();
    inherited.sort_by_key(|(at, _)| *at);
    let mut through = 0;
    for (_, place) in inherited {
        through += 1;
        *place = through;
    }
    talk.replies.make_contiguous().sort_by_key(|reply| reply.place);

    let Agent { reasons, latest, report, working } = session.agent;
    let mut own = replies(report.into_iter().chain(latest).collect(), reasons);
    if working && let Some(last) = own.last_mut() {
        last.ends_turn = false;
    }
    // One record could hold several answers, and each needs a place of its own.
    let mut own_words = session.words.list;
    let words = own_words.iter_mut().map(|said| &mut said.place);
    let mut places: Vec<_> = words.chain(own.iter_mut().map(|reply| &mut reply.place)).collect();
    places.sort();
    let mut last = through;
    for place in places {
        last += 1;
        *place = last;
    }
    talk.words.list.extend(own_words);
    talk.words.dropped += session.words.dropped;
    talk.replies.extend(own);
    talk.noted_prompts = session.noted_prompts;
    talk.noted_reply = session.noted_reply.map(|reply| Remark { ends_turn: true, ..reply });

    let place = last + 1;
    talk.place_notes_after(place);
    Ledger {
        place,
        talk,
        work: session.work.migrate(place),
        usage: session.usage,
        inherited: Inherited {
            through,
            work: earlier.work.migrate(through),
            incomplete: earlier.incomplete,
        },
        ..Ledger::default()
    }
}

/// The whole replies, and the single sentences that were kept of others, in order.
fn replies(accounts: Vec<Remark>, mut sentences: Vec<Remark>) -> Vec<Remark> {
    sentences.retain(|it| accounts.iter().all(|account| !account.text.contains(&it.text)));
    sentences.extend(accounts.into_iter().map(|account| Remark { ends_turn: true, ..account }));
    sentences.sort_by_key(|reply| reply.place);
    sentences
}

impl OldWork {
    fn migrate(self, place: u64) -> Work {
        let mut work = Work::default();
        for file in self.files {
            match file.edits {
                0 => work.undated.push(format!("An edit of {} failed or was refused", file.path)),
                _ => work.files.push(file.path),
            }
        }
        for OldCommand { text, outcome } in self.commands {
            let outcome = if outcome == "ok" { "exit 0" } else { &outcome };
            work.undated.push(format!("$ {text} ({outcome})"));
            work.commands.push(Command { text, runs: 1, at: None, place });
        }
        for Mistake { subject, error, fixed_by } in self.mistakes {
            let later = fixed_by.map(|it| format!(" Run later: {it}")).unwrap_or_default();
            work.undated.push(format!("{subject} once failed with: {error}.{later}"));
        }
        work.undated.extend(self.ids.into_iter().map(|id| format!("Mentioned: {id}")));
        work.checks.0 = self.failing.into_iter().map(Failing::migrate).collect();
        work.tasks = self.tasks;
        work.commits = self.commits;
        work.approved_plan = self.approved_plan.map(|text| Remark { text, ..Remark::default() });
        work.dropped_files = self.dropped_files;
        work
    }
}

impl Failing {
    /// Its place stays zero, which stands for a run whose time is unknown.
    fn migrate(self) -> Check {
        let commands = planpin_base::shell::simple_commands(&self.command);
        let mut check = Check::of(&self.command, &commands, &self.folder).unwrap_or_default();
        check.verdict = Verdict::Failed;
        check.failing = self.tests.into_iter().map(|test| test.name).collect();
        check
    }
}
