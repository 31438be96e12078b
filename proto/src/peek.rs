//! The two things that the shim wants from a payload, found without parsing it.
//!
//! A wrong guess changes how long the shim waits or who answers, never the answer.

use std::time::Duration;

use crate::Agent;

/// Clients put the common fields first, well within this many bytes.
const HEAD: usize = 16 << 10;

/// How long to wait for the daemon.
pub fn patience(agent: Agent, payload: &[u8]) -> Duration {
    Duration::from_millis(if is_slow(agent, payload) { 2_000 } else { 250 })
}

/// Whether the answer may need a scan or a first read of a transcript.
pub fn is_slow(agent: Agent, payload: &[u8]) -> bool {
    match field(payload, "\"hook_event_name\"") {
        Some(event) => agent.is_slow(event),
        // One typed by hand may have only a `source`, and is then a start.
        None => field(payload, "\"source\"").is_some(),
    }
}

/// The payload's `cwd`, if it is written without escapes.
pub fn cwd(payload: &[u8]) -> Option<&str> {
    field(payload, "\"cwd\"").filter(|cwd| !cwd.is_empty() && !cwd.contains('\\'))
}

fn field<'a>(payload: &'a [u8], quoted_name: &str) -> Option<&'a str> {
    let head = payload[..payload.len().min(HEAD)].utf8_chunks().next()?.valid();
    let value = head.split_once(quoted_name)?.1.trim_start().strip_prefix(':')?;
    Some(value.trim_start().strip_prefix('"')?.split_once('"')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_event_that_may_build_a_brief_is_worth_a_long_wait() {
        let wait = |payload: &str| patience(Agent::Claude, payload.as_bytes()).as_millis();
        assert_eq!(wait(r#"{"hook_event_name" : "PreCompact"}"#), 2_000);
        assert_eq!(wait(r#"{"hook_event_name":"ModCompact"}"#), 2_000);
        assert_eq!(wait(r#"{"source":"compact"}"#), 2_000);
        assert_eq!(wait(r#"{"hook_event_name":"PostModelSwitch","source":"resume"}"#), 250);
        assert_eq!(wait(r#"{"prompt":"\"hook_event_name\":\"SessionStart\""}"#), 250);
        assert!(is_slow(Agent::Gemini, br#"{"hook_event_name":"BeforeAgent"}"#));
    }

    #[test]
    fn an_escaped_folder_is_not_guessed_at() {
        assert_eq!(cwd(br#"{"cwd":"/a b"}"#), Some("/a b"));
        assert_eq!(cwd(br#"{"cwd":"/a\"b"}"#), None);
    }
}
