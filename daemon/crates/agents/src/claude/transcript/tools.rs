//! What each of Claude Code's tools does, in the ledger's terms.

use std::path::Path;

use planpin_base::redact::redact;
use planpin_base::text;
use planpin_core::ledger::item::{
    Action, Actor, Call, CallResult, Ending, Item, Speech, TaskChange,
};
use planpin_core::ledger::{Kind, Status, push_capped};
use serde::{Deserialize, Serialize};

use super::dialog;
use super::record::{Block, Record};
use crate::transcript::json::{Json, unescape};

/// More calls than run in parallel. It also retires calls whose result was never written.
const MAX_OPEN_CALLS: usize = 64;
/// Bounds what is stored of an open call.
const MAX_FIELD_UNITS: usize = 400;
/// Holds the first sentence of a notice from the client.
const NOTICE_UNITS: usize = 120;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tools {
    open: Vec<OpenCall>,
    /// The folder that the session started in, to which the client's backups are relative.
    folder: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct OpenCall {
    id: String,
    tool: String,
    /// The command, path or task that the call is about.
    subject: String,
}

impl Tools {
    pub fn call(&mut self, block: &Block, record: &Record, by: Actor, items: &mut Vec<Item>) {
        // Editors that speak the Agent Client Protocol put their tools in place of the built-in ones.
        let tool = block.name.name().trim_start_matches("mcp__acp__");
        let id = block.id.name();
        let is_open = !id.is_empty() && self.open.iter().any(|open| open.id == id);
        if is_open || (by == Actor::Subagent && !edits(tool)) {
            return;
        }
        if self.folder.is_none() && record.cwd.is_present() {
            self.folder = Some(field(&record.cwd.text()));
        }
        let action = action(tool, block.input);
        let subject = match (&action, tool) {
            (Action::Shell { command: subject } | Action::Edit { path: subject }, _) => {
                field(subject)
            }
            (_, "TaskCreate") => field(&block.input.get("subject").text()),
            (_, "Task" | "Agent") => field(&block.input.get("description").text()),
            _ => String::new(),
        };
        let [short_id, short_tool] = [id, tool].map(|it| text::prefix(it, MAX_FIELD_UNITS).into());
        let open = OpenCall { id: short_id, tool: short_tool, subject };
        push_capped(&mut self.open, open, MAX_OPEN_CALLS);
        items.extend(task_change(tool, block.input).map(Item::Tasks));
        items.push(Item::Call(Call {
            id: id.to_owned(),
            tool: tool.to_owned(),
            by,
            action,
            arguments: arguments(block.input),
            folder: record.cwd.text().into(),
        }));
    }

    /// `details` is the client's structured copy of the result.
    pub fn result(&mut self, block: &Block, details: Json, by: Actor, items: &mut Vec<Item>) {
        let id = block.tool_use_id.name();
        let index = self.open.iter().rposition(|open| open.id == id);
        let call = index.map(|index| self.open.remove(index)).unwrap_or_default();
        let output = block.content.prose();
        let ending = ending(block, &output);
        match (ending, call.tool.as_str()) {
            (Ending::Refused, _) => {
                items.extend(dialog::answers_so_far(&output).into_iter().map(answer));
                items.extend(dialog::reason(&output).map(|reason| call.refusal(reason)));
            }
            (Ending::Failed, _) => {}
            (_, "TaskCreate") => items.push(Item::Tasks(created(call.subject, &output))),
            (_, "ExitPlanMode") => {
                items.push(Item::PlanApproved(details.get("plan").text().into()))
            }
            (_, "AskUserQuestion") => {
                items.extend(dialog::answers(details, &output).into_iter().map(answer));
            }
            (_, tool) if tool.contains("create_issue") || tool.contains("create_pull") => {
                items.push(Item::Linked(output.to_string()));
            }
            _ => {}
        }
        let output = output.into_owned();
        items.push(Item::Result(CallResult { id: id.to_owned(), by, ending, output }));
    }

    /// The client backs a file up before its first edit. This is the only trace here of an edit by
    /// a subagent that has a transcript of its own.
    pub fn backed_up(&self, record: &Record) -> Option<String> {
        let mut path = record.tracking_path.text();
        // Older clients repeat the whole list, with the new file at its end.
        if record.is_snapshot_update.is_true()
            && let Some((listed, _)) = record.snapshot.get("trackedFileBackups").entries().pop()
        {
            path = unescape(listed);
        }
        let folder = Path::new(self.folder.as_deref().unwrap_or_default());
        (!path.is_empty()).then(|| folder.join(&*path).to_string_lossy().into())
    }
}

impl OpenCall {
    fn refusal(&self, reason: String) -> Item {
        let refused = match self.tool.as_str() {
            "ExitPlanMode" => "the proposed plan".to_owned(),
            tool => format!("{tool} {}", self.subject),
        };
        Item::Said(Speech { kind: Kind::Refusal, text: reason, question: Some(refused) })
    }
}

fn action(tool: &str, input: Json) -> Action {
    match tool {
        "Bash" | "PowerShell" => Action::Shell { command: input.get("command").text().into() },
        "BashOutput" | "TaskOutput" => Action::Poll,
        _ if edits(tool) => {
            let mut paths =
                ["file_path", "notebook_path", "path"].into_iter().map(|key| input.get(key));
            let path = paths.find(|path| path.is_present()).unwrap_or_default();
            Action::Edit { path: path.text().into() }
        }
        _ => Action::Other,
    }
}

fn edits(tool: &str) -> bool {
    matches!(tool, "Edit" | "MultiEdit" | "Write" | "NotebookEdit")
        || ["__edit_file", "__write_file"].iter().any(|name| tool.ends_with(name))
}

/// Strings are decoded, because a secret is harder to recognise through JSON's escapes.
fn arguments(input: Json) -> Vec<(String, String)> {
    let decoded = input.entries().into_iter().map(|(key, value)| {
        let text = if value.name().is_empty() { value.source().into() } else { value.text() };
        (key.to_owned(), text.into_owned())
    });
    decoded.collect()
}

fn ending(result: &Block, output: &str) -> Ending {
    if !result.is_error.is_true() {
        if went_to_background(output) { Ending::Background } else { Ending::Ok }
    } else if dialog::is_refusal(output) {
        Ending::Refused
    } else {
        Ending::Failed
    }
}

/// Whether `output` starts or ends with the client's notice that the agent, the user or a timeout
/// sent the command to the background.
fn went_to_background(output: &str) -> bool {
    let last_line = output.rsplit('\n').next().unwrap_or_default();
    [output, last_line].iter().any(|line| {
        line.starts_with("Command ") && text::prefix(line, NOTICE_UNITS).contains("background")
    })
}

fn task_change(tool: &str, input: Json) -> Option<TaskChange> {
    match tool {
        "TodoWrite" => {
            let todos = input.get("todos").items().into_iter();
            let tasks = todos.map(|todo| (todo.get("content").text().into(), status(todo)));
            Some(TaskChange::Replaced(tasks.collect()))
        }
        "TaskUpdate" => {
            let id = input.get("taskId").source().trim_matches('"').to_owned();
            if input.get("status").name() == "deleted" {
                return Some(TaskChange::Deleted { id });
            }
            let subject = input.get("subject");
            Some(TaskChange::Updated {
                id,
                text: subject.is_present().then(|| subject.text().into()),
                status: input.get("status").is_present().then(|| status(input)),
            })
        }
        _ => None,
    }
}

fn status(task: Json) -> Status {
    match task.get("status").name() {
        "completed" => Status::Done,
        "in_progress" => Status::InProgress,
        _ => Status::Pending,
    }
}

/// A new task's id is only in the result: "Task #3 created successfully".
fn created(text: String, result: &str) -> TaskChange {
    let id = result.split_once('#').and_then(|(_, rest)| rest.split(' ').next());
    TaskChange::Created { id: id.unwrap_or_default().to_owned(), text }
}

fn answer((question, text): (String, String)) -> Item {
    Item::Said(Speech { kind: Kind::Answer, text, question: Some(question) })
}

/// `raw` made fit to store.
fn field(raw: &str) -> String {
    text::shorten(&redact(raw.trim()), MAX_FIELD_UNITS).into_owned()
}
