//! The size of the context over time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clip::{label, push_capped};
use super::item::{CacheUse, Compacted, Reply};
use super::spending::{Spending, Tally};
use crate::cost::LONG_LIFETIME_SECS;

/// More points than a terminal chart has columns.
const MAX_POINTS: usize = 300;
/// Weeks of unattended work.
const MAX_COMPACTIONS: usize = 1_000;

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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_instant: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Usage {
    pub first_tokens: Option<u64>,
    pub compactions: Vec<Compaction>,
    pub history: Vec<(Timestamp, u64)>,
    pub last: Option<Reply>,
    pub spending: Spending,
}

impl Usage {
    pub fn reply(&mut self, mut reply: Reply) {
        reply.id = label(&reply.id);
        reply.model = label(&reply.model);
        let tokens = reply.context_tokens;
        self.first_tokens.get_or_insert(tokens);
        if let Some(compaction) = self.compactions.last_mut() {
            compaction.tokens_after.get_or_insert(tokens);
        }
        // A reply that wrote nothing to the cache does not say how long the cache lasts.
        reply.cache_ttl_secs = reply.cache_ttl_secs.or_else(|| self.last.as_ref()?.cache_ttl_secs);
        // A ledger from an earlier release has replies that were never tallied.
        if self.last.is_some() && self.spending.is_unused() {
            self.spending.note_gap();
        }
        self.spending.note_reply(&reply.id, tally(&reply));
        self.plot(reply.at.unwrap_or_default(), tokens);
        self.last = Some(reply);
    }

    pub fn compaction(&mut self, compacted: &Compacted, at: Option<Timestamp>) {
        let last = self.last.clone().unwrap_or_default();
        let compaction = Compaction {
            at: at.or(last.at).unwrap_or_default(),
            trigger: label(&compacted.trigger),
            tokens_before: compacted.tokens_before.unwrap_or(last.context_tokens),
            tokens_after: compacted.tokens_after,
            idle_secs: at.zip(last.at).map(|(at, last)| {
                u64::try_from(at.duration_since(last).as_secs()).unwrap_or_default()
            }),
            cache_ttl_secs: last.cache_ttl_secs,
            model: last.model,
            is_instant: false,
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

    pub fn compacted_instantly(&mut self) {
        if let Some(compaction) = self.compactions.last_mut() {
            compaction.is_instant = true;
        }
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

fn tally(reply: &Reply) -> Option<Tally> {
    let CacheUse { read, written } = reply.cache_use?;
    Some(Tally {
        model: reply.model.clone(),
        is_cached_long: reply.cache_ttl_secs >= Some(LONG_LIFETIME_SECS),
        input: reply.context_tokens.saturating_sub(read).saturating_sub(written),
        read,
        written,
        output: reply.output_tokens,
        largest: reply.context_tokens,
    })
}
