//! Pairing Claude Code's tool calls with their results, and with the news of background jobs.

use std::path::Path;

use planpin_core::ledger::item::{
    Action, Actor, Call, CallResult, Ending, Item, Speech, TaskChange,
};
use planpin_core::ledger::{Kind, push_capped, quotable_command};
use serde::{Deserialize, Serialize};

use super::record::{Block, Record};
use super::{action, dialog, output};
use crate::transcript::json::{Json, unescape};
use crate::transcript::parts::{answer, element, field, label};

/// More calls than run in parallel. It also retires calls whose result was never written.
const MAX_OPEN_CALLS: usize = 64;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tools {
    open: Vec<OpenCall>,
    jobs: Vec<Job>,
    /// The id given to the user's own command, until its output comes.
    users_command: Option<String>,
    /// The folder that the session started in, to which the client's backups are relative.
    folder: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct OpenCall {
    id: String,
    tool: String,
    /// The command, path, task or job that the call is about.
    subject: String,
}

/// A call that went on in the background, under an id of its own.
#[derive(Serialize, Deserialize)]
struct Job {
    id: String,
    call: String,
    is_subagent: bool,
}

impl Tools {
    pub fn call(&mut self, block: &Block, record: &Record, by: Actor, items: &mut Vec<Item>) {
        // Editors that speak the Agent Client Protocol put their tools in place of the built-in ones.
        let tool = block.name.name().trim_start_matches("mcp__acp__");
        let (id, input) = (block.id.name(), block.input);
        let is_open = !id.is_empty() && self.open.iter().any(|open| open.id == id);
        let leaves_a_trace = action::edits(tool) || action::is_shell(tool);
        if is_open || (by == Actor::Subagent && !leaves_a_trace) {
            return;
        }
        if self.folder.is_none() && record.cwd.is_present() {
            self.folder = Some(field(&record.cwd.text()));
        }
        let action = action::action(tool, input);
        let subject = match (&action, tool) {
            (Action::Shell { command }, _) => field(&quotable_command(command)),
            (Action::Edit { path: subject, .. } | Action::Delegate { description: subject }, _) => {
                field(subject)
            }
            (_, "TaskCreate") => field(&input.get("subject").text()),
            (_, "TaskOutput" | "TaskStop" | "BashOutput" | "KillShell") => {
                field(&["task_id", "bash_id", "shell_id"].map(|key| input.get(key).name()).concat())
            }
            _ => String::new(),
        };
        let open = OpenCall { id: label(id), tool: label(tool), subject };
        push_capped(&mut self.open, open, MAX_OPEN_CALLS);
        items.extend(action::task_change(tool, input).map(Item::Tasks));
        let folder = record.cwd.text().into();
        items.push(Item::Call(Call { id: label(id), tool: label(tool), by, action, folder }));
    }

    /// `details` is the client's structured copy of the result.
    pub fn result(&mut self, block: &Block, details: Json, items: &mut Vec<Item>) {
        let id = label(block.tool_use_id.name());
        let index = self.open.iter().rposition(|open| open.id == id);
        let call = index.map(|index| self.open.remove(index)).unwrap_or_default();
        if index.is_none() && !block.is_error.is_true() && !details.is_present() {
            return;
        }
        let output = block.content.prose().into_owned();
        let ending = output::ending(block.is_error.is_true(), &output);
        let is_subagent = matches!(call.tool.as_str(), "Task" | "Agent");
        let job = match ending {
            _ if is_subagent => output::id_after(&output, "agentId: "),
            Ending::Background => output::id_after(&output, "ID: "),
            _ => None,
        };
        if let Some(job) = job {
            let job = Job { id: job.to_owned(), call: id.clone(), is_subagent };
            push_capped(&mut self.jobs, job, MAX_OPEN_CALLS);
        }
        let subagent =
            if is_subagent && ending != Ending::Background { job.map(str::to_owned) } else { None };
        let effects = self.effects(&call, ending, &output, details);
        let output = output::own_part(&call.tool, ending, output);
        items.push(Item::Result(CallResult { id, ending, output, subagent }));
        items.extend(effects);
    }

    /// The call or the result that a text in the user's role holds: a `!` command, its output, or
    /// the client's notice that a job has ended.
    pub fn notice(&mut self, text: &str, record: &Record) -> Option<Item> {
        if text.starts_with("<bash-input>") {
            let id = self.users_command.insert(label(record.uuid.name())).clone();
            let action = Action::Shell { command: element(text, "bash-input")?.to_owned() };
            let folder = record.cwd.text().into();
            return Some(Item::Call(Call {
                id,
                tool: String::new(),
                by: Actor::User,
                action,
                folder,
            }));
        }
        if text.starts_with("<bash-stdout>") {
            let streams =
                ["bash-stdout", "bash-stderr"].map(|it| element(text, it).unwrap_or_default());
            let id = self.users_command.take()?;
            let output = streams.join("\n");
            return Some(Item::Result(CallResult {
                id,
                ending: Ending::Unknown,
                output,
                subagent: None,
            }));
        }
        let (_, notice) = text.split_once("<task-notification>")?;
        let (head, _) = notice.split_once("<result>").unwrap_or((notice, ""));
        let ending = job_ending(element(head, "status")?)?;
        self.job_ended(
            element(head, "task-id")?,
            ending,
            element(notice, "result").unwrap_or_default(),
        )
    }

    /// The client backs a file up before its first edit, whoever makes that.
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

    /// What a result tells besides its output.
    fn effects(&self, call: &OpenCall, ending: Ending, output: &str, details: Json) -> Vec<Item> {
        let effect = match (ending, call.tool.as_str()) {
            (Ending::Refused, _) => {
                let answers = dialog::answers_so_far(output).into_iter().map(answer);
                return answers.chain(dialog::reason(output).map(|it| call.refusal(it))).collect();
            }
            (Ending::Failed | Ending::Cancelled, _) => None,
            (_, "AskUserQuestion") => {
                return dialog::answers(details, output).into_iter().map(answer).collect();
            }
            (_, "TaskCreate") => {
                // A new task's id is only in the result: "Task #3 created successfully".
                let id = output.split_once('#').and_then(|(_, rest)| rest.split(' ').next());
                let id = id.unwrap_or_default().to_owned();
                Some(Item::Tasks(TaskChange::Created { id, text: call.subject.clone() }))
            }
            (_, "ExitPlanMode") => Some(Item::PlanApproved(details.get("plan").text().into())),
            (_, "TaskStop" | "KillShell") => self.job_ended(&call.subject, Ending::Cancelled, ""),
            (_, "TaskOutput" | "BashOutput") => self.polled(&call.subject, output),
            (_, tool) if tool.contains("create_issue") || tool.contains("create_pull") => {
                Some(Item::Linked(output.to_owned()))
            }
            _ => None,
        };
        effect.into_iter().collect()
    }

    fn polled(&self, job: &str, output: &str) -> Option<Item> {
        let (head, _) = output.split_once("<output>").unwrap_or((output, ""));
        let mut ending = job_ending(element(head, "status")?)?;
        if element(head, "exit_code").is_some_and(|code| code != "0") {
            ending = Ending::Failed;
        }
        let printed = element(output, "output").or_else(|| element(output, "stdout"));
        self.job_ended(job, ending, printed.unwrap_or_default())
    }

    fn job_ended(&self, id: &str, ending: Ending, output: &str) -> Option<Item> {
        let job = self.jobs.iter().rfind(|job| job.id == id)?;
        let subagent = job.is_subagent.then(|| job.id.clone());
        Some(Item::Result(CallResult {
            id: job.call.clone(),
            ending,
            output: output.to_owned(),
            subagent,
        }))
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

fn job_ending(status: &str) -> Option<Ending> {
    match status {
        "completed" => Some(Ending::Ok),
        "failed" => Some(Ending::Failed),
        "killed" | "stopped" => Some(Ending::Cancelled),
        _ => None,
    }
}
