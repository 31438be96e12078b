//! Whether a session is working, waiting for the user or over, as far as its records show.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Longer than a client lets one command run.
const LONGEST_STEP: SignedDuration = SignedDuration::from_mins(15);
/// A client whose process cannot be seen may have been closed without a word.
const LONGEST_UNSEEN_WAIT: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Working,
    /// It waits for the user.
    Waiting,
    Ended,
    /// It has not ended, and nothing has been recorded for too long to say more.
    Silent,
    /// It has not ended, and no start or turn of it is on record.
    Unknown,
}

/// The latest record that shows whose turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    pub at: Timestamp,
    pub is_users: bool,
}

/// What is known of one session.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    pub has_ended: bool,
    /// `None` if the client's process was never seen.
    pub is_running: Option<bool>,
    pub turn: Option<Turn>,
    /// The time since anything was recorded.
    pub quiet_for: SignedDuration,
}

impl Activity {
    pub fn of(signs: Signs) -> Self {
        if signs.has_ended || signs.is_running == Some(false) {
            return Self::Ended;
        }
        if signs.is_running.is_none() && signs.quiet_for > LONGEST_UNSEEN_WAIT {
            return Self::Silent;
        }
        match signs.turn {
            None => Self::Unknown,
            Some(turn) if turn.is_users => Self::Waiting,
            Some(_) if signs.quiet_for > LONGEST_STEP => Self::Silent,
            Some(_) => Self::Working,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Waiting => "waiting",
            Self::Ended => "ended",
            Self::Silent => "silent",
            Self::Unknown => "unknown",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_ends_working_and_only_a_seen_client_waits_for_days() {
        let cases = [
            (false, Some(true), 1, Activity::Working),
            (false, Some(true), 20, Activity::Silent),
            (false, Some(false), 1, Activity::Ended),
            (true, Some(true), 5_000, Activity::Waiting),
            (true, None, 600, Activity::Waiting),
            (true, None, 5_000, Activity::Silent),
        ];
        for (is_users, is_running, minutes, expected) in cases {
            let turn = Some(Turn { at: Timestamp::UNIX_EPOCH, is_users });
            let quiet_for = SignedDuration::from_mins(minutes);
            let signs = Signs { has_ended: false, is_running, turn, quiet_for };
            assert_eq!(Activity::of(signs), expected, "{signs:?}");
        }
    }
}
