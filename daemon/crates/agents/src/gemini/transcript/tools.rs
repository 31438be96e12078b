//! Gemini CLI's tool calls. Each is written again, with its reply, whenever its status changes.

use planpin_core::ledger::item::{Action, Actor, Call, Ending, Item, TaskChange};
use planpin_core::ledger::push_capped;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::speech;
use crate::transcript::json::{Json, Members};
use crate::transcript::parts::{
    answer, arguments, element, field, label, path_in, result, status, write_replacement,
};

/// More calls than one reply makes.
const MAX_KNOWN_CALLS: usize = 128;
const SHELL: &str = "run_shell_command";
const FOLDER_LEADS: [&str; 2] =
    ["**Workspace Directories:**\n  - ", "I'm currently working in the directory: "];
/// The lines that the client puts after a command's output.
const SHELL_TRAILERS: &[&str] = &["Process Group PGID: ", "Background PIDs: "];
const FAILURE_TRAILERS: &[&str] = &["Exit Code: ", "Signal: "];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tools {
    /// Hashes of the calls' ids.
    begun_calls: Vec<u64>,
    ended_calls: Vec<u64>,
    folder: String,
}

impl Tools {
    pub fn call(&mut self, call: &Members, items: &mut Vec<Item>) {
        let (id, tool) = (label(call.get("id").name()), call.get("name").name());
        let hash = xxh3_64(id.as_bytes());
        if self.ended_calls.contains(&hash) {
            return;
        }
        let input = call.get("args");
        if !self.begun_calls.contains(&hash) {
            push_capped(&mut self.begun_calls, hash, MAX_KNOWN_CALLS);
            let mut folder = self.folder.clone();
            if tool == SHELL && input.get("dir_path").is_present() {
                folder = path_in(&folder, &input.get("dir_path").text());
            }
            let action = self.action(tool, input);
            let by = Actor::Agent;
            items.push(Item::Call(Call { id: id.clone(), tool: label(tool), by, action, folder }));
        }
        let ending = match call.get("status").name() {
            "success" => Ending::Ok,
            "error" => Ending::Failed,
            "cancelled" => Ending::Cancelled,
            _ => return,
        };
        let response = response(call.get("result"));
        let output = speech::without_hook_context(&response);
        let output = if output.starts_with("<untrusted_context>") {
            element(output, "untrusted_context").unwrap_or(output)
        } else {
            output
        };
        match (tool, ending) {
            (SHELL, Ending::Ok) => items.push(command_result(&id, output)),
            ("ask_user", Ending::Ok) => {
                items.push(result(&id, ending, ""));
                items.extend(answers(input, output));
            }
            ("write_todos", Ending::Ok) => items.push(task_list(input)),
            _ => items.push(result(&id, ending, output)),
        }
        push_capped(&mut self.ended_calls, hash, MAX_KNOWN_CALLS);
    }

    /// Takes from a text in the user's role the session's folder, or a command that the user ran.
    pub fn client_text(&mut self, id: &str, text: &str, items: &mut Vec<Item>) {
        if text.starts_with("<session_context>")
            && let Some((_, rest)) = FOLDER_LEADS.iter().find_map(|lead| text.split_once(lead))
        {
            self.folder = field(rest.lines().next().unwrap_or_default());
        } else if let Some((command, output)) = speech::users_command(text) {
            items.push(Item::Call(Call {
                id: label(id),
                tool: String::new(),
                by: Actor::User,
                action: Action::Shell { command },
                folder: self.folder.clone(),
            }));
            items.push(result(&label(id), Ending::Unknown, &output));
        }
    }

    fn action(&self, tool: &str, input: Json) -> Action {
        let given = Members::of(input);
        let path = path_in(&self.folder, &given.get("file_path").text());
        match tool {
            SHELL => Action::Shell { command: given.get("command").text().into() },
            "read_file" => Action::Read { path, part: part(&given) },
            "write_file" | "replace" => {
                let new = given.get("new_string").text() + given.get("content").text();
                let mut change = String::new();
                write_replacement(&given.get("old_string").text(), &new, &mut change);
                Action::Edit { path, change }
            }
            "glob" | "grep_search" | "search_file_content" => {
                let place =
                    ["dir_path", "include_pattern", "include"].map(|it| given.get(it).text());
                let place = place.join(" ").trim().to_owned();
                Action::Search { pattern: given.get("pattern").text().into(), place }
            }
            "invoke_agent" => Action::Delegate { description: given.get("prompt").text().into() },
            "ask_user" => Action::Ask { question: questions(input).join(" ") },
            "write_todos" | "update_topic" | "enter_plan_mode" => Action::Bookkeeping,
            _ => Action::Other { arguments: arguments(input) },
        }
    }
}

fn part(input: &Members) -> String {
    match (input.get("start_line").number(), input.get("end_line").number()) {
        (None, None) => String::new(),
        (Some(first), None) => format!("from line {first}"),
        (first, Some(last)) => format!("lines {}-{last}", first.unwrap_or(1)),
    }
}

/// The output or the error that the model was given.
fn response(parts: Json) -> String {
    let Some(part) = Members::of_each(parts).into_iter().next() else { return String::new() };
    let response = Members::of(part.get("functionResponse").get("response"));
    (response.get("output").text() + response.get("error").text()).into()
}

/// The client calls a command a success whatever its exit code, which it gives only if not zero.
fn command_result(id: &str, output: &str) -> Item {
    if output.starts_with("Command is running in back") || output.starts_with("Command moved to") {
        return result(id, Ending::Background, output);
    }
    let Some(mut printed) = output.strip_prefix("Output: ") else {
        let is_stopped = output.starts_with("Command was ");
        return result(id, if is_stopped { Ending::Cancelled } else { Ending::Unknown }, output);
    };
    let mut ending = Ending::Ok;
    while let Some((before, last)) = printed.rsplit_once('\n') {
        if FAILURE_TRAILERS.iter().any(|lead| last.starts_with(lead)) {
            if !matches!(last, "Exit Code: 0" | "Signal: (none)") {
                ending = Ending::Failed;
            }
        } else if !SHELL_TRAILERS.iter().any(|lead| last.starts_with(lead)) {
            break;
        }
        printed = before;
    }
    result(id, ending, if printed == "(empty)" { "" } else { printed })
}

fn task_list(input: Json) -> Item {
    let todos = input.get("todos").items().into_iter();
    let todos = todos.filter(|todo| todo.get("status").name() != "cancelled");
    let tasks = todos.map(|todo| (todo.get("description").text().into(), status(todo)));
    Item::Tasks(TaskChange::Replaced(tasks.collect()))
}

fn questions(input: Json) -> Vec<String> {
    let asked = input.get("questions").items().into_iter();
    asked.map(|question| question.get("question").text().into()).collect()
}

/// The result has each answer under its question's number.
fn answers(input: Json, output: &str) -> Vec<Item> {
    let given = Json::starting(output).get("answers");
    let mut answers = Vec::new();
    for (index, question) in questions(input).into_iter().enumerate() {
        let text = given.get(&index.to_string()).text();
        if !text.is_empty() {
            answers.push(answer((question, text.into())));
        }
    }
    answers
}
