//! Changes that are easy for a watcher to miss, and the cost of watching.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use planpin_git::Worktree;
use planpin_git::{Limits, Mode, Snapshots};

use super::rig::{LIMITS, Rig, daemon, environment, far, lines};
use crate::sandbox::wait_until;

#[test]
fn ten_thousand_edits_on_busy_processors_give_no_stale_answer() {
    // Several worktrees share the edits, because each edit mostly waits for a processor. Each has
    // its own watcher, so one's barrier cannot stand in for another's.
    let rigs: [Rig; 8] = std::array::from_fn(|_| Rig::new());
    let edits_each = 10_000 / rigs.len();
    let done = AtomicBool::new(false);
    let stale = std::thread::scope(|scope| {
        // Each editor, or the watcher that it waits for, keeps one processor busy already.
        for _ in rigs.len()..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let editors =
            rigs.each_ref().map(|rig| scope.spawn(move || stale_answers(rig, edits_each)));
        let stale = editors.map(|editor| editor.join().ok());
        done.store(true, Ordering::Relaxed);
        stale
    });
    assert_eq!(stale, [Some(0); 8]);
    rigs.iter().for_each(Rig::assert_watched);
}

/// Asks for a snapshot straight after each edit, and counts those that miss it.
fn stale_answers(rig: &Rig, edits: usize) -> usize {
    let worktree = rig.worktree();
    let file = rig.sandbox.project.join("dir/deep/d");
    let folder = rig.sandbox.project.join("new");
    let committed = fs::read(&file).unwrap();
    let mut stale = 0;
    for number in 0..edits {
        let expected: &[&str] = match number % 4 {
            0 => {
                fs::write(&file, "edited").unwrap();
                &[" M dir/deep/d"]
            }
            1 => {
                fs::write(&file, &committed).unwrap();
                &[]
            }
            2 => {
                fs::create_dir(&folder).unwrap();
                fs::write(folder.join("n"), "").unwrap();
                &["?? new/"]
            }
            _ => {
                fs::remove_dir_all(&folder).unwrap();
                &[]
            }
        };
        if lines(&rig.warm.view(&worktree, far()).snapshot().unwrap()) != expected {
            stale += 1;
        }
    }
    stale
}

#[test]
fn concurrent_requests_each_see_their_own_change() {
    let rig = Rig::new();
    std::thread::scope(|scope| {
        for client in 0..8 {
            let (rig, name) = (&rig, format!("client{client}"));
            scope.spawn(move || {
                let is_listed =
                    || lines(&rig.view().snapshot().unwrap()).contains(&format!("?? {name}"));
                for _ in 0..100 {
                    let file = rig.sandbox.write(&name, "");
                    assert!(is_listed());
                    fs::remove_file(file).unwrap();
                    assert!(!is_listed());
                }
            });
        }
    });
}

#[test]
fn everyday_changes_are_answered_without_starting_git() {
    let rig = Rig::new();
    let log = rig.sandbox.root.join("git.log");
    let real = crate::sandbox::which("git");
    rig.sandbox.stand_in("git", &format!("echo \"$*\" >> {log:?}; exec {real:?} \"$@\""));
    for script in [
        "echo more >> a",
        "git add a",
        "git commit -qm second",
        "git mv dir moved",
        "mkdir u; touch u/n",
    ] {
        rig.sh(script);
        fs::write(&log, "").unwrap();
        let view = rig.view();
        let seen = lines(&view.snapshot().unwrap());
        assert!(
            view.work_since(&rig.sandbox.project.join("b"), jiff::Timestamp::now())
                .unwrap()
                .known()
                .is_ok()
        );
        assert_eq!(fs::read_to_string(&log).unwrap(), "", "{script}");
        assert_eq!(seen, rig.git_status(&rig.sandbox.project));
    }
}

#[test]
fn files_outside_the_repository_count_from_the_next_request() {
    let rig = Rig::new();
    assert_eq!(rig.step("touch x y z"), ["?? x", "?? y", "?? z"]);
    assert_eq!(rig.step("mkdir -p ~/.config/git; echo x > ~/.config/git/ignore"), ["?? y", "?? z"]);
    assert_eq!(rig.step("echo y > ~/.config/git/ignore"), ["?? x", "?? z"]);
    rig.step("git config --global include.path later; echo z > ~/listed");
    assert_eq!(rig.step("git config -f ~/later core.excludesFile '~/listed'"), ["?? x", "?? y"]);
    rig.step("git config -f ~/quiet status.showUntrackedFiles no; git config includeIf.onbranch:q.path '~/quiet'");
    assert!(rig.step("git switch -qc q").is_empty());
    rig.assert_watched();
}

#[test]
fn a_root_that_is_moved_or_replaced_is_read_again() {
    let rig = Rig::empty();
    rig.sh("git init -q up/repo; touch up/repo/old");
    let root = rig.sandbox.project.join("up/repo");
    assert_eq!(rig.agree(&root, "the start"), ["?? old"]);
    for (script, line) in [
        ("mv up away; git init -q up/repo; touch up/repo/second", "?? second"),
        ("rm -rf up/repo; git init -q up/repo; touch up/repo/third", "?? third"),
        ("cd up/repo; rm -rf .git; git init -q; git add third", "A  third"),
    ] {
        rig.sh(script);
        assert_eq!(rig.agree(&root, script), [line]);
    }
    rig.assert_watched();
}

#[test]
fn a_folder_that_is_moved_in_brings_its_rule_files() {
    let rig = Rig::new();
    rig.step(
        "mkdir u; echo line > u/text; git add u; git commit -qm u; printf 'line\\r\\n' > u/text
              git update-index --cacheinfo 100644,$(git rev-parse :u/text),u/text",
    );
    rig.sh("cp -r u ../next; echo '* text' > ../next/.gitattributes; echo '.git*' > ../next/.gitignore");
    // With only `u` left to read, the rules for it are the last that were looked up.
    rig.step("touch u/text");
    assert!(rig.step("mv u ../last; mv ../next u").is_empty());
}

#[test]
fn a_write_through_a_hard_link_is_seen() {
    let rig = Rig::new();
    assert_eq!(rig.step("ln a second; echo more >> second"), [" M a", "?? second"]);
    rig.step("git commit -qam more; mv second ../outside");
    assert_eq!(rig.step("echo more >> ../outside"), [" M a"]);
}

#[test]
fn more_events_than_are_kept_lead_to_a_scan() {
    let rig = Rig::new();
    rig.step("echo '*.tmp' > .git/info/exclude");
    let mut name = rig.sandbox.write("0.tmp", "");
    for number in 1..52_000 {
        let next = rig.sandbox.project.join(format!("{number}.tmp"));
        fs::rename(std::mem::replace(&mut name, next.clone()), next).unwrap();
    }
    assert_eq!(rig.step("echo more >> dir/c"), [" M dir/c"]);
    rig.assert_watched();
}

#[test]
fn an_ignored_folder_is_watched_only_for_its_tracked_files() {
    let rig = Rig::new();
    rig.step("echo build > .git/info/exclude");
    let watches = || rig.warm.report()[0].watches;
    let before = watches();
    rig.step("mkdir -p build/one/deep build/two; touch build/one/kept build/two/other");
    assert_eq!(watches(), before);
    rig.step("git add -f build/one/kept; git commit -qm kept");
    assert_eq!(watches(), before + 2);
    assert_eq!(rig.step("echo more >> build/one/kept"), [" M build/one/kept"]);
    rig.step("git rm -qf --cached build/one/kept");
    assert_eq!(watches(), before);
}

#[test]
fn a_worktree_that_cannot_be_watched_is_scanned_and_says_why() {
    let rig = Rig::new();
    rig.sh("echo more >> a");
    let (project, cookies) = (&rig.sandbox.project, rig.sandbox.root.join("cookies"));
    for (cookies, home, why) in [
        (&cookies, project.clone(), "home folder"),
        (&cookies, project.join("dir"), "home folder"),
        (&project.join("a/cookies"), rig.sandbox.home.clone(), "no cookie file"),
    ] {
        let snapshots = Snapshots::warm(cookies, Some(&home), LIMITS, true);
        let snapshots = snapshots.with_environment(environment(&rig.sandbox, &[]));
        assert_eq!(lines(&snapshots.view(&rig.worktree(), far()).snapshot().unwrap()), [" M a"]);
        let [report] = &snapshots.report()[..] else { panic!("one worktree was asked about") };
        assert!(
            matches!(&report.mode, Mode::Scanned { reason } if reason.contains(why)),
            "{report:?}"
        );
        assert_eq!(report.watches, 0);
    }
}

#[test]
fn warm_worktrees_are_capped_and_evicted_when_idle() {
    let rig = Rig::empty();
    rig.sh("git init -q one; git init -q two; git init -q three");
    let at = |name| Worktree::discover(&rig.sandbox.project.join(name)).unwrap();
    let capped = daemon(&rig.sandbox, Limits { worktrees: 2, ..LIMITS }, true);
    ["one", "two", "one", "three"].iter().for_each(|name| capped.prewarm(&at(name)));
    assert!(capped.evict_idle().is_some_and(|next| next <= LIMITS.idle));
    let roots: Vec<_> = capped.report().into_iter().map(|warm| warm.root).collect();
    assert_eq!(roots, [at(&"one").root, at(&"three").root]);

    let impatient = daemon(&rig.sandbox, Limits { idle: Duration::ZERO, ..LIMITS }, true);
    impatient.prewarm(&at(&"one"));
    assert_eq!((impatient.evict_idle(), impatient.report()), (None, Vec::new()));
    assert_eq!(fs::read_dir(rig.sandbox.root.join("cookies")).unwrap().count(), 0);
}

#[test]
fn warming_goes_on_after_a_request_has_run_out_of_time() {
    let rig = Rig::new();
    let cold = daemon(&rig.sandbox, LIMITS, true);
    assert!(cold.view(&rig.worktree(), Instant::now()).snapshot().is_err());
    wait_until("the worktree is watched", || cold.report()[0].watches > 0);
    assert_eq!(cold.view(&rig.worktree(), far()).snapshot().unwrap(), rig.snapshot());
}
