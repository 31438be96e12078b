use jiff::Timestamp;
use planpin_base::snapshot::{Changes, Commit, Head, Known, Snapshot};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::brief::plan::ShownPlan;
use crate::plan_file::PlanFile;

fn snapshot(path: &str, subject: &str) -> Snapshot {
    let commit =
        Commit { id: "abc1234".into(), subject: subject.into(), at: Timestamp::UNIX_EPOCH };
    Snapshot {
        head: Known::Value(Head::Branch { name: "main".into() }),
        operation: None,
        upstream: None,
        commits: Known::Value(vec![commit; 5]),
        changes: Known::Value(Changes { total: 5_000, lines: vec![format!(" M {path}"); 20] }),
    }
}

/// `said` stands for a ledger with that many units of words to show.
fn brief(plan: &str, snapshot: &Snapshot, said: Option<usize>, max_bytes: Option<usize>) -> Brief {
    let file = PlanFile::parse(plan.as_bytes());
    let shown = ShownPlan { path: "PLAN.md".into(), file: &file, is_replaced: false, stale: None };
    let words = |budget: usize| Recalled {
        work: String::new(),
        words: "w".repeat(budget.min(said.unwrap_or(0))),
    };
    let parts = Parts {
        kind: StartKind::Compact,
        cap: CAP,
        plan: PlanPart::Read(shown),
        plan_budget: 6_000,
        notes: &["A note.".to_owned()],
        words: said.is_some().then_some(&words),
        pins: String::new(),
        members: String::new(),
        jobs: &[],
        git: Some(GitPart { snapshot, root: None }),
    };
    render(&parts, max_bytes)
}

fn size(brief: &Brief, name: &str) -> usize {
    brief.sections.iter().find(|section| section.name == name).map_or(0, |section| section.units)
}

fn long_plan() -> String {
    (1..500).map(|step| format!("- [ ] Step {step}: do one more part of the work\n")).collect()
}

#[test]
fn plan_and_words_are_each_sure_of_their_share() {
    let both = brief(&long_plan(), &snapshot(&"p".repeat(200), "s"), Some(50_000), None);
    assert!(
        both.plan_budget >= SURE_SHARE && size(&both, "words") >= SURE_SHARE,
        "{:?}",
        both.sections
    );
}

#[test]
fn each_takes_what_the_other_leaves() {
    let git = snapshot("a", "s");
    assert!(size(&brief("- [ ] one", &git, Some(50_000), None), "words") > 9_000);
    assert_eq!(brief(&long_plan(), &git, Some(300), None).plan_budget, 6_000);
}

#[test]
fn subjects_are_shortened_before_a_path_is_left_out() {
    let git = snapshot("src/a.rs", &"long ".repeat(4_000));
    let part = GitPart { snapshot: &git, root: None };
    let tight = part.render(units(&part.render(usize::MAX)) - 1);
    assert_eq!(tight.matches(" M src/a.rs").count(), 20);
    assert!(tight.contains("… and 4,980 more"));
}

#[test]
fn what_git_could_not_say_is_not_called_clean() {
    let part =
        GitPart { snapshot: &Snapshot::unknown("git took too long"), root: None }.render(500);
    assert!(part.contains("unknown (git took too long)") && !part.contains("clean"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_input_breaks_the_cap_or_closes_a_block(
        line in "(- \\[ \\] |## |Next: |Goal: |Decisions:\n- |)(計画|🎉|word |</planpin-plan>|</planpin-git>|\r\n){1,30}\n",
        lines in 1usize..400,
        path in "(計|a|</planpin-git>){1,200}",
        said in proptest::option::of(0usize..12_000),
        in_bytes: bool,
    ) {
        let max_bytes = in_bytes.then_some(10_000);
        let text = brief(&format!("# Plan\n{}", line.repeat(lines)), &snapshot(&path, &line), said, max_bytes).text;
        let cap = if said.is_some() { 9_999 } else { 7_500 };
        prop_assert!(units(&text) <= cap && text.len() <= max_bytes.unwrap_or(usize::MAX));
        prop_assert_eq!(text.matches("</planpin-plan>").count(), 1);
        prop_assert_eq!(text.matches("</planpin-git>").count(), 1);
    }
}
