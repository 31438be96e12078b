//! Which way forward suits the situation, and the words for it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Choice, Rates, Sizes, Way, compare};
use planpin_base::text;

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

/// The three ways forward side by side, and the one that applies.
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
        let (recommended, advice) = advise(&ways, warm, situation);
        Self { sizes, cache_warm: warm, ways: ways.into(), recommended, advice }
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

fn advise(ways: &[Way; 3], warm: bool, situation: &Situation) -> (Choice, String) {
    let [resume, compact, fresh] = ways;
    let is_cheaper = |way: &Way| match way.usd.zip(resume.usd) {
        Some((usd, resuming)) => usd < resuming,
        None => way.tokens < resume.tokens,
    };
    let (choice, advice) = match (situation, situation.fresh_start.as_deref()) {
        (Situation { unattended: true, .. }, _)
            if compact.tokens_per_call < resume.tokens_per_call =>
        {
            (Choice::Compact, "An unattended routine has nobody to split it: use /compact.")
        }
        (Situation { model_changed: true, .. }, Some(on)) => {
            return start_fresh("Switch models at a session boundary: start fresh on", on);
        }
        (Situation { model_changed: true, .. }, None) => {
            (Choice::Resume, "A model is best switched at a session boundary.")
        }
        (Situation { design_approved: true, .. }, Some(on)) => {
            return start_fresh("The design is approved: start a fresh session on", on);
        }
        (Situation { near_window: true, .. }, _) => {
            (Choice::Compact, "One task near the end of its window: use /compact.")
        }
        _ if warm => (Choice::Resume, "The cache is warm: go on."),
        (_, Some(on)) if is_cheaper(fresh) => {
            return start_fresh("Cheapest: start fresh on", on);
        }
        (_, Some(_)) if is_cheaper(compact) => (Choice::Compact, "Cheapest: /compact."),
        (_, None) if is_cheaper(compact) => (
            Choice::Compact,
            "No current plan or handoff carries the work, and /compact costs less than resuming.",
        ),
        (_, Some(_)) => (Choice::Resume, "Resuming is cheapest for now."),
        (_, None) => {
            (Choice::Resume, "No current plan or handoff carries the work, so resume or /compact.")
        }
    };
    (choice, advice.to_owned())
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
