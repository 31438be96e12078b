//! Opt-in blocking of a manual compaction, to offer a fresh session on the handoff instead.
//!
//! It happens once per compaction, only with a person there, and only when the handoff is on disk.
//! An automatic one is never blocked: an idle or precomputed one looks the same as any other.

use std::path::Path;

use planpin_proto::vars;

use super::Hook;
use crate::ledger;
use crate::session::{Event, Offer, Session};
use crate::store::Deed;
use crate::text::thousands;

pub fn consider(hook: &mut Hook, handoff: Option<&Path>) {
    if !is_wanted(hook) {
        return;
    }
    let Some(handoff) = handoff else { return hook.record(Event::Passed) };
    if hook.session.blocked {
        return hook.record(Event::Passed);
    }
    hook.record(Event::Blocked);
    hook.record(Event::Offered(Offer::by(&hook.session, false)));
    hook.deeds.push(Deed::Offered);
    let used = context_used(&hook.session);
    let lack = match hook.session.handoff_words {
        Some(0) => ", but holds none of your messages",
        _ => "",
    };
    hook.out.block = Some(format!(
        "planpin: {used}. The handoff is saved at {}{lack}. /clear to continue from it, or \
         /compact again.",
        handoff.display()
    ));
}

fn is_wanted(hook: &Hook) -> bool {
    let (vars, config) = (hook.request.vars, &hook.request.config);
    let chosen = vars.get("PLANPIN_HANDOFF").map(|it| it.trim().eq_ignore_ascii_case("block"));
    let by_default =
        || vars.get("LESSONS_PRECOMPACT_HANDOFF").is_some_and(vars::is_on) || config.handoff.block;
    hook.is_attended() && config.store_words && chosen.unwrap_or_else(by_default)
}

fn context_used(session: &Session) -> String {
    let reply = session.seat.transcript.as_deref().and_then(ledger::last_reply);
    let Some(reply) = reply else { return "the context's size is unknown".to_owned() };
    let of = session.window.map(|window| format!(" of {}", thousands(window))).unwrap_or_default();
    format!("{}{of} tokens of context are used", thousands(reply.context_tokens))
}
