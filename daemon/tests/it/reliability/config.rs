//! The config file: broken, mended, and edited under a running daemon.

use serde_json::json;

use super::spy::Spy;
use super::{assert_brief, daemon, project, start, wire};
use crate::agent::{context, message};

#[test]
fn a_broken_config_turns_planpin_off_with_one_message_until_it_is_mended() {
    let sandbox = project();
    sandbox.config("title = 'branch'\n\nwarn_usd = \n");
    let (pid, session) = (start(&sandbox), sandbox.session("s"));
    let first = session.hook("SessionStart", json!({ "source": "startup" }));
    assert_eq!(context(&first), "");
    assert!(message(&first).contains("config.toml, line 3"), "{first}");
    assert_eq!(first["hookSpecificOutput"]["sessionTitle"], json!(null));
    assert_eq!(session.prompt("Go on."), json!(null));
    assert_eq!(message(&session.hook("SessionStart", json!({ "source": "compact" }))), "");

    sandbox.config("title = 'branch'\n");
    let mended = Spy::new(&sandbox).warm(&sandbox.session("next")).out;
    assert!(mended.contains("sessionTitle") && !mended.contains("config.toml"), "{mended}");
    assert_eq!(daemon(&sandbox), pid);
}

#[test]
fn with_watching_off_each_request_scans() {
    let sandbox = project();
    let (spy, session) = (Spy::new(&sandbox), sandbox.session("s"));
    start(&sandbox);
    spy.warm(&session);
    sandbox.config("[daemon]\nwatch = false\n");
    for name in ["one.txt", "two.txt"] {
        sandbox.write(name, "new");
        assert!(assert_brief(&spy.warm(&session)).contains(&format!("?? {name}")));
    }
    let worktree = &wire::health(&sandbox)["worktrees"][0];
    assert_eq!((&worktree["mode"]["kind"], &worktree["watches"]), (&json!("scanned"), &json!(0)));
}
