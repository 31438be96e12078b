//! Tells the user what an expired cache or a model switch is about to cost.

use planpin_proto::Agent;

use super::Hook;
use crate::cost;
use crate::engine::Usage;
use crate::request::Warm;
use crate::session::{Event, Notice};
use crate::text;

/// The client's estimate for a smaller context is rounded too coarsely to give a price.
const PRECISE_USD: f64 = 0.002;

pub fn on_resume(hook: &mut Hook) -> Warm<()> {
    let (request, payload) = (hook.request, hook.payload);
    if hook.agent != Agent::Claude {
        return Ok(());
    }
    let known = Usage::of(&hook.session, request.vars, request.now);
    let usage = match payload.flag("prompt_cache_likely_expired") {
        Some(expired) => {
            let known = known.unwrap_or_default();
            let named = payload.text("model").unwrap_or_default().into_owned();
            Usage {
                context_tokens: payload.count("context_tokens").unwrap_or(known.context_tokens),
                idle_secs: payload
                    .count("seconds_since_last_response")
                    .map_or(known.idle_secs, |it| it as i64),
                warm: !expired,
                client_usd: payload.number("estimated_cache_write_usd"),
                model_changed: known.model_changed || cost::is_other_model(&known.model, &named),
                model: if known.model.is_empty() { named } else { known.model },
                ..known
            }
        }
        None => known.unwrap_or(Usage { warm: true, ..Usage::default() }),
    };
    remember_price(hook, &usage);
    if usage.warm || !request.is_costly(&hook.session, &usage) {
        return Ok(());
    }
    let idle = text::span(usage.idle_secs);
    let message = match usage.client_usd.filter(|_| usage.context_tokens == 0) {
        Some(usd) => format!("resuming after {idle} idle costs about {}.", cost::dollars(usd)),
        None => describe(hook, &format!("resuming after {idle} idle re-sends"), &usage)?,
    };
    let summary = message.lines().next().map(str::to_owned);
    hook.record(Event::Noticed { kind: Notice::Cost, key: usage.reply, summary });
    hook.tell_user(&message);
    Ok(())
}

/// A terminal that was left open fires no SessionStart, so its first prompt gets the warning.
pub fn on_prompt(hook: &mut Hook) -> Warm<()> {
    let request = hook.request;
    let is_due = |usage: &Usage| {
        let is_new = !hook.session.cost_shown && !hook.session.was_told(Notice::Cost, &usage.reply);
        is_new && !usage.warm && request.is_costly(&hook.session, usage)
    };
    let usage = Usage::of(&hook.session, request.vars, request.now).filter(is_due);
    let Some(usage) = usage.filter(|_| hook.id.is_some()) else { return Ok(()) };
    // A scheduled prompt looks like a typed one, and nobody would send it again.
    let holds =
        request.config.cost.hold_prompt && hook.is_attended() && hook.session.nothing_scheduled;
    let (idle, verb) =
        (text::span(usage.idle_secs), if holds { "would re-send" } else { "re-sends" });
    let cause = format!("the cache has expired after {idle} idle, so this prompt {verb}");
    let message = describe(hook, &cause, &usage)?;
    hook.once(Notice::Cost, usage.reply, message.lines().next().map(str::to_owned));
    if holds {
        hook.record(Event::PromptHeld);
        hook.out.block = Some(format!("planpin: {message}\nSend the prompt again to go ahead."));
    } else {
        hook.tell_user(&message);
    }
    Ok(())
}

/// The user may yet decline the switch, so nothing is recorded. The client shows this event's
/// message just after the switch, and PostModelSwitch's not at all.
pub fn before_switch(hook: &mut Hook) -> Warm<()> {
    if let Some(message) = switch_warning(hook, &usage_after_switch(hook))? {
        hook.tell_user(&message);
    }
    Ok(())
}

/// Records a switch that was made, and the warning that the user got with it.
pub fn after_switch(hook: &mut Hook) -> Warm<()> {
    let usage = usage_after_switch(hook);
    hook.take_seat();
    remember_price(hook, &usage);
    if usage.model.is_empty() || hook.payload.is("from_model", &usage.model) {
        return Ok(());
    }
    hook.record(Event::Switched { model: usage.model.clone() });
    // No PreModelSwitch comes before a switch that the client makes by itself.
    let was_asked_for = !["resume", "auto"].iter().any(|it| hook.payload.is("source", it));
    if was_asked_for && let Some(message) = switch_warning(hook, &usage)? {
        let (kind, key) = (Notice::ModelSwitch, usage.model);
        hook.record(Event::Noticed { kind, key, summary: Some(message) });
    }
    Ok(())
}

fn usage_after_switch(hook: &Hook) -> Usage {
    let payload = hook.payload;
    Usage {
        model: payload.text("to_model").unwrap_or_default().into_owned(),
        context_tokens: payload.count("context_tokens").unwrap_or(0),
        lifetime_secs: cost::lifetime_secs(payload.text("cache_ttl").as_deref()),
        client_usd: payload.number("estimated_cache_write_usd"),
        model_changed: true,
        ..Usage::default()
    }
}

/// One line, since the client cannot draw a line break in this message.
fn switch_warning(hook: &Hook, usage: &Usage) -> Warm<Option<String>> {
    let request = hook.request;
    if hook.payload.is("from_model", &usage.model) || !request.is_costly(&hook.session, usage) {
        return Ok(None);
    }
    // Going back to the model that last replied finds its cache as it was left.
    let last = Usage::of(&hook.session, request.vars, request.now).unwrap_or_default();
    if !last.model.is_empty() && !cost::is_other_model(&last.model, &usage.model) {
        return Ok(None);
    }
    let outlook = request.outlook(hook.id, &hook.session, usage)?;
    let (model, price) = (text::line(&usage.model, 80), outlook.price_of_resuming());
    Ok(Some(format!("on {model}, the next request re-sends {price}. {}", outlook.advice)))
}

fn describe(hook: &Hook, cause: &str, usage: &Usage) -> Warm<String> {
    let outlook = hook.request.outlook(hook.id, &hook.session, usage)?;
    Ok(format!("{cause} {}.\n{}", outlook.price_of_resuming(), outlook.table()))
}

fn remember_price(hook: &mut Hook, usage: &Usage) {
    let write = usage
        .client_write()
        .filter(|_| usage.client_usd >= Some(PRECISE_USD) && !usage.model.is_empty());
    if let Some(write) = write {
        hook.record(Event::Priced { model: usage.model.clone(), write });
    }
}
