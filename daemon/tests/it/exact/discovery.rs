//! Finding a worktree agrees with git.

use planpin_git::Snapshots;
use planpin_git::Worktree;

use super::rig::{Rig, environment, far, lines};

#[test]
fn the_worktree_is_the_one_that_git_finds() {
    let rig = Rig::new();
    rig.sh("git worktree add -q ../linked; git clone -q --bare . bare.git; git -C bare.git worktree add -q w
            git clone -q . ../library; git submodule -q add ../library sub
            git init -q --separate-git-dir ../apart.git apart
            mkdir -p hollow/.git junk linking ../elsewhere; echo junk > junk/.git; ln -s ../../library/.git linking/.git
            git init -q moved; git -C moved config core.worktree ../../../elsewhere
            git init -q flagged; git -C flagged config core.bare true");
    let git = environment(&rig.sandbox, &[]);
    let with_worktree = [
        ".",
        "dir/deep",
        "../linked/dir",
        "bare.git/w",
        "sub/dir",
        "apart",
        "hollow",
        "linking",
        "moved",
    ];
    let without = [".git", ".git/refs", "bare.git", "bare.git/objects", "junk", "flagged"];
    for name in with_worktree.iter().chain(&without) {
        let folder = rig.sandbox.project.join(name).canonicalize().unwrap();
        let found = Worktree::discover(&folder);
        assert_eq!(found, Worktree::discover_through_git(&folder, &git), "{name}");
        assert_eq!(found.is_some(), with_worktree.contains(name), "{name}");
    }
    rig.sh("echo new > ../elsewhere/n; echo new > bare.git/w/n");
    for name in ["moved", "bare.git/w"] {
        assert_eq!(rig.agree(&rig.sandbox.project.join(name), name), ["?? n"]);
    }
    let main = |name| Worktree::discover(&rig.sandbox.root.join(name)).unwrap().main_checkout();
    assert_eq!(main("linked"), Some(rig.sandbox.project.clone()));
    assert_eq!([main("project"), main("project/bare.git/w")], [None, None]);
}

#[test]
fn a_one_shot_honours_the_variables_that_redirect_git() {
    let rig = Rig::new();
    rig.sh("mv .git ../store; echo more >> a");
    let redirected =
        environment(&rig.sandbox, &[("GIT_DIR", "../../store"), ("GIT_WORK_TREE", "..")]);
    let worktree =
        Worktree::discover_through_git(&rig.sandbox.project.join("dir"), &redirected).unwrap();
    assert_eq!(worktree.root, rig.sandbox.project);
    let one_shot = Snapshots::one_shot().with_environment(redirected);
    assert_eq!(lines(&one_shot.view(&worktree, far()).snapshot().unwrap()), [" M a"]);
}
