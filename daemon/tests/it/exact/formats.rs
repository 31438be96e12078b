//! Repository formats and states, among them each one where gix's own status differs from git's.

use super::rig::Rig;

/// Everyday work, to run in each format.
fn work_in(rig: &Rig) {
    assert_eq!(rig.step("echo more >> a; echo new > n"), [" M a", "?? n"]);
    assert_eq!(rig.step("git add -A; git mv b moved"), ["M  a", "R  b -> moved", "A  n"]);
    assert!(
        rig.step("git commit -qm second; git switch -qc topic/x; git branch -qu main").is_empty()
    );
    rig.step("echo more >> dir/c; git commit -qam third; git pack-refs --all");
    assert_eq!(rig.step("git reset -q --soft HEAD~"), ["M  dir/c"]);
    assert_eq!(rig.worktree().branch().as_deref(), Some("topic/x"));
    rig.assert_watched();
}

#[test]
fn every_storage_format_is_followed() {
    work_in(&Rig::init("--object-format=sha256"));
    for setup in [
        "git update-index --split-index",
        "git update-index --index-version 4",
        "git config core.untrackedCache true; git status",
        "git config index.skipHash true",
        "git config color.ui always; git config status.branch true; git config status.short true",
    ] {
        let rig = Rig::new();
        rig.step(setup);
        work_in(&rig);
    }
}

#[test]
fn a_reftable_is_followed() {
    let version = Rig::empty().try_sh("git --version").out;
    let numbers = version.split([' ', '.', '\n']).filter_map(|part| part.parse().ok());
    if numbers.collect::<Vec<u32>>() < vec![2, 45] {
        // The harness hides what `eprintln!` writes in a test that passes.
        let notice = format!("SKIPPED: a reftable needs git 2.45, and this is {version}");
        return std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    work_in(&Rig::init("--ref-format=reftable"));
}

#[test]
fn sparse_checkouts_report_a_skipped_file_that_is_present() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let rig = Rig::new();
        assert!(rig.step(&format!("git sparse-checkout set --cone {index} other")).is_empty());
        assert_eq!(rig.step("echo more >> a; git add a"), ["M  a"]);
        assert_eq!(rig.step("mkdir dir; echo edited > dir/c"), ["M  a", " M dir/c"]);
        rig.step("git add --sparse dir/c; git commit -qm second; git sparse-checkout reapply");
        assert_eq!(rig.step("git reset -q --soft HEAD~"), ["M  a", "M  dir/c"]);
        rig.step("git sparse-checkout disable");
    }
}

#[test]
fn odd_states_read_as_git_prints_them() {
    let cases: &[(&str, &[&str])] = &[
        (": > e; git add e; git commit -qm e; git mv e f", &["R  e -> f"]),
        ("git mv a z; echo more >> z; git add z", &["R  a -> z"]),
        ("git config status.renames false; git mv a z", &["D  a", "A  z"]),
        (
            "git config diff.renames copies; cp a z; echo more >> a; git add -A",
            &["M  a", "C  a -> z"],
        ),
        ("git add -A; echo new > n; git add -N n", &[" A n"]),
        ("mv a z; git add -N z", &[" R a -> z"]),
        ("rm b; mkdir b; echo in > b/in", &[" D b"]),
        ("rm b; git init -q b; git -C b commit -q --allow-empty -m in", &[" T b"]),
        ("mv dir real; ln -s real dir", &[" D dir/c", " D dir/deep/d", "?? dir", "?? real/"]),
        ("git init -q u/r", &["?? u/"]),
        ("mkdir -p u/empty; mkfifo u/pipe", &[]),
        ("rm b; mkfifo b", &[" M b"]),
        ("rm b; ln -s a b; chmod +x a", &[" M a", " T b"]),
        ("git config core.fileMode false; chmod +x a", &[]),
        ("git update-index --assume-unchanged a; git update-index --skip-worktree b; rm a b", &[]),
        ("git rm -q --cached a", &["D  a", "?? a"]),
        (
            "echo dir > .gitignore; echo more >> dir/c; echo new > dir/n",
            &[" M dir/c", "?? .gitignore"],
        ),
        ("git config status.showUntrackedFiles no; echo new > n", &[]),
        ("git config status.showUntrackedFiles all; mkdir u; echo new > u/n", &["?? u/n"]),
        ("git config core.ignoreCase true; echo N > .git/info/exclude; echo new > n", &[]),
        ("git config core.autocrlf true; rm a; git checkout -q a; touch a", &[]),
        (
            "echo 'i ident' > .git/info/attributes; echo '$Id$' > i; git add i; rm i; git checkout i; touch i",
            &["A  i"],
        ),
        (
            "echo 'w working-tree-encoding=UTF-16LE' > .git/info/attributes; printf 'w\\0' > w; git add w",
            &["A  w"],
        ),
        ("echo more >> a; : > .git/index.lock", &[" M a"]),
        (
            "rm .git/index",
            &["D  a", "D  b", "D  dir/c", "D  dir/deep/d", "?? a", "?? b", "?? dir/"],
        ),
        ("git switch -q --orphan fresh; echo new > n; git add n", &["A  n"]),
        (
            r#"touch "$(printf 'caf\351')" 'é' 'q"t' "$(printf 'l\nb')""#,
            &[r#"?? "caf\351""#, r#"?? "l\nb""#, r#"?? "q\"t""#, r#"?? "\303\251""#],
        ),
        ("git config core.quotePath false; touch é; git mv a 'a b'", &[r#"R  a -> "a b""#, "?? é"]),
    ];
    for (script, expected) in cases {
        assert_eq!(Rig::new().step(script), *expected, "{script}");
    }
}

#[test]
fn a_name_that_is_not_text_stays_escaped_without_quote_path() {
    let rig = Rig::new();
    rig.sh(r#"git config core.quotePath false; touch "$(printf 'caf\351')""#);
    assert_eq!(super::rig::lines(&rig.view().snapshot().unwrap()), [r#"?? "caf\351""#]);
}

#[test]
fn all_seven_conflicts_have_their_letters() {
    let rig = Rig::new();
    let stages = [
        ("p", "1"),
        ("q", "2"),
        ("r", "1 2"),
        ("s", "3"),
        ("t", "1 3"),
        ("u", "2 3"),
        ("v", "1 2 3"),
    ];
    for (name, stages) in stages {
        rig.sh(&format!(
            "for n in {stages}; do printf '100644 %s %s\\t{name}\\n' $(git rev-parse :a) $n; done |
             git update-index --index-info; echo text > {name}"
        ));
    }
    assert_eq!(rig.step(":"), ["DD p", "AU q", "UD r", "UA s", "DU t", "AA u", "UU v"]);
}

#[test]
fn submodules_are_followed_as_their_settings_say() {
    let rig = Rig::new();
    rig.step("git clone -q . ../library; git submodule -q add ../library sub; git commit -qm sub");
    let changes = ["echo new > sub/dir/n", "echo more >> sub/a", "git -C sub commit -qam more"];
    for (level, reported) in [("none", 3), ("untracked", 2), ("dirty", 1), ("all", 0)] {
        rig.step("git submodule -q update; git -C sub clean -qfd");
        rig.step(&format!(
            "git config -f .gitmodules submodule.sub.ignore {level}; git commit -qam level"
        ));
        let seen = changes.iter().filter(|change| rig.step(change) == [" M sub"]).count();
        assert_eq!(seen, reported, "{level}");
    }
    assert_eq!(rig.step("git config submodule.sub.ignore none"), [" M sub"]);
    assert!(rig.step("git submodule -q deinit -f sub").is_empty());
    rig.step("git submodule -q update --init; git config submodule.sub.ignore none");
    assert_eq!(rig.step("rm -rf sub"), [" D sub"]);
    rig.assert_watched();
}

#[test]
fn linked_worktrees_follow_the_shared_folder_and_their_own() {
    let rig = Rig::new();
    assert_eq!(rig.step("git worktree add -q inner"), ["?? inner/"]);
    let inner = rig.sandbox.project.join("inner");
    for script in [
        ":",
        "echo more >> inner/a; git -C inner add a; echo new > inner/n",
        "echo n > .git/info/exclude",
        "git -C inner commit -qm second; git -C inner branch -qu main",
        "git commit -q --allow-empty -m third",
    ] {
        rig.step(script);
        rig.agree(&inner, script);
    }
    rig.assert_watched();
}
