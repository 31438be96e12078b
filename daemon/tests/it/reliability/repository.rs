//! The repository is read-only, and git never meets a lock of ours.

use std::fs;

use planpin_base::files::Stamp;

use super::{every_event, project, start, tree};
use crate::agent::PLAN;

#[test]
fn no_event_writes_to_the_repository() {
    let sandbox = project();
    // A plain `git status` would now rewrite the index, to refresh this file's times.
    sandbox.write("PLAN.md", PLAN);
    sandbox.write("README.md", "# Changed\n");
    // A folder's stamp also shows a file that was made and removed again.
    let state = || {
        let files = tree(&sandbox.project);
        let paths = files.keys().chain([&sandbox.project]);
        let stamps: Vec<_> = paths.map(|path| Stamp::at(path)).collect();
        (files, stamps)
    };
    let before = state();
    start(&sandbox);
    for session in [sandbox.session("warm"), sandbox.session("cold").with("PLANPIN_NO_DAEMON", "1")]
    {
        every_event(&session, |event| assert!(state() == before, "{event} changed it"));
    }
    sandbox.planpin(&["stop"]);
    assert!(state() == before);
}

#[test]
fn hooks_looping_beside_add_and_commit_never_make_them_fail() {
    let sandbox = project();
    sandbox.planpin(&["use", "PLAN.md"]);
    start(&sandbox);
    let sessions =
        [sandbox.session("warm"), sandbox.session("cold").with("PLANPIN_NO_DAEMON", "1")];
    std::thread::scope(|scope| {
        let loops = sessions.each_ref().map(|session| {
            scope.spawn(move || (0..15).all(|_| session.start("clear").contains("the empty year")))
        });
        for round in (0..).take_while(|_| !loops.iter().all(|it| it.is_finished())) {
            fs::write(sandbox.project.join("count.txt"), format!("{round}")).unwrap();
            sandbox.commit("Count");
        }
        assert!(loops.into_iter().all(|it| it.join().unwrap()));
    });
    sandbox.commit("The last one");
    assert!(sessions.iter().all(|session| session.start("clear").contains("The last one")));
}
