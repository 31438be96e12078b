//! An index of each ledger, small enough that `status`, `log` and `recall` can read a thousand.

use std::io::{self, Read};

use jiff::Timestamp;
use planpin_base::files::{self, Stamp};
use planpin_core::ledger::{Compaction, Ledger, Outline};
use planpin_core::session::SessionId;
use serde::{Deserialize, Serialize};

use super::folder::{Record, Store};
use super::format::{decode, load, save};

/// Where a digest's texts begin. No JSON string can hold this, since its quotes would be escaped.
const TEXTS: &[u8] = br#","texts":["#;
/// More than what comes before the texts, in all but the longest sessions.
const HEAD_BYTES: u64 = 64 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    pub compactions: Vec<Compaction>,
    pub context: Vec<(Timestamp, u64)>,
    /// The transcript before it was read, if it was read to its end.
    transcript: Option<Version>,
    /// `None` in a digest from an earlier release.
    pub outline: Option<Outline>,
    /// They come last, so that the rest can be read without them.
    pub texts: Vec<Excerpt>,
}

/// A text that `recall` searches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Excerpt {
    pub at: Option<Timestamp>,
    pub kind: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Version {
    size: u64,
    modified: Timestamp,
}

impl Digest {
    /// `transcript` is the file's stamp from before it was read to its end.
    pub fn of(ledger: &Ledger, with_words: bool, transcript: Option<Stamp>) -> Self {
        Self {
            transcript: transcript.map(Version::of),
            texts: if with_words { excerpts(ledger) } else { Vec::new() },
            ..Self::head_of(ledger, with_words)
        }
    }

    /// A digest without its texts.
    pub fn head_of(ledger: &Ledger, with_words: bool) -> Self {
        Self {
            compactions: ledger.compactions().to_vec(),
            context: ledger.context_history().to_vec(),
            outline: Some(ledger.outline(with_words)),
            ..Self::default()
        }
    }

    /// Whether it has all that the transcript has. One that is gone has nothing to add.
    pub fn covers(&self, transcript: Option<Stamp>) -> bool {
        transcript.is_none() || transcript.map(Version::of) == self.transcript
    }
}

impl Version {
    fn of(stamp: Stamp) -> Self {
        Self { size: stamp.size, modified: stamp.modified_at() }
    }
}

impl Store {
    pub fn digest(&self, id: &SessionId) -> Option<Digest> {
        load(&self.path(Record::Digest, id))
    }

    /// The digest, if `wanted` accepts its JSON. That spares parsing most of them.
    pub fn digest_if(&self, id: &SessionId, wanted: impl FnOnce(&[u8]) -> bool) -> Option<Digest> {
        let bytes = std::fs::read(self.path(Record::Digest, id)).ok()?;
        if wanted(&bytes) { decode(&bytes) } else { None }
    }

    /// The digest without its texts, which are nearly all of a long session's.
    pub fn digest_head(&self, id: &SessionId) -> Option<Digest> {
        let (file, metadata) = files::open_regular(&self.path(Record::Digest, id)).ok()?;
        let mut head = Vec::with_capacity(metadata.len().min(HEAD_BYTES) as usize);
        file.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
        let Some(end) = memchr::memmem::find(&head, TEXTS) else {
            return Some(Digest { texts: Vec::new(), ..self.digest(id)? });
        };
        head.truncate(end);
        head.extend(b"}}");
        decode(&head)
    }

    pub fn save_digest(&self, id: &SessionId, digest: &Digest) -> io::Result<()> {
        save(&self.path(Record::Digest, id), digest)
    }

    pub fn delete_digest(&self, id: &SessionId) -> io::Result<()> {
        files::remove(&self.path(Record::Digest, id))
    }
}

fn excerpts(ledger: &Ledger) -> Vec<Excerpt> {
    let found = ledger.searchable().into_iter();
    found.map(|it| Excerpt { at: it.at, kind: it.kind.to_owned(), text: it.text }).collect()
}
