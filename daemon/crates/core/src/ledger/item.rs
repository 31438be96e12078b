//! What a transcript can say, in the same terms for every agent.
//!
//! An agent's reader makes these, and gives each thing once: it leaves out history that its client
//! writes again. Text here is as the transcript has it. The ledger redacts and shortens it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// One of the client's messages starts here. It is not new if a start or a compaction left it.
    Message {
        id: MessageId,
        is_new: bool,
    },
    /// Words of the user's that begin a turn.
    Prompt(Speech),
    /// Words of the user's within a turn.
    Said(Speech),
    Queue(QueueChange),
    /// The user went back. This many of the newest prompts are abandoned, with all that followed.
    Rewind {
        prompts: usize,
    },
    /// Text that the agent wrote to the user.
    Reply(String),
    /// The agent has finished, and waits for the user.
    TurnEnded,
    /// The user stopped the agent.
    Interrupted,
    /// The summary that a model wrote for a compaction.
    Summary(String),
    /// A compaction left this many of the newest prompts in the conversation, word for word.
    Kept {
        prompts: usize,
    },
    /// The instructions of a skill that the agent was given.
    Skill {
        name: String,
        text: String,
    },
    /// A file of instructions for a part of the project, which the agent was given.
    Instructions {
        path: String,
        text: String,
    },
    /// The name of a tool whose definition the agent loaded.
    ToolLoaded(String),
    /// The last compaction was an instant one.
    CompactedInstantly,
    Call(Call),
    /// A call that went on in the background gets a further result when it ends.
    Result(CallResult),
    Tasks(TaskChange),
    /// The text of a plan that the user approved.
    PlanApproved(String),
    /// The path of a file that was edited, perhaps by a call that this transcript does not have.
    Touched(String),
    /// Text that names an issue or a pull request of this session's.
    Linked(String),
    /// A name for the session. One that the user chose outranks one that the client made.
    Title {
        text: String,
        is_chosen: bool,
    },
    /// The client's own total for the session so far, in dollars.
    Cost(f64),
    Size(Size),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Speech {
    pub kind: Kind,
    pub text: String,
    /// The question that this answers, or the call that it refuses.
    pub question: Option<String>,
}

/// What became of a message that was typed while the agent worked.
#[derive(Clone, Debug, PartialEq)]
pub enum QueueChange {
    Added(String),
    /// Taken into the running turn: this message, or all that wait.
    Absorbed(Option<String>),
    /// Taken back unsent: this message, or all that wait.
    Withdrawn(Option<String>),
    /// No person wrote it, whatever the queue or a hook reported.
    Disowned(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// What its result names it by.
    pub id: String,
    /// The agent's own name for the tool, which is only ever shown.
    pub tool: String,
    pub by: Actor,
    pub action: Action,
    /// The folder that it ran in, or empty.
    pub folder: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Actor {
    Subagent,
    User,
    #[default]
    #[serde(other)]
    Agent,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Shell {
        command: String,
    },
    /// `part` says which lines, or is empty for the whole file.
    Read {
        path: String,
        part: String,
    },
    /// The lines of `change` start with `+` or `-`.
    Edit {
        path: String,
        change: String,
    },
    /// `place` is the file, folder or pattern that is searched, or empty.
    Search {
        pattern: String,
        place: String,
    },
    /// Gives a task to another agent.
    Delegate {
        description: String,
    },
    /// Puts a question or a plan to the user, and waits.
    Ask {
        question: String,
    },
    /// Its effect, such as a change to the task list, is an item of its own.
    Bookkeeping,
    Other {
        arguments: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallResult {
    pub id: String,
    pub ending: Ending,
    /// Without the client's own notices, or the line numbers that it adds to a file.
    pub output: String,
    /// The id of a subagent that worked on it, and may have a transcript of its own.
    pub subagent: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Ok,
    Failed,
    /// The user turned it down.
    Refused,
    /// It never ran, or was stopped.
    Cancelled,
    /// It goes on in the background.
    Background,
    /// It ended, and the transcript does not say how.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TaskChange {
    /// The whole list.
    Replaced(Vec<(String, Status)>),
    Created {
        id: String,
        text: String,
    },
    Updated {
        id: String,
        text: Option<String>,
        status: Option<Status>,
    },
    Deleted {
        id: String,
    },
}

/// News of the context's size.
#[derive(Clone, Debug, PartialEq)]
pub enum Size {
    Usage(Reply),
    Compacted(Compacted),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compacted {
    /// `manual` or `auto`.
    pub trigger: String,
    pub tokens_before: Option<u64>,
    pub tokens_after: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Typed while the agent was working.
    Queued,
    /// A slash command with its arguments.
    Command,
    /// The reason for refusing a tool call or a plan.
    Refusal,
    /// An answer to the question tool.
    Answer,
    #[default]
    #[serde(other)]
    Typed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Done,
    InProgress,
    #[default]
    #[serde(other)]
    Pending,
}

/// A reply of the model on the main thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub at: Option<Timestamp>,
    pub id: String,
    pub model: String,
    /// Input, cache read and cache write together; or the size after a compaction that followed.
    pub context_tokens: u64,
    /// The reply's own size, which the next request sends too. Zero if a compaction followed.
    pub output_tokens: u64,
    pub cache_ttl_secs: Option<u64>,
    /// Without it, the reply's cost is unknown.
    pub cache_use: Option<CacheUse>,
}

/// How much of a request's context was read from the cache, and how much was written to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CacheUse {
    pub read: u64,
    pub written: u64,
}

impl Reply {
    /// This reply, with the context's size after a compaction that followed it.
    pub fn compacted(self, context_tokens: u64) -> Self {
        Self { context_tokens, output_tokens: 0, ..self }
    }
}

/// A hash of the client's id for a message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MessageId(u64);

impl MessageId {
    pub fn of(id: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(id.as_bytes()))
    }
}

impl Speech {
    pub fn new(kind: Kind, text: String) -> Self {
        Self { kind, text, question: None }
    }
}
