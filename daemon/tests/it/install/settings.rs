//! What install and uninstall do to the agents' settings files.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::*;

/// Each agent's name, with its user's and its project's file.
const AGENTS: [(&str, &str, &str); 3] = [
    ("claude", ".claude/settings.json", ".claude/settings.local.json"),
    ("codex", ".codex/hooks.json", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json", ".gemini/settings.json"),
];
const OWN: &str = "\u{FEFF}{\r\n\t\"z\": 1,\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\": [],\r\n\t\t\
    \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]}]\r\n\t}\r\n}";

fn first_handler(path: &Path, event: &str) -> Value {
    read_json(path)["hooks"][event][0]["hooks"][0].clone()
}

#[test]
fn each_agent_gets_the_shim_in_its_own_form() {
    let sandbox = Sandbox::new();
    let [claude, codex, gemini] = AGENTS.map(|(agent, file, _)| {
        let (path, out) =
            (sandbox.home.join(file), succeed(&sandbox, &format!("install --agent {agent}")));
        assert!(out.contains(path.to_str().unwrap()), "{out}");
        assert_eq!(out.contains("approve"), agent == "codex", "{out}");
        first_handler(&path, "SessionStart")
    });
    let shim = fs::canonicalize(SHIM).unwrap();
    assert_eq!(claude, json!({"type": "command", "command": shim, "args": [], "timeout": 10}));
    for (handler, agent, timeout) in [(codex, "codex", 10), (gemini, "gemini", 10_000)] {
        let words = shlex::split(handler["command"].as_str().unwrap()).unwrap();
        assert_eq!(words, [shim.to_str().unwrap(), "--agent", agent]);
        assert_eq!(handler["timeout"], timeout);
    }
    let hooks = &read_json(&claude_settings(&sandbox))["hooks"];
    assert_eq!(hooks["PreToolUse"][0]["matcher"], "ExitPlanMode");
}

#[test]
fn uninstall_removes_the_files_and_folders_that_install_created() {
    let sandbox = Sandbox::with_repo();
    for (agent, _, in_project) in AGENTS {
        succeed(&sandbox, &format!("install --agent {agent}"));
        succeed(&sandbox, &format!("install --agent {agent} --project"));
        assert!(sandbox.project.join(in_project).is_file());
    }
    assert!(succeed(&sandbox, "uninstall").contains("`planpin uninstall --project` removes"));
    succeed(&sandbox, "uninstall --project");
    for folder in [".claude", ".codex", ".gemini"] {
        assert!(!sandbox.home.join(folder).exists() && !sandbox.project.join(folder).exists());
    }
    assert!(succeed(&sandbox, "uninstall").contains("Nothing to remove"));
}

#[test]
fn a_linked_private_file_survives_two_installs_and_comes_back_byte_for_byte() {
    for (agent, file, _) in AGENTS {
        let sandbox = Sandbox::new();
        let (link, target) = (sandbox.home.join(file), sandbox.write("dotfiles/own.json", OWN));
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        fs::create_dir(link.parent().unwrap()).unwrap();
        symlink("../../project/dotfiles/own.json", &link).unwrap();

        succeed(&sandbox, &format!("install --agent {agent}"));
        let once = read(&target);
        assert!(once.contains("planpin-hook") && !once.replace("\r\n", "").contains('\n'));
        assert!(succeed(&sandbox, &format!("install --agent {agent}")).contains("unchanged"));
        assert_eq!(read(&target), once);

        succeed(&sandbox, &format!("uninstall --agent {agent}"));
        assert_eq!(read(&target), OWN);
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn an_empty_file_is_not_mistaken_for_a_missing_one() {
    let sandbox = Sandbox::new();
    for before in ["", "{}", "{\"hooks\": {}}\n"] {
        let path = sandbox.write(claude_settings(&sandbox), before);
        succeed(&sandbox, "install --status-line");
        succeed(&sandbox, "uninstall");
        assert_eq!(read(&path), before);
    }
}

#[test]
fn a_dangling_link_is_written_through_and_dangles_again() {
    let sandbox = Sandbox::new();
    let (link, target) = (claude_settings(&sandbox), sandbox.project.join("settings.json"));
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(&target, &link).unwrap();
    succeed(&sandbox, "install");
    assert!(link.is_symlink() && read(&target).contains("planpin-hook"));
    succeed(&sandbox, "uninstall");
    assert!(link.is_symlink() && !target.exists());
}

#[test]
fn edits_made_after_install_survive_uninstall() {
    let sandbox = Sandbox::new();
    let path = claude_settings(&sandbox);
    succeed(&sandbox, "install");
    let mut settings = read_json(&path);
    let own = json!({"hooks": [{"type": "command", "command": "lint"}]});
    settings["model"] = json!("opus");
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(own.clone());
    sandbox.write(&path, format!("{settings:#}"));
    succeed(&sandbox, "uninstall");
    assert_eq!(read(&path), format!("{:#}", json!({"hooks": {"Stop": [own]}, "model": "opus"})));
}

#[test]
fn a_broken_file_is_named_and_left_untouched() {
    let sandbox = Sandbox::new();
    succeed(&sandbox, "install --agent codex");
    for broken in [&b"{\n\"a\": ,}"[..], b"{\n\"hooks\": []}", b"{\n\"a\": \"\xFF\"}"] {
        let path = sandbox.write(claude_settings(&sandbox), broken);
        for command in ["install", "uninstall"] {
            let ran = sandbox.planpin(&[command]);
            assert_ne!(ran.code, 0);
            assert!(ran.err.contains(&format!("{}, line 2:", path.display())), "{ran:?}");
            assert_eq!(fs::read(&path).unwrap(), broken);
        }
    }
    assert!(!sandbox.home.join(".codex").exists(), "the other agents are still uninstalled");
}

#[test]
fn each_agents_own_variable_moves_its_settings() {
    let sandbox = Sandbox::new();
    for (agent, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ] {
        let (folder, mut command) = (sandbox.root.join(agent), sandbox.command(PLANPIN));
        assert_eq!(
            run(command.args(["install", "--agent", agent]).env(variable, &folder), b"").code,
            0
        );
        assert!(folder.join(file).is_file() && !sandbox.home.join(format!(".{agent}")).exists());
    }
}

#[test]
fn a_moved_program_updates_its_entries_and_a_shell_can_run_them() {
    let sandbox = Sandbox::with_repo();
    sandbox.write("PLAN.md", "# Plan\n\n- [ ] Wire the route\n");
    let moved = copy_programs(&sandbox, AWKWARD);
    succeed(&sandbox, "install --agent gemini");
    assert!(succeed_from(&sandbox, &moved, "install --agent gemini").contains("Updated"));

    let path = sandbox.home.join(".gemini/settings.json");
    assert_eq!(read(&path).matches("planpin-hook").count(), 5);
    let command = first_handler(&path, "SessionStart")["command"].as_str().unwrap().to_owned();
    assert!(command.contains("100%h"), "{command}");
    let payload =
        json!({"hook_event_name": "SessionStart", "source": "startup", "cwd": sandbox.project});
    let mut shell = sandbox.command("sh");
    shell.args(["-c", &command]).env("PLANPIN_NO_DAEMON", "1");
    let ran = run(&mut shell, payload.to_string().as_bytes());
    assert!(ran.out.contains("Wire the route"), "{ran:?}");
}

#[test]
fn a_missing_shim_is_never_registered() {
    let sandbox = Sandbox::new();
    let planpin = copy_programs(&sandbox, "half");
    fs::remove_file(planpin.with_file_name("planpin-hook")).unwrap();
    let ran = run(sandbox.command(planpin).arg("install"), b"");
    assert!(ran.code != 0 && ran.err.contains("planpin-hook is missing"), "{ran:?}");
    assert!(!claude_settings(&sandbox).exists());
}

#[test]
fn the_status_line_is_opt_in_and_never_replaces_or_hides_the_users() {
    let sandbox = Sandbox::new();
    let path = claude_settings(&sandbox);
    succeed(&sandbox, "install");
    assert!(!read(&path).contains("statusLine"));
    succeed(&sandbox, "install --status-line");
    assert!(read(&path).contains("--status-line"));

    let own = r#"{"statusLine": {"type": "command", "command": "my-line"}}"#;
    sandbox.write(&path, own);
    for command in ["install --status-line", "install --status-line --project"] {
        assert!(succeed(&sandbox, command).contains("Kept your own status line"));
    }
    assert_eq!(read_json(&path)["statusLine"]["command"], "my-line");
    assert!(!read(&sandbox.project.join(".claude/settings.local.json")).contains("statusLine"));
    succeed(&sandbox, "uninstall");
    assert_eq!(read(&path), own);
}

#[test]
fn install_warns_when_the_agent_will_not_run_the_hooks() {
    let sandbox = Sandbox::new();
    sandbox.write(claude_settings(&sandbox), "{\n// mine\n\"disableAllHooks\": true}");
    let out = succeed(&sandbox, "install");
    assert!(out.contains("disableAllHooks") && out.contains("one on line 2"), "{out}");
}

#[test]
fn a_read_only_file_is_refused_unless_it_needs_no_change() {
    for (agent, file, _) in AGENTS {
        let sandbox = Sandbox::new();
        let path = sandbox.write(sandbox.home.join(file), "{}");
        let set_mode = |mode| fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        for command in ["install", "uninstall"] {
            let before = read(&path);
            set_mode(0o444);
            let ran = sandbox.planpin(&[command, "--agent", agent]);
            assert!(ran.code == 1 && ran.err.contains("is read-only"), "{ran:?}");
            assert_eq!(read(&path), before);
            set_mode(0o644);
            succeed(&sandbox, &format!("{command} --agent {agent}"));
            set_mode(0o444);
            succeed(&sandbox, &format!("{command} --agent {agent}"));
        }
    }
}
