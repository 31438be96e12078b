//! The forms in which Claude Code accepts a hook's response.

use planpin_core::decision::Response;
use planpin_proto::Answer;

use crate::wire::Envelope;

pub fn encode(event_name: &str, response: Response) -> Answer {
    if let Some(reason) = response.block {
        return block(event_name, reason);
    }
    if let Some(plain) = response.plain {
        return Answer::line(plain);
    }
    let mut envelope = Envelope::of(&response);
    envelope.title = response.title;
    envelope.watch_paths.extend(response.watch.and_then(|path| path.to_str().map(str::to_owned)));
    envelope.answer(event_name)
}

/// A prompt is blocked in JSON, which the client shows without the hook's command line before it.
fn block(event_name: &str, reason: String) -> Answer {
    if event_name == "UserPromptSubmit" {
        Answer::line(serde_json::json!({ "decision": "block", "reason": reason }).to_string())
    } else {
        Answer { block: true, ..Answer::line(reason) }
    }
}
