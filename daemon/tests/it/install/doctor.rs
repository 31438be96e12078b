//! What doctor and the plugin learn from the settings.

use planpin::install::{inspect, settings_answer};
use planpin_proto::Agent;
use serde_json::json;

use super::*;

/// Requires one problem for each piece of text, in order.
#[track_caller]
fn check(sandbox: &Sandbox, expected: &[&str]) {
    let problems = inspect(&site(sandbox), false).into_iter().filter(|finding| !finding.ok);
    let problems: Vec<_> = problems.map(|finding| finding.to_string()).collect();
    assert_eq!(problems.len(), expected.len(), "{problems:#?}");
    for (problem, text) in problems.iter().zip(expected) {
        assert!(problem.contains(text), "{problem}");
    }
}

fn edit_settings(sandbox: &Sandbox, change: impl FnOnce(&mut Value)) {
    let mut settings = read_json(&claude_settings(sandbox));
    change(&mut settings);
    sandbox.write(claude_settings(sandbox), settings.to_string());
}

#[test]
fn missing_and_repeated_hooks_are_found_and_install_mends_them() {
    let sandbox = Sandbox::new();
    check(&sandbox, &["No hooks are registered; run `planpin install`"]);
    succeed(&sandbox, "install");
    check(&sandbox, &[]);

    edit_settings(&sandbox, |settings| settings["hooks"]["PreCompact"] = json!([]));
    check(&sandbox, &["has no hook for PreCompact; run `planpin install`"]);
    succeed(&sandbox, "install");
    edit_settings(&sandbox, |settings| {
        let group = settings["hooks"]["Stop"][0].clone();
        settings["hooks"]["Stop"] = json!([group, group]);
    });
    check(&sandbox, &["more than one hook for Stop"]);
    succeed(&sandbox, "install");
    check(&sandbox, &[]);
}

#[test]
fn another_copy_of_the_shim_is_found_and_so_is_its_removal() {
    let sandbox = Sandbox::new();
    let old = copy_programs(&sandbox, "old");
    succeed(&sandbox, "install");
    succeed_from(&sandbox, &old, "install --project");
    check(&sandbox, &["not the shim beside this program", "hooks run twice"]);
    fs::remove_dir_all(old.parent().unwrap()).unwrap();
    check(&sandbox, &["does not exist; run `planpin install --project`", "hooks run twice"]);
    succeed(&sandbox, "install --project");
    check(&sandbox, &[]);
}

#[test]
fn the_nearest_switch_decides_whether_hooks_are_off() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, "install");
    edit_settings(&sandbox, |settings| settings["disableAllHooks"] = json!(true));
    check(&sandbox, &["sets disableAllHooks to true"]);
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    check(&sandbox, &[]);
}

#[test]
fn a_broken_file_is_reported_only_for_an_agent_that_we_serve() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, "install");
    sandbox.write(sandbox.home.join(".gemini/settings.json"), "{");
    check(&sandbox, &[]);
    sandbox.write(".claude/settings.json", "{\n,}");
    check(&sandbox, &["settings.json, line 2"]);
}

#[test]
fn the_plugin_alone_is_enough_once_the_shim_is_on_the_path() {
    let sandbox = Sandbox::new();
    sandbox.write(claude_settings(&sandbox), r#"{"enabledPlugins": {"planpin@planpin": true}}"#);
    check(&sandbox, &["planpin-hook is not on PATH"]);
    std::os::unix::fs::symlink(SHIM, sandbox.bin.join("planpin-hook")).unwrap();
    check(&sandbox, &[]);
}

#[test]
fn the_plugin_defers_only_to_settings_whose_hooks_will_run() {
    let sandbox = Sandbox::with_repo();
    let subfolder = sandbox.project.join("src");
    let defers =
        || settings_answer(Agent::Claude, &sandbox.home, &Default::default(), Some(&subfolder));
    assert!(!defers());
    succeed(&sandbox, "install --project");
    assert!(defers());
    succeed(&sandbox, "uninstall --project");

    succeed(&sandbox, "install");
    assert!(defers());
    let working = read(&claude_settings(&sandbox));
    let allowed_only = r#"{"permissions": {"allow": ["Bash(planpin-hook)"]}}"#.to_owned();
    let gone = working.replace("/planpin-hook", "/gone/planpin-hook");
    for useless in [allowed_only, gone, format!("// note\n{working}"), format!("{working},")] {
        sandbox.write(claude_settings(&sandbox), &useless);
        assert!(!defers(), "{useless}");
    }
}

#[test]
fn a_policy_that_shuts_out_our_hooks_is_named() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, "install");
    let below = if cfg!(target_os = "macos") {
        "Library/Application Support/ClaudeCode"
    } else {
        "etc/claude-code"
    };
    let managed = site(&sandbox).system_root.join(below);
    sandbox.write(managed.join("managed-settings.json"), r#"{"allowManagedHooksOnly": true}"#);
    check(&sandbox, &["managed-settings.json sets allowManagedHooksOnly"]);

    let later = managed.join("managed-settings.d/10-hooks.json");
    sandbox.write(&later, r#"{"allowManagedHooksOnly": false}"#);
    check(&sandbox, &[]);
    sandbox.write(&later, read(&claude_settings(&sandbox)));
    check(&sandbox, &[]);

    sandbox
        .write(sandbox.home.join(".claude/remote-settings.json"), r#"{"disableAllHooks": true}"#);
    check(&sandbox, &["remote-settings.json sets disableAllHooks"]);
    assert!(succeed(&sandbox, "install").contains("Warning: Claude Code"));
}

#[test]
fn a_state_folder_that_takes_no_writes_is_a_problem() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, "install");
    assert!(succeed(&sandbox, "doctor").contains("The state folder can be written"));
    let full = on_a_full_disk(&sandbox, 0, "doctor");
    assert!(full.code == 1 && full.out.contains("Nothing can be saved in"), "{full:?}");

    fs::remove_dir_all(sandbox.state()).unwrap();
    sandbox.write(sandbox.state(), "");
    let blocked = sandbox.planpin(&["doctor"]);
    assert!(blocked.code == 1 && blocked.out.contains("Not a directory"), "{blocked:?}");
}

#[test]
fn the_last_brief_is_looked_for_in_the_transcript() {
    let sandbox = Sandbox::with_repo();
    sandbox.write("PLAN.md", crate::agent::PLAN);
    succeed(&sandbox, "install");
    let (transcript, earlier) = (sandbox.home.join("t.jsonl"), "2020-01-01T00:00:00.000Z");
    let payload = json!({
        "hook_event_name": "SessionStart", "source": "startup", "session_id": "s",
        "cwd": sandbox.project, "transcript_path": transcript,
    });
    let mut shim = sandbox.command(SHIM);
    let sent = run(shim.env("PLANPIN_NO_DAEMON", "1"), payload.to_string().as_bytes()).out;
    let sent: Value = serde_json::from_str(&sent).unwrap();
    assert!(succeed(&sandbox, "doctor").contains("has no transcript"));

    let now = jiff::Timestamp::now().to_string();
    let brief = |at: &str| {
        let content = [&sent["hookSpecificOutput"]["additionalContext"]];
        let attachment = json!({"type": "hook_additional_context", "content": content});
        json!({"type": "attachment", "timestamp": at, "attachment": attachment})
    };
    let reply = json!({"type": "assistant", "timestamp": now});
    for (records, code, expected) in [
        (format!("{}\n", brief(earlier)), 0, "not in the transcript so far"),
        (format!("{}\n{reply}\n", brief(earlier)), 1, "did not reach the transcript"),
        (format!("{}\n{reply}\n", brief(&now)), 0, "reached the transcript"),
    ] {
        sandbox.write(&transcript, records);
        let ran = sandbox.planpin(&["doctor"]);
        assert!(ran.code == code && ran.out.contains(expected), "{ran:?}");
    }
}
