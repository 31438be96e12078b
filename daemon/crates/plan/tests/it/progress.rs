//! Steps, their states, the next one, and when a plan is finished.

use planpin_plan::State::{self, *};
use planpin_plan::TEMPLATE;

use super::{EXPORT, parse};

#[track_caller]
fn check_states(text: &str, expected: &[State]) {
    let states: Vec<State> = parse(text).steps().iter().map(|step| step.state).collect();
    assert_eq!(states, expected, "{text}");
}

#[track_caller]
fn check_next(text: &str, expected: &str) {
    let plan = parse(text);
    assert_eq!((plan.next(), plan.is_finished()), (Some(expected), false), "{text}");
}

fn progress(text: &str) -> Option<(usize, usize)> {
    parse(text).progress().map(|progress| (progress.done, progress.total))
}

#[test]
fn steps_have_text_line_and_depth() {
    let plan = parse("# T\n\n- [x] build\n  - [ ] link **all**\n    of it <!-- id: 2 -->\n");
    let steps: Vec<_> = plan.steps().iter().map(|it| (&it.text[..], it.line, it.depth)).collect();
    assert_eq!(steps, [("build", 3, 0), ("link **all** of it", 4, 1)]);
}

#[track_caller]
fn check_no_claim(text: &str) {
    let plan = parse(text);
    assert_eq!((plan.next(), plan.progress(), plan.is_finished()), (None, None, false), "{text}");
}

#[test]
fn boxes_are_read_however_they_are_typed() {
    check_states(
        "- [X] a\n* [ ] b\n+ [~] c\n1. [-] d\n2) [!] e",
        &[Done, Open, Active, Skipped, Blocked],
    );
    check_states("-[x] a\n-[] b\n[ x ] c\n• [ ] d\n-\u{a0}[x] e", &[Done, Open, Done, Open, Done]);
    check_states("Work:\n\n    - [x] a\n    - [ ] b", &[Done, Open]);
    check_states("- [ ] ~~a~~\n- [ ]* b\n- [in_progress] c", &[Skipped, Skipped, Active]);
    check_states("- [x](https://example.com) is a link", &[]);
}

#[test]
fn emoji_tags_status_lines_and_tables_mark_steps() {
    check_states("## Tasks\n- ✅ a\n- b 🔄\n- ⬜ c\n- d", &[Done, Active, Open, Unmarked]);
    check_states(
        "## Phase 1: A [DONE]\n## Phase 2: B — complete\n## Phase 3 ✅ partial\n## Phase 4",
        &[Done, Done, Active, Unmarked],
    );
    check_states("## Phase 1\nStatus: done\n## Phase 2\n- **Status:** not done", &[Done, Open]);
    check_states("| Task | Status |\n|-|-|\n| a \\| b | ✅ |\n| c | Not started |", &[Done, Open]);
    check_states("## Done\n- a\n## In progress\n- b\n## To do\n- c", &[Done, Active, Open]);
}

#[test]
fn boxes_in_code_comments_and_legends_are_not_steps() {
    check_states("```\n- [ ] a\n```\n<!--\n- [ ] b\n-->\n~~~\n- [ ] c\n~~~\n- [x] d", &[Done]);
    check_states("## Legend\n- [ ] open\n- [x] done\n## Work\n- [ ] a", &[Open]);
    check_states("```markdown\n```sh\nls\n```\n- [ ] example\n```\n- [x] real\n", &[Done]);
}

#[test]
fn a_word_never_settles_an_open_box() {
    for step in ["Add the button (Skip)", "Email for orders (cancelled)", "Show ✅"] {
        let text = format!("- [x] Add the form\n- [ ] {step}");
        check_next(&text, step);
        assert_eq!(progress(&text), Some((1, 2)));
    }
    check_next("# Add an inbox tab - Archived\n- [ ] a\n- [ ] b\n\nNext: call", "call");
}

#[test]
fn a_plan_with_an_open_box_or_next_steps_is_never_finished() {
    for text in [
        "- [x] a\n  - [ ] part",
        "- [x] a\n  - [ ]* optional tests",
        "- [x] a\n## Future ideas\n- [ ] b",
        "## Phase 1 ✅\n- [ ] never ticked",
        "Status: complete\n- [x] a\n- [ ] b",
        "- [x] a\n## Next steps\n- Deploy",
    ] {
        assert_eq!((parse(text).is_finished(), parse(text).next()), (false, None), "{text}");
    }
}

#[test]
fn a_plain_list_has_a_first_step_and_no_progress() {
    for (text, first) in [
        ("1. Parse\n2. Print", "Parse"),
        ("## Migration plan\nIt is additive.\n1. Copy\n2. Switch", "Copy"),
        ("## Step 1: Parse\n## Verification\n- [ ] tests pass", "Step 1: Parse"),
        ("## Step 1: Parse\n## Next steps\n1. Announce it", "Step 1: Parse"),
        ("## Pages\n### 1. Home\n## Implementation order\n1. Schema", "Schema"),
        ("## Steps\n1. Show ✅ when saved\n2. Call list(now)", "Show ✅ when saved"),
        ("## Phase 1\nAdvantages:\n- ✅ Fast", "Phase 1"),
        ("## Phase 1\nDone:\n- the tests pass", "Phase 1"),
    ] {
        let plan = parse(text);
        let read = (plan.next(), plan.next_is_guess(), plan.progress());
        assert_eq!(read, (Some(first), true, None), "{text}");
    }
}

#[test]
fn what_is_not_work_gives_no_claim() {
    check_no_claim("");
    check_no_claim("# T\n## 1. Overview\n## 2. Screens\n## 3. Storage");
    check_no_claim("## Benefits\n- ✅ Fast\n- ✅ Small");
    check_no_claim("## Risks\n| Task | Status |\n|-|-|\n| Outage | resolved |");
    check_no_claim("## Design\nA queue.\n## Success criteria\n- [ ] it loads");
    check_no_claim("## Implementation\n- The monitor reports each change");
    check_no_claim("## Prerequisites\n- [x] access");
    check_no_claim("## Completed\n- Research\n## Design\nA queue.");
    check_no_claim("Phase 2 was moved to another team for these reasons:\n- cost\n- time");
}

#[test]
fn marks_that_disagree_give_no_claim() {
    check_no_claim("Status: complete\n- [ ] a\n- [ ] b");
    check_no_claim("Status: phase 1 complete\n## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b");
    check_no_claim("| Phase | Status |\n|-|-|\n| 1 | done |\n\n## Phase 1\n- [ ] a");
    check_no_claim("| Phase | Status |\n|-|-|\n| 2 | pending |\n\n## Phase 1\n- [x] a");
    check_no_claim("Status: in progress\n- [x] a");
    check_no_claim("## Phase 1\n## Phase 2 ✅\n## Phase 3");
    check_no_claim("## Research\n- [x] a\n## Steps\n1. Model\n2. View");
}

#[test]
fn progress_counts_each_piece_of_work_once() {
    assert_eq!(progress(EXPORT), Some((1, 3)));
    assert_eq!(progress("- [x] a\n  - [x] part\n- a note\n- [ ] b"), Some((1, 2)));
    assert_eq!(progress("## Phase 1 ✅\n- [x] a\n## Phase 2\n- [ ] b\n- [-] c"), Some((1, 2)));
    assert_eq!(progress("## Phase 1\n- [x] a\n## Phase 2\n## Phase 3"), None);
    assert_eq!(progress("## Phase 1\n1. Rename ✅\n2. Move\n## Phase 2\n1. Ship"), Some((1, 3)));
}

#[test]
fn a_stated_next_step_wins_until_it_is_ticked() {
    check_next(EXPORT, "step 2, starting with the batch query.");
    check_next(&EXPORT.replace("[ ] 2", "[x] 2"), "3. Schedule it");
    check_next("## Next step\n\nNone.\n\n## Work\n- [ ] a", "a");
    check_next("- [ ] a\n\nNext.js: version 15", "a");
    check_next("## Next session\n1. Call the bank\n## Work\n- [x] a\n- [ ] b", "Call the bank");
    for said in ["2", "#2", "finish step 2", "Write the parser."] {
        let steps = "- [x] Measure\n- [x] Write the parser\n- [ ] Print";
        check_next(&format!("{steps}\n\nNext: {said}"), "Print");
    }
    check_next("- [x] a\n- [x] b\n- [ ] 2. c\n\nNext: step 2, slowly", "step 2, slowly");
    check_next("- [x] T001 a\n- [ ] T002 b\n\nNext: T001", "T002 b");
    check_next("- [x] 1. Write the parser\n\nNext: deploy", "deploy");
    check_next("- [x] 1. a\n\nNext: step 1 is done, so ship", "step 1 is done, so ship");
}

#[test]
fn the_next_step_is_otherwise_the_one_in_progress_or_the_first_open_one() {
    check_next("- [x] a\n- [ ] b\n- [~] c", "c");
    check_next("- [!] a\n- [ ] b", "b");
    check_next("## Open questions\n- [ ] Which store?\n## Tasks\n- [ ] a", "a");
    check_next("## Backlog\n- [ ] a\n## Work\n- [ ] b", "b");

    check_next("## Phase 1 ✅\n- [x] Copy\n- [ ] Polish\n## Phase 2\n- [ ] Switch", "Switch");
    check_next("## Phase 1: Copy\n### Success criteria\n- [ ] it loads", "Phase 1: Copy");
}

#[test]
fn finished_plans_offer_no_next_step() {
    for text in [
        &EXPORT.replace("[ ]", "[x]"),
        "- [x] a\n- [-] b",
        "---\ntodos:\n  - id: a\n    content: Parse\n    status: completed\n---\n## Steps\n1. Parse",
        "- [x] a\n\nNext: nothing",
        "# T\n## Status: ALL PHASES COMPLETE\n## Step 1: Parse",
        "---\nstatus: completed\n---\n# T\n1. Parse",
        "## Progress\n- [x] Milestone 1\n## Milestone 1: Parse",
        "- [x] a\n## Next steps\n- None, all done",
    ] {
        let plan = parse(text);
        assert_eq!((plan.is_finished(), plan.next()), (true, None), "{text}");
    }
}

#[test]
fn a_status_that_limits_done_is_not_done() {
    for status in [
        "50% complete",
        "2/5 done",
        "Completed 2 of 5",
        "To be done",
        "almost complete",
        "Must be completed before launch",
        "Design done, implementation pending",
        "Complete, needs testing",
    ] {
        assert!(!parse(&format!("Status: {status}")).is_finished(), "{status}");
        let row = format!("| Task | Status |\n|--|--|\n| a | Done |\n| b | {status} |");
        assert!(!parse(&row).is_finished(), "{status}");
    }
    for status in ["Phase 1 complete", "all tests done", "implemented the parser"] {
        assert!(!parse(&format!("Status: {status}")).is_finished(), "{status}");
    }
    for status in ["100% complete", "5/5 done", "Done 3/14/2026", "✅ Complete (85% coverage)"] {
        assert!(parse(&format!("Status: {status}")).is_finished(), "{status}");
    }
}

#[test]
fn a_position_that_is_complete_is_neither_next_nor_the_end() {
    check_no_claim("## Current position\nPhase: 1 of 3 — COMPLETE");
    check_no_claim("## Current position\nPhase: 1 of 3\nStatus: Phase complete");
    check_no_claim("Status: complete\n\n## Current position\nPhase: 2 of 5");
}

#[test]
fn the_template_has_steps_to_tick_and_reports_none_of_its_blanks() {
    let plan = parse(TEMPLATE);
    assert!(plan.is_template());
    assert_eq!((plan.goal(), plan.next(), plan.decisions()), (None, None, &[][..]));
    assert_eq!(plan.for_subagent(1_500), "");
    assert_eq!(progress(&TEMPLATE.replacen("[ ]", "[x]", 1)), Some((1, 3)));
}

#[test]
fn a_box_that_a_later_section_has_passed_is_not_called_next() {
    let text = "## Setup\n- [ ] Flaky test\n## Move\n- [x] Copy\n- [ ] Switch\n";
    assert_eq!((parse(text).next(), progress(text)), (None, Some((1, 3))));
    let cut = parse(&format!("{}{text}", super::filler(200))).fit(1_000).text;
    assert!(cut.contains("- [ ] Flaky test") && cut.contains("- [ ] Switch"), "{cut}");
    check_next(&text.replace("[ ] Switch", "[x] Switch"), "Flaky test");
}

#[test]
fn a_step_that_ticks_have_passed_in_its_own_list_is_not_called_next() {
    for mark in [' ', '~'] {
        let text = format!("- [{mark}] 1. Client\n- [x] 1.1 Connect\n- [ ] 2. Server\n");
        assert_eq!(parse(&text).next(), None, "{text}");
    }
}

#[test]
fn a_position_is_quoted_whole_and_outranks_an_old_next_line() {
    check_next(
        "## Current position\nPhase: 18\nPlan: —\nStatus: Executing",
        "Phase: 18; Status: Executing",
    );
    check_no_claim("## Current position\nPhase: 2 of 4 complete\n## Session\nNext: plan phase 1");
}
