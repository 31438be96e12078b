//! What a call to each of Claude Code's tools does, in the ledger's terms.

use planpin_core::ledger::Status;
use planpin_core::ledger::item::{Action, TaskChange};

use crate::transcript::json::Json;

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

fn status(task: Json) -> Status {
    match task.get("status").name() {
        "completed" => Status::Done,
        "in_progress" => Status::InProgress,
        _ => Status::Pending,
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

/// Of the lines that both texts start or end with, the nearest is kept, with a space for its sign.
fn write_replacement(old: &str, new: &str, change: &mut String) {
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    for (sign, lines) in [
        (" ", &new[start.saturating_sub(1)..start]),
        ("-", &old[start..old.len() - end]),
        ("+", &new[start..new.len() - end]),
        (" ", &new[new.len() - end..][..end.min(1)]),
    ] {
        for line in lines {
            change.extend([sign, line, "\n"]);
        }
    }
}

/// Strings are decoded, because a secret is harder to recognise through JSON's escapes.
fn arguments(input: Json) -> String {
    let decoded = input.entries().into_iter().map(|(key, value)| {
        let text = if value.name().is_empty() { value.source().into() } else { value.text() };
        format!("{key}: {text}")
    });
    decoded.collect::<Vec<_>>().join("\n")
}
