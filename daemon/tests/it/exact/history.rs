//! Branches, commits, operations in progress, and the work done since a file changed.

use planpin_base::snapshot::{Divergence, FileState, Head, Known};

use super::rig::Rig;

/// Commits everything, dated this many seconds after a moment in 2020.
fn commit_at(seconds: u32) -> String {
    let date = 1_600_000_000 + seconds;
    format!(
        "git add -A; GIT_COMMITTER_DATE='{date} +0000' git commit -q --allow-empty -m at-{seconds}\n"
    )
}

#[test]
fn head_is_unborn_on_a_branch_or_detached() {
    let rig = Rig::empty();
    rig.sh("git init -qb main");
    assert_eq!(rig.snapshot().head, Known::Value(Head::Unborn { name: "main".into() }));
    assert_eq!(rig.snapshot().commits, Known::Value(Vec::new()));
    rig.sh("git commit -q --allow-empty -m first");
    assert_eq!(rig.snapshot().head, Known::Value(Head::Branch { name: "main".into() }));
    let id = rig.sh("git switch -q --detach; git rev-parse --short HEAD").trim().into();
    assert_eq!(rig.snapshot().head, Known::Value(Head::Detached { id }));
    assert_eq!(rig.worktree().branch(), None);
}

#[test]
fn commits_are_those_that_git_log_lists() {
    let rig = Rig::new();
    let commit = "git commit -q --allow-empty -m";
    for script in [
        format!(
            "git switch -qc side; {commit} s1; {commit} 'two\nlines\n\nbody'; git switch -q main"
        ),
        format!("{commit} m1; {} git merge -q side", commit_at(0)),
        format!("git -c i18n.commitEncoding=latin1 {} \"$(printf 'caf\\351')\"", &commit[4..]),
        "git replace --graft HEAD~ side~".into(),
    ] {
        rig.sh(&script);
        let snapshot = rig.snapshot();
        let commits = snapshot.commits.known().unwrap().iter();
        let listed: String =
            commits.map(|c| format!("{} {} {}\n", c.id, c.at.as_second(), c.subject)).collect();
        assert_eq!(listed, rig.sh("git log -5 --format='%h %ct %s'"), "{script}");
    }
}

#[test]
fn ahead_and_behind_follow_both_branches() {
    let rig = Rig::new();
    let commit = "git commit -q --allow-empty -m";
    rig.sh("git clone -q . ../far; git remote add origin ../far; git fetch -q");
    assert_eq!(rig.snapshot().upstream, None);
    let counted = |ahead, behind| Divergence::Counted { ahead, behind };
    for (script, expected) in [
        ("git branch -qu origin/main".into(), counted(0, 0)),
        (format!("{commit} one; {commit} two"), counted(2, 0)),
        (format!("(cd ../far; {commit} theirs); git fetch -q"), counted(2, 1)),
        (format!("{commit} three"), counted(3, 1)),
        ("git merge -q origin/main".into(), counted(4, 0)),
        ("git update-ref -d refs/remotes/origin/main".into(), Divergence::Gone),
    ] {
        rig.sh(&script);
        let upstream = rig.snapshot().upstream.clone().unwrap();
        assert_eq!((upstream.name.as_str(), upstream.divergence), ("origin/main", expected));
    }
}

#[test]
fn an_operation_in_progress_is_named_until_it_ends() {
    let rig = Rig::new();
    rig.sh("git switch -qc feat; echo f > f; git add f; git commit -qm f; echo feat > a; git commit -qam feat
            git switch -q main; echo main > a; git commit -qam main; git switch -q feat");
    for (start, name, end) in [
        ("git rebase main", "rebase of feat (step 2 of 2)", "git rebase --abort"),
        ("git rebase --apply main", "rebase of feat (step 2 of 2)", "git rebase --abort"),
        ("git merge main", "merge", "git merge --abort"),
        ("git cherry-pick main", "cherry-pick", "git cherry-pick --abort"),
        ("git revert main", "revert", "git revert --abort"),
        ("git format-patch -1 --stdout main | git am", "am", "git am --abort"),
        ("git bisect start", "bisect", "git bisect reset"),
    ] {
        rig.try_sh(start);
        assert_eq!(rig.snapshot().operation.as_deref(), Some(name));
        rig.sh(end);
        assert_eq!(rig.snapshot().operation, None);
    }
}

#[test]
fn a_checkout_does_not_make_a_committed_file_look_new() {
    let rig = Rig::empty();
    rig.sh(&format!("git init -qb main; echo plan > plan; {}{}", commit_at(0), commit_at(10)));
    let plan = rig.sandbox.project.join("plan");
    rig.sh(&format!(
        "git switch -qc side; {} git switch -q main; {}",
        commit_at(20),
        commit_at(30)
    ));
    rig.sh("git merge -q side; mkdir -p u/v; touch plan u/1 u/v/2 u/3.log; echo '*.log' > .git/info/exclude");
    assert_eq!(rig.work_since(&plan).files, 0);
    rig.sh("git add u");
    let work = rig.work_since(&plan);
    assert_eq!((work.state, work.changed_at.as_second()), (FileState::Committed, 1_600_000_000));
    assert_eq!((work.commits, work.files, work.capped), (4, 2, false));
    rig.sh(&commit_at(40));
    assert_eq!((rig.work_since(&plan).commits, rig.work_since(&plan).files), (5, 0));
}

#[test]
fn a_rebase_keeps_a_files_age_and_an_amendment_renews_it() {
    let rig = Rig::new();
    let at = |seconds: u32| {
        let date = format!("'{} +0000'", 1_600_000_000 + seconds);
        format!("export GIT_AUTHOR_DATE={date} GIT_COMMITTER_DATE={date}")
    };
    let plan = rig.worktree().root.join("PLAN.md");
    let changed_after = |seconds, script: &str| {
        rig.sh(&format!("{}; {script}", at(seconds)));
        rig.work_since(&plan).changed_at.as_second() - 1_600_000_000
    };
    assert_eq!(
        changed_after(10, "git switch -qc feat; echo a > PLAN.md; git add .; git commit -qm plan"),
        10
    );
    assert_eq!(changed_after(20, "echo b > PLAN.md; git commit -qa --amend --no-edit"), 20);
    assert_eq!(changed_after(30, "echo w > work; git add .; git commit -qm work"), 20);
    let rebase = "git switch -q main; git commit -q --allow-empty -m m; git rebase -q main feat";
    assert_eq!(changed_after(40, rebase), 10);
    assert_eq!(changed_after(50, "git commit -q --allow-empty -m more"), 10);
}

#[test]
fn a_secret_in_a_subject_is_in_no_snapshot() {
    let rig = Rig::new();
    rig.sh("git commit -q --allow-empty -m 'Use DB_PASSWORD=opensesame'");
    assert_eq!(rig.snapshot().commits.known().unwrap()[0].subject, "Use DB_PASSWORD=[redacted]");
}

#[test]
fn work_after_an_uncommitted_file_is_counted_from_its_mtime() {
    let rig = Rig::empty();
    rig.sh(&format!(
        "git init -qb main; echo old > tracked; {}{}{}",
        commit_at(0),
        commit_at(10),
        commit_at(20)
    ));
    rig.sh("echo ignored > .git/info/exclude; echo new > tracked; echo new > later; git add later
            touch -d @1600000005 tracked untracked ignored ../outside");
    for (name, state) in [
        ("project/tracked", FileState::Modified),
        ("project/untracked", FileState::Untracked),
        ("project/ignored", FileState::Ignored),
        ("outside", FileState::Untracked),
    ] {
        let work = rig.work_since(&rig.sandbox.root.join(name));
        assert_eq!((work.state, work.changed_at.as_second()), (state, 1_600_000_005));
        assert_eq!((work.commits, work.files), (2, 1));
    }
}

#[test]
fn counting_stops_at_a_limit_and_at_the_edge_of_a_shallow_clone() {
    let rig = Rig::empty();
    rig.sh(&format!(
        "git init -qb main ../far; cd ../far; echo plan > plan; {}",
        [0, 10, 20].map(commit_at).concat()
    ));
    rig.step("git clone -q --depth 2 file://$PWD/../far .");
    let plan = rig.sandbox.project.join("plan");
    assert_eq!((rig.work_since(&plan).commits, rig.work_since(&plan).capped), (1, true));
    rig.step("git fetch -q --unshallow");
    assert_eq!((rig.work_since(&plan).commits, rig.work_since(&plan).capped), (2, false));
    (0..600).for_each(|n| _ = rig.sandbox.write(format!("file{n}"), ""));
    rig.sh("git add .");
    assert_eq!((rig.work_since(&plan).files, rig.work_since(&plan).capped), (500, true));
    let changes = rig.snapshot().changes.known().unwrap().clone();
    assert_eq!((changes.total, changes.lines.len()), (600, 20));
}

#[test]
fn the_fingerprint_follows_content_and_not_ignored_files() {
    let rig = Rig::new();
    rig.step("echo '*.log' > .git/info/exclude; git clone -q . ../library; git submodule -q add ../library sub");
    for (script, changes) in [
        ("echo 1 >> a", true),
        ("echo 2 >> a", true),
        ("mkdir -p u/v; echo 1 >> u/v/n", true),
        ("echo 2 >> u/v/n", true),
        ("echo 1 >> sub/a", true),
        ("echo 2 >> sub/a", true),
        ("echo 1 > u/x.log; touch b", false),
        ("git add -A", false),
        ("git commit -qm second", true),
    ] {
        let before = rig.view().fingerprint();
        rig.step(script);
        assert_eq!(rig.view().fingerprint() != before, changes, "{script}");
    }
}
