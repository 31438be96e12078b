//! What a session has cost: the client's own total, and the tokens of the replies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::cost::{Price, Rates};

/// More models than one session uses.
const MAX_TALLIES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spending {
    /// The client's total, unless a reply has come since.
    client_usd: Option<f64>,
    tallies: Vec<Tally>,
    /// The newest reply, which a later record may give again with other figures.
    newest: Option<(String, Tally)>,
    /// Some reply's tokens are not in the tallies.
    is_partial: bool,
}

/// Tokens that have the same prices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Tally {
    pub model: String,
    pub is_cached_long: bool,
    pub input: u64,
    pub read: u64,
    pub written: u64,
    pub output: u64,
    /// The largest request, on which some models' prices depend.
    pub largest: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spent {
    pub usd: f64,
    pub source: SpentSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SpentSource {
    /// The client's own total.
    Client,
    /// The tokens of the transcript's replies at list prices, without subagents and compactions.
    Replies,
}

impl Spending {
    /// `None` unless the client gave a total, or every reply has a known price.
    pub fn spent(&self, prices: &BTreeMap<String, Price>) -> Option<Spent> {
        if let Some(usd) = self.client_usd {
            return Some(Spent { usd, source: SpentSource::Client });
        }
        if self.is_partial {
            return None;
        }
        let (_, newest) = self.newest.as_ref()?;
        let each = self.tallies.iter().chain([newest]).map(|tally| tally.usd(prices));
        Some(Spent { usd: each.sum::<Option<f64>>()?, source: SpentSource::Replies })
    }

    pub(super) fn note_total(&mut self, usd: f64) {
        self.client_usd = Some(usd);
    }

    /// `tally` is `None` for a reply whose record does not say how its tokens were billed.
    pub(super) fn note_reply(&mut self, id: &str, tally: Option<Tally>) {
        self.client_usd = None;
        let Some(tally) = tally else { return self.note_gap() };
        if let Some((earlier_id, earlier)) = self.newest.replace((id.to_owned(), tally))
            && (id.is_empty() || earlier_id != id)
        {
            self.add(earlier);
        }
    }

    pub(super) fn note_gap(&mut self) {
        self.is_partial = true;
    }

    pub(super) fn is_unused(&self) -> bool {
        self.newest.is_none()
    }

    fn add(&mut self, more: Tally) {
        let has_its_prices =
            |it: &&mut Tally| it.model == more.model && it.is_cached_long == more.is_cached_long;
        if let Some(tally) = self.tallies.iter_mut().find(has_its_prices) {
            tally.input = tally.input.saturating_add(more.input);
            tally.read = tally.read.saturating_add(more.read);
            tally.written = tally.written.saturating_add(more.written);
            tally.output = tally.output.saturating_add(more.output);
            tally.largest = tally.largest.max(more.largest);
        } else if self.tallies.len() < MAX_TALLIES {
            self.tallies.push(more);
        } else {
            self.note_gap();
        }
    }
}

impl Tally {
    fn usd(&self, prices: &BTreeMap<String, Price>) -> Option<f64> {
        let rates = Rates::of(&self.model, prices, self.is_cached_long, None)?;
        // A sum does not say which of its tokens had the higher price.
        if rates.multiple_at(self.largest) > 1.0 {
            return None;
        }
        let per_million = self.input as f64 * rates.input
            + self.read as f64 * rates.read
            + self.written as f64 * rates.write
            + self.output as f64 * rates.output;
        Some(per_million / 1e6)
    }
}
