//! Carries pins over to a session that continues another, and tells the agent of changes to them.

use planpin_base::text;

use super::hook::Hook;
use crate::decision::Effect;
use crate::session::{Event, Notice, SessionId};

/// Gives a starting session the pins of an earlier one.
pub fn inherit(hook: &mut Hook, from: &SessionId) {
    let pins = hook.cx.records.pins(from);
    if pins.active().next().is_none() || hook.cx.records.is_private(from) {
        return;
    }
    if hook.cx.config.store_words {
        hook.effect(Effect::KeepPins(pins.clone()));
        hook.record(Event::InheritedPins);
    }
    hook.inherited_pins = Some(pins);
}

/// Tells the agent of the pins that were made or revoked since it was last told.
pub fn report(hook: &mut Hook) {
    let changed = hook.state().untold_pins.clone();
    if changed.is_empty() {
        return;
    }
    let pins = hook.cx.records.pins(&hook.session.id);
    hook.told(Notice::Pins, Some("the pins have changed"));
    for pin in changed.into_iter().filter_map(|number| pins.get(number)) {
        let what = if pin.is_revoked {
            "has revoked this pinned rule, which no longer holds"
        } else {
            "has pinned this rule, which holds until it is revoked"
        };
        let rule = text::block("pins", &format!("{}. {}", pin.number, pin.text));
        hook.tell_agent(&format!("the user {what}:\n{rule}"));
    }
}
