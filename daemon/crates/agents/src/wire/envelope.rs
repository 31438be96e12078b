//! The JSON object in which a hook gives context to the model and a message to the user.
//!
//! A field that has no value is left out. One agent drops the whole output over a `null`, and
//! another over a key that it does not know.

use planpin_core::decision::Response;
use planpin_proto::Answer;
use serde::Serialize;

#[derive(Default)]
pub struct Envelope {
    pub context: String,
    pub message: String,
    pub title: Option<String>,
    pub watch_paths: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific<'a>>,
    #[serde(skip_serializing_if = "str::is_empty")]
    system_message: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    hook_event_name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    additional_context: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_title: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    watch_paths: &'a [String],
}

impl Envelope {
    /// The response's text for the model and for the user, which every agent takes.
    pub fn of(response: &Response) -> Self {
        Self {
            context: response.context.join("\n\n"),
            message: response.messages.join("\n"),
            ..Self::default()
        }
    }

    /// The answer is empty if there is nothing to say.
    pub fn answer(&self, event_name: &str) -> Answer {
        let has_specifics =
            !self.context.is_empty() || self.title.is_some() || !self.watch_paths.is_empty();
        if !has_specifics && self.message.is_empty() {
            return Answer::default();
        }
        let specific = Specific {
            hook_event_name: event_name,
            additional_context: &self.context,
            session_title: self.title.as_deref(),
            watch_paths: &self.watch_paths,
        };
        let output = Output {
            hook_specific_output: has_specifics.then_some(specific),
            system_message: &self.message,
        };
        Answer::line(serde_json::to_string(&output).unwrap_or_default())
    }
}
