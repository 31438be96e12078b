//! Pairing tool calls with their results, by id, and entering what they did.

use serde::{Deserialize, Serialize};

use super::clip::{self, push_capped, take};
use super::item::{Action, Call, CallResult, Ending};
use super::narrowing;
use super::work::{Outcome, Work};

/// More calls than run in parallel. It also retires calls whose result was never written.
const MAX_OPEN_CALLS: usize = 64;
/// Holds a command line exactly; only scripts and long commit messages lose their middle.
const MAX_COMMAND_UNITS: usize = 700;
/// A path as long as any in use, or a question put to the user.
pub(super) const MAX_SUBJECT_UNITS: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Calls {
    waiting: Vec<OpenCall>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OpenCall {
    id: String,
    subject: Subject,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Command { text: String, folder: String },
    Edit(String),
    Poll,
}

impl Calls {
    /// Edits and commands are entered at once, because the transcript may not have the result yet.
    pub fn begin(&mut self, call: &Call, work: &mut Work) {
        let subject = match &call.action {
            Action::Shell { command } if !command.trim().is_empty() => {
                let text = clip::passage(command, MAX_COMMAND_UNITS);
                work.start_command(&text);
                let cwd = clip::passage(&call.folder, MAX_SUBJECT_UNITS);
                Subject::Command { folder: narrowing::folder(&text, &cwd), text }
            }
            Action::Edit { path } if !path.trim().is_empty() => {
                let path = clip::passage(path, MAX_SUBJECT_UNITS);
                work.edit(&path);
                Subject::Edit(path)
            }
            Action::Poll => Subject::Poll,
            _ => return,
        };
        let open = OpenCall { id: clip::label(&call.id), subject };
        push_capped(&mut self.waiting, open, MAX_OPEN_CALLS);
    }

    pub fn end(&mut self, result: &CallResult, work: &mut Work) {
        let Some(call) = take(&mut self.waiting, |open| open.id == result.id) else { return };
        let output = &result.output;
        match (call.subject, result.ending) {
            (Subject::Command { text, folder }, Ending::Ok) => {
                work.command_ran(&text, &folder, output);
            }
            (Subject::Command { text, folder }, Ending::Failed) => {
                work.command_failed(&text, &folder, output);
            }
            (Subject::Command { text, .. }, Ending::Refused) => {
                work.set_outcome(&text, Outcome::Refused);
            }
            (Subject::Edit(path), Ending::Ok) => work.mistakes.edited(&path),
            (Subject::Edit(path), Ending::Failed) => {
                work.undo_edit(&path);
                work.mistakes.edit_failed(&path, output);
            }
            (Subject::Edit(path), Ending::Refused) => work.undo_edit(&path),
            (Subject::Poll, Ending::Ok) => work.background_output(output),
            _ => {}
        }
    }
}
