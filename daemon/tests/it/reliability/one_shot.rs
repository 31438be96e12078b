//! What a healthy daemon must leave to a process in the hook's own environment.

use std::fs;

use planpin_proto::{Answer, Call};

use super::spy::Spy;
use super::{assert_brief, daemon, project, start, startup, wire};

#[test]
fn variables_that_redirect_git_are_obeyed() {
    let sandbox = project();
    let (spy, pid) = (Spy::new(&sandbox), start(&sandbox));
    assert_brief(&spy.warm(&sandbox.session("plain")));
    sandbox.git(&["clone", "-q", ".", "../other"]);
    sandbox.git(&["-C", "../other", "switch", "-qc", "elsewhere"]);
    let path = |name: &str| sandbox.root.join(name).to_str().unwrap().to_owned();
    let brief = |name, value: &str| spy.declined(&sandbox.session("s").with(name, value)).out;
    assert!(brief("GIT_DIR", &path("other/.git")).contains("elsewhere"));
    assert!(brief("GIT_INDEX_FILE", &path("no-index")).contains("D  README.md"));
    fs::write(path("config"), "[status]\nshowUntrackedFiles = no\n").unwrap();
    let hidden = brief("GIT_CONFIG_GLOBAL", &path("config"));
    assert!(hidden.contains("Add the plan") && !hidden.contains("draft.txt"), "{hidden}");
    assert_eq!(daemon(&sandbox), pid);
}

#[test]
fn a_hook_with_another_home_uses_its_own_config_and_state() {
    let sandbox = project();
    let (spy, pid, home) = (Spy::new(&sandbox), start(&sandbox), sandbox.root.join("guest"));
    sandbox.write(home.join(".config/planpin/config.toml"), "title = 'branch'");
    let ran = spy.declined(&sandbox.session("s").with("HOME", home.to_str().unwrap()));
    assert_brief(&ran);
    assert!(ran.out.contains("sessionTitle"));
    assert!(home.join(".local/state/planpin/sessions").exists());
    assert!(!sandbox.state().join("sessions").exists());
    assert_eq!(daemon(&sandbox), pid);
}

#[test]
fn a_caller_that_sees_another_folder_at_the_same_path_is_declined() {
    let sandbox = project();
    start(&sandbox);
    let (call, payload) = (wire::call(&sandbox), startup(&sandbox.session("s")));
    assert_eq!(wire::hook(&sandbox, &call, &payload).unwrap().status(), "200");
    let contained = Call { sees: Call::sight(&sandbox.bin, &call.vars), ..call };
    let reply = wire::hook(&sandbox, &contained, &payload).unwrap();
    assert_eq!(reply.header(Answer::FALLBACK), Some("declined"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_that_may_not_read_the_project_declines() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};
    const READ_ANYTHING: [libc::c_ulong; 2] = [1, 2]; // CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH
    let sandbox = project();
    let mut serve = sandbox.command(crate::sandbox::PLANPIN);
    // SAFETY: prctl is a bare system call. It fails for a user who has no such rights to lose.
    unsafe {
        serve.arg("serve").pre_exec(|| {
            for capability in READ_ANYTHING {
                libc::prctl(libc::PR_CAPBSET_DROP, capability);
            }
            Ok(())
        });
    }
    let mut serving = serve.spawn().unwrap();
    daemon(&sandbox);
    let set_mode = |mode| fs::set_permissions(&sandbox.project, PermissionsExt::from_mode(mode));
    set_mode(0o100).unwrap();
    let reply = wire::hook(&sandbox, &wire::call(&sandbox), &startup(&sandbox.session("s")));
    assert_eq!(reply.unwrap().header(Answer::FALLBACK), Some("declined"));
    // Only root can run a hook with more rights than the daemon has.
    if fs::read_dir(&sandbox.project).is_err() {
        set_mode(0o700).unwrap();
    }
    assert_brief(&Spy::new(&sandbox).start(&sandbox.session("s")).0);
    set_mode(0o700).unwrap();
    serving.kill().unwrap();
    serving.wait().unwrap();
}

#[test]
fn a_repositorys_filter_and_monitor_never_run_in_the_daemon_and_the_brief_is_right() {
    let sandbox = project();
    let runs = sandbox.root.join("runs");
    // Only the hook's environment has this variable.
    let note = format!("echo ${{CLAUDE_PID:+hook}}. >> '{}'", runs.display());
    sandbox.stand_in("lower", &format!("{note}; tr A-Z a-z"));
    sandbox.stand_in("monitor", &format!("echo monitor >> '{}'", runs.display()));
    sandbox.git(&["config", "filter.lower.clean", "lower"]);
    sandbox.write(".git/info/attributes", "*.low filter=lower\n");
    sandbox.write("same.low", "one");
    sandbox.write("changed.low", "one");
    sandbox.git(&["add", "*.low"]);
    sandbox.git(&["commit", "-qm", "Add filtered files"]);
    sandbox.git(&["config", "core.fsmonitor", "monitor"]);
    let spy = Spy::new(&sandbox);
    start(&sandbox);
    fs::remove_file(&runs).unwrap();
    // The sizes are unchanged, so only the filter can tell which file differs.
    sandbox.write("same.low", "ONE");
    sandbox.write("changed.low", "TWO");
    let brief = assert_brief(&spy.declined(&sandbox.session("s")));
    assert!(brief.contains(" M changed.low") && !brief.contains("same.low"), "{brief}");
    let runs = fs::read_to_string(runs).unwrap();
    assert!(runs.lines().all(|run| run == "hook."), "{runs}");
}

/// macOS allows no such name.
#[cfg(target_os = "linux")]
#[test]
fn a_home_whose_name_is_not_utf8_is_the_one_that_is_used() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = project();
    let (session, home) =
        (sandbox.session("s"), sandbox.root.join(std::ffi::OsStr::from_bytes(b"h\xf6me")));
    fs::create_dir(&home).unwrap();
    assert_brief(&crate::sandbox::run(
        session.shim().env("HOME", &home),
        startup(&session).as_bytes(),
    ));
    assert!(home.join(".local/state/planpin/sessions/s.jsonl").exists());
}
