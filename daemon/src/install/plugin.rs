//! Keeping the plugin silent where the settings run a shim too, since the client would run both.

use std::path::Path;

use planpin_agents::hooks::EventKind;
use planpin_proto::Agent;
use planpin_proto::vars::Vars;

use super::{handler, loaded};

/// Whether the agent's settings will run a shim. `project_dir` is where the session started.
pub fn settings_answer(agent: Agent, home: &Path, vars: &Vars, project_dir: Option<&Path>) -> bool {
    let setup = planpin_agents::of(agent).setup();
    let Some(spec) = &setup.settings else { return false };
    let Some(plugin) = &spec.plugin else { return false };
    let folder = setup.folder.locate(home, vars.get(setup.folder.variable).map(Path::new));
    if runs_shim(&folder.join(spec.path.user), agent) {
        return true;
    }
    let in_project = project_dir.map(plugin.project_settings).unwrap_or_default();
    in_project.iter().any(|path| runs_shim(path, agent))
}

fn runs_shim(path: &Path, agent: Agent) -> bool {
    let Some(settings) = loaded::with_ours(path, agent) else { return false };
    let hooks = planpin_agents::of(agent).hooks();
    let Some(start) = hooks.iter().find(|hook| hook.kind == EventKind::Start) else { return false };
    // An entry left behind by a deleted program must not silence the plugin too.
    settings.unreadable_comment().is_none()
        && settings
            .our_hooks()
            .iter()
            .any(|it| it.event == start.event && !handler::is_gone(&it.shim))
}
