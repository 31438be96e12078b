//! Install, uninstall and doctor, through the built program in a throwaway home.

mod doctor;
mod init;
mod own_files;
mod placed_mod;
mod service;
mod settings;
mod versions;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::sandbox::{PLANPIN, Ran, SHIM, Sandbox, run};

/// Holds everything that a shell, JSON, a unit file or XML treats specially.
const AWKWARD: &str = r#"it's "$HOME" 100%h & <a> \ é"#;

/// Runs planpin, requires success and returns its output.
#[track_caller]
fn succeed(sandbox: &Sandbox, command: &str) -> String {
    succeed_from(sandbox, Path::new(PLANPIN), command)
}

#[track_caller]
fn succeed_from(sandbox: &Sandbox, planpin: &Path, command: &str) -> String {
    let Ran { code, out, err } = run(sandbox.command(planpin).args(command.split(' ')), b"");
    assert_eq!(code, 0, "planpin {command}: {out}{err}");
    out
}

/// Runs planpin where no file may grow past `blocks` of 512 bytes, as on a disk that fills up.
fn on_a_full_disk(sandbox: &Sandbox, blocks: u32, command: &str) -> Ran {
    let script = format!(r#"ulimit -f {blocks}; exec "$0" {command}"#);
    run(sandbox.command("sh").args(["-c", &script, PLANPIN]), b"")
}

fn claude_settings(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(".claude/settings.json")
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn read_json(path: &Path) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// Copies both programs into a new folder, and returns the path of `planpin` there.
fn copy_programs(sandbox: &Sandbox, folder: &str) -> PathBuf {
    let folder = sandbox.root.join(folder);
    fs::create_dir(&folder).unwrap();
    // A child copies them, for the reason given in `Sandbox::stand_in`.
    let mut copy = sandbox.command(crate::sandbox::which("cp"));
    assert_eq!(run(copy.args([PLANPIN, SHIM]).arg(&folder), b"").code, 0);
    folder.join("planpin")
}

/// The sandbox as the library sees it, with nothing taken from the test's own environment.
fn site(sandbox: &Sandbox) -> planpin::install::Site {
    let home = sandbox.home.clone();
    planpin::install::Site {
        folder_variables: Default::default(),
        system_root: sandbox.root.join("system"),
        config_home: home.join(".config"),
        state_home: home.join(".local/state"),
        project: sandbox.project.clone(),
        planpin: PLANPIN.into(),
        shim: SHIM.into(),
        socket: Some(sandbox.socket.clone()),
        git_variables: Vec::new(),
        search_path: vec![sandbox.bin.clone()],
        manager: None,
        home,
    }
}
