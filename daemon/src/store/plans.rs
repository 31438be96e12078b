//! The text of its plan that a session last saw.
//!
//! The file holds that version and then the one before, which a call that is handled twice needs
//! to give the same answer. Each has a line in front with its version and its length in bytes.

use std::io::{self, Write};

use planpin_base::{files, private};
use planpin_core::session::SessionId;

use super::folder::{Record, Store};

/// One version of a plan, with its secrets redacted.
pub struct SeenPlan {
    pub version: u64,
    pub text: String,
}

impl Store {
    /// None if this version was not stored, or is damaged.
    pub fn seen_plan(&self, session: &SessionId, version: u64) -> Option<SeenPlan> {
        self.seen_plans(session).into_iter().find(|seen| seen.version == version)
    }

    /// The file is not flushed: this is on a hook's path, and its loss costs only a diff.
    pub fn keep_seen_plan(&self, session: &SessionId, seen: &SeenPlan) -> io::Result<()> {
        let before = self.seen_plans(session).into_iter().find(|it| it.version != seen.version);
        let content: String = [seen].into_iter().chain(&before).map(SeenPlan::encode).collect();
        let path = self.path(Record::SeenPlan, session);
        // Some filesystems flush a file that is truncated or renamed over, but not a new one.
        files::remove(&path)?;
        private::open_for_append(&path)?.write_all(content.as_bytes())
    }

    fn seen_plans(&self, session: &SessionId) -> Vec<SeenPlan> {
        let content = std::fs::read_to_string(self.path(Record::SeenPlan, session));
        let mut rest = content.as_deref().unwrap_or_default();
        std::iter::from_fn(|| SeenPlan::decode(&mut rest)).collect()
    }
}

impl SeenPlan {
    fn encode(&self) -> String {
        format!("<!-- {} {} -->\n{}\n", self.version, self.text.len(), self.text)
    }

    /// Takes one version from the start of `rest`.
    fn decode(rest: &mut &str) -> Option<Self> {
        let (header, body) = rest.strip_prefix("<!-- ")?.split_once(" -->\n")?;
        let (version, length) = header.split_once(' ')?;
        let (text, after) = body.split_at_checked(length.parse().ok()?)?;
        *rest = after.strip_prefix('\n')?;
        Some(Self { version: version.parse().ok()?, text: text.to_owned() })
    }
}
