//! What the commands print.

use super::*;

#[test]
fn before_any_session() {
    let sandbox = Sandbox::with_repo();
    let mut page = Page::new(&sandbox);
    for line in ["status", "log", "check", "summary", "recall archive", "brief", "handoff"] {
        page.command(line);
    }
    page.check("commands-empty");
}

#[test]
fn after_a_compaction() {
    let sandbox = planned(PLAN);
    let session = replay::recorded(&sandbox, "compaction");
    session.start("startup");
    session.send("PreCompact", json!({ "trigger": "auto" }));
    session.start("compact");
    let summary = "<summary>\nThe archive is streamed, with no temporary files.\n</summary>";
    session.hook("PostCompact", json!({ "trigger": "auto", "compact_summary": summary }));
    let mut page = Page::new(&sandbox);
    for line in ["status", "log", "check", "summary", "recall archive", "brief --explain"] {
        page.command(line);
    }
    page.check("commands");
}

/// `doctor` names the service manager and the kind of watcher, which differ between systems.
#[cfg(target_os = "linux")]
#[test]
fn setting_up() {
    let sandbox = Sandbox::with_repo();
    let mut page = Page::new(&sandbox);
    for line in ["doctor", "install --no-service", "init", "init", "uninstall"] {
        page.command(line);
    }
    page.check("commands-setup");
}
