//! Reads the session journals of format 1. Its other files are read as they are.
//!
//! A journal is never rewritten for this: each old line is upgraded as it is read, and new lines
//! follow it in the present format.

use jiff::Timestamp;
use planpin_core::job::Job;
use planpin_core::session::{Event, Notice, Pending, PlanDate, Speaker, TranscriptMark};
use serde::Deserialize;
use serde_json::Value;

use super::journal::Entry;

/// The events that format 1 wrote in another way.
#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
enum Old {
    /// `key` packed whatever the kind of notice had to remember.
    Noticed {
        kind: String,
        key: String,
        summary: Option<String>,
    },
    SawPlan {
        version: u64,
    },
    Prompted {
        text: Option<String>,
    },
    Replied {
        text: Option<String>,
    },
}

/// The event in the present format.
pub fn upgrade(event: &Value) -> Option<Event> {
    match Old::deserialize(event) {
        Ok(Old::Noticed { kind, key, summary }) => Some(noticed(&kind, key, summary)),
        Ok(Old::SawPlan { version: 0 }) => Some(Event::SawPlanRemoved),
        _ => Event::deserialize(event).ok(),
    }
}

/// The prompts and replies that a journal holds. The present format keeps them elsewhere.
pub fn messages(journal: &[u8]) -> Vec<Pending> {
    let mut messages = Vec::new();
    for entry in Entry::<Value>::all(journal).take_while(Entry::is_of_earlier_format) {
        for event in &entry.events {
            let (by, text) = match Old::deserialize(event) {
                Ok(Old::Prompted { text: Some(text) }) => (Speaker::User, text),
                Ok(Old::Replied { text: Some(text) }) => (Speaker::Agent, text),
                _ => continue,
            };
            messages.push(Pending { at: entry.at, by, text });
        }
    }
    messages
}

fn noticed(kind: &str, key: String, summary: Option<String>) -> Event {
    let event = match kind {
        "stale_check" => Some(Event::Scanned),
        "plan_age" => plan_date(&key).map(Event::PlanDated),
        "compression" => transcript_mark(&key).map(Event::Searched),
        _ => None,
    };
    event.unwrap_or_else(|| Event::Told {
        notice: notice(kind, key).unwrap_or(Notice::Unknown),
        summary,
    })
}

fn notice(kind: &str, key: String) -> Option<Notice> {
    Some(match kind {
        "config" => Notice::Config { problem: key },
        "plan_changed" => Notice::Plan,
        "stale" => Notice::Stale { version: key.parse().ok()? },
        "cost" => Notice::Cost { reply: key },
        "model_switch" => Notice::ModelSwitch,
        "tests" => Notice::Job { job: Job::Test, result: u64::from_str_radix(&key, 16).ok()? },
        "ticket" => Notice::Job { job: Job::Ticket, result: u64::from_str_radix(&key, 16).ok()? },
        "account" => Notice::Account { at: key.parse::<Timestamp>().ok()? },
        _ => return None,
    })
}

fn plan_date(key: &str) -> Option<PlanDate> {
    let (version, changed_at) = key.split_once(' ')?;
    Some(PlanDate { version: version.parse().ok()?, changed_at: changed_at.parse().ok()? })
}

fn transcript_mark(key: &str) -> Option<TranscriptMark> {
    let (file, offset) = key.split_once(' ')?;
    Some(TranscriptMark { file: u64::from_str_radix(file, 16).ok()?, offset: offset.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn upgraded(kind: &str, key: &str) -> Event {
        upgrade(&json!({ "is": "noticed", "kind": kind, "key": key, "summary": "said" })).unwrap()
    }

    #[test]
    fn every_kind_of_notice_keeps_what_it_remembered() {
        let at = "2026-03-02T17:04:26Z";
        let notices = [
            ("config", "line 3", Notice::Config { problem: "line 3".into() }),
            ("plan_changed", "1 2", Notice::Plan),
            ("stale", "7", Notice::Stale { version: 7 }),
            ("cost", "msg_1", Notice::Cost { reply: "msg_1".into() }),
            ("model_switch", "opus 9", Notice::ModelSwitch),
            ("tests", "ff", Notice::Job { job: Job::Test, result: 255 }),
            ("ticket", "10", Notice::Job { job: Job::Ticket, result: 16 }),
            ("account", at, Notice::Account { at: at.parse().unwrap() }),
            ("no_room", "", Notice::Unknown),
        ];
        for (kind, key, notice) in notices {
            assert_eq!(upgraded(kind, key), Event::Told { notice, summary: Some("said".into()) });
        }
        let date = PlanDate { version: 7, changed_at: at.parse().unwrap() };
        assert_eq!(upgraded("plan_age", &format!("7 {at}")), Event::PlanDated(date));
        let mark = TranscriptMark { file: 255, offset: 40 };
        assert_eq!(upgraded("compression", "ff 40"), Event::Searched(mark));
        assert_eq!(upgraded("stale_check", at), Event::Scanned);
    }

    #[test]
    fn a_removed_plan_and_an_event_that_is_gone_are_understood() {
        assert_eq!(upgrade(&json!({"is": "saw_plan", "version": 0})), Some(Event::SawPlanRemoved));
        assert_eq!(upgrade(&json!({"is": "held", "tokens": 1})), Some(Event::Unknown));
        assert_eq!(upgrade(&json!({"is": "prompted", "text": "hi"})), Some(Event::Prompted));
    }
}
