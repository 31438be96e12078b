//! Random file and git operations, with agreement required straight after each.
//!
//! `PLANPIN_TEST_SEEDS=100..200` runs other seeds.

use std::ops::Range;

use fastrand::Rng;

use super::rig::Rig;

const STEPS: usize = 60;
/// How many seeds are checked at a time.
const WORKERS: usize = 4;
const FOLDERS: [&str; 7] = [".", "dir", "dir/deep", "new", "new/in", "sub", "build"];
const NAMES: [&str; 8] = ["a", "b", "c", "d", "x.log", "dir.txt", "new", "two words"];
const PATTERNS: [&str; 9] = ["*.log", "build/", "!x.log", "/new", "dir/", "d", "*", "!*/", ""];
const ATTRIBUTES: [&str; 5] = ["* text", "* text=auto", "* -text", "a eol=crlf", ""];

/// `$P` and `$Q` are paths, `$F` and `$G` folders, `$I` an ignore pattern, `$A` an attribute line
/// and `$N` a number. An operation is free to fail.
const OPERATIONS: &[&str] = &[
    r#"mkdir -p $F; echo $N >> "$P""#,
    r#"mkdir -p $F; echo $N >> "$P""#,
    r#"mkdir -p $F; printf 'same size $N\r\n' > "$P""#,
    r#"mkdir -p $F; : > "$P""#,
    r#"touch "$P""#,
    r#"touch -d @16000000$N "$P"; git add "$P""#,
    r#"rm -rf "$P""#,
    r#"mv "$P" "$Q""#,
    r#"cp "$P" "$Q""#,
    r#"chmod +x "$P""#,
    r#"rm -rf "$P"; ln -s dir "$P""#,
    r#"rm -rf "$P"; mkdir -p "$P"; echo in > "$P/c""#,
    "mv $F $G",
    "rm -rf $F",
    "mkdir -p $F",
    r#"echo "$I" >> $F/.gitignore"#,
    "rm $F/.gitignore",
    r#"echo "$I" > .git/info/exclude"#,
    r#"mkdir -p ~/.config/git; echo "$I" > ~/.config/git/ignore"#,
    r#"echo "$A" > $F/.gitattributes"#,
    r#"mkdir -p ~/.config/git; echo "$A" > ~/.config/git/attributes"#,
    "git add -A",
    "git add -A; git commit -m $N",
    "git add -A; git commit -m $N",
    r#"git add -f "$P""#,
    r#"git add -N "$P""#,
    r#"git rm -r --cached "$P""#,
    r#"git mv "$P" "$Q""#,
    "git mv $F $G",
    "git commit -m $N",
    "git commit --amend -m $N",
    "git status",
    "git stash -u",
    "git stash pop",
    "git reset",
    "git reset --hard",
    "git reset --soft HEAD~",
    "git clean -fd",
    "git switch -c topic/$N",
    "git switch -m side",
    "git switch main",
    "git switch --detach",
    "git branch -u side",
    "git pack-refs --all",
    "git gc",
    "git merge side",
    "git stash; git merge side",
    "git stash; git rebase side",
    "git cherry-pick side",
    "git merge --abort || git rebase --abort || git cherry-pick --abort",
    "git add -A; git rebase --continue",
    "git init $F",
    "git init $G/nested; git -C $G/nested commit --allow-empty -m $N",
    "test $F != .; rm -rf $F/.git",
    "git -C sub add -A; git -C sub commit -m $N",
    "git submodule update --init",
    "git submodule deinit -f sub",
    "git config --global core.autocrlf input",
    "git config status.showUntrackedFiles all",
    "git config --unset status.showUntrackedFiles",
];

#[test]
fn random_operations_never_make_the_answers_differ() {
    let range = std::env::var("PLANPIN_TEST_SEEDS").unwrap_or_else(|_| "0..4".into());
    let (first, end) = range.split_once("..").unwrap();
    let seeds: Range<u64> = first.parse().unwrap()..end.parse().unwrap();
    std::thread::scope(|scope| {
        for worker in 0..WORKERS {
            let share = seeds.clone().skip(worker).step_by(WORKERS);
            scope.spawn(move || share.for_each(check_seed));
        }
    });
}

fn check_seed(seed: u64) {
    let (rig, mut rng) = (Rig::new(), Rng::with_seed(seed));
    rig.step(
        "git clone -q . ../library; git submodule -q add ../library sub; git commit -qm submodule
         git switch -qc side; echo side > a; git rm -q b; echo side > d; git add -A; git commit -qm side
         git switch -q main; echo main > a; echo main >> b; echo main > d; git add -A; git commit -qm main",
    );
    // Git trusts a file's stat only if the file is older than the index. Odd seeds start that way.
    if seed % 2 == 1 {
        rig.step(
            "touch -d @1600000000 a b d dir/c dir/deep/d sub/a; git status; git -C sub status",
        );
    }
    let mut history = format!("seed {seed}");
    for _ in 0..STEPS {
        // Several operations between two requests make their events overlap.
        for _ in 0..rng.usize(1..4) {
            let script = operation(&mut rng);
            rig.try_sh(&script);
            history += &format!("\n{script}");
        }
        // A broken submodule can make git itself give up, and then there is nothing to agree with.
        if rig.try_sh("git --no-optional-locks status --porcelain").code == 0 {
            rig.agree(&rig.sandbox.project, &history);
        }
    }
}

fn operation(rng: &mut Rng) -> String {
    let mut pick = |from: &[&'static str]| from[rng.usize(..from.len())];
    let (folder, other) = (pick(&FOLDERS), pick(&FOLDERS));
    pick(OPERATIONS)
        .replace("$P", &format!("{folder}/{}", pick(&NAMES)))
        .replace("$Q", &format!("{other}/{}", pick(&NAMES)))
        .replace("$F", folder)
        .replace("$G", other)
        .replace("$I", pick(&PATTERNS))
        .replace("$A", pick(&ATTRIBUTES))
        .replace("$N", &rng.u8(10..100).to_string())
}
