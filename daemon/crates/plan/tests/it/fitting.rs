//! What survives when a plan is fitted into a budget.

use planpin_base::text::{prefix, units};

use super::{EXPORT, filler, parse};

/// About 3,000 lines: 1,400 finished steps, 1,400 open ones, and eight decisions at the end.
fn long_plan() -> String {
    let mut text = String::from("# Ledger move\n\nGoal: move every ledger to the new store.\n");
    for phase in 0..70 {
        text += &format!("\n## Phase {phase}: batch\n\n");
        let mark = if phase < 35 { 'x' } else { ' ' };
        text.extend((0..40).map(|step| format!("- [{mark}] Move ledger {phase}/{step}.\n")));
    }
    text += "\n## Decisions\n\n";
    text.extend((0..8).map(|n| format!("- Keep index {n}, because report {n} reads it.\n")));
    text
}

#[test]
fn a_plan_within_the_budget_goes_in_whole() {
    let fitted = parse(EXPORT).fit(units(EXPORT.trim_end()));
    assert_eq!((&fitted.text[..], fitted.whole), (EXPORT.trim_end(), true));
}

#[test]
fn a_late_next_step_is_repeated_in_front_of_a_whole_plan() {
    let text = format!("Goal: tidy up.\n\n{}Next: sweep.", filler(60));
    assert_eq!(
        parse(&text).fit(6_000).text,
        format!("Goal (line 1): tidy up.\nNext (line 123): sweep.\n\n{text}")
    );
}

#[test]
fn a_long_plan_keeps_its_next_step_and_all_its_decisions_at_every_budget() {
    let plan = parse(&long_plan());
    for budget in [1_000, 3_000, 6_000, 9_000] {
        let text = plan.fit(budget).text;
        assert!(units(&text) <= budget);
        assert!(prefix(&text, 1_500).contains("move every ledger"), "{text}");
        assert!(
            prefix(&text, 1_500).contains("First open step (line 1512): Move ledger 35/0."),
            "{text}"
        );
        for n in 0..8 {
            assert!(
                text.contains(&format!("Keep index {n}, because report {n} reads it.")),
                "{text}"
            );
        }
    }
}

#[test]
fn eight_long_decisions_at_the_end_survive_in_each_spelling() {
    let steps = long_plan().split("## Decisions").next().unwrap().to_owned();
    let why = "the reports depend on it and ".repeat(30);
    for (opening, entry) in [
        ("Decisions:\n", "- {point}, because {why}\n"),
        ("DECISIONS ：\n", "1.\t{point}: {why}\n"),
        ("**Key decisions**\n\n", "* **{point}**\n  - Reason: {why}\n"),
        ("## Decisions made\n| # | What | Why |\n|-|-|-|\n", "| 1 | {point} | {why} |\n"),
        ("## Decision log\n", "### {point}\n\n{why}\n\n"),
        ("## Decision log\n", "### A\nDate: May\nDecision: {point}. {why}\n\n"),
        ("## Decisions\n\n", "{point}, because {why}\n\n"),
        ("", "Decision: {point}. Rationale: {why}\n"),
    ] {
        let point = |n: usize| format!("Keep index {n}");
        let entries = (0..8).map(|n| entry.replace("{point}", &point(n)).replace("{why}", &why));
        let text =
            parse(&format!("{steps}{opening}{}", String::from_iter(entries))).fit(6_000).text;
        assert!((0..8).all(|n| text.contains(&point(n))), "{entry}: {text}");
        assert!(text.contains("First open step (line 1512): Move ledger 35/0."), "{entry}: {text}");
    }
}

#[test]
fn spare_room_goes_to_likely_decisions_before_other_text() {
    let done = "- [x] An old piece of work\n".repeat(200);
    let text = format!(
        "- [ ] a\n## Progress\n{done}## Detail\n{}Reuse the existing pool for every report.\n",
        filler(200)
    );
    let text = parse(&text).fit(2_000).text;
    assert!(text.contains("Reuse the existing pool") && !text.contains("old piece"), "{text}");
}

#[test]
fn a_ruling_made_in_passing_outlasts_distant_steps_wherever_it_stands() {
    for (passage, ruling) in [
        ("- [ ] Move the last ledger. {}", "Do not rename its columns."),
        ("| Part | Choice |\n|-|-|\n| Store | {} |", "Files instead of a database"),
        ("## Notas\n- {}", "Se usa la cola en lugar de un servicio nuevo"),
        ("## 备注\n- {}", "这次迁移不引入任何新的依赖"),
    ] {
        let passage = passage.replace("{}", ruling);
        let text = long_plan().replace("## Phase 60:", &format!("{passage}\n\n## Phase 60:"));
        let text = parse(&text).fit(3_000).text;
        assert_eq!(text.matches(ruling).count(), 1, "{passage}: {text}");
        assert!(text.contains("Move ledger 35/5."), "{passage}: {text}");
    }
}

#[test]
fn the_current_step_comes_with_its_detail() {
    let filler = filler(200);
    let text = format!(
        "## Phase 1 ✅\n{filler}## Phase 2\nUse the replica.\n- [ ] Copy\n  - in batches\n"
    );
    let text = parse(&text).fit(2_000).text;
    assert!(text.contains("## Phase 2\nUse the replica.\n"), "{text}");
    assert!(text.contains("  - in batches\n"), "{text}");
}

#[test]
fn an_unknown_shape_is_shown_as_text() {
    for text in [filler(400), "word ".repeat(9_000), format!("```\n{}```", filler(400))] {
        let fitted = parse(&text).fit(3_000).text;
        assert!(fitted.contains(&text[4..40]) && units(&fitted) > 2_700, "{fitted}");
    }
}

#[test]
fn a_long_finished_plan_offers_no_next_step() {
    let text =
        parse(&(long_plan().replace("[ ]", "[x]") + "\nNext: move ledger 69/39")).fit(3_000).text;
    assert!(!text.contains("Next (line") && !text.contains("step (line"), "{text}");
}

#[test]
fn a_subagent_gets_the_goal_and_decisions_only() {
    let text = parse(EXPORT).for_subagent(1_500);
    assert!(text.contains("archive invoices") && text.contains("must not lose rows"), "{text}");
    assert!(!text.contains("Schedule") && !text.contains("batch query"), "{text}");
    assert_eq!(parse("# T\n- [ ] a").for_subagent(1_500), "");
}

#[test]
fn a_cut_plan_keeps_its_order_and_names_the_lines_that_it_leaves_out() {
    let fitted = parse(&long_plan()).fit(6_000);
    assert!(!fitted.whole && units(&fitted.text) > 5_800, "{}", fitted.text);
    let whole = long_plan();
    let source: Vec<&str> = whole.lines().collect();
    let mut at = 0;
    let body = fitted.text.lines().skip(2).take_while(|line| !line.starts_with("(Shortened"));
    for line in body.filter(|line| !line.is_empty()) {
        at += source[at..].iter().take_while(|line| line.is_empty()).count();
        if let Some(range) = line.strip_prefix("[… ").and_then(|it| it.strip_suffix(']')) {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            assert_eq!(first.parse(), Ok(at + 1));
            at = last.parse().unwrap();
        } else {
            assert_eq!(line, source[at]);
            at += 1;
        }
    }
    assert_eq!(at, source.len());
    let decisions = fitted.sections.iter().find(|it| it.name == "decisions").unwrap();
    assert_eq!((decisions.kept, decisions.dropped), (8, 0));
}

#[test]
fn a_line_is_not_kept_away_from_what_it_follows() {
    let code = "check(row);\n".repeat(60);
    let task = |n| format!("## Task {n}\nRun it:\n```\n{code}```\nExpected: no changes\n\n");
    let text = parse(&(1..40).map(task).collect::<String>()).fit(6_000).text;
    assert!(text.contains("Expected"), "{text}");
    assert_eq!(text.matches("Expected").count(), text.matches("```\nExpected").count(), "{text}");
    assert_eq!(text.matches("Run it:").count(), text.matches("Run it:\n```").count(), "{text}");
}

#[test]
fn the_current_milestone_outlasts_a_finished_one() {
    let milestone =
        |n, mark| format!("## Milestone {n}\nAbout {n}.\n- [{mark}] Do {n}\n\n{}", filler(90));
    let text = parse(&(milestone(1, 'x') + &milestone(2, ' '))).fit(2_000).text;
    assert!(text.contains("## Milestone 2\nAbout 2.\n- [ ] Do 2\n"), "{text}");
    assert!(!text.contains("About 1."), "{text}");
}

#[test]
fn what_may_be_next_is_kept_where_no_claim_is_made() {
    for passage in
        ["## Phase 1 ✅\n- [ ] Copy the rows", "## Advice\n### Next steps\n- Copy the rows"]
    {
        let plan = parse(&format!("# T\n{}{passage}", filler(200)));
        assert_eq!(plan.next(), None);
        assert!(plan.fit(1_000).text.contains("Copy the rows"), "{passage}");
    }
}

#[test]
fn open_steps_and_late_decisions_outlast_finished_steps_and_early_decisions() {
    let task = |n| {
        format!("- [{}] Task {n}\n  - detail of task {n} here\n", if n < 60 { 'x' } else { ' ' })
    };
    let text = parse(&(0..90).map(task).collect::<String>()).fit(2_000).text;
    assert!(text.contains("detail of task 89 ") && !text.contains("detail of task 20 "), "{text}");
    let log: String = (0..200).map(|n| format!("- Keep index {n}, for a report.\n")).collect();
    let text = parse(&format!("## Decisions\n{log}")).fit(2_000).text;
    assert!(text.contains("index 199,") && !text.contains("index 100,"), "{text}");
}
