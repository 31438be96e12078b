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
    assert_eq!(parse(&text).fit(6_000).text, format!("Next (line 123): sweep.\n\n{text}"));
}

#[test]
fn a_long_plan_keeps_its_next_step_and_all_its_decisions_at_every_budget() {
    let plan = parse(&long_plan());
    for budget in [1_000, 3_000, 6_000, 9_000] {
        let text = plan.fit(budget).text;
        assert!(units(&text) <= budget);
        assert!(prefix(&text, 1_500).contains("move every ledger"), "{text}");
        assert!(prefix(&text, 1_500).contains("Next (line 1512): Move ledger 35/0."), "{text}");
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
        ("## Decisions\n\n", "{point}, because {why}\n\n"),
        ("Decisions:\n", "{point}, because {why}.\n"),
        ("", "Decision: {point}. Rationale: {why}\n"),
    ] {
        let point = |n: usize| format!("Keep index {n}");
        let entries = (0..8).map(|n| entry.replace("{point}", &point(n)).replace("{why}", &why));
        let text =
            parse(&format!("{steps}{opening}{}", String::from_iter(entries))).fit(6_000).text;
        assert!((0..8).all(|n| text.contains(&point(n))), "{entry}: {text}");
        assert!(text.contains("Next (line 1512): Move ledger 35/0."), "{entry}: {text}");
    }
}

#[test]
fn a_listed_phase_comes_with_the_section_that_describes_it() {
    let text = format!(
        "- [x] Phase 1\n- [ ] Phase 2\n## Phase 1\n{}## Phase 2\nUse the replica.\n- [ ] Copy\n",
        filler(200)
    );
    let text = parse(&text).fit(2_000).text;
    assert!(prefix(&text, 300).contains("First open step in it (line 406): Copy"), "{text}");
    assert!(prefix(&text, 300).contains("Use the replica."), "{text}");
}

#[test]
fn spare_room_goes_to_likely_decisions_before_other_text() {
    let done = "- [x] An old piece of work\n".repeat(200);
    let text = format!("- [ ] a\n## Progress\n{done}## Detail\n{}Reuse the pool.\n", filler(200));
    let text = parse(&text).fit(2_000).text;
    assert!(text.contains("Reuse the pool.") && !text.contains("old piece"), "{text}");
}

#[test]
fn a_ruling_made_in_passing_outlasts_distant_steps_wherever_it_stands() {
    let long = "The ledger holds ordinary rows. ".repeat(40);
    for (passage, ruling) in [
        ("- [ ] Move the last ledger. {}", "Do not rename its columns."),
        ("| Cache | {} |\n|-|-|\n| Store | {} |", "Files instead of a database"),
        ("## Risks\n- Locks may be slow, so {}", "the replica **must** take the reads"),
        ("{long}{} {long}", "We never delete a row that a report still reads."),
        ("## Storage\n{} {long}", "**Each ledger has a single file of its own on disk.**"),
        ("## Storage\n{}", "Use the replica for every report."),
        ("## Notas\n- {}", "Se usa la cola en lugar de un servicio nuevo"),
        ("## 备注\n- {}", "不引入新的依赖"),
    ] {
        let passage = passage.replace("{long}", &long).replace("{}", ruling);
        let text = long_plan().replace("## Phase 60:", &format!("{passage}\n\n## Phase 60:"));
        let text = parse(&text).fit(3_000).text;
        assert_eq!(text.matches(ruling).count(), 1, "{passage}: {text}");
        assert!(text.contains("Move ledger 35/5."), "{passage}: {text}");
    }
}

#[test]
fn rulings_for_the_whole_plan_come_before_checks_and_repeats_are_said_once() {
    let checks: String = (0..99).map(|n| format!("- Report {n} is unchanged.\n")).collect();
    let repeats = "- Do not retry.\n".repeat(99);
    let text = format!("- [ ] a\n## Verification\n{checks}## Log\n{repeats}## End\nAvoid locks.");
    let text = parse(&text).fit(1_000).text;
    let likely = text.split("may be decisions").nth(1).unwrap().split("\n\n").next().unwrap();
    assert_eq!(likely, ", by line:\n103: Do not retry.\n203: Avoid locks.");
}

#[test]
fn prose_stays_in_its_place_when_only_code_has_to_go() {
    let code = "let row = next();\n".repeat(400);
    let text = format!("# T\n## Store\nIt holds rows.\n\nDo not lock it.\n```\n{code}```\n");
    let text = parse(&text).fit(2_000).text;
    assert!(text.contains("## Store\nIt holds rows.\nDo not lock it.\n"), "{text}");
}

#[test]
fn a_shortened_plan_uses_its_room_and_says_where_the_rest_is() {
    let fitted = parse(&long_plan()).fit(6_000);
    assert!(!fitted.whole && units(&fitted.text) > 5_800, "{}", fitted.text);
    for part in ["5-46: ## Phase 0: batch", "more left out", "Shortened from 3,024 lines"] {
        assert!(fitted.text.contains(part), "{part}: {}", fitted.text);
    }
    let section = |name: &str| fitted.sections.iter().find(|it| it.name == name).unwrap();
    assert_eq!((section("decisions").kept, section("decisions").dropped), (8, 0));
    assert!(section("open steps").dropped > 1_000);
}

#[test]
fn long_decisions_are_shortened_around_their_reasons_before_any_is_dropped() {
    let detail = "with much detail ".repeat(40);
    let list: String = (0..20)
        .map(|n| format!("- Choice {n} {detail}. Rationale: cause {n}, {detail}\n"))
        .collect();
    let text = parse(&format!("## Decisions\n- Stay small.\n{list}")).fit(6_000).text;
    assert!(text.contains("Stay small.\n"));
    for n in 0..20 {
        assert!(text.contains(&format!("Choice {n} ")), "{text}");
        assert!(text.contains(&format!("Rationale: cause {n},")), "{text}");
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
fn a_box_that_was_passed_over_does_not_hide_the_later_work() {
    let text = format!("- [ ] Flaky test\n- [x] Copy\n\n{}- [ ] Switch over\n", filler(200));
    let text = parse(&text).fit(2_000).text;
    assert!(
        prefix(&text, 200).contains("Flaky test") && prefix(&text, 200).contains("Switch over")
    );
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
        parse(&(long_plan().replace("[ ]", "[x]") + "\nNext: move ledger 69/39.")).fit(3_000).text;
    assert!(!text.contains("Next") && !text.contains("open step"), "{text}");
}

#[test]
fn a_subagent_gets_the_goal_and_decisions_only() {
    let text = parse(EXPORT).for_subagent(1_500);
    assert!(text.contains("archive invoices") && text.contains("must not lose rows"), "{text}");
    assert!(!text.contains("Schedule") && !text.contains("batch query"), "{text}");
    assert_eq!(parse("# T\n- [ ] a").for_subagent(1_500), "");
}
