//! The size of the context over time, from the `usage` of replies and from compaction records.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use jiff::Timestamp;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::clip::{label, push_capped};
use super::json::Json;
use super::record::{Record, decode};
use crate::files;

/// More points than a terminal chart has columns.
const MAX_POINTS: usize = 300;
/// Weeks of unattended work.
const MAX_COMPACTIONS: usize = 1_000;
/// The tails that are searched for a reply, in turn. The first nearly always holds one, and the
/// last leaves room for a turn's worth of images.
const TAIL_BYTES: [u64; 4] = [16 << 10, 128 << 10, 1 << 20, 16 << 20];

/// A reply of the model on the main thread.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub at: Option<Timestamp>,
    pub id: String,
    pub model: String,
    /// Input, cache read and cache write together; or the size after a compaction that followed.
    pub context_tokens: u64,
    /// The reply's own size, which the next request sends too. Zero if a compaction followed.
    pub output_tokens: u64,
    pub cache_ttl_secs: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compaction {
    pub at: Timestamp,
    /// `manual` or `auto`.
    pub trigger: String,
    pub tokens_before: u64,
    /// The client's figure, or else the context of the next reply.
    pub tokens_after: Option<u64>,
    /// The model of the reply before it, or empty.
    pub model: String,
    /// Seconds since the reply before it.
    pub idle_secs: Option<u64>,
    /// The cache lifetime of the reply before it.
    pub cache_ttl_secs: Option<u64>,
}

/// The newest reply, from the end of the file alone.
///
/// If a compaction follows it, `context_tokens` is the size after that, and the result is `None`
/// where the client did not record that size.
pub fn last_reply(transcript: &Path) -> Option<Reply> {
    let (mut file, metadata) = files::open_regular(transcript).ok()?;
    for length in TAIL_BYTES.map(|length| length.min(metadata.len())) {
        let mut tail = vec![0; length as usize];
        file.seek(SeekFrom::Start(metadata.len() - length)).ok()?;
        file.read_exact(&mut tail).ok()?;
        if let Some(found) = search_tail(&tail) {
            return found;
        }
        if length == metadata.len() {
            break;
        }
    }
    None
}

/// `None` means that the answer lies further back. A line cut by the tail's start is not JSON.
fn search_tail(mut tail: &[u8]) -> Option<Option<Reply>> {
    let marks = ["\"usage\"", "compact_boundary"].map(memmem::Finder::new);
    let mut compacted_to = None;
    while !tail.is_empty() {
        let (before, line) = tail.split_at(memchr::memrchr(b'\n', tail).unwrap_or(0));
        tail = before;
        if marks.iter().all(|mark| mark.find(line).is_none()) {
            continue;
        }
        let line = decode(line);
        let Some(record) = Record::parse(&line) else { continue };
        if record.is_compaction() && compacted_to.is_none() {
            let Some(tokens) = tokens_after(&record) else { return Some(None) };
            compacted_to = Some(tokens);
        } else if let Some(reply) = Reply::of(&record, record.at()) {
            return Some(Some(compacted_to.into_iter().fold(reply, Reply::compacted)));
        }
    }
    None
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Usage {
    pub first_tokens: Option<u64>,
    pub compactions: Vec<Compaction>,
    pub history: Vec<(Timestamp, u64)>,
    last: Option<Reply>,
}

impl Usage {
    pub fn last_reply(&self) -> Option<&Reply> {
        let size_unknown = self.compactions.last().is_some_and(|last| last.tokens_after.is_none());
        self.last.as_ref().filter(|_| !size_unknown)
    }

    pub fn reply(&mut self, record: &Record, at: Option<Timestamp>) {
        let Some(mut reply) = Reply::of(record, at) else { return };
        let tokens = reply.context_tokens;
        self.first_tokens.get_or_insert(tokens);
        if let Some(compaction) = self.compactions.last_mut() {
            compaction.tokens_after.get_or_insert(tokens);
        }
        // A reply that wrote nothing to the cache does not say how long the cache lasts.
        reply.cache_ttl_secs = reply.cache_ttl_secs.or_else(|| self.last.as_ref()?.cache_ttl_secs);
        self.plot(at.unwrap_or_default(), tokens);
        self.last = Some(reply);
    }

    pub fn compaction(&mut self, record: &Record, at: Option<Timestamp>) {
        let last = self.last.clone().unwrap_or_default();
        let metadata = record.compact_metadata;
        let compaction = Compaction {
            at: at.or(last.at).unwrap_or_default(),
            trigger: label(metadata.get("trigger").name()),
            tokens_before: metadata.get("preTokens").number().unwrap_or(last.context_tokens),
            tokens_after: tokens_after(record),
            idle_secs: at.zip(last.at).map(|(at, last)| {
                u64::try_from(at.duration_since(last).as_secs()).unwrap_or_default()
            }),
            cache_ttl_secs: last.cache_ttl_secs,
            model: last.model,
        };
        let key = |compaction: &Compaction| (compaction.at, compaction.tokens_before);
        if self.compactions.iter().any(|known| key(known) == key(&compaction)) {
            return;
        }
        self.plot(compaction.at, compaction.tokens_before);
        if let Some(tokens) = compaction.tokens_after {
            self.plot(compaction.at, tokens);
            self.last = self.last.take().map(|last| last.compacted(tokens));
        }
        push_capped(&mut self.compactions, compaction, MAX_COMPACTIONS);
    }

    fn plot(&mut self, at: Timestamp, tokens: u64) {
        if self.history.last().is_none_or(|last| last.1 != tokens) {
            self.history.push((at, tokens));
        }
        if self.history.len() > MAX_POINTS {
            thin(&mut self.history);
        }
    }
}

/// Gives up some of the points that are closest to their neighbours. Peaks and the feet of drops
/// rank above every point on a slope, and of two neighbours only one goes.
fn thin(points: &mut Vec<(Timestamp, u64)>) {
    let weights = points.array_windows().map(|[(_, a), (_, b), (_, c)]| {
        (c < b || b < a, a.abs_diff(*b).saturating_add(b.abs_diff(*c)))
    });
    let mut ranked: Vec<_> = weights.zip(1..).collect();
    let (lightest, ..) = ranked.select_nth_unstable(MAX_POINTS / 8);
    lightest.sort_unstable();
    let mut kept = vec![true; points.len()];
    for &(_, index) in &*lightest {
        kept[index] = !(kept[index - 1] && kept[index + 1]);
    }
    let mut kept = kept.into_iter();
    points.retain(|_| kept.next() == Some(true));
}

impl Reply {
    fn compacted(self, context_tokens: u64) -> Self {
        Self { context_tokens, output_tokens: 0, ..self }
    }

    fn of(record: &Record, at: Option<Timestamp>) -> Option<Self> {
        if !record.is_reply() || record.is_copy() {
            return None;
        }
        let (mut context_tokens, mut output_tokens, mut written) = (0_u64, 0, Vec::new());
        for (key, value) in last_request(record.message.usage).entries() {
            match key {
                "input_tokens" | "cache_read_input_tokens" | "cache_creation_input_tokens" => {
                    context_tokens = context_tokens.saturating_add(value.number().unwrap_or(0));
                }
                "output_tokens" => output_tokens = value.number().unwrap_or(0),
                "cache_creation" => written = value.entries(),
                _ => {}
            }
        }
        let uses = |lifetime: &str| {
            record.prompt_cache_requested.name() == lifetime
                || written.iter().any(|(key, n)| n.number() > Some(0) && key.contains(lifetime))
        };
        let lifetimes = [("1h", 3_600), ("5m", 300)];
        (context_tokens > 0).then(|| Self {
            at,
            id: label(record.message.id.name()),
            model: label(record.message.model.name()),
            context_tokens,
            output_tokens,
            cache_ttl_secs: lifetimes.iter().find(|(name, _)| uses(name)).map(|(_, secs)| *secs),
        })
    }
}

/// The usage of a reply's last request. The totals add up every request that the server made for
/// the reply, so they count the context several times.
fn last_request(usage: Json) -> Json {
    // An advisor is another model, and a compaction's figures are from before it.
    let is_own = |iteration: &Json| {
        !matches!(iteration.get("type").name(), "advisor_message" | "compaction")
            && iteration.get("input_tokens").is_present()
    };
    usage.get("iterations").items().into_iter().rfind(is_own).unwrap_or(usage)
}

fn tokens_after(compaction: &Record) -> Option<u64> {
    compaction.compact_metadata.get("postTokens").number()
}
