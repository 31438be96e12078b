//! What it costs to resume, compact, start fresh or compact instantly, and which suits the moment.

mod advice;
mod price;

pub use advice::{Outlook, Situation, dollars};
pub use price::{Price, Rates, is_other_model};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const LONG_LIFETIME_SECS: u64 = 3_600;

/// The cache's lifetime, from the client's name for it. Five minutes is the default on an API key.
pub fn lifetime_secs(name: Option<&str>) -> u64 {
    if name == Some("1h") { LONG_LIFETIME_SECS } else { 300 }
}

/// Token counts. Only `context` is measured; the rest are estimates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Sizes {
    pub context: u64,
    /// The system prompt and tools, which every conversation starts with.
    pub prefix: u64,
    pub summary: u64,
    /// What the client puts back after a compaction.
    pub restored: u64,
    /// The brief, and what a fresh session reads again.
    pub reread: u64,
    /// What an instant compaction leaves. Absent where the client cannot make one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condensed: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Choice {
    Resume,
    Compact,
    Fresh,
    Instant,
}

/// One way forward.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Way {
    pub choice: Choice,
    /// Tokens that are processed up front, other than by reading the cache.
    pub tokens: u64,
    /// The context that each later call reads.
    pub tokens_per_call: u64,
    pub usd: Option<f64>,
    pub usd_per_call: Option<f64>,
    /// Later calls after which this has cost no more than resuming. Absent if it never does.
    pub pays_back_after: Option<u64>,
}

impl Sizes {
    /// Typical sizes, replaced by the session's own first and post-compaction sizes if it has them.
    pub fn estimate(context: u64, first_reply: Option<u64>, compacted_to: Option<u64>) -> Self {
        // A first reply near the present size was mostly conversation, not a fixed prefix.
        let prefix = first_reply.filter(|&first| first <= context / 2).unwrap_or(20_000);
        let kept = compacted_to.unwrap_or(19_000);
        let summary = kept.min(4_000);
        Self {
            context,
            prefix: prefix.min(context),
            summary,
            restored: kept - summary,
            reread: 25_000,
            condensed: None,
        }
    }
}

/// The tokens of one request, by the price that they are billed at.
#[derive(Clone, Copy, Default)]
struct Bill {
    input: u64,
    write: u64,
    read: u64,
    output: u64,
}

impl Bill {
    fn usd(self, rates: Rates) -> f64 {
        let parts = [
            (self.input, rates.input),
            (self.write, rates.write),
            (self.read, rates.read),
            (self.output, rates.output),
        ];
        let usd: f64 = parts.iter().map(|&(tokens, rate)| tokens as f64 * rate / 1e6).sum();
        usd * rates.multiple_at(self.input + self.write + self.read)
    }

    /// The request for a summary, if there is one, and the first request that goes on working.
    fn of(choice: Choice, sizes: Sizes, warm: bool) -> [Self; 2] {
        let Sizes { context, prefix, summary: output, restored, reread, condensed } = sizes;
        let none = Self::default();
        let after_prefix = |write| {
            if warm {
                Self { read: prefix, write, ..none }
            } else {
                Self { write: prefix + write, ..none }
            }
        };
        match (choice, warm) {
            (Choice::Resume, true) => [none, Self { read: context, ..none }],
            (Choice::Resume, false) => [none, Self { write: context, ..none }],
            (Choice::Compact, true) => {
                [Self { read: context, output, ..none }, after_prefix(output + restored)]
            }
            (Choice::Compact, false) => {
                [Self { input: context, output, ..none }, after_prefix(output + restored)]
            }
            (Choice::Fresh, _) => [none, after_prefix(reread)],
            (Choice::Instant, _) => [none, after_prefix(condensed.unwrap_or(0))],
        }
    }
}

/// Prices resuming, compacting and starting fresh.
pub fn compare(sizes: Sizes, rates: Option<Rates>, warm: bool) -> [Way; 3] {
    [Choice::Resume, Choice::Compact, Choice::Fresh].map(|choice| way(choice, sizes, rates, warm))
}

/// Prices one way forward. Without rates it is given in tokens alone.
pub fn way(choice: Choice, sizes: Sizes, rates: Option<Rates>, warm: bool) -> Way {
    let carried = |choice| match choice {
        Choice::Resume => sizes.context,
        Choice::Compact => sizes.prefix + sizes.summary + sizes.restored,
        Choice::Fresh => sizes.prefix + sizes.reread,
        Choice::Instant => sizes.prefix + sizes.condensed.unwrap_or(0),
    };
    let up_front = |choice| -> Option<f64> {
        Bill::of(choice, sizes, warm).iter().map(|bill| Some(bill.usd(rates?))).sum()
    };
    let per_call = |choice| Some(Bill { read: carried(choice), ..Bill::default() }.usd(rates?));
    let pays_back_after = |choice| {
        let extra = up_front(choice)? - up_front(Choice::Resume)?;
        let saving = per_call(Choice::Resume)? - per_call(choice)?;
        (saving > 0.0).then(|| (extra / saving).ceil().max(0.0) as u64)
    };
    let bills = Bill::of(choice, sizes, warm);
    Way {
        choice,
        tokens: bills.iter().map(|bill| bill.input + bill.write + bill.output).sum(),
        tokens_per_call: carried(choice),
        usd: up_front(choice),
        usd_per_call: per_call(choice),
        pays_back_after: pays_back_after(choice),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ways(model: &str, context: u64, one_hour: bool, warm: bool) -> [Way; 3] {
        let rates = Rates::of(model, &Default::default(), one_hour, None);
        compare(Sizes::estimate(context, None, None), rates, warm)
    }

    #[test]
    fn the_worked_example_is_reproduced() {
        let shown = |one_hour, warm| {
            ways("claude-opus-5-5", 180_000, one_hour, warm).map(|way| dollars(way.usd.unwrap()))
        };
        assert_eq!(shown(true, true)[..2], ["$0.04", "$0.27"]);
        assert_eq!(shown(false, true)[..2], ["$0.04", "$0.22"]);
        assert_eq!(shown(true, false), ["$1.44", "$1.11", "$0.36"]);
        assert_eq!(shown(false, false), ["$0.90", "$1.00", "$0.23"]);
        let cold = ways("claude-opus-5-5", 180_000, false, false);
        let later = cold.each_ref().map(|way| format!("{:.3}", way.usd_per_call.unwrap()));
        assert_eq!(later, ["0.036", "0.008", "0.009"]);
        assert_eq!(cold.map(|way| way.pays_back_after), [None, Some(4), Some(0)]);
        assert_eq!(ways("claude-opus-5-5", 180_000, true, false)[1].pays_back_after, Some(0));
    }

    #[test]
    fn an_instant_compaction_costs_less_now_than_a_summary_and_more_later() {
        let rates = Rates::of("claude-opus-5-5", &Default::default(), false, None);
        let sizes = Sizes { condensed: Some(30_000), ..Sizes::estimate(180_000, None, None) };
        let cold = way(Choice::Instant, sizes, rates, false);
        assert_eq!((dollars(cold.usd.unwrap()).as_str(), cold.tokens_per_call), ("$0.25", 50_000));
        assert_eq!(dollars(way(Choice::Instant, sizes, rates, true).usd.unwrap()), "$0.15");
        assert!(cold.usd_per_call > way(Choice::Compact, sizes, rates, false).usd_per_call);
    }

    #[test]
    fn a_five_minute_write_matches_the_clients_documented_estimate() {
        assert_eq!(
            dollars(ways("claude-opus-4-5", 182_340, false, false)[0].usd.unwrap()),
            "$1.14"
        );
    }

    #[test]
    fn only_the_requests_past_a_long_context_limit_cost_more() {
        let cents = |context| {
            let ways = ways("claude-haiku-5-5", context, false, false);
            ways.map(|way| format!("{:.2}", way.usd.unwrap() * 100.0))
        };
        assert_eq!(cents(100_000), ["1.25", "1.69", "0.56"]);
        assert_eq!(cents(200_000), ["12.50", "11.49", "0.56"]);
    }

    #[test]
    fn an_unknown_model_is_compared_in_tokens() {
        let compared = ways("unheard-of", 180_000, false, false).map(|way| (way.tokens, way.usd));
        assert_eq!(compared, [(180_000, None), (223_000, None), (45_000, None)]);
    }

    #[test]
    fn a_sessions_own_history_replaces_the_typical_sizes() {
        let sizes = Sizes::estimate(180_000, Some(31_000), Some(9_000));
        assert_eq!((sizes.prefix, sizes.summary, sizes.restored), (31_000, 4_000, 5_000));
    }
}
