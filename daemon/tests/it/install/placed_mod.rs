//! Placing Claude Code's mod, and taking it away.

use super::*;

fn folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".claude/skills/planpin")
}

fn doctor(sandbox: &Sandbox) -> String {
    sandbox.planpin(&["doctor"]).out
}

#[test]
fn the_mod_names_the_programs_and_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let planpin = copy_programs(&sandbox, AWKWARD);
    assert!(succeed_from(&sandbox, &planpin, "install --no-service").contains("Put the mod"));
    let programs = read(&folder(&sandbox).join("hooks/programs.ts"));
    assert!(programs.contains(&format!("PLANPIN = {};", serde_json::json!(planpin))), "{programs}");
    assert!(doctor(&sandbox).contains("written by another copy of planpin"));
    assert!(succeed(&sandbox, "install --no-service").contains("Updated the mod"));
    assert!(doctor(&sandbox).contains("the mod is in"));

    sandbox.write(folder(&sandbox).join(".claude-plugin/types/claude-code/index.d.ts"), "");
    sandbox.write(folder(&sandbox).join("tsconfig.json"), "{}");
    assert!(succeed(&sandbox, "uninstall").contains("Removed the mod"));
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn the_mod_goes_when_it_is_unwanted_unloadable_or_in_the_plugin() {
    let sandbox = Sandbox::new();
    let reinstall = |change: &dyn Fn(), flags: &str| {
        sandbox.stand_in("claude", "echo '2.1.287 (Claude Code)'");
        succeed(&sandbox, "install --no-service");
        assert!(folder(&sandbox).exists());
        change();
        succeed(&sandbox, &format!("install --no-service{flags}"));
        assert!(!folder(&sandbox).exists());
        doctor(&sandbox)
    };
    assert!(reinstall(&|| (), " --no-mod").contains("the mod is not installed, so there is no"));
    let downgrade = || sandbox.stand_in("claude", "echo '2.1.286 (Claude Code)'");
    assert!(reinstall(&downgrade, "").contains("version 2.1.286 cannot load the mod"));
    let plugin = r#"{"enabledPlugins": {"planpin@planpin": true}}"#;
    let add_plugin = || _ = sandbox.write(claude_settings(&sandbox), plugin);
    assert!(reinstall(&add_plugin, "").contains("the mod comes with the plugin"));
}

#[test]
fn what_the_user_keeps_in_that_folder_is_left_alone() {
    let sandbox = Sandbox::new();
    let theirs = folder(&sandbox).join("commands/status.md");
    sandbox.write(&theirs, "Mine.");
    assert!(succeed(&sandbox, "install --no-service").contains("was not written by planpin"));
    succeed(&sandbox, "uninstall");
    assert_eq!(read(&theirs), "Mine.");
}

#[test]
fn instant_mode_is_set_in_the_config_and_needs_the_mod() {
    let sandbox = Sandbox::new();
    sandbox.config("# Mine\nwarn_usd = 2\n");
    succeed(&sandbox, "install --no-service --instant");
    let config = read(&sandbox.home.join(".config/planpin/config.toml"));
    assert_eq!(config, "# Mine\nwarn_usd = 2\n\n[compact]\nmode = \"instant\"\n");
    succeed(&sandbox, "doctor");

    succeed(&sandbox, "install --no-service --no-mod");
    let ran = sandbox.planpin(&["doctor"]);
    assert!(ran.code == 1 && ran.out.contains("asks for instant compaction, but"), "{ran:?}");
    let ran = sandbox.planpin(&["install", "--no-service", "--instant", "--agent", "codex"]);
    assert!(ran.code == 1 && ran.err.contains("leave out --instant"), "{ran:?}");
}
