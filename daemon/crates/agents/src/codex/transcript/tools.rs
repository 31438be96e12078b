//! Pairing Codex's calls with their results.
//!
//! A call's end may be told twice, by an event and by the output that the model got, and the first
//! counts. A call that a script made is told only by its event.

use percent_encoding::percent_decode_str;
use planpin_core::ledger::item::{Action, Actor, Call, Ending, Item, TaskChange};
use planpin_core::ledger::push_capped;
use serde::{Deserialize, Serialize};

use super::output::{Output, exit_ending};
use crate::patch;
use crate::transcript::json::{Json, Members, unescape};
use crate::transcript::parts::{answer, arguments, field, label, path_in, result, status};

/// More calls than are made while one command runs in the background.
const MAX_KNOWN_CALLS: usize = 128;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tools {
    calls: Vec<KnownCall>,
    folder: String,
    /// The commands inside a script are recorded as items of their own.
    has_items: bool,
}

#[derive(Serialize, Deserialize)]
struct KnownCall {
    id: String,
    role: Role,
    /// The id under which it goes on in the background.
    job: Option<String>,
}

#[derive(Serialize, Deserialize)]
enum Role {
    Command,
    Patch {
        files: usize,
    },
    /// Fetches the output of a job.
    Poll {
        job: String,
    },
    /// Each question's id and text.
    Questions(Vec<(String, String)>),
    Other,
    Ended,
}

impl Tools {
    pub fn start(&mut self, header: &Members) {
        self.has_items = header.get("history_mode").name() == "paginated";
        self.move_to(header.get("cwd"));
    }

    pub fn move_to(&mut self, folder: Json) {
        if folder.is_present() {
            self.folder = field(&folder.text());
        }
    }

    pub fn call(&mut self, call: &Members, items: &mut Vec<Item>) {
        let (id, tool) = (label(call.get("call_id").name()), call.get("name").name());
        let encoded = call.get("arguments").text();
        let input = Json::starting(&encoded);
        let (role, action) = match tool {
            "exec_command" | "shell_command" | "shell" => {
                let command = script(input.get("cmd")) + &script(input.get("command"));
                (Role::Command, Some(Action::Shell { command }))
            }
            "exec" if self.has_items => return,
            "exec" => (Role::Command, script_action(&call.get("input").text())),
            "apply_patch" => {
                let patch = call.get("input").text() + input.get("input").text();
                let changes = patch::changes(&patch);
                let files = changes.len();
                for (index, change) in changes.into_iter().enumerate() {
                    items.push(self.edit(&id, index, change.path, change.lines));
                }
                (Role::Patch { files }, None)
            }
            "write_stdin" => (Role::Poll { job: label(input.get("session_id").source()) }, None),
            "wait" => (Role::Poll { job: label(input.get("cell_id").name()) }, None),
            "update_plan" => {
                let steps = input.get("plan").items().into_iter();
                let tasks = steps.map(|step| (step.get("step").text().into(), status(step)));
                items.push(Item::Tasks(TaskChange::Replaced(tasks.collect())));
                (Role::Other, Some(Action::Bookkeeping))
            }
            "request_user_input" => {
                let mut questions = Vec::new();
                for asked in input.get("questions").items() {
                    let text = field(&asked.get("question").text());
                    questions.push((label(asked.get("id").name()), text));
                }
                let texts: Vec<_> = questions.iter().map(|(_, text)| text.as_str()).collect();
                let question = texts.join(" ");
                (Role::Questions(questions), Some(Action::Ask { question }))
            }
            "spawn_agent" => {
                let description = input.get("message").text().into();
                (Role::Other, Some(Action::Delegate { description }))
            }
            _ => {
                let arguments = arguments(input) + &call.get("input").text();
                (Role::Other, Some(Action::Other { arguments }))
            }
        };
        if let Some(action) = action {
            let mut call = self.new_call(&id, tool, action);
            let workdir = input.get("workdir").text();
            if !workdir.is_empty() {
                call.folder = path_in(&self.folder, &workdir);
            }
            items.push(Item::Call(call));
        }
        push_capped(&mut self.calls, KnownCall { id, role, job: None }, MAX_KNOWN_CALLS);
    }

    /// Takes what the model was given as a call's result.
    pub fn output(&mut self, response: &Members, items: &mut Vec<Item>) {
        let Some(mut index) = self.position(response.get("call_id").name()) else { return };
        if let Role::Poll { job } = &self.calls[index].role {
            let polled = self.calls.iter().rposition(|call| call.job.as_ref() == Some(job));
            self.calls.remove(index);
            let Some(polled) = polled.filter(|&polled| polled < index) else { return };
            index = polled;
        }
        let call = &mut self.calls[index];
        if matches!(call.role, Role::Ended) {
            return;
        }
        let output = Output::read(&response.get("output").prose());
        if let Some(job) = &output.job {
            if call.job.replace(label(job)).is_none() || !output.text.is_empty() {
                items.push(result(&call.id, Ending::Background, &output.text));
            }
            return;
        }
        match std::mem::replace(&mut call.role, Role::Ended) {
            Role::Patch { files } => {
                let said =
                    if output.text.starts_with("Success") { Ending::Ok } else { Ending::Failed };
                let ending = output.ending.unwrap_or(said);
                items.extend(edit_results(&call.id, files, ending, &output.text));
            }
            Role::Questions(questions) => {
                items.push(result(&call.id, output.ending.unwrap_or(Ending::Ok), ""));
                items.extend(answers(questions, &output.text));
            }
            Role::Command => {
                items.push(result(
                    &call.id,
                    output.ending.unwrap_or(Ending::Unknown),
                    &output.text,
                ));
            }
            _ => items.push(result(&call.id, output.ending.unwrap_or(Ending::Ok), &output.text)),
        }
    }

    pub fn command_ended(&mut self, id: &str, event: &Members, items: &mut Vec<Item>) {
        let source = event.get("source").name();
        if source == "unified_exec_interaction" {
            return;
        }
        match self.end(id) {
            Some(Role::Ended) => return,
            Some(_) => {}
            None => {
                let action = Action::Shell { command: script(event.get("command")) };
                let mut call = self.new_call(id, "exec_command", action);
                if source == "user_shell" {
                    call.by = Actor::User;
                }
                if event.get("cwd").is_present() {
                    call.folder = folder_of(&event.get("cwd").text());
                }
                items.push(Item::Call(call));
            }
        }
        let ending = match event.get("status").name() {
            "declined" => Ending::Refused,
            _ => exit_ending(event.get("exit_code").source()).unwrap_or(Ending::Unknown),
        };
        items.push(result(&label(id), ending, &event.get("aggregated_output").text()));
    }

    pub fn patch_ended(&mut self, id: &str, event: &Members, items: &mut Vec<Item>) {
        let ending = match event.get("status").name() {
            "completed" => Ending::Ok,
            "declined" => Ending::Refused,
            _ if event.get("success").is_true() => Ending::Ok,
            _ => Ending::Failed,
        };
        let errors = event.get("stderr").text();
        let id = &label(id);
        let files = match self.end(id) {
            Some(Role::Ended) => return,
            Some(Role::Patch { files }) => files,
            role => {
                // The client applies a patch itself that was given to the shell.
                items.extend(role.map(|_| result(id, ending, &errors)));
                let edits = self.edits(id, event.get("changes"));
                let files = edits.len();
                items.extend(edits);
                files
            }
        };
        items.extend(edit_results(id, files, ending, &errors));
    }

    /// The end of a call to an MCP server. An old transcript wraps its outcome in `Ok` or `Err`.
    pub fn server_call_ended(
        &self,
        id: &str,
        call: &Members,
        outcome: Json,
        items: &mut Vec<Item>,
    ) {
        if self.position(id).is_some() {
            return;
        }
        let action = Action::Other { arguments: arguments(call.get("arguments")) };
        items.push(Item::Call(self.new_call(id, call.get("tool").name(), action)));
        let outcome = if outcome.get("Ok").is_present() { outcome.get("Ok") } else { outcome };
        let content = outcome.get("content");
        let has_failed = !content.is_present() || outcome.get("isError").is_true();
        let ending = if has_failed { Ending::Failed } else { Ending::Ok };
        items.push(result(&label(id), ending, &content.prose()));
    }

    pub fn searched(&self, id: &str, event: &Members, items: &mut Vec<Item>) {
        let action = Action::Other { arguments: event.get("query").text().into() };
        items.push(Item::Call(self.new_call(id, "web_search", action)));
        items.push(result(&label(id), Ending::Ok, ""));
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.calls.iter().rposition(|call| call.id == id)
    }

    /// Marks a call as ended, and gives what it was.
    fn end(&mut self, id: &str) -> Option<Role> {
        let index = self.position(id)?;
        Some(std::mem::replace(&mut self.calls[index].role, Role::Ended))
    }

    fn new_call(&self, id: &str, tool: &str, action: Action) -> Call {
        let folder = self.folder.clone();
        Call { id: label(id), tool: label(tool), by: Actor::Agent, action, folder }
    }

    fn edits(&self, id: &str, changes: Json) -> Vec<Item> {
        let mut edits = Vec::new();
        for (path, change) in changes.entries() {
            let change = Members::of(change);
            let diff = change.get("unified_diff").text();
            let mut lines = String::new();
            for line in diff.lines().filter(|line| line.starts_with(['+', '-'])) {
                lines.extend([line, "\n"]);
            }
            let sign = if change.get("type").name() == "delete" { "-" } else { "+" };
            for line in change.get("content").text().lines() {
                lines.extend([sign, line, "\n"]);
            }
            edits.push(self.edit(id, edits.len(), &unescape(path), lines));
            let moved_to = change.get("move_path").text();
            if !moved_to.is_empty() {
                edits.push(self.edit(id, edits.len(), &moved_to, String::new()));
            }
        }
        edits
    }

    fn edit(&self, id: &str, index: usize, path: &str, change: String) -> Item {
        let action = Action::Edit { path: path_in(&self.folder, path), change };
        Item::Call(self.new_call(&edit_id(id, index), "apply_patch", action))
    }
}

/// Each file of a patch is a call of its own.
fn edit_id(patch: &str, index: usize) -> String {
    format!("{index}:{patch}")
}

fn edit_results(id: &str, files: usize, ending: Ending, output: &str) -> Vec<Item> {
    (0..files).map(|index| result(&edit_id(id, index), ending, output)).collect()
}

/// A command, without the shell that runs it.
fn script(command: Json) -> String {
    let words: Vec<_> = command.items().into_iter().map(Json::text).collect();
    match &words[..] {
        [] => command.text().into(),
        [_, .., flag, script] if matches!(&**flag, "-c" | "-lc" | "-Command") => script.to_string(),
        _ => words.join(" "),
    }
}

/// What a script does, where nothing else records its commands. Its patches have events.
fn script_action(source: &str) -> Option<Action> {
    let calls: Vec<_> = source.split("tools.").skip(1).collect();
    if let [call] = calls[..] {
        if call.starts_with("apply_patch(") {
            return None;
        }
        if let Some(command) = literal_command(call) {
            return Some(Action::Shell { command });
        }
    }
    Some(Action::Other { arguments: source.to_owned() })
}

/// The command in `exec_command({cmd: "…", …`, if it is one string.
fn literal_command(call: &str) -> Option<String> {
    let (key, rest) = call.strip_prefix("exec_command({")?.split_once(':')?;
    let literal = Json::starting(rest);
    let after = rest.trim_start().strip_prefix(literal.source())?.trim_start();
    let command = literal.text();
    let is_whole = after.starts_with([',', '}']) && !command.is_empty();
    (key.trim().trim_matches('"') == "cmd" && is_whole).then(|| command.into())
}

/// A folder that is given as a path or as a `file:` URL.
fn folder_of(place: &str) -> String {
    match place.strip_prefix("file://") {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().into(),
        None => place.to_owned(),
    }
}

fn answers(questions: Vec<(String, String)>, output: &str) -> Vec<Item> {
    let given = Json::starting(output).get("answers");
    let mut answers = Vec::new();
    for (id, question) in questions {
        let parts = given.get(&id).get("answers").items();
        let parts: Vec<_> = parts.into_iter().map(Json::text).collect();
        if !parts.is_empty() {
            answers.push(answer((question, parts.join("; "))));
        }
    }
    answers
}
