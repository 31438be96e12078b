//! The ledger's part of a brief: the user's words, then the state of the work, within a budget.

use std::collections::HashSet;

use super::verdict;
use super::words::Fitter;
use crate::ledger::{Ledger, Outcome, Purpose, Status, abridge};
use planpin_base::text::{self, units};

const BLOCK: &str = "work";
const SEPARATOR: &str = "\n\n";
/// A brief points at the work; the handoff has the full lists.
const MAX_TESTS: usize = 20;
const MAX_COMMANDS: usize = 8;
const MAX_CHECKS: usize = 5;
const MAX_TASKS: usize = 15;
const MAX_FILES: usize = 25;
/// A longer command is a script, which is of no use unless whole.
const MAX_COMMAND_BYTES: usize = 240;
/// Room to say how many items of a list are not shown.
const MORE_UNITS: usize = 20;
/// Holds a gap and a failing test or two.
const MIN_WORK_UNITS: usize = 330;
/// Less of an account than this says nothing.
const MIN_ACCOUNT_UNITS: usize = 80;

/// For a session that has its summary: words, failing tests, key commands and gaps.
///
/// The result is within `budget` UTF-16 units, and is empty if there is nothing to say.
pub fn recap(ledger: &Ledger, budget: usize, handoff_path: Option<&str>) -> String {
    let sections = [tests(ledger), commands(ledger), gaps(ledger)];
    compose(ledger, &sections, budget / 6, budget, handoff_path)
}

/// As [`recap`], for a fresh session: also the agent's last account, open tasks and edited files.
pub fn continuation(ledger: &Ledger, budget: usize, handoff_path: Option<&str>) -> String {
    let sections = [
        account(ledger),
        tasks(ledger),
        tests(ledger),
        files(ledger),
        commands(ledger),
        gaps(ledger),
    ];
    compose(ledger, &sections, budget * 2 / 5, budget, handoff_path)
}

/// The work is sure of `reserved` units, and each side takes what the other leaves.
fn compose(
    ledger: &Ledger,
    sections: &[Section],
    reserved: usize,
    budget: usize,
    path: Option<&str>,
) -> String {
    let words = Fitter::new(ledger.words());
    let spare = budget.saturating_sub(words.need());
    // Even the smallest brief has room to say that it is incomplete, or that tests fail.
    let reserved = reserved.max(MIN_WORK_UNITS.min(budget / 3));
    let work = work_block(sections, reserved.max(spare).saturating_sub(SEPARATOR.len()));
    let taken = if work.is_empty() { 0 } else { units(&work) + SEPARATOR.len() };
    let words = words.fit(budget - taken, path);
    let separator = if words.is_empty() || work.is_empty() { "" } else { SEPARATOR };
    words + separator + &work
}

/// The sections with the least to say are served first, and each leaves the rest to the others.
fn work_block(sections: &[Section], budget: usize) -> String {
    let mut room = budget.saturating_sub(text::block_overhead(BLOCK));
    let mut waiting: Vec<_> =
        sections.iter().enumerate().filter(|(_, s)| !s.items.is_empty()).collect();
    waiting.sort_by_key(|(_, section)| std::cmp::Reverse(section.need()));
    let mut texts = vec![String::new(); sections.len()];
    while let Some((index, section)) = waiting.pop() {
        let others: usize = waiting.iter().map(|(_, other)| other.weight).sum();
        texts[index] = section.render(room * section.weight / (section.weight + others));
        room -= units(&texts[index]);
    }
    let body = texts.concat();
    if body.is_empty() { body } else { text::block(BLOCK, &body) }
}

/// A captioned list, most important item first.
struct Section {
    caption: &'static str,
    items: Vec<String>,
    /// How many items there are, counting those not in `items`.
    total: usize,
    /// Its share when room is short.
    weight: usize,
    /// Its one item is running text, which can be cut.
    is_prose: bool,
}

impl Section {
    fn list(
        caption: &'static str,
        weight: usize,
        mut items: impl Iterator<Item = impl AsRef<str>>,
        max: usize,
    ) -> Self {
        let shown: Vec<_> =
            items.by_ref().take(max).map(|item| format!("- {}\n", item.as_ref())).collect();
        Self { caption, total: shown.len() + items.count(), items: shown, weight, is_prose: false }
    }

    fn need(&self) -> usize {
        self.caption.len() + self.items.iter().map(|item| units(item)).sum::<usize>()
    }

    fn render(&self, budget: usize) -> String {
        if self.items.len() == self.total && self.need() <= budget {
            return self.caption.to_owned() + &self.items.concat();
        }
        let mut room = budget.saturating_sub(self.caption.len() + MORE_UNITS);
        if self.is_prose && room >= MIN_ACCOUNT_UNITS {
            return self.caption.to_owned() + &abridge(&self.items[0], room);
        }
        let fits = |item: &&String| room.checked_sub(units(item)).map(|left| room = left).is_some();
        let shown: String = self.items.iter().filter(fits).map(String::as_str).collect();
        match self.total.saturating_sub(shown.lines().count()) {
            _ if shown.is_empty() => shown,
            0 => self.caption.to_owned() + &shown,
            more => format!("{}{shown}- and {more} more\n", self.caption),
        }
    }
}

fn account(ledger: &Ledger) -> Section {
    let texts: Vec<_> = ledger.accounts().iter().map(|account| account.text.as_str()).collect();
    let items: Vec<_> =
        (!texts.is_empty()).then(|| texts.join("\n\n") + "\n").into_iter().collect();
    Section {
        caption: "The agent's last account:\n",
        total: items.len(),
        items,
        weight: 4,
        is_prose: true,
    }
}

fn tasks(ledger: &Ledger) -> Section {
    let tasks = &ledger.work().tasks;
    let started = tasks.with(Status::InProgress).map(|task| format!("{task} (in progress)"));
    let open = started.chain(tasks.with(Status::Pending).map(str::to_owned));
    Section::list("The agent's open tasks:\n", 2, open, MAX_TASKS)
}

fn tests(ledger: &Ledger) -> Section {
    Section::list("Tests that failed when last run:\n", 4, ledger.failing_tests().iter(), MAX_TESTS)
}

fn files(ledger: &Ledger) -> Section {
    let edited = ledger.work().files.iter().rev().filter(|file| file.edits > 0);
    Section::list("Files edited, newest first:\n", 2, edited.map(|file| &file.path), MAX_FILES)
}

/// The newest checks, which are what the agent will need again, and then the newest other actions.
fn commands(ledger: &Ledger) -> Section {
    let newest = |purpose, max| {
        let commands =
            ledger.work().commands.iter().rev().filter(move |command| command.purpose == purpose);
        commands
            .filter(|command| command.outcome != Outcome::Refused)
            .filter(|command| {
                command.text.len() <= MAX_COMMAND_BYTES && !command.text.contains('\n')
            })
            .take(max)
    };
    let key = newest(Purpose::Check, MAX_CHECKS).chain(newest(Purpose::Other, MAX_COMMANDS));
    // Runs that differ only in how their output was trimmed are one command.
    let mut seen = HashSet::new();
    let key = key.filter(|command| seen.insert(untrimmed(&command.text)));
    let lines = key
        .take(MAX_COMMANDS)
        .map(|command| format!("{} ({})", command.text, verdict(command.outcome)));
    Section::list("Commands already run, latest checks first:\n", 1, lines, MAX_COMMANDS)
}

fn untrimmed(command: &str) -> &str {
    let trims = [" 2>&1", " | tail", " | head"].map(|trim| command.find(trim));
    &command[..trims.into_iter().flatten().min().unwrap_or(command.len())]
}

fn gaps(ledger: &Ledger) -> Section {
    Section::list("Incomplete:\n", 4, ledger.gaps().iter(), usize::MAX)
}
