//! The status line: plan progress, context fill and the time left on the cache.
//!
//! The client asks several times a second, so this never records, and looks for a plan only until
//! the session's first hook.

use planpin_base::text;

use super::hook::Hook;
use crate::event::StatusLine;
use crate::plans;

const NAME_UNITS: usize = 30;

pub fn show(hook: &mut Hook, status: &StatusLine) {
    let fill = status.context_percent.map(|percent| format!("context {percent:.0}%"));
    let parts: Vec<_> = [plan(hook), fill, cache(hook, status)].into_iter().flatten().collect();
    hook.response().plain = Some(parts.join(" · "));
}

fn plan(hook: &Hook) -> Option<String> {
    let plan = match hook.state().first_at {
        Some(_) => plans::known(hook.cx, &hook.session),
        None => plans::current(hook.cx, None).ok()?.plan,
    };
    if let Some(tasks) = plans::task_list(hook.cx, &hook.session, plan.as_ref()) {
        return tasks.progress().map(|it| format!("tasks {}/{}", it.done, it.total));
    }
    let plan = plan?;
    let file = plans::read(hook.cx, &plan).ok()?.file;
    Some(match file.plan.progress() {
        Some(progress) => format!("plan {}/{}", progress.done, progress.total),
        None if file.plan.is_finished() => "plan finished".to_owned(),
        None => {
            format!("plan {}", text::line(&plan.path.file_name()?.to_string_lossy(), NAME_UNITS))
        }
    })
}

fn cache(hook: &Hook, status: &StatusLine) -> Option<String> {
    let left = status.cache_expires_at?.as_second() - hook.cx.now.as_second();
    if left > 0 && status.is_cache_warm != Some(false) {
        Some(format!("cache {} left", text::span(left)))
    } else {
        Some("cache expired".to_owned())
    }
}
