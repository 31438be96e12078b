//! Opt-in blocking of a manual compaction, to offer a fresh session on the handoff instead.
//!
//! It happens once per compaction, only with a person there, and only when the handoff is on disk.
//! An automatic one is never blocked: an idle or precomputed one looks the same as any other.

use std::path::Path;

use planpin_base::text::thousands;
use planpin_proto::vars;

use super::hook::Hook;
use crate::decision::Effect;
use crate::handover::offers;
use crate::session::{Event, IndexKind};

pub fn consider(hook: &mut Hook, handoff: Option<&Path>) {
    if !is_wanted(hook) {
        return;
    }
    match handoff {
        Some(handoff) if !hook.state().handoff.has_blocked => block(hook, handoff),
        _ => hook.record(Event::Passed),
    }
}

/// Whether a manual compaction would be blocked now.
pub fn is_due(hook: &Hook) -> bool {
    is_wanted(hook) && !hook.state().handoff.has_blocked
}

/// The user has said which kind of compaction they want, so this one is not blocked.
pub fn let_pass(hook: &mut Hook) {
    if is_due(hook) {
        hook.record(Event::Passed);
    }
}

fn block(hook: &mut Hook, handoff: &Path) {
    hook.record(Event::Blocked);
    hook.record(Event::Offered(offers::new_offer(hook.cx, &hook.session, false)));
    hook.effect(Effect::Index(IndexKind::Offered));
    let used = context_used(hook);
    let lack = match hook.state().handoff.words {
        Some(0) => ", but holds none of your messages",
        _ => "",
    };
    hook.response().block = Some(format!(
        "planpin: {used}. The handoff is saved at {}{lack}. /clear to continue from it, or \
         /compact again.",
        handoff.display()
    ));
}

fn is_wanted(hook: &Hook) -> bool {
    let cx = hook.cx;
    let is_on = match cx.vars.get("PLANPIN_HANDOFF") {
        Some(chosen) => chosen.trim().eq_ignore_ascii_case("block"),
        None => {
            cx.config.handoff.block
                || cx.vars.get("LESSONS_PRECOMPACT_HANDOFF").is_some_and(vars::is_on)
        }
    };
    is_on && hook.is_attended() && cx.config.store_words
}

fn context_used(hook: &Hook) -> String {
    let Some(reply) = hook.cx.transcripts.last_reply(&hook.session) else {
        return "the context's size is unknown".to_owned();
    };
    let window = hook.state().costs.window;
    let of = window.map(|window| format!(" of {}", thousands(window))).unwrap_or_default();
    format!("{}{of} tokens of context are used", thousands(reply.context_tokens))
}
