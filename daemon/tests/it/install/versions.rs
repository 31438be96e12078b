//! Older versions of Claude Code, and what an earlier planpin installed.

use serde_json::json;

use super::*;

fn set_version(sandbox: &Sandbox, version: &str) {
    sandbox.stand_in("claude", &format!("echo '{version} (Claude Code)'"));
}

fn model_switch_hooks(sandbox: &Sandbox) -> usize {
    read(&claude_settings(sandbox)).matches("ModelSwitch").count()
}

#[test]
fn the_hooks_follow_the_clients_version_down_and_up() {
    let sandbox = Sandbox::new();
    set_version(&sandbox, "2.1.251");
    assert!(succeed(&sandbox, "install").contains("version 2.1.251"));
    assert_eq!(model_switch_hooks(&sandbox), 2);

    set_version(&sandbox, "2.1.248");
    assert!(sandbox.planpin(&["doctor"]).out.contains("which version 2.1.248 rejects"));
    assert!(succeed(&sandbox, "install").contains("2.1.248 has no PreModelSwitch"));
    assert_eq!(model_switch_hooks(&sandbox), 0);
    assert!(succeed(&sandbox, "doctor").contains("2.1.248"));

    set_version(&sandbox, "2.10.0");
    assert!(sandbox.planpin(&["doctor"]).out.contains("has no hook for PreModelSwitch"));
    succeed(&sandbox, "install");
    assert_eq!(model_switch_hooks(&sandbox), 2);
}

#[test]
fn a_client_below_the_minimum_is_refused_and_can_still_be_left() {
    let sandbox = Sandbox::new();
    set_version(&sandbox, "2.1.99");
    let ran = sandbox.planpin(&["install"]);
    assert!(ran.code == 1 && ran.err.contains("needs 2.1.248 or later"), "{ran:?}");
    assert!(!claude_settings(&sandbox).exists());

    set_version(&sandbox, "2.1.248");
    succeed(&sandbox, "install");
    set_version(&sandbox, "2.1.247");
    let ran = sandbox.planpin(&["doctor"]);
    assert!(ran.code == 1 && ran.out.contains("2.1.247 is too old"), "{ran:?}");
    succeed(&sandbox, "uninstall");
    assert!(!claude_settings(&sandbox).exists());
}

#[test]
fn with_no_answer_the_newest_version_is_assumed_and_the_cause_is_given() {
    let sandbox = Sandbox::new();
    for command in ["install", "doctor"] {
        assert!(succeed(&sandbox, command).contains("not on PATH), so the newest is assumed"));
    }
    for (script, cause) in [("exit 3", "failed"), ("echo hello", "printed none")] {
        sandbox.stand_in("claude", script);
        assert!(succeed(&sandbox, "install").contains(cause), "{script}");
        assert_eq!(model_switch_hooks(&sandbox), 2);
    }
    let sandbox = Sandbox::new().with_wait("VERSION", 100);
    sandbox.stand_in("claude", "sleep 100");
    assert!(succeed(&sandbox, "install").contains("took too long"));
    assert_eq!(model_switch_hooks(&sandbox), 2);
}

#[test]
fn install_updates_what_the_first_release_wrote_and_keeps_what_the_user_tuned() {
    let sandbox = Sandbox::new();
    let path = claude_settings(&sandbox);
    succeed(&sandbox, "install --status-line");
    let current = read_json(&path);
    assert_eq!(current["statusLine"]["refreshInterval"], 10);

    let mut settings = current.clone();
    settings["statusLine"].as_object_mut().unwrap().remove("refreshInterval");
    settings["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = json!(1);
    sandbox.write(&path, format!("{settings:#}"));
    assert!(sandbox.planpin(&["doctor"]).out.contains("countdown stands still"));
    assert!(succeed(&sandbox, "install").contains("Updated the status line"));
    assert_eq!(read_json(&path), current);

    settings["statusLine"]["refreshInterval"] = json!(60);
    settings["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = json!(2);
    sandbox.write(&path, format!("{settings:#}"));
    succeed(&sandbox, "install");
    assert_eq!(read_json(&path), settings);
}
