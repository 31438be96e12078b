//! Keeps the record of which plan a session is on, and tells the user when that is news.

use std::path::{Path, PathBuf};

use planpin_base::text;

use super::hook::Hook;
use crate::decision::Effect;
use crate::plan_file::PlanFile;
use crate::plans::{self, Selection};
use crate::session::{Event, Notice, Origin};

/// Records a selection. Returns whether the session's plan was just found to be replaced.
pub fn adopt(hook: &mut Hook, selection: &Selection) -> bool {
    if selection.has_looked && (selection.plan.is_none() || hook.state().looked_at.is_none()) {
        hook.record(Event::LookedForPlan);
    }
    let before = hook.state().plan.clone();
    let Some(plan) = &selection.plan else {
        // A plan whose file is gone stays on record, so that it is the session's own if it returns.
        if before.is_some_and(|before| hook.cx.files.is_present(&before.path)) {
            hook.record(Event::Unbound);
        }
        return false;
    };
    if before.as_ref() == Some(plan) {
        return false;
    }
    hook.record(Event::Bound(plan.clone()));
    let is_replaced = plan.kept.is_some() && before.is_some_and(|before| before.kept.is_none());
    if is_replaced {
        let path = hook.cx.place.show(&plan.path);
        let fact = format!("another session has replaced {path} with a different plan");
        hook.told(Notice::Plan, Some(&fact));
        hook.tell_user(&format!(
            "{fact}. This session stays on its own; `planpin use {}` moves it to the new one.",
            text::shell_word(&path)
        ));
    }
    is_replaced
}

/// Puts the session on a plan whose text the agent has, or is about to read.
pub fn take_up(hook: &mut Hook, path: PathBuf, origin: Origin) {
    let before = plans::known(hook.cx, &hook.session);
    let plan = plans::reference(hook.cx, path, origin, before.as_ref());
    hook.record(Event::Bound(plan.clone()));
    if let Ok(read) = plans::read(hook.cx, &plan) {
        hook.saw(&read.file);
    }
    if origin != Origin::Mentioned {
        hook.record(Event::WrotePlan);
        override_choice(hook);
    }
}

/// The user's choice gives way to the plan that this session has just written or approved.
pub fn override_choice(hook: &mut Hook) {
    let own = hook.state().plan.as_ref().map(|plan| plan.path.clone());
    if plans::choice(hook.cx).is_some_and(|choice| choice.plan != own && choice.saved_from != own) {
        hook.effect(Effect::DropChoice { branch: hook.cx.git.branch().unwrap_or_default() });
    }
}

/// Makes the plan that a prompt names the session's own.
pub fn note_mention(hook: &mut Hook, prompt: &str) {
    let Some(path) = plans::mentioned(hook.cx, prompt) else { return };
    let known = plans::known(hook.cx, &hook.session);
    if known.is_none_or(|known| known.path != path || !known.is_own()) {
        take_up(hook, path, Origin::Mentioned);
    }
}

/// Shows the user which plan the agent is being given.
pub fn announce(hook: &mut Hook, path: &Path, file: &PlanFile) {
    if !hook.cx.config.plan.announce {
        return;
    }
    let progress = match file.plan.progress() {
        Some(it) => format!(", {} of {} done", it.done, text::count(it.total, "step")),
        None if file.plan.is_finished() => ", finished".to_owned(),
        None => String::new(),
    };
    let path = hook.cx.place.show(path);
    hook.tell_user(&format!("the plan is {path}{progress}. `planpin use --none` sets it aside."));
}
