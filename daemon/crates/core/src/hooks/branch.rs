//! Tells a resumed session that the checkout is on another branch than it knew.

use planpin_base::text;

use super::hook::Hook;
use crate::session::{Event, Notice};

const NAME_UNITS: usize = 120;

/// Records the branch that is checked out. `was_told` says that the agent is being told of it.
pub fn note(hook: &mut Hook, was_told: bool) {
    if !hook.cx.place.is_in_git {
        return;
    }
    let name = hook.cx.git.branch().unwrap_or_default();
    let state = hook.state();
    if state.branch.as_ref() != Some(&name) || (was_told && state.told_branch != state.branch) {
        hook.record(Event::OnBranch { name, was_told });
    }
}

pub fn report_change(hook: &mut Hook) {
    if !hook.cx.place.is_in_git {
        return;
    }
    let now = hook.cx.git.branch().unwrap_or_default();
    let state = hook.state();
    let change = match (&state.branch, &state.told_branch) {
        (Some(last), _) if *last != now => format!("{} when this session last ran", describe(last)),
        (_, Some(told)) if *told != now => format!("{} at the last brief", describe(told)),
        _ => return note(hook, true),
    };
    let notice = format!("the checkout is now on {}; it was on {change}.", describe(&now));
    hook.told(Notice::Branch, Some(notice.trim_end_matches('.')));
    hook.tell_agent(&notice);
    note(hook, true);
}

fn describe(name: &str) -> String {
    match name {
        "" => "no branch".to_owned(),
        _ => format!("branch {}", text::line(name, NAME_UNITS)),
    }
}
