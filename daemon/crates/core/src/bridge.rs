//! What passes between planpin and a bridge: code of ours that runs inside the client, and can do
//! what a hook cannot.

use jiff::Timestamp;

use crate::instant::Message;
use crate::session::StartKind;

/// In a message for the user, the bridge puts the milliseconds that it waited in place of this.
pub const ELAPSED: &str = "{ms}";

pub enum BridgeEvent {
    /// The client is about to compact, and would take a conversation in place of its summary.
    Compact(CompactRequest),
    /// The hooks of a start have run.
    Started(StartKind),
    /// The user has sent nothing, and the cache may have expired.
    Idle,
}

pub struct CompactRequest {
    pub trigger: Trigger,
    pub wish: Wish,
    /// The size of the last request, unless there has been none since a compaction.
    pub context_tokens: Option<u64>,
    pub messages: Vec<Message>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    Manual,
    /// The context is full, or another program asked.
    Automatic,
    /// The client wants a summary ready for a later compaction.
    Ahead,
}

/// What was typed after the command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wish {
    Nothing,
    Instant,
    Summary,
    /// Instructions for a summary.
    Instructions,
}

#[derive(Debug, Default, PartialEq)]
pub struct BridgeResponse {
    /// What the conversation becomes, in place of a summary.
    pub conversation: Option<Conversation>,
    /// What was typed after the command is not for the summariser.
    pub drops_instructions: bool,
    /// The agent is to have `recall` as a tool.
    pub offers_recall: bool,
    /// One line to keep above the input box.
    pub banner: Option<String>,
    /// When the banner may be due.
    pub ask_again_at: Option<Timestamp>,
}

/// One new message, and then the client's own from index `keep_from` on.
#[derive(Debug, PartialEq)]
pub struct Conversation {
    pub text: String,
    pub keep_from: usize,
}
