//! Upheavals that a running daemon must notice, seen in the brief that the shim prints.

use std::fs;
use std::io::Write;

use rustix::process::Signal;

use super::rig::Rig;
use crate::sandbox::{pause, signal, wait_until};

#[test]
fn changes_lost_to_a_full_kernel_queue_are_found() {
    let rig = with_daemon();
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    let daemons = rig.sandbox.processes();
    daemons.iter().for_each(|&pid| pause(pid));
    // The kernel merges an event into an equal one before it, so two files take turns.
    let mut files =
        ["a", "b"].map(|name| fs::File::create(rig.sandbox.project.join(name)).unwrap());
    for _ in 0..limit.trim().parse::<usize>().unwrap() {
        for file in &mut files {
            file.write_all(b"x").unwrap();
        }
    }
    rig.sh("mkdir new; touch new/n; git add new; git commit -qm unseen; rm dir/c");
    daemons.iter().for_each(|&pid| signal(pid, Signal::CONT));
    assert!(check(&rig, ":").contains("unseen"));
    assert!(check(&rig, "echo more >> new/n").contains(" M new/n"));
}

#[test]
fn a_replaced_root_or_git_folder_is_read_afresh() {
    let rig = with_daemon();
    check(&rig, "cd ..; mv project old; git clone -q old project; touch project/n; rm old/a");
    check(&rig, "echo more >> b");
    assert!(check(&rig, "rm -rf .git; git init -qb fresh").contains("fresh (no commits yet)"));
    assert!(!check(&rig, "git add -A; git commit -qm again; rm a").contains("first"));
    assert!(check(&rig, "rm -rf .git; cp -r ../old/.git .git").contains("first"));
}

#[test]
fn a_filter_in_the_global_config_decides_what_has_changed() {
    let rig = with_daemon();
    check(
        &rig,
        "git config --global filter.big.clean 'tr a-z A-Z'; git config --global filter.big.required true
         echo '*.bin filter=big' > .gitattributes; echo abc > x.bin; git add -A; git commit -qm big",
    );
    assert!(check(&rig, "echo ABC > x.bin").contains("clean"));
    assert!(check(&rig, "echo abd > x.bin").contains(" M x.bin"));
}

fn with_daemon() -> Rig {
    let rig = Rig::new();
    rig.sandbox.start_daemon();
    wait_until("the worktree is warm", || {
        rig.sandbox.session("first").start("startup");
        rig.sandbox.planpin(&["doctor"]).out.contains("1 worktree warm")
    });
    rig
}

/// Runs a script, and returns the next brief once its status lines have agreed with git's.
#[track_caller]
fn check(rig: &Rig, script: &str) -> String {
    rig.sh(script);
    let mut brief = String::new();
    // On a busy machine, a hook may run out of time and say so. It may never be wrong.
    wait_until("the changes are known", || {
        brief = rig.sandbox.session("s").start("clear");
        brief.contains("Uncommitted") && !brief.contains("unknown")
    });
    let lines = brief.lines().skip_while(|line| !line.starts_with("Uncommitted")).skip(1);
    let listed: Vec<_> = lines.take_while(|line| line.get(2..3) == Some(" ")).collect();
    assert_eq!(listed, rig.git_status(&rig.sandbox.project), "after: {script}");
    brief
}
