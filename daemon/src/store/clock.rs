//! Tells a record's age in a way that a jump of the clock cannot inflate. All pure.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// The clock is checked once in this long, so a record is at most this much newer than a check.
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

/// What the checks so far have seen of the clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Jumps {
    /// The latest step back, until the clock is again where it had been.
    back: Option<Span>,
    /// The times that the clock showed while it was behind, and when it caught up.
    behind: Option<(Span, Timestamp)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Span {
    first: Timestamp,
    last: Timestamp,
}

/// One check of the clock.
pub struct Check {
    pub jumps: Jumps,
    previous: Timestamp,
    now: Timestamp,
}

impl Check {
    pub fn is_due(previous: Timestamp, now: Timestamp) -> bool {
        now.duration_since(previous).abs() > DAY
    }

    pub fn new(mut jumps: Jumps, previous: Timestamp, now: Timestamp) -> Self {
        if now < previous {
            jumps.back = Some(Span { first: now, last: previous });
        } else if let Some(back) = jumps.back.take_if(|back| now >= back.last) {
            jumps.behind = Some((Span { first: back.first - DAY, last: previous + DAY }, now));
        }
        Self { jumps, previous, now }
    }

    /// The age that both this check and the previous one give to a record dated `written`.
    pub fn age(&self, written: Timestamp) -> SignedDuration {
        let written = match (self.jumps.back, self.jumps.behind) {
            (Some(back), _) if written > self.now + DAY * 2 => back.first,
            (_, Some((span, caught_up))) if (span.first..=span.last).contains(&written) => {
                caught_up
            }
            _ => written,
        };
        self.now.min(self.previous).duration_since(written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The age in days, at each later check, of a record that is dated `written`.
    fn ages(written: i32, checks: &[i32]) -> Vec<i64> {
        let day = |number: i32| Timestamp::UNIX_EPOCH + DAY * number;
        let mut jumps = Jumps::default();
        let mut ages = Vec::new();
        for pair in checks.windows(2) {
            let check = Check::new(jumps, day(pair[0]), day(pair[1]));
            jumps = check.jumps;
            ages.push(check.age(day(written)).as_hours() / 24);
        }
        ages
    }

    #[test]
    fn a_year_ahead_ages_nothing_and_its_records_age_from_the_return() {
        let checks = [5, 370, 5, 20, 40, 42];
        assert_eq!(ages(0, &checks), [5, 5, 5, 20, 40]);
        assert_eq!(ages(370, &checks)[1..], [0, 0, 15, 35]);
    }

    #[test]
    fn a_year_behind_ages_nothing_and_its_records_age_from_the_return() {
        let checks = [5, -360, 5, 20, 40, 42];
        assert_eq!(ages(0, &checks), [0, -360, 5, 20, 40]);
        assert_eq!(ages(-360, &checks), [0, -365, 0, 15, 35]);
    }
}
