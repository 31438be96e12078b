//! What passes between planpin and its mod, `plugin/hooks/register.ts`.

use planpin_core::bridge::{BridgeEvent, CompactRequest, Trigger, Wish};
use planpin_core::brief;
use planpin_core::decision::Response;
use planpin_core::instant::Message;
use planpin_core::ledger::MessageId;
use planpin_core::session::Speaker;
use planpin_proto::Answer;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::hooks::start_kind;
use crate::wire::{self, Field, Number, Text};

/// The name under which the answer to any of the mod's events is encoded.
pub const EVENT_NAME: &str = "mod";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Payload<'a> {
    hook_event_name: Text<'a>,
    source: Text<'a>,
    trigger: Text<'a>,
    instructions: Text<'a>,
    context_tokens: Number<'a>,
    messages: Field<'a, Vec<Outline>>,
}

#[derive(Deserialize)]
struct Outline {
    /// The message's handle, which is the `uuid` of its record in the transcript.
    id: String,
    role: String,
    length: u32,
    calls: Vec<String>,
    results: Vec<String>,
}

pub fn decode(json: &str) -> Result<BridgeEvent, String> {
    let payload: Payload = wire::parse(json)?;
    match payload.hook_event_name.text().as_deref() {
        Some("ModCompact") => payload.compact().map(BridgeEvent::Compact),
        Some("ModStart") => start_kind(payload.source).map(BridgeEvent::Started),
        Some("ModIdle") => Ok(BridgeEvent::Idle),
        _ => Err("the mod sent an event that planpin does not know".to_owned()),
    }
}

/// The mod's `Answer`. What has no value is left out.
pub fn encode(response: Response) -> Answer {
    let Response { context, messages, block, bridge, .. } = response;
    // The client puts the mod's name before a message.
    let messages: Vec<_> = messages.iter().map(|it| it.trim_start_matches("planpin: ")).collect();
    let conversation =
        bridge.conversation.map(|it| json!({ "text": it.text, "keepFrom": it.keep_from }));
    let mut answer = json!({
        "conversation": conversation,
        "skip": block,
        "dropsInstructions": bridge.drops_instructions.then_some(true),
        "context": (!context.is_empty())
            .then(|| json!({ "texts": context, "replaces": brief::TITLE })),
        "tool": bridge.offers_recall.then(recall_tool),
        "message": (!messages.is_empty()).then(|| messages.join(" ")),
        "banner": bridge.banner,
        "askAgainAt": bridge.ask_again_at.map(|at| at.as_millisecond()),
    });
    if let Some(fields) = answer.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Answer::line(answer.to_string())
}

/// It needs no permission, so it reads only its own session's calls and cannot search others.
fn recall_tool() -> Value {
    json!({
        "name": "recall",
        "description": "Gives the whole input and output of an earlier tool call, which a planpin \
            handoff shows shortened as #N.",
        "inputSchema": {
            "type": "object",
            "properties": { "call": { "type": "integer", "description": "The N of #N" } },
            "required": ["call"],
        },
        "isReadOnly": true,
        "isConcurrencySafe": true,
    })
}

impl Payload<'_> {
    fn compact(&self) -> Result<CompactRequest, String> {
        let outlines = self.messages.get().filter(|outlines| !outlines.is_empty());
        let outlines = outlines.ok_or("the mod sent no messages that can be read")?;
        let trigger = match self.trigger.text().as_deref() {
            Some("manual") => Trigger::Manual,
            Some("precompute") => Trigger::Ahead,
            _ => Trigger::Automatic,
        };
        Ok(CompactRequest {
            trigger,
            wish: self.wish(),
            context_tokens: self.context_tokens.count(),
            messages: outlines.into_iter().map(Outline::into_message).collect(),
        })
    }

    fn wish(&self) -> Wish {
        let typed = self.instructions.text().unwrap_or_default();
        match typed.trim().to_lowercase().as_str() {
            "" => Wish::Nothing,
            "instant" => Wish::Instant,
            "summary" => Wish::Summary,
            _ => Wish::Instructions,
        }
    }
}

impl Outline {
    fn into_message(self) -> Message {
        Message {
            id: MessageId::of(&self.id),
            by: if self.role == "assistant" { Speaker::Agent } else { Speaker::User },
            length: self.length as usize,
            calls: self.calls,
            results: self.results,
        }
    }
}
