//! A client's session id, in a form that is safe as a file name, an argument and a header.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// No id is shown shorter than this.
const SHORT_ID: usize = 8;
/// With its ending, an id this long is still a valid file name.
const MAX_BYTES: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct SessionId(String);

impl SessionId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The shortest start of the id that none of `others` has. Some agents' ids begin with the
    /// time, so no fixed length tells them apart.
    pub fn short_among<'a>(&self, others: impl Iterator<Item = &'a Self>) -> &str {
        let mut length = SHORT_ID;
        for other in others.filter(|other| *other != self) {
            let shared = self.0.bytes().zip(other.0.bytes()).take_while(|(a, b)| a == b).count();
            length = length.max(shared + 1);
        }
        self.0.get(..length).unwrap_or(&self.0)
    }
}

impl From<String> for SessionId {
    /// An id with unusual characters, or too long for a file name, is replaced by its hash.
    fn from(id: String) -> Self {
        let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if is_plain && (1..=MAX_BYTES).contains(&id.len()) && !id.starts_with('-') {
            Self(id)
        } else {
            Self(format!("{:032x}", xxh3_128(id.as_bytes())))
        }
    }
}

impl From<&str> for SessionId {
    fn from(id: &str) -> Self {
        id.to_owned().into()
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_name_another_file() {
        for id in ["../../x", "a/b", "", "--help", "a b", &"x".repeat(300)] {
            let safe = SessionId::from(id);
            assert_eq!(safe.as_str().len(), 32);
            assert!(safe.as_str().bytes().all(|byte| byte.is_ascii_hexdigit()));
        }
    }
}
