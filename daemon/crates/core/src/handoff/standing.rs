//! Where the work stands: the facts that both a handoff and a brief open with.

use std::cmp::Reverse;

use planpin_base::text;

use super::paths::Paths;
use super::section::Section;
use crate::ledger::item::{Actor, Ending};
use crate::ledger::{Check, Ledger, Remark, Status, Verdict};

const MAX_TASKS: usize = 30;
const MAX_FILES: usize = 60;
const MAX_COMMITS: usize = 15;
const MAX_COMMANDS: usize = 8;
/// A longer command is a script, which is of no use unless whole.
const MAX_COMMAND_BYTES: usize = 240;
/// The newest checks are listed however they ended. Of older ones, only those that ever failed.
const NEWEST_CHECKS: usize = 4;
const MAX_CHECKS: usize = 10;
const MAX_TEST_NAMES: usize = 5;
const MAX_RUNNING: usize = 10;
const MAX_QUESTION_UNITS: usize = 500;

pub(super) struct Standing<'a> {
    pub ledger: &'a Ledger,
    pub paths: &'a Paths<'a>,
    /// Text that the reader has already. A file, commit or command that it names is not listed.
    pub known: &'a str,
}

impl Standing<'_> {
    pub fn gaps(&self) -> Section {
        Section::list("Incomplete", usize::MAX, self.ledger.gaps().iter()).weighing(4)
    }

    pub fn approved_plan(&self) -> Section {
        let Some(plan) = &self.ledger.work().approved_plan else { return Section::passage("", "") };
        let mut caption = "The plan that the user last approved".to_owned();
        let later = self.ledger.words().filter(|said| said.place > plan.place).count();
        // The place of a plan that an earlier release recorded is zero, for unknown.
        if later > 0 && plan.place > 0 {
            caption += &format!(", {} ago", text::count(later, "message"));
        }
        Section::passage(&caption, &self.paths.shorten(&plan.text))
    }

    pub fn open_tasks(&self) -> Section {
        let tasks = &self.ledger.work().tasks;
        let started = tasks.with(Status::InProgress).map(|task| format!("{task} (in progress)"));
        let open = started.chain(tasks.with(Status::Pending).map(str::to_owned));
        Section::list("Open in the agent's task list", MAX_TASKS, open).weighing(2)
    }

    pub fn done_tasks(&self) -> Section {
        let done: Vec<_> = self.ledger.work().tasks.with(Status::Done).collect();
        Section::list("Done in the agent's task list, newest first", MAX_TASKS, done.iter().rev())
    }

    pub fn files(&self) -> Section {
        let files = self.ledger.work().files.iter().rev();
        let files = files.filter(|path| !self.known.contains(planpin_base::shell::file_name(path)));
        let files = files.map(|path| self.paths.shorten(path));
        Section::list("Files edited, newest first", MAX_FILES, files).weighing(2)
    }

    pub fn commits(&self) -> Section {
        let commits = self.ledger.work().commits.iter().rev();
        let commits = commits.filter(|commit| !self.known.contains(text::prefix(commit, 7)));
        Section::list("Commits made, newest first", MAX_COMMITS, commits)
    }

    pub fn links(&self) -> Section {
        let links = self.ledger.work().links.iter().rev().filter(|it| !self.known.contains(*it));
        Section::list("Issues and pull requests", MAX_COMMITS, links)
    }

    pub fn repeated_commands(&self) -> Section {
        let mut commands: Vec<_> = self.ledger.work().commands.iter().rev().collect();
        commands.retain(|command| {
            let is_one_line =
                command.text.len() <= MAX_COMMAND_BYTES && !command.text.contains('\n');
            command.runs > 1 && is_one_line && !self.known.contains(&command.text)
        });
        commands.sort_by_key(|command| Reverse(command.runs));
        commands.truncate(MAX_COMMANDS);
        let lines = commands
            .iter()
            .map(|it| format!("{} ({} times)", self.paths.shorten(&it.text), it.runs));
        Section::list("Commands run more than once", MAX_COMMANDS, lines)
    }

    pub fn undated(&self) -> Section {
        let lines = self.ledger.work().undated.iter().rev().map(|line| self.paths.shorten(line));
        Section::list("Recorded by an earlier release of planpin", usize::MAX, lines)
    }

    pub fn checks(&self) -> Section {
        let checks = self.ledger.work().checks().iter().rev().enumerate();
        let listed = checks.filter(|(age, check)| {
            *age < NEWEST_CHECKS
                || check.verdict == Verdict::Failed
                || check.failed_before.is_some()
        });
        let lines = listed.map(|(_, check)| self.paths.shorten(&self.check(check)));
        Section::list("Checks as they last ran, newest first", MAX_CHECKS, lines).weighing(4)
    }

    /// Calls in the background, and calls since the agent last spoke that have no result.
    pub fn running(&self) -> Section {
        let spoke = self.ledger.talk().replies().next_back().map_or(0, |reply| reply.place);
        let lines = self.ledger.work().unfinished().rev().filter_map(|call| {
            let state = match call.ending {
                Some(Ending::Background) => "started in the background",
                _ if call.place > spoke => "no result yet",
                _ => return None,
            };
            Some(format!("#{} {} ({state})", call.number?, self.paths.shorten(&call.title)))
        });
        Section::list("Calls with no end recorded", MAX_RUNNING, lines).weighing(2)
    }

    /// The question that a turn ended on, if the user has not spoken since.
    pub fn question(&self, before: u64) -> Section {
        let replies = self.turn_endings().into_iter().filter(|reply| reply.place < before);
        let question = replies.rev().find_map(Remark::question).unwrap_or_default();
        let question = crate::ledger::abridge(question, MAX_QUESTION_UNITS);
        Section::passage("The agent asked, and the user has not answered", &question).weighing(2)
    }

    /// The replies that have ended a turn since the user last spoke, oldest first.
    pub fn turn_endings(&self) -> Vec<&Remark> {
        let spoke = self.ledger.words().next_back().map_or(0, |said| said.place);
        self.ledger
            .talk()
            .replies()
            .filter(|reply| reply.ends_turn && reply.place > spoke)
            .collect()
    }

    /// What has happened since the newest request, if the agent has not ended a turn on it.
    pub fn unanswered(&self) -> Section {
        let mut sentence = String::new();
        if self.ledger.talk().first_unanswered().is_some()
            && let Some(request) = self.ledger.words().rfind(|said| said.is_request())
        {
            let work = self.ledger.work();
            let calls = self.ledger.calls().rev().take_while(|it| it.place > request.place).count();
            let edits = if work.last_edit > request.place { "files edited" } else { "no edit" };
            let is_checked = work.checks().iter().any(|check| check.place > request.place);
            let checks = if is_checked { "checks run" } else { "no check run" };
            sentence = format!("{}, {edits}, {checks}.", text::count(calls, "call"));
        }
        Section::passage("The newest request is not answered yet. Recorded since it", &sentence)
            .weighing(4)
    }

    fn check(&self, check: &Check) -> String {
        let mut line = match (check.verdict, check.result.as_str()) {
            (Verdict::Failed, "") => "FAILED".to_owned(),
            (Verdict::Failed, result) => format!("FAILED \"{result}\""),
            (Verdict::Passed, "") => "exit 0".to_owned(),
            // A filter may have cut a failure from the output, so only its words are given.
            (Verdict::Passed, result) if check.status_is_hidden => format!("reported \"{result}\""),
            (Verdict::Passed, result) => format!("passed \"{result}\""),
            (Verdict::Unknown, _) => "showed no result".to_owned(),
        };
        if !check.failing.is_empty() {
            let (named, more) = check.failing.split_at(check.failing.len().min(MAX_TEST_NAMES));
            line += &format!(", in {}", named.join("; "));
            if !more.is_empty() {
                line += &format!(" and {} more", more.len());
            }
        }
        if let Some(failure) = &check.failed_before {
            line += &format!(
                ", after it had failed with \"{}\"",
                text::shorten(failure, MAX_COMMAND_BYTES / 2)
            );
        }
        let mut notes: Vec<_> = check.call.iter().map(|number| format!("#{number}")).collect();
        match check.by {
            Actor::Subagent => notes.push("run by a subagent".into()),
            Actor::User => notes.push("run by the user".into()),
            Actor::Agent => {}
        }
        notes.push(match check.place {
            0 => "time unknown".into(),
            place if place < self.ledger.work().last_edit => "files edited since".into(),
            _ => "no edit recorded since".into(),
        });
        let checks = self.ledger.work().checks().iter();
        let passed =
            checks.filter(|it| it.place > check.place && it.verdict == Verdict::Passed).count();
        if check.verdict == Verdict::Failed && passed > 0 {
            notes.push(format!("{} passed later", text::count(passed, "other check")));
        }
        if check.rerun_unseen {
            notes.push("a later run showed no result".into());
        }
        format!("{} → {line} ({})", check.command, notes.join(", "))
    }
}
