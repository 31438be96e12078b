//! Tells the user what an expired cache or a model switch is about to cost.

use planpin_base::snapshot::NeedsOneShot;
use planpin_base::text;

use super::hook::Hook;
use crate::cost;
use crate::event::{CacheReport, ModelSwitch};
use crate::outlook::{self, CacheState};
use crate::session::{Event, Notice};

/// The client's estimate for a smaller context is rounded too coarsely to give a price.
const PRECISE_USD: f64 = 0.002;
const MODEL_UNITS: usize = 80;

pub fn on_resume(hook: &mut Hook, report: Option<&CacheReport>) -> Result<(), NeedsOneShot> {
    if !hook.sender.capabilities.has_cache_prices {
        return Ok(());
    }
    let known = CacheState::of(hook.cx, &hook.session);
    let cache = match (report, known) {
        (Some(report), known) => corrected(known.unwrap_or_default(), report),
        (None, Some(known)) => known,
        (None, None) => return Ok(()),
    };
    remember_price(hook, &cache);
    if cache.is_warm || !outlook::is_costly(hook.cx, &hook.session, &cache) {
        return Ok(());
    }
    let idle = text::span(cache.idle_secs);
    let message = match cache.client_usd {
        Some(usd) if cache.context_tokens == 0 => {
            format!("resuming after {idle} idle costs about {}.", cost::dollars(usd))
        }
        _ => describe(hook, &format!("resuming after {idle} idle re-sends"), &cache)?,
    };
    hook.told(Notice::Cost { reply: cache.reply }, message.lines().next());
    hook.tell_user(&message);
    Ok(())
}

/// A terminal that was left open sends no start event, so its first prompt gets the warning.
pub fn on_prompt(hook: &mut Hook) -> Result<(), NeedsOneShot> {
    let has_prices = hook.sender.capabilities.has_cache_prices;
    if !has_prices || !hook.session.is_tracked || hook.state().costs.was_shown {
        return Ok(());
    }
    let Some(cache) = CacheState::of(hook.cx, &hook.session) else { return Ok(()) };
    let notice = Notice::Cost { reply: cache.reply.clone() };
    if cache.is_warm
        || hook.state().was_told(&notice)
        || !outlook::is_costly(hook.cx, &hook.session, &cache)
    {
        return Ok(());
    }
    // A scheduled prompt looks like a typed one, and nobody would send it again.
    let holds = hook.cx.config.cost.hold_prompt
        && hook.is_attended()
        && hook.state().costs.nothing_scheduled;
    let idle = text::span(cache.idle_secs);
    let verb = if holds { "would re-send" } else { "re-sends" };
    let cause = format!("the cache has expired after {idle} idle, so this prompt {verb}");
    let message = describe(hook, &cause, &cache)?;
    hook.told(notice, message.lines().next());
    if holds {
        hook.record(Event::PromptHeld);
        hook.response().block =
            Some(format!("planpin: {message}\nSend the prompt again to go ahead."));
    } else {
        hook.tell_user(&message);
    }
    Ok(())
}

/// The user may yet decline the switch, so nothing is recorded. The client shows this event's
/// message just after the switch, and the next event's not at all.
pub fn before_switch(hook: &mut Hook, switch: &ModelSwitch) -> Result<(), NeedsOneShot> {
    if let Some(message) = switch_warning(hook, switch)? {
        hook.tell_user(&message);
    }
    Ok(())
}

/// Records a switch that was made, and the warning that the user got with it.
pub fn after_switch(hook: &mut Hook, switch: &ModelSwitch) -> Result<(), NeedsOneShot> {
    hook.note_client();
    remember_price(hook, &cache_after(switch));
    if switch.to.is_empty() || switch.from.eq_ignore_ascii_case(&switch.to) {
        return Ok(());
    }
    hook.record(Event::Switched { model: switch.to.clone() });
    if switch.was_asked_for
        && let Some(message) = switch_warning(hook, switch)?
    {
        hook.told(Notice::ModelSwitch, Some(&message));
    }
    Ok(())
}

/// What the transcript says, with the client's own figures where it gives them.
fn corrected(known: CacheState, report: &CacheReport) -> CacheState {
    CacheState {
        context_tokens: report.context_tokens.unwrap_or(known.context_tokens),
        idle_secs: report.idle_secs.map_or(known.idle_secs, |secs| secs as i64),
        is_warm: !report.has_expired,
        client_usd: report.write_usd,
        model_changed: known.model_changed || cost::is_other_model(&known.model, &report.model),
        model: if known.model.is_empty() { report.model.clone() } else { known.model },
        ..known
    }
}

fn cache_after(switch: &ModelSwitch) -> CacheState {
    CacheState {
        model: switch.to.clone(),
        context_tokens: switch.context_tokens,
        lifetime_secs: switch.cache_lifetime_secs,
        client_usd: switch.write_usd,
        model_changed: true,
        ..CacheState::default()
    }
}

/// The warning is one line, since the client cannot draw a line break in it.
fn switch_warning(hook: &Hook, switch: &ModelSwitch) -> Result<Option<String>, NeedsOneShot> {
    let cache = cache_after(switch);
    if switch.from.eq_ignore_ascii_case(&switch.to)
        || !outlook::is_costly(hook.cx, &hook.session, &cache)
    {
        return Ok(None);
    }
    // Going back to the model that last replied finds its cache as it was left.
    let last = hook.cx.transcripts.last_reply(&hook.session).unwrap_or_default();
    if !last.model.is_empty() && !cost::is_other_model(&last.model, &switch.to) {
        return Ok(None);
    }
    let outlook = outlook::of(hook.cx, &hook.session, &cache)?;
    let model = text::line(&switch.to, MODEL_UNITS);
    let price = outlook.price_of_resuming();
    Ok(Some(format!("on {model}, the next request re-sends {price}. {}", outlook.advice)))
}

fn describe(hook: &Hook, cause: &str, cache: &CacheState) -> Result<String, NeedsOneShot> {
    let outlook = outlook::of(hook.cx, &hook.session, cache)?;
    Ok(format!("{cause} {}.\n{}", outlook.price_of_resuming(), outlook.table()))
}

fn remember_price(hook: &mut Hook, cache: &CacheState) {
    if cache.client_usd >= Some(PRECISE_USD)
        && !cache.model.is_empty()
        && let Some(write) = cache.client_write()
    {
        hook.record(Event::Priced { model: cache.model.clone(), write });
    }
}
