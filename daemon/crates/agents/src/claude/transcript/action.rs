//! What a call to each of Claude Code's tools does, in the ledger's terms.

use planpin_core::ledger::item::{Action, TaskChange};

use crate::transcript::json::Json;
use crate::transcript::parts::{arguments, status, write_replacement};

pub(super) fn action(tool: &str, input: Json) -> Action {
    let text = |key| input.get(key).text().into_owned();
    match tool {
        "Bash" | "PowerShell" => Action::Shell { command: text("command") },
        "Read" => Action::Read { path: text("file_path"), part: part(input) },
        "Grep" | "Glob" => {
            let place = [text("path"), text("glob")].join(" ").trim().to_owned();
            Action::Search { pattern: text("pattern"), place }
        }
        "Task" | "Agent" => Action::Delegate { description: text("description") },
        "AskUserQuestion" => {
            let questions = input.get("questions").items().into_iter();
            let questions: Vec<_> = questions.map(|it| it.get("question").text()).collect();
            Action::Ask { question: questions.join(" ") }
        }
        "ExitPlanMode" => {
            Action::Ask { question: text("plan").lines().next().unwrap_or_default().to_owned() }
        }
        "TodoWrite" | "TaskCreate" | "TaskUpdate" | "TaskList" | "TaskGet" | "ToolSearch"
        | "EnterPlanMode" => Action::Bookkeeping,
        _ if edits(tool) => {
            let mut paths = ["file_path", "notebook_path", "path"].into_iter().map(text);
            Action::Edit {
                path: paths.find(|it| !it.is_empty()).unwrap_or_default(),
                change: change(input),
            }
        }
        _ => Action::Other { arguments: arguments(input) },
    }
}

pub(super) fn is_shell(tool: &str) -> bool {
    matches!(tool, "Bash" | "PowerShell")
}

pub(super) fn edits(tool: &str) -> bool {
    matches!(tool, "Edit" | "MultiEdit" | "Write" | "NotebookEdit")
        || ["__edit_file", "__write_file"].iter().any(|name| tool.ends_with(name))
}

pub(super) fn task_change(tool: &str, input: Json) -> Option<TaskChange> {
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

fn part(input: Json) -> String {
    let first = input.get("offset").number();
    match (first, input.get("limit").number()) {
        (None, None) => String::new(),
        (Some(first), None) => format!("from line {first}"),
        (_, Some(count)) => {
            let first = first.unwrap_or(1);
            format!("lines {first}-{}", first.saturating_add(count).saturating_sub(1))
        }
    }
}

/// The lines of each replacement, or of a whole new text.
fn change(input: Json) -> String {
    let mut change = String::new();
    for edit in [input].into_iter().chain(input.get("edits").items()) {
        let (mut old, mut new) = (Json::default(), Json::default());
        for (key, value) in edit.entries() {
            match key {
                "old_string" | "oldText" => old = value,
                "new_string" | "newText" | "content" | "new_source" => new = value,
                _ => {}
            }
        }
        write_replacement(&old.text(), &new.text(), &mut change);
    }
    change
}
