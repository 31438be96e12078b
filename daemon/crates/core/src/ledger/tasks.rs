//! The agent's own task list.

use planpin_plan::Progress;
use serde::{Deserialize, Serialize};

use super::clip::{self, push_capped};
use super::item::{Status, TaskChange};

/// Longer than any list that an agent keeps up.
const MAX_TASKS: usize = 100;
const MAX_TASK_UNITS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tasks(Vec<Task>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Task {
    id: String,
    text: String,
    status: Status,
}

impl Tasks {
    pub fn with(&self, status: Status) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |task| task.status == status).map(|task| task.text.as_str())
    }

    /// `None` if there is no list.
    pub fn progress(&self) -> Option<Progress> {
        let done = self.with(Status::Done).count();
        (!self.0.is_empty()).then_some(Progress { done, total: self.0.len() })
    }

    /// Each task with its status, in the list's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Status)> {
        self.0.iter().map(|task| (task.text.as_str(), task.status))
    }

    pub(super) fn apply(&mut self, change: TaskChange) {
        match change {
            TaskChange::Replaced(tasks) => {
                let tasks = tasks.into_iter().take(MAX_TASKS);
                self.0 = tasks.map(|(text, status)| Task::new("", &text, status)).collect();
            }
            TaskChange::Created { id, text } => self.add(Task::new(&id, &text, Status::Pending)),
            TaskChange::Updated { id, text, status } => {
                if let Some(index) = self.position(&id) {
                    let task = &self.0[index];
                    let text = text.as_deref().unwrap_or(&task.text);
                    self.0[index] = Task::new(&id, text, status.unwrap_or(task.status));
                }
            }
            TaskChange::Deleted { id } => {
                if let Some(index) = self.position(&id) {
                    self.0.remove(index);
                }
            }
        }
    }

    /// Ids start again in each session, so the newest task with the id is the one meant.
    fn position(&self, id: &str) -> Option<usize> {
        self.0.iter().rposition(|task| !id.is_empty() && task.id == id)
    }

    fn add(&mut self, task: Task) {
        self.0.retain(|known| known.text != task.text);
        push_capped(&mut self.0, task, MAX_TASKS);
    }
}

impl Task {
    fn new(id: &str, text: &str, status: Status) -> Self {
        Self { id: clip::label(id), text: clip::line(text, MAX_TASK_UNITS), status }
    }
}
