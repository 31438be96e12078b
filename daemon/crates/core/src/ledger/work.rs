//! What was done: edits, commands, commits and the ids that came up.

use serde::{Deserialize, Serialize};

use super::clip::{self, push_capped, take};
use super::failing::Failing;
use super::mistakes::Mistakes;
use super::tasks::Tasks;
use super::{ids, test_output};
use planpin_base::shell::{self, Purpose};

/// A sweeping refactor touches fewer.
const MAX_FILES: usize = 2_000;
/// Distinct commands. When full, those that only looked around go first.
const MAX_COMMANDS: usize = 200;
const MAX_IDS: usize = 60;
const MAX_COMMITS: usize = 40;
const MAX_COMMIT_UNITS: usize = 160;
/// Enough for a plan's approach; the client keeps the whole of it in a file.
const MAX_PLAN_UNITS: usize = 6_000;

/// Every list is in order of last use, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub files: Vec<File>,
    pub commands: Vec<Command>,
    pub mistakes: Mistakes,
    pub tasks: Tasks,
    /// Issues, pull requests and tickets.
    pub ids: Vec<String>,
    /// Hash and subject of each commit made.
    pub commits: Vec<String>,
    /// The plan that the user last approved in plan mode.
    pub approved_plan: Option<String>,
    pub(super) failing: Failing,
    pub(super) dropped_files: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct File {
    pub path: String,
    /// Zero if every edit failed or was refused.
    pub edits: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    pub text: String,
    pub purpose: Purpose,
    /// Of its latest run.
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Ok,
    Failed,
    Refused,
    /// No result was recorded, or it went on in the background.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Work {
    /// This work, followed by `later`.
    pub(super) fn then(mut self, later: Self) -> Self {
        later.files.into_iter().for_each(|file| self.add_file(&file.path, file.edits));
        later.commands.into_iter().for_each(|command| self.add_command(command));
        later.ids.into_iter().for_each(|id| remember(&mut self.ids, id, MAX_IDS));
        later.commits.into_iter().for_each(|line| remember(&mut self.commits, line, MAX_COMMITS));
        self.mistakes.extend(later.mistakes);
        self.tasks.extend(later.tasks);
        self.failing.extend(later.failing);
        self.approved_plan = later.approved_plan.or(self.approved_plan);
        self.dropped_files += later.dropped_files;
        self
    }

    pub(super) fn edit(&mut self, path: &str) {
        self.add_file(path, 1);
    }

    /// Enters a file that is known to have been edited, unless a call has shown that already.
    pub(super) fn touch(&mut self, path: &str) {
        if self.files.iter().all(|file| !path.ends_with(&file.path)) {
            self.edit(path);
        }
    }

    pub(super) fn undo_edit(&mut self, path: &str) {
        if let Some(file) = self.files.iter_mut().rfind(|file| file.path == path) {
            file.edits = file.edits.saturating_sub(1);
        }
    }

    pub(super) fn start_command(&mut self, text: &str) {
        let purpose = shell::purpose(text);
        self.add_command(Command { text: text.to_owned(), purpose, outcome: Outcome::Unknown });
    }

    /// Returns the command's purpose.
    pub(super) fn set_outcome(&mut self, text: &str, outcome: Outcome) -> Option<Purpose> {
        let command = self.commands.iter_mut().rfind(|command| command.text == text)?;
        command.outcome = outcome;
        Some(command.purpose)
    }

    /// A command exited with status 0.
    pub(super) fn command_ran(&mut self, text: &str, folder: &str, output: &str) {
        let Some(purpose @ (Purpose::Check | Purpose::Other)) = self.set_outcome(text, Outcome::Ok)
        else {
            return;
        };
        let run = test_output::read(output);
        // A pipe into `tail` hides the status of the check before it.
        let hid_errors =
            purpose == Purpose::Check && text.contains('|') && output.lines().any(is_error);
        let hid_failures = purpose == Purpose::Check && run.hides_failures;
        let worked = run.failed.is_empty() && !hid_failures && !hid_errors;
        self.failing.update(text, folder, &run, worked);
        if worked {
            self.mistakes.command_worked(text);
        } else {
            self.set_outcome(text, Outcome::Failed);
            self.mistakes.command_failed(text, output);
        }
        if text.contains("git ") {
            for commit in output.lines().filter_map(ids::commit) {
                remember(&mut self.commits, clip::line(&commit, MAX_COMMIT_UNITS), MAX_COMMITS);
            }
        }
        if text.contains("gh ") || text.contains("glab ") {
            self.mention(text);
            if text.contains(" create") {
                self.mention(output);
            }
        }
    }

    /// A search that found nothing also exits with an error, but is no mistake.
    pub(super) fn command_failed(&mut self, text: &str, folder: &str, output: &str) {
        if self.set_outcome(text, Outcome::Failed).is_some_and(|purpose| purpose != Purpose::Look) {
            self.failing.update(text, folder, &test_output::read(output), false);
            self.mistakes.command_failed(text, output);
        }
    }

    pub(super) fn background_output(&mut self, output: &str) {
        self.failing.update("", "", &test_output::read(output), false);
    }

    pub(super) fn approve_plan(&mut self, text: &str) {
        let plan = clip::passage(text, MAX_PLAN_UNITS);
        if !plan.is_empty() {
            self.approved_plan = Some(plan);
        }
    }

    /// Enters the ids in `text`.
    pub(super) fn mention(&mut self, text: &str) {
        ids::find(text).for_each(|id| remember(&mut self.ids, id, MAX_IDS));
    }

    fn add_file(&mut self, path: &str, edits: u32) {
        let known = take(&mut self.files, |file| file.path == path);
        let mut file = known.unwrap_or_else(|| File { path: path.to_owned(), edits: 0 });
        file.edits = file.edits.saturating_add(edits);
        self.dropped_files += usize::from(self.files.len() >= MAX_FILES);
        push_capped(&mut self.files, file, MAX_FILES);
    }

    fn add_command(&mut self, command: Command) {
        take(&mut self.commands, |known| known.text == command.text);
        if self.commands.len() >= MAX_COMMANDS {
            let look = self.commands.iter().position(|known| known.purpose == Purpose::Look);
            self.commands.remove(look.unwrap_or(0));
        }
        self.commands.push(command);
    }
}

/// Whether `line` is a compiler's or a task runner's report of an error.
fn is_error(line: &str) -> bool {
    let starts = ["error:", "error[", "FAIL", "npm ERR!", "npm error", "make: ***"];
    starts.iter().any(|start| line.starts_with(start)) || line.contains(" error TS")
}

fn remember(list: &mut Vec<String>, item: String, max: usize) {
    take(list, |known| *known == item);
    push_capped(list, item, max);
}
