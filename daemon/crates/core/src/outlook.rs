//! Gathers what the cost model needs to know about one session.

use jiff::Timestamp;
use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use crate::context::Context;
use crate::cost::{self, LONG_LIFETIME_SECS, Outlook, Rates, Situation, Sizes};
use crate::handover::recent::{self, DESIGN_SESSIONS};
use crate::instant;
use crate::ledger::{Compaction, Ledger, Status};
use crate::plans::{self, DatedPlan};
use crate::session::{Origin, Session, SessionState};

/// The client compacts by itself about this far under a 200,000-token window, less some margin.
const NEAR_WINDOW: u64 = 50_000;
/// With its default policy the client compacts a larger window at this size, unless it has
/// raised that for the conversation.
const POLICY_WINDOW: u64 = 400_000;

/// A session's context and prompt cache, from its transcript or from the client.
#[derive(Clone, Debug, Default)]
pub struct CacheState {
    /// The last reply's id, which tells one idle spell from the next.
    pub reply: String,
    pub model: String,
    pub context_tokens: u64,
    pub idle_secs: i64,
    pub lifetime_secs: u64,
    pub is_warm: bool,
    /// The client's own estimate for writing the context to the cache.
    pub client_usd: Option<f64>,
    pub model_changed: bool,
}

impl CacheState {
    /// From the last reply in the transcript.
    pub fn of(cx: &Context, session: &Session) -> Option<Self> {
        let reply = cx.transcripts.last_reply(session)?;
        let lifetime_secs = reply.cache_ttl_secs.or(cx.environment.cache_lifetime_secs);
        let lifetime_secs = lifetime_secs.unwrap_or(cost::lifetime_secs(None));
        let idle_secs = cx.seconds_since(reply.at?);
        let switched_to = session.state.costs.switched_to.as_deref().unwrap_or_default();
        Some(Self {
            model_changed: cost::is_other_model(switched_to, &reply.model),
            reply: reply.id,
            model: reply.model,
            // The client counts the reply too, and its figure and ours must agree.
            context_tokens: reply.context_tokens.saturating_add(reply.output_tokens),
            idle_secs,
            lifetime_secs,
            is_warm: idle_secs <= lifetime_secs as i64,
            client_usd: None,
        })
    }

    /// The cache-write price per million tokens that the client's estimate implies.
    pub fn client_write(&self) -> Option<f64> {
        let usd = self.client_usd?;
        (usd > 0.0 && self.context_tokens > 0).then(|| usd * 1e6 / self.context_tokens as f64)
    }
}

/// The session's cache, unless there has been no reply since a compaction.
pub fn since_compaction(cx: &Context, session: &Session) -> Option<CacheState> {
    // The transcript has the compaction a moment later than the journal.
    if cx.transcripts.last_reply(session)?.at < session.state.bridge.compacted_at {
        return None;
    }
    CacheState::of(cx, session)
}

/// The ways forward for the session, and the one that suits it.
pub fn of(cx: &Context, session: &Session, cache: &CacheState) -> Result<Outlook, NeedsOneShot> {
    let known = plans::known(cx, session);
    let tasks = plans::task_list(cx, session, known.as_ref());
    let plan = match known {
        // A fresh session would not get the task list, so the file alone would mislead it.
        _ if tasks.is_some_and(|tasks| tasks.iter().any(|(_, it)| it != Status::Pending)) => None,
        Some(plan) if plan.is_own() => plans::read_and_date(cx, &plan)?,
        // A plan that was only found may have nothing to do with the session's work.
        _ => None,
    };
    let ledger = cx.transcripts.ledger_in_haste(session);
    let history = ledger.context_history();
    let summaries = ledger.compactions().iter().filter(|it| !it.is_instant);
    let kept = summaries.rev().find_map(|it| kept_by(it, history));
    let mut sizes = Sizes::estimate(cache.context_tokens, ledger.first_context_tokens(), kept);
    if session.state.bridge.is_present() {
        sizes.condensed = Some(condensed(cx, &ledger).min(sizes.context - sizes.prefix));
    }
    let situation = Situation {
        unattended: session.state.client.attended == Some(false),
        model_changed: cache.model_changed,
        design_approved: is_on_approved_plan(&session.state)
            && plan.as_ref().is_some_and(is_unbegun),
        near_window: is_near_window(session.state.costs.window, cache.context_tokens),
        fresh_start: fresh_start(cx, session, plan.as_ref())?,
    };
    Ok(Outlook::new(sizes, rates(cx, session, cache), cache.is_warm, &situation))
}

/// Whether writing the context to the cache again is worth a message.
pub fn is_costly(cx: &Context, session: &Session, cache: &CacheState) -> bool {
    let tokens = cache.context_tokens;
    let usd = match (cache.client_usd, rates(cx, session, cache)) {
        (Some(usd), _) if usd > 0.0 => usd,
        (_, Some(rates)) => rates.write * rates.multiple_at(tokens) * tokens as f64 / 1e6,
        (_, None) => return tokens >= cx.config.cost.warn_tokens,
    };
    usd >= cx.config.warn_usd
}

/// The tokens that a compaction left, beside the prefix that every request starts with.
pub fn kept_by(compaction: &Compaction, history: &[(Timestamp, u64)]) -> Option<u64> {
    let after = compaction.tokens_after?;
    // The client's own figure is charted at the compaction. Any other is the next reply's context.
    if history.contains(&(compaction.at, after)) {
        return Some(after);
    }
    let prefix = history.first().map_or(0, |(_, tokens)| *tokens);
    Some(after.checked_sub(prefix).unwrap_or(after))
}

/// The most tokens that an instant compaction leaves, beside the prefix.
fn condensed(cx: &Context, ledger: &Ledger) -> u64 {
    let restored = instant::bytes_from(ledger, 0);
    instant::tokens_in(
        cx.config.plan.budget + cx.config.handoff.budget + instant::KEPT_UNITS + restored,
    )
}

fn rates(cx: &Context, session: &Session, cache: &CacheState) -> Option<Rates> {
    let write = cache.client_write().or(session.state.costs.client_write(&cache.model));
    Rates::of(&cache.model, &cx.config.prices, cache.lifetime_secs >= LONG_LIFETIME_SECS, write)
}

fn is_on_approved_plan(state: &SessionState) -> bool {
    match (&state.plan, &state.approved) {
        (Some(plan), Some(approved)) => plan.at >= approved.at && plan.origin != Origin::Found,
        _ => false,
    }
}

fn is_unbegun(plan: &DatedPlan) -> bool {
    plan.file.plan.progress().is_none_or(|progress| progress.done == 0)
}

fn is_near_window(window: Option<u64>, tokens: u64) -> bool {
    let Some(window) = window else { return false };
    let limit = if tokens > POLICY_WINDOW { window } else { window.min(POLICY_WINDOW) };
    tokens + NEAR_WINDOW >= limit
}

/// What a fresh session could work from, and the command that starts one on it.
fn fresh_start(
    cx: &Context,
    session: &Session,
    plan: Option<&DatedPlan>,
) -> Result<Option<String>, NeedsOneShot> {
    if let Some(plan) = plan.filter(|plan| plan.can_carry_work()) {
        return fresh_start_on_plan(cx, session, plan).map(Some);
    }
    let is_saved = cx.config.store_words
        && session.state.handoff.words.is_some_and(|words| words > 0)
        && cx.records.saved_handoff(&session.id).is_some();
    let then = if session.state.ended { "a new session" } else { "/clear" };
    Ok(is_saved.then(|| format!("this session's handoff (`planpin handoff --next`, then {then})")))
}

fn fresh_start_on_plan(
    cx: &Context,
    session: &Session,
    plan: &DatedPlan,
) -> Result<String, NeedsOneShot> {
    if !plan.path.starts_with(&cx.place.root) {
        return Ok("the plan (`planpin use --save`, commit, `planpin start`)".to_owned());
    }
    let path = cx.place.show(&plan.path);
    let by_default = recent::plan_to_hand_over(cx, &recent::sessions(cx, DESIGN_SESSIONS))?.plan;
    // Another terminal does not have this session's `PLANPIN_PLAN`.
    if session.state.client.plan_variable.is_none()
        && by_default.is_some_and(|default| default.path == plan.path)
    {
        Ok(format!("{path} (`planpin start`)"))
    } else {
        Ok(format!("{path} (`planpin start {}`)", text::shell_word(&path)))
    }
}
