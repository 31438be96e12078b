//! The `planpin use` that holds here.

use crate::context::Context;
use crate::session::Choice;

/// The worktree's choice for the branch that is checked out.
pub fn choice(cx: &Context) -> Option<Choice> {
    let choices = cx.records.choices(&cx.place.root);
    if choices.is_empty() {
        return None;
    }
    let branch = cx.git.branch().unwrap_or_default();
    choices.into_iter().find(|choice| choice.holds_on(&branch))
}
