//! Which way forward suits the situation, and the words for it.

use planpin_base::text;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Choice, Rates, Sizes, Way, compare, way};

/// What is known about the session, beyond its size.
#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub unattended: bool,
    pub model_changed: bool,
    /// A plan was approved in plan mode, and none of its steps is done.
    pub design_approved: bool,
    pub near_window: bool,
    /// What could carry the work into a fresh session, and how to start one on it.
    pub fresh_start: Option<String>,
}

/// The ways forward side by side, and the one that applies.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Outlook {
    pub sizes: Sizes,
    pub cache_warm: bool,
    pub ways: Vec<Way>,
    pub recommended: Choice,
    pub advice: String,
}

impl Outlook {
    pub fn new(sizes: Sizes, rates: Option<Rates>, warm: bool, situation: &Situation) -> Self {
        let ways = compare(sizes, rates, warm);
        let instant = sizes.condensed.map(|_| way(Choice::Instant, sizes, rates, warm));
        let (recommended, advice) = advise(&ways, instant.as_ref(), warm, situation);
        let ways = ways.into_iter().chain(instant).collect();
        Self { sizes, cache_warm: warm, ways, recommended, advice }
    }

    /// "182,340 tokens, about $1.14".
    pub fn price_of_resuming(&self) -> String {
        let usd = self.ways[0].usd.map(|usd| format!(", about {}", dollars(usd)));
        format!("{} tokens{}", text::thousands(self.sizes.context), usd.unwrap_or_default())
    }

    /// One aligned line for each way, then the advice.
    pub fn table(&self) -> String {
        let rows: String = self.ways.iter().map(|way| format!("  {}\n", row(way))).collect();
        format!("Estimates:\n{rows}{}", self.advice)
    }
}

/// "$1.14". Halves round up, as people expect of money.
pub fn dollars(usd: f64) -> String {
    format!("${:.2}", usd + 1e-9)
}

fn row(way: &Way) -> String {
    let name = match way.choice {
        Choice::Resume => "resume",
        Choice::Compact => "compact",
        Choice::Fresh => "fresh",
        Choice::Instant => "instant",
    };
    let Some((usd, per_call)) = way.usd.zip(way.usd_per_call) else {
        let [now, later] = [way.tokens, way.tokens_per_call].map(text::thousands);
        return format!("{name:8}{now:>9} uncached tokens now, then {later} cached a call");
    };
    let payback = match (way.choice, way.pays_back_after) {
        (Choice::Resume, _) => String::new(),
        (_, None) => "; saves nothing on later calls".to_owned(),
        (_, Some(0)) => "; cheaper at once".to_owned(),
        (_, Some(calls)) => format!("; pays back after {}", text::count(calls as usize, "call")),
    };
    format!("{name:8}{:>6} now, then ${per_call:.3} a call{payback}", dollars(usd))
}

fn start_fresh(why: &str, on: &str) -> (Choice, String) {
    (Choice::Fresh, format!("{why} {on}."))
}

fn costs_less(way: &Way, other: &Way) -> bool {
    match way.usd.zip(other.usd) {
        Some((usd, other)) => usd < other,
        None => way.tokens < other.tokens,
    }
}

fn advise(
    ways: &[Way; 3],
    instant: Option<&Way>,
    warm: bool,
    situation: &Situation,
) -> (Choice, String) {
    let [resume, summary, fresh] = ways;
    let (compact, command) = match instant {
        Some(instant) if costs_less(instant, summary) => (instant, "/compact instant"),
        Some(_) => (summary, "/compact summary"),
        None => (summary, "/compact"),
    };
    let resuming = |advice: &str| (Choice::Resume, advice.to_owned());
    match (situation, situation.fresh_start.as_deref()) {
        (Situation { unattended: true, .. }, _)
            if compact.tokens_per_call < resume.tokens_per_call =>
        {
            (
                compact.choice,
                format!("An unattended routine has nobody to split it: use {command}."),
            )
        }
        (Situation { model_changed: true, .. }, Some(on)) => {
            start_fresh("Switch models at a session boundary: start fresh on", on)
        }
        (Situation { model_changed: true, .. }, None) => {
            resuming("A model is best switched at a session boundary.")
        }
        (Situation { design_approved: true, .. }, Some(on)) => {
            start_fresh("The design is approved: start a fresh session on", on)
        }
        (Situation { near_window: true, .. }, _) => {
            (compact.choice, format!("One task near the end of its window: use {command}."))
        }
        _ if warm => resuming("The cache is warm: go on."),
        (_, Some(on)) if costs_less(fresh, resume) && !costs_less(compact, fresh) => {
            start_fresh("Cheapest: start fresh on", on)
        }
        (_, carrier) if costs_less(compact, resume) => {
            let advice = if carrier.is_some() || instant.is_some() {
                format!("Cheapest: {command}.")
            } else {
                "No current plan or handoff carries the work, and /compact costs less than resuming."
                    .to_owned()
            };
            (compact.choice, advice)
        }
        (_, Some(_)) => resuming("Resuming is cheapest for now."),
        (_, None) => {
            resuming("No current plan or handoff carries the work, so resume or /compact.")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recommended(warm: bool, situation: Situation) -> Choice {
        let rates = Rates::of("claude-opus-5-5", &Default::default(), false, None);
        Outlook::new(Sizes::estimate(180_000, None, None), rates, warm, &situation).recommended
    }

    #[test]
    fn each_situation_gets_its_own_advice() {
        let carried = || Situation { fresh_start: Some("PLAN.md".into()), ..Situation::default() };
        assert_eq!(recommended(false, carried()), Choice::Fresh);
        assert_eq!(recommended(true, carried()), Choice::Resume);
        assert_eq!(
            recommended(true, Situation { design_approved: true, ..carried() }),
            Choice::Fresh
        );
        assert_eq!(
            recommended(true, Situation { model_changed: true, ..carried() }),
            Choice::Fresh
        );
        assert_eq!(
            recommended(false, Situation { near_window: true, ..carried() }),
            Choice::Compact
        );
        assert_eq!(
            recommended(false, Situation { unattended: true, ..carried() }),
            Choice::Compact
        );
    }

    #[test]
    fn an_instant_compaction_is_advised_where_it_is_the_cheaper_way() {
        let advised = |condensed, fresh_start: Option<&str>| {
            let rates = Rates::of("claude-opus-5-5", &Default::default(), false, None);
            let sizes = Sizes { condensed, ..Sizes::estimate(180_000, None, None) };
            let fresh_start = fresh_start.map(str::to_owned);
            Outlook::new(sizes, rates, false, &Situation { fresh_start, ..Situation::default() })
        };
        assert_eq!(advised(Some(30_000), None).advice, "Cheapest: /compact instant.");
        assert_eq!(advised(Some(30_000), Some("PLAN.md")).recommended, Choice::Fresh);
        assert_eq!(advised(Some(20_000), Some("PLAN.md")).recommended, Choice::Instant);
        assert!(!advised(None, None).table().contains("instant"));
    }

    #[test]
    fn fresh_is_never_advised_with_nothing_to_carry_the_work() {
        for flags in 0..32 {
            let flag = |bit: u8| flags & (1 << bit) != 0;
            let situation = Situation {
                unattended: flag(0),
                model_changed: flag(1),
                design_approved: flag(2),
                near_window: flag(3),
                fresh_start: None,
            };
            assert_ne!(recommended(flag(4), situation), Choice::Fresh);
        }
    }
}
