//! Where the work stands: what calls have done, whoever made them, and which are still running.

use std::collections::BTreeMap;

use jiff::Timestamp;
use planpin_base::shell::{self, SimpleCommand};
use serde::{Deserialize, Serialize};

use super::calls::LoggedCall;
use super::checks::{Check, Checks};
use super::clip::{self, push_capped, take};
use super::item::{Action, Actor, Call, CallResult, Ending};
use super::talk::Remark;
use super::tasks::Tasks;
use super::{commits, output};

/// A sweeping refactor touches fewer.
const MAX_FILES: usize = 2_000;
const MAX_COMMANDS: usize = 300;
/// Holds a command line exactly; only scripts and long commit messages lose their middle.
const MAX_COMMAND_UNITS: usize = 700;
const MAX_PATH_UNITS: usize = 400;
const MAX_LINKS: usize = 60;
const MAX_COMMITS: usize = 40;
const MAX_LINE_UNITS: usize = 200;
const MAX_PLAN_UNITS: usize = 16_000;
/// Holds a background job's id and the path of its output.
const MAX_STARTED_UNITS: usize = 600;
const MAX_SKILLS: usize = 16;
const MAX_SKILL_UNITS: usize = 24_000;
/// More calls than run in parallel. It also retires calls whose result was never written.
const MAX_OPEN_CALLS: usize = 64;
/// Parts of the address of an issue or a pull request.
const TRACKER_PATHS: &[&str] = &["/pull/", "/issues/", "/issue/", "/merge_requests/", "/browse/"];

/// Every list is in order of last use, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// The folder of the session's first call.
    pub folder: String,
    /// The paths of the files that were edited.
    pub files: Vec<String>,
    /// The commands that did more than look, each once.
    pub commands: Vec<Command>,
    pub tasks: Tasks,
    /// The issues and pull requests that were made.
    pub links: Vec<String>,
    /// Hash and subject of each commit made.
    pub commits: Vec<String>,
    /// When each of them was made, where that is known.
    pub(super) commit_times: BTreeMap<String, Timestamp>,
    /// The plan that the user last approved.
    pub approved_plan: Option<Remark>,
    pub skills: Vec<Skill>,
    /// What an earlier release recorded of commands and errors, whose order in the talk is unknown.
    pub undated: Vec<String>,
    /// The place of the last edit, by a tool or plainly by a command.
    pub last_edit: u64,
    pub(super) checks: Checks,
    pub(super) dropped_files: usize,
    open: Vec<OpenCall>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    pub text: String,
    pub runs: u32,
    /// Of its last run.
    pub at: Option<Timestamp>,
    pub place: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skill {
    pub name: String,
    pub text: String,
    pub place: u64,
}

/// A call whose result is awaited, with what it will have done if it succeeds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    pub title: String,
    pub number: Option<u64>,
    pub place: u64,
    /// Its last result, if it has had one. A call that ended in the background stays open for its
    /// output, which may be fetched later.
    pub ending: Option<Ending>,
    /// What the client answered when it went on in the background.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub started_as: String,
    id: String,
    edits: Option<String>,
    writes: bool,
    check: Option<Check>,
    commit: Option<String>,
    makes_link: bool,
}

impl Work {
    /// The checks, oldest first by their last run.
    pub fn checks(&self) -> &[Check] {
        &self.checks.0
    }

    /// The numbered calls that have no result, or went on in the background and have not ended.
    pub fn unfinished(&self) -> impl DoubleEndedIterator<Item = &OpenCall> {
        let numbered = self.open.iter().filter(|call| call.number.is_some());
        numbered.filter(|call| matches!(call.ending, None | Some(Ending::Background)))
    }

    /// The work as the next session gets it. What was left running before `own_from` is long over.
    pub(super) fn handed_over(&self, own_from: u64) -> Self {
        let mut work = self.clone();
        work.open.retain(|call| call.place > own_from);
        work.skills.clear();
        work
    }

    pub(super) fn begin(
        &mut self,
        call: &Call,
        logged: Option<&LoggedCall>,
        at: Option<Timestamp>,
        place: u64,
    ) {
        if self.folder.is_empty() {
            self.folder = clip::line(&call.folder, MAX_PATH_UNITS);
        }
        let number = logged.map(|logged| logged.number);
        let mut open = OpenCall { id: clip::label(&call.id), number, place, ..OpenCall::default() };
        match &call.action {
            Action::Shell { command } => {
                let line = output::quotable_command(command);
                let commands = shell::simple_commands(&line);
                if call.by != Actor::Subagent && !commands.iter().all(SimpleCommand::only_looks) {
                    self.count_run(&line, at, place);
                }
                open.check = Check::of(&line, &commands, &call.folder);
                if let Some(check) = &mut open.check {
                    (check.by, check.call) = (call.by, number);
                    (check.at, check.place) = (at, place);
                }
                open.writes = commands.iter().any(writes_a_file);
                open.commit =
                    commits::intended(&commands).map(|it| clip::line(&it, MAX_LINE_UNITS));
                open.makes_link = commands
                    .iter()
                    .any(|it| matches!(it.words[..], ["gh" | "glab", _, "create", ..]));
            }
            Action::Edit { path, .. } => open.edits = Some(clip::passage(path, MAX_PATH_UNITS)),
            Action::Delegate { .. } | Action::Ask { .. } => {}
            _ => return,
        }
        open.title = logged.map(|logged| logged.title.clone()).unwrap_or_default();
        push_capped(&mut self.open, open, MAX_OPEN_CALLS);
    }

    pub(super) fn end(&mut self, result: &CallResult, at: Option<Timestamp>, place: u64) {
        let Some(mut call) = take(&mut self.open, |open| open.id == result.id) else { return };
        if matches!(result.ending, Ending::Ok | Ending::Failed | Ending::Unknown) {
            self.enter(&call, result, at, place);
        }
        if result.ending == Ending::Background && call.ending.is_none() {
            call.started_as = clip::line(&result.output, MAX_STARTED_UNITS);
        }
        let awaits_output = call.ending.is_some() && result.output.is_empty();
        if result.ending == Ending::Background || awaits_output {
            call.ending = Some(result.ending);
            self.open.push(call);
        }
    }

    /// Enters a file that is known to have been edited, unless a call has shown that already.
    pub(super) fn touch(&mut self, path: &str, place: u64) {
        let path = clip::passage(path, MAX_PATH_UNITS);
        if !self.files.contains(&path) {
            self.edit(path, place);
        }
    }

    pub(super) fn approve_plan(&mut self, text: &str, at: Option<Timestamp>, place: u64) {
        if !text.trim().is_empty() {
            self.approved_plan = Some(Remark::new(text, MAX_PLAN_UNITS, at, place));
        }
    }

    pub(super) fn use_skill(&mut self, name: &str, text: &str, place: u64) {
        let name = clip::line(name, MAX_LINE_UNITS);
        take(&mut self.skills, |known| known.name == name);
        let skill = Skill { name, text: clip::passage(text, MAX_SKILL_UNITS), place };
        push_capped(&mut self.skills, skill, MAX_SKILLS);
    }

    /// Enters the first address of an issue or a pull request in `text`.
    pub(super) fn link(&mut self, text: &str) {
        let words = text.split(|c: char| c.is_whitespace() || "\"'()<>,".contains(c));
        let mut addresses = words.filter(|word| word.starts_with("http"));
        if let Some(link) = addresses.find(|it| TRACKER_PATHS.iter().any(|path| it.contains(path)))
        {
            remember(&mut self.links, clip::line(link, MAX_LINE_UNITS), MAX_LINKS);
        }
    }

    /// Enters what a call that ran has done.
    fn enter(&mut self, call: &OpenCall, result: &CallResult, at: Option<Timestamp>, place: u64) {
        let succeeded = result.ending == Ending::Ok;
        if succeeded && let Some(path) = &call.edits {
            self.edit(path.clone(), place);
        }
        if call.writes {
            self.last_edit = self.last_edit.max(call.place);
        }
        if let Some(check) = &call.check {
            self.checks.ran(check.clone(), result.ending, &result.output);
        }
        if let Some(subject) = &call.commit {
            let mut made: Vec<_> = commits::announced(&result.output).collect();
            if made.is_empty() && succeeded && !subject.is_empty() {
                made.push(commits::quiet(subject, &result.output));
            }
            for commit in made {
                let commit = clip::line(&commit, MAX_LINE_UNITS);
                self.commit_times.extend(at.map(|at| (commit.clone(), at)));
                remember(&mut self.commits, commit, MAX_COMMITS);
            }
            self.commit_times.retain(|commit, _| self.commits.contains(commit));
        }
        if succeeded && call.makes_link {
            self.link(&result.output);
        }
    }

    fn edit(&mut self, path: String, place: u64) {
        if path.is_empty() {
            return;
        }
        self.last_edit = place;
        take(&mut self.files, |known| *known == path);
        self.dropped_files += usize::from(self.files.len() >= MAX_FILES);
        push_capped(&mut self.files, path, MAX_FILES);
    }

    fn count_run(&mut self, line: &str, at: Option<Timestamp>, place: u64) {
        let text = clip::passage(untrimmed(line), MAX_COMMAND_UNITS);
        let runs = take(&mut self.commands, |known| known.text == text).map_or(0, |it| it.runs);
        let command = Command { text, runs: runs.saturating_add(1), at, place };
        push_capped(&mut self.commands, command, MAX_COMMANDS);
    }
}

/// A check's own log is no change to the project.
fn writes_a_file(command: &SimpleCommand) -> bool {
    !command.is_check() && command.written().iter().any(|path| !path.starts_with("/tmp/"))
}

/// `line` without what only trims its output, such as `2>&1 | tail -20`.
fn untrimmed(line: &str) -> &str {
    let mut line = line.trim();
    if let Some((before, last)) = line.rsplit_once('|')
        && let ["tail" | "head", options @ ..] = &last.split_whitespace().collect::<Vec<_>>()[..]
        && options.len() <= 2
    {
        line = before.trim_end();
    }
    line.trim_end_matches(" 2>&1")
}

fn remember(list: &mut Vec<String>, item: String, max: usize) {
    take(list, |known| *known == item);
    push_capped(list, item, max);
}
