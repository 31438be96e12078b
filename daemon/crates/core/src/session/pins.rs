//! The rules that the user has asked to keep, for one session and all that continue it.

use planpin_base::redact::redact;
use planpin_base::text;
use serde::{Deserialize, Serialize};

use super::id::SessionId;

/// Pins are never shortened, so together they must leave a brief room for the plan and the words.
pub const MAX_PIN_UNITS: usize = 2_000;
pub const MAX_PINS: usize = 20;
/// A revoked pin is kept only so that the agent can be told which one it was.
const MAX_REVOKED: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pins {
    /// In the order of their numbers, which are never used twice.
    list: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub number: u32,
    /// Its secrets are redacted.
    pub text: String,
    /// The session that it was made for. Forgetting that one deletes it everywhere.
    pub session: SessionId,
    pub is_revoked: bool,
}

impl Pins {
    /// The pins that hold.
    pub fn active(&self) -> impl Iterator<Item = &Pin> {
        self.list.iter().filter(|pin| !pin.is_revoked)
    }

    pub fn get(&self, number: u32) -> Option<&Pin> {
        self.list.iter().find(|pin| pin.number == number)
    }

    /// Returns the pin's number. The error is for the user.
    pub fn add(&mut self, rule: &str, session: &SessionId) -> Result<u32, String> {
        let rule = text::inert(&redact(rule.trim())).into_owned();
        if rule.is_empty() {
            return Err("a pin needs some text".to_owned());
        }
        if let Some(same) = self.active().find(|pin| pin.text == rule) {
            return Ok(same.number);
        }
        let units =
            self.active().map(|pin| text::units(&pin.text)).sum::<usize>() + text::units(&rule);
        if units > MAX_PIN_UNITS || self.active().count() >= MAX_PINS {
            return Err(format!(
                "a session keeps at most {MAX_PINS} pins, of {} characters in all, and this would make \
                 {} of {}; shorten it, or run `planpin unpin N`",
                text::thousands(MAX_PIN_UNITS as u64),
                self.active().count() + 1,
                text::thousands(units as u64),
            ));
        }
        let number = self.list.last().map_or(1, |last| last.number + 1);
        self.list.push(Pin { number, text: rule, session: session.clone(), is_revoked: false });
        Ok(number)
    }

    /// Returns false if no such pin holds.
    pub fn revoke(&mut self, number: u32) -> bool {
        if self.list.len() - self.active().count() >= MAX_REVOKED
            && let Some(oldest) = self.list.iter().position(|pin| pin.is_revoked)
        {
            self.list.remove(oldest);
        }
        let pin = self.list.iter_mut().find(|pin| pin.number == number && !pin.is_revoked);
        let Some(pin) = pin else { return false };
        pin.is_revoked = true;
        true
    }

    /// Drops the pins that were made for the sessions that `is_forgotten` accepts.
    pub fn forget(&mut self, is_forgotten: impl Fn(&SessionId) -> bool) {
        self.list.retain(|pin| !is_forgotten(&pin.session));
    }

    /// The pins as the agent is given them. Empty if there are none.
    pub fn block(&self) -> String {
        let lines: Vec<_> =
            self.active().map(|pin| format!("{}. {}", pin.number, pin.text)).collect();
        if lines.is_empty() {
            return String::new();
        }
        text::block(
            "pins",
            &format!("Rules that the user has pinned, which still hold:\n{}", lines.join("\n")),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_not_used_twice_and_the_limit_counts_only_what_holds() {
        let session = SessionId::from("s");
        let mut pins = Pins::default();
        assert_eq!(pins.add(&"a".repeat(MAX_PIN_UNITS), &session), Ok(1));
        assert!(pins.add("b", &session).unwrap_err().contains("2,001"));
        assert!(pins.revoke(1) && !pins.revoke(1));
        assert_eq!((pins.add(" b ", &session), pins.add("b", &session)), (Ok(2), Ok(2)));
        assert!(pins.block().contains("\n2. b\n") && !pins.block().contains("aa"));
    }
}
