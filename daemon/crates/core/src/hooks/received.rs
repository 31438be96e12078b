//! Tells a session of the handoff that it has taken: all of it, or where it is.

use planpin_base::text;

use super::hook::Hook;
use crate::brief::Reach;
use crate::context::WholeHandoff;
use crate::handover::file;
use crate::session::StartKind;

/// The most that every agent which takes a whole handoff is known to pass on.
const WHOLE_UNITS: usize = 100_000;
pub const LEAD: &str = "This session continues an earlier one. This is the whole of its handoff.";

/// The whole handoff, if it goes with this brief.
pub fn with_brief(hook: &mut Hook, kind: StartKind) -> Option<String> {
    let agent = hook.sender.capabilities;
    let is_lost =
        kind == StartKind::Resume && agent.loses_brief_on_resume && hook.state().compactions == 0;
    if agent.whole_handoff == WholeHandoff::WithBrief && (is_beginning(kind) || is_lost) {
        whole(hook)
    } else {
        None
    }
}

/// Call this before the prompt is recorded.
pub fn give_at_first_prompt(hook: &mut Hook) {
    if hook.sender.capabilities.whole_handoff == WholeHandoff::AtFirstPrompt
        && !hook.state().has_worked
        && let Some(handoff) = whole(hook)
    {
        hook.response().context.push(handoff);
    }
}

/// Lines for the brief, on where the earlier work is recorded.
pub fn notes(hook: &Hook, kind: StartKind, reach: Reach) -> Vec<String> {
    let state = hook.state();
    let records = hook.cx.records;
    let mut notes = Vec::new();
    let Some(giver) = &state.received else { return notes };
    let has_ledger = hook.sender.capabilities.has_ledger;
    let recalls_giver = reach != Reach::BesideHandoff && (is_beginning(kind) || !has_ledger);
    if recalls_giver && !state.has_received_a_file() {
        let path = records.handoff_path(giver);
        let path = path.display();
        notes.push(format!("This session continues an earlier one, whose handoff is at {path}."));
    }
    if let Some(copy) = state.file_copy.as_ref().and_then(|id| records.saved_handoff(id)) {
        notes.push(format!("This work came from a handoff file. A copy is at {}.", copy.display()));
    }
    if !is_beginning(kind) && !has_ledger {
        notes.push(
            "The work and words quoted here are from before this session, which may have done or \
             changed them since."
                .to_owned(),
        );
    }
    notes
}

fn is_beginning(kind: StartKind) -> bool {
    matches!(kind, StartKind::Startup | StartKind::Clear)
}

/// The handoff that the session took, as it was saved, unless it is too long.
pub fn whole(hook: &mut Hook) -> Option<String> {
    let giver = hook.state().received.clone()?;
    let handoff = hook.received_handoff.take().or_else(|| hook.cx.records.handoff(&giver))?;
    if text::units(&handoff) > WHOLE_UNITS {
        return None;
    }
    let handoff = if hook.state().has_received_a_file() { file::whole(&handoff) } else { handoff };
    Some(format!("{LEAD}\n\n{}", handoff.trim_end()))
}
