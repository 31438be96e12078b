//! A session's compaction summaries, which share one file: the latest first, and each earlier one
//! after a form feed and a line with its time.

use std::io::{self, Write};

use jiff::Timestamp;
use planpin_base::files::{self, Stamp};
use planpin_base::private;
use planpin_core::session::SessionId;

use super::folder::{Record, Store};

const PAGE_BREAK: char = '\u{c}';
/// Each summary retells the one before it, and `recall` reads them all.
const KEPT_SUMMARIES: usize = 10;

pub struct Summary {
    pub at: Timestamp,
    pub text: String,
}

impl Store {
    /// The session's summaries, the latest first, if `wanted` accepts them all as one text.
    pub fn summaries_if(&self, id: &SessionId, wanted: impl FnOnce(&str) -> bool) -> Vec<Summary> {
        let path = self.path(Record::Summary, id);
        let Some(file) = std::fs::read_to_string(&path).ok().filter(|file| wanted(file)) else {
            return Vec::new();
        };
        let mut pages = file.split(PAGE_BREAK);
        let mut summaries = Vec::new();
        if let Some((stamp, latest)) = Stamp::at(&path).zip(pages.next()) {
            summaries.push(Summary { at: stamp.modified_at(), text: latest.to_owned() });
        }
        summaries.extend(pages.filter_map(earlier_summary));
        summaries
    }

    pub fn latest_summary(&self, id: &SessionId) -> Option<Summary> {
        self.summaries_if(id, |_| true).into_iter().next()
    }

    pub fn ready_summary(&self, id: &SessionId) -> Option<String> {
        std::fs::read_to_string(self.path(Record::ReadySummary, id)).ok()
    }

    /// The file is not flushed: it is read a moment later, and its loss costs only a longer brief.
    pub fn keep_ready_summary(&self, id: &SessionId, text: &str) -> io::Result<()> {
        let path = self.path(Record::ReadySummary, id);
        files::remove(&path)?;
        private::open_for_append(&path)?.write_all(text.as_bytes())
    }

    /// Stores `text` as the session's latest summary. Returns it as it is stored.
    pub fn add_summary(&self, id: &SessionId, text: &str) -> io::Result<String> {
        let latest = text.replace(PAGE_BREAK, "\n") + "\n";
        let mut file = latest.clone();
        let stored = self.summaries_if(id, |_| true);
        for earlier in stored.iter().filter(|it| it.text != latest).take(KEPT_SUMMARIES - 1) {
            file += &format!("{PAGE_BREAK}{}\n{}", earlier.at, earlier.text);
        }
        private::replace(&self.path(Record::Summary, id), file.as_bytes())?;
        files::remove(&self.path(Record::ReadySummary, id))?;
        Ok(latest)
    }
}

fn earlier_summary(page: &str) -> Option<Summary> {
    let (at, text) = page.split_once('\n')?;
    Some(Summary { at: at.parse().ok()?, text: text.to_owned() })
}
