//! Reading a repository runs none of its programs, writes nothing, and admits what it cannot know.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use planpin_base::files::Stamp;
use planpin_base::snapshot::NeedsOneShot;
use planpin_git::Snapshots;
use planpin_git::Worktree;

use super::rig::{LIMITS, Rig, environment, far, lines};
use crate::sandbox::{wait_until, which};

const NEEDS_FILTER: NeedsOneShot = NeedsOneShot("the status needs a git filter");

#[test]
fn the_daemon_never_runs_a_program_that_config_names() {
    for repository in [".", "sub"] {
        let rig = Rig::new();
        rig.step(
            "git clone -q . ../library; git submodule -q add ../library sub; git commit -qm sub",
        );
        let mark = rig.sandbox.root.join("ran");
        rig.sandbox.stand_in("spy", &format!("echo $1 >> {mark:?}; cat"));
        rig.sh(&format!(
            "cd {repository}; git config core.fsmonitor 'spy monitor'; git config filter.x.clean 'spy filter'
             echo 'a filter=x' > $(git rev-parse --git-dir)/info/attributes; touch -d @1600000000 a"
        ));
        for daemon in [&rig.warm, &rig.scanning] {
            assert_eq!(daemon.view(&rig.worktree(), far()).snapshot(), Err(NEEDS_FILTER));
        }
        assert!(!mark.exists());
        assert!(lines(&rig.one_shot.view(&rig.worktree(), far()).snapshot().unwrap()).is_empty());
        assert!(fs::read_to_string(&mark).unwrap().lines().all(|ran| ran == "filter"));
        // Once the index knows the file's stat, the filter is not needed.
        assert!(
            rig.step(&format!("cd {repository}; git config --unset core.fsmonitor; git add a"))
                .is_empty()
        );
    }
}

#[test]
fn a_missing_filter_is_left_to_git() {
    let rig = Rig::new();
    rig.sh("git config filter.x.clean no-such-program; echo 'a filter=x' > .git/info/attributes; touch -d @9 a");
    let one_shot = || rig.one_shot.view(&rig.worktree(), far()).snapshot().unwrap();
    assert_eq!(rig.view().snapshot(), Err(NEEDS_FILTER));
    assert!(lines(&one_shot()).is_empty());
    rig.sh("git config filter.x.required true");
    assert!(one_shot().changes.known().unwrap_err().contains("filter"));
}

#[test]
fn a_missing_object_is_unknown_and_is_not_fetched() {
    let rig = Rig::new();
    rig.sh(
        "git config uploadpack.allowFilter true; git mv a z; echo more >> z; git commit -qam moved
            git clone -q --filter=blob:none file://$PWD ../partial",
    );
    let partial = rig.sandbox.root.join("partial");
    rig.agree(&partial, "the clone");
    rig.sh("git -C ../partial reset -q --soft HEAD~");
    let before = stamps(&partial);
    for snapshots in [&rig.warm, &rig.scanning, &rig.one_shot] {
        let snapshot =
            snapshots.view(&Worktree::discover(&partial).unwrap(), far()).snapshot().unwrap();
        assert!(
            snapshot.changes.known().is_err() && snapshot.commits.known().is_ok(),
            "{snapshot:?}"
        );
    }
    assert_eq!(stamps(&partial), before);
}

#[test]
fn reading_writes_nothing_in_the_repository_or_its_submodules() {
    let rig = Rig::new();
    rig.sh("git clone -q . ../library; git submodule -q add ../library sub; git commit -qm sub
            touch -d @1600000000 a sub/a; git mv b z; echo more >> z; git add z");
    let before = stamps(&rig.sandbox.project);
    rig.snapshot();
    assert_eq!(stamps(&rig.sandbox.project), before);
}

#[test]
fn a_damaged_index_is_unknown_until_it_is_repaired() {
    for size in [0, 30] {
        let rig = Rig::new();
        let index = fs::File::options().write(true).open(rig.sandbox.project.join(".git/index"));
        index.unwrap().set_len(size).unwrap();
        for snapshots in [&rig.warm, &rig.scanning, &rig.one_shot] {
            let snapshot = snapshots.view(&rig.worktree(), far()).snapshot().unwrap();
            assert!(
                snapshot.changes.known().is_err() && snapshot.head.known().is_ok(),
                "{snapshot:?}"
            );
        }
        assert!(rig.step("rm .git/index; git reset -q").is_empty());
    }
}

#[test]
fn another_owners_repository_is_unknown_until_it_is_declared_safe() {
    let rig = Rig::new();
    let foreign = environment(&rig.sandbox, &[("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")]);
    let warm = Snapshots::warm(&rig.sandbox.root.join("cookies"), None, LIMITS, true);
    let both =
        [warm, Snapshots::one_shot()].map(|snapshots| snapshots.with_environment(foreign.clone()));
    let read = |snapshots: &Snapshots| snapshots.view(&rig.worktree(), far()).snapshot().unwrap();
    for snapshot in both.iter().map(read) {
        assert!(
            snapshot.changes.known().unwrap_err().contains("dubious ownership"),
            "{snapshot:?}"
        );
        assert!(snapshot.head.known().is_err() && snapshot.commits.known().is_err());
    }
    rig.sh("git config --global safe.directory $PWD");
    assert!(both.iter().map(read).all(|snapshot| snapshot == rig.snapshot()));
}

#[test]
fn without_git_the_daemon_passes_and_a_one_shot_says_so() {
    let rig = Rig::new();
    fs::remove_file(rig.sandbox.bin.join("git")).unwrap();
    assert!(rig.scanning.view(&rig.worktree(), far()).snapshot().is_err());
    let snapshot = rig.one_shot.view(&rig.worktree(), far()).snapshot().unwrap();
    assert_eq!(snapshot.changes.known(), Err("the git program could not be started"));
}

#[test]
fn a_late_one_shot_kills_git_and_keeps_what_it_learnt() {
    let rig = Rig::new();
    let (pid, git) = (rig.sandbox.root.join("pid"), which("git"));
    let script = format!(
        "case \"$*\" in *status*) echo $$ > {pid:?}; exec sleep 60;; esac; exec {git:?} \"$@\""
    );
    rig.sandbox.stand_in("git", &script);
    let view = rig.one_shot.view(&rig.worktree(), Instant::now() + Duration::from_secs(3));
    let snapshot = view.snapshot().unwrap();
    assert_eq!(snapshot.changes.known(), Err("git took too long"));
    assert_eq!(snapshot.commits.known().unwrap()[0].subject, "first");
    assert!(!Path::new("/proc").join(fs::read_to_string(pid).unwrap().trim()).exists());
}

#[test]
fn a_stalled_repository_does_not_hold_up_another() {
    let rig = Rig::new();
    rig.sh("git init -q ../slow; git init -q ../quick; : > ../gate");
    // The gate goes with the sandbox, so a git that starts late does not wait for ever.
    let stall =
        "case $PWD in */slow) : > ../stalled; while [ -e ../gate ]; do sleep 0.01; done;; esac";
    rig.sandbox.stand_in("git", &format!("{stall}; exec {:?} \"$@\"", which("git")));
    let at = |name| Worktree::discover(&rig.sandbox.root.join(name)).unwrap();
    std::thread::scope(|scope| {
        let slow = scope.spawn(|| rig.warm.view(&at("slow"), far()).snapshot());
        wait_until("git has stalled", || rig.sandbox.root.join("stalled").exists());
        assert!(rig.warm.view(&at("quick"), far()).snapshot().is_ok());
        assert!(rig.warm.view(&at("slow"), Instant::now()).snapshot().is_err());
        assert_eq!((rig.warm.report().len(), slow.is_finished()), (3, false));
        rig.sh("rm ../gate");
        assert!(slow.join().unwrap().is_ok());
    });
}

/// Every file and folder under `folder`. A lock file would show in its folder's stamp.
fn stamps(folder: &Path) -> Vec<(PathBuf, Option<Stamp>)> {
    let below =
        fs::read_dir(folder).into_iter().flatten().flat_map(|entry| stamps(&entry.unwrap().path()));
    below.chain([(folder.to_owned(), Stamp::at(folder))]).collect()
}
