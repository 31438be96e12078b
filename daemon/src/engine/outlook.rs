//! Gathers what the cost model needs to know about one session.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use planpin_proto::vars::Vars;

use crate::binding::Judged;
use crate::cost::{self, LONG_LIFETIME_SECS, Outlook, Rates, Situation, Sizes};
use crate::ledger::{self, Compaction};
use crate::readiness::shell_word;
use crate::request::{Request, Warm};
use crate::session::{Origin, Session, SessionId};

/// The client compacts by itself about this far under a 200,000-token window, less some margin.
const NEAR_WINDOW: u64 = 50_000;
/// With its default policy the client compacts a larger window at this size, unless it has
/// raised that for the conversation.
const POLICY_WINDOW: u64 = 400_000;
/// Enough to read a very long transcript. Past it, typical sizes stand in for the session's own.
const HISTORY_PATIENCE: Duration = Duration::from_millis(500);

/// A session's context and cache, from its transcript or from the client.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Tells one idle spell from the next.
    pub reply: String,
    pub model: String,
    pub context_tokens: u64,
    pub idle_secs: i64,
    pub lifetime_secs: u64,
    pub warm: bool,
    /// The client's own estimate for writing the context to the cache.
    pub client_usd: Option<f64>,
    pub model_changed: bool,
}

impl Usage {
    /// From the last reply in the transcript, which takes one read of its tail.
    pub fn of(session: &Session, vars: &Vars, now: Timestamp) -> Option<Self> {
        let reply = ledger::last_reply(session.seat.transcript.as_ref()?)?;
        let chosen = cost::lifetime_secs(vars.get("CLAUDE_CODE_PROMPT_CACHE_TTL"));
        let lifetime_secs = reply.cache_ttl_secs.unwrap_or(chosen);
        let idle_secs = now.duration_since(reply.at?).as_secs();
        let is_other = |chosen: &String| cost::is_other_model(chosen, &reply.model);
        Some(Self {
            model_changed: session.switched_to.as_ref().is_some_and(is_other),
            reply: reply.id,
            model: reply.model,
            // Counted as the client counts it, so that its figure and ours agree.
            context_tokens: reply.context_tokens.saturating_add(reply.output_tokens),
            idle_secs,
            lifetime_secs,
            warm: idle_secs <= lifetime_secs as i64,
            client_usd: None,
        })
    }

    /// The cache-write price per million tokens that the client's estimate implies.
    pub fn client_write(&self) -> Option<f64> {
        let usd = self.client_usd.filter(|usd| *usd > 0.0 && self.context_tokens > 0)?;
        Some(usd * 1e6 / self.context_tokens as f64)
    }
}

/// The tokens that a compaction left, beside the prefix that every request starts with.
pub fn kept_by(compaction: &Compaction, history: &[(Timestamp, u64)]) -> Option<u64> {
    let after = compaction.tokens_after?;
    // The client's own figure is charted at the compaction. Any other is the next reply's context.
    let has_prefix = !history.contains(&(compaction.at, after));
    let prefix = history.first().filter(|_| has_prefix).map_or(0, |(_, tokens)| *tokens);
    Some(after.checked_sub(prefix).unwrap_or(after))
}

impl Request<'_> {
    pub fn rates(&self, session: &Session, usage: &Usage) -> Option<Rates> {
        let write = usage.client_write().or(session.client_write(&usage.model));
        let one_hour = usage.lifetime_secs >= LONG_LIFETIME_SECS;
        Rates::of(&usage.model, &self.config.prices, one_hour, write)
    }

    /// Whether writing the context to the cache again is worth a message.
    pub fn is_costly(&self, session: &Session, usage: &Usage) -> bool {
        let tokens = usage.context_tokens;
        let usd_at = |rates: Rates| rates.write * rates.multiple_at(tokens) * tokens as f64 / 1e6;
        let ours = || self.rates(session, usage).map(usd_at);
        let usd = usage.client_usd.filter(|usd| *usd > 0.0).or_else(ours);
        usd.map_or(tokens >= self.config.cost.warn_tokens, |usd| usd >= self.config.warn_usd)
    }

    pub fn outlook(
        &self,
        id: Option<&SessionId>,
        session: &Session,
        usage: &Usage,
    ) -> Warm<Outlook> {
        let binding = self.resolve(id, session.binding.as_ref()).binding;
        let plan = binding.map(|binding| self.judge(&binding)).transpose()?.and_then(Result::ok);
        let plan = plan.as_ref();
        let left = self.deadline.saturating_duration_since(Instant::now());
        let deadline = Instant::now() + HISTORY_PATIENCE.min(left / 2);
        let sizes = self.engine.with_ledger(id, session, deadline, |ledger| {
            let history = ledger.context_history();
            let kept = ledger.compactions().iter().rev().find_map(|it| kept_by(it, history));
            Sizes::estimate(usage.context_tokens, ledger.first_context_tokens(), kept)
        });
        let window = session.window.map(|window| match usage.context_tokens > POLICY_WINDOW {
            true => window,
            false => window.min(POLICY_WINDOW),
        });
        let untouched = |plan: &Judged| plan.file.plan.progress().is_none_or(|it| it.done == 0);
        let was_approved = session.binding.as_ref().zip(session.approved.as_ref()).is_some_and(
            |(bound, approved)| bound.at >= approved.at && bound.origin != Origin::Found,
        );
        let situation = Situation {
            unattended: session.seat.attended == Some(false),
            model_changed: usage.model_changed,
            design_approved: was_approved && plan.is_some_and(untouched),
            near_window: window.is_some_and(|window| usage.context_tokens + NEAR_WINDOW >= window),
            carrier: self.carrier(id, session, plan),
        };
        Ok(Outlook::new(sizes, self.rates(session, usage), usage.warm, &situation))
    }

    /// What a fresh session could work from, and the command that starts one on it.
    fn carrier(
        &self,
        id: Option<&SessionId>,
        session: &Session,
        plan: Option<&Judged>,
    ) -> Option<String> {
        if let Some(plan) = plan.filter(|plan| plan.can_carry_work()) {
            let path = self.place.show(&plan.path);
            // Another terminal does not have this session's `PLANPIN_PLAN`.
            let is_named =
                || session.seat.plan_variable.is_some() || !self.is_handed_over(&plan.path);
            return Some(match plan.path.starts_with(&self.place.root) {
                true if is_named() => format!("{path} (`planpin start {}`)", shell_word(&path)),
                true => format!("{path} (`planpin start`)"),
                false => "the plan (`planpin use --save`, commit, `planpin start`)".to_owned(),
            });
        }
        let is_saved = self.config.store_words
            && session.handoff_words.is_some_and(|words| words > 0)
            && self.saved_handoff(id?).is_some();
        let then = if session.ended { "a new session" } else { "/clear" };
        is_saved.then(|| format!("this session's handoff (`planpin handoff --next`, then {then})"))
    }
}
