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
pub fn check_next(text: &str, expected: &str) {
    let plan = parse(text);
    assert_eq!((plan.next(), plan.is_finished()), (Some(expected), false), "{text}");
}

pub fn progress(text: &str) -> Option<(usize, usize)> {
    parse(text).progress().map(|progress| (progress.done, progress.total))
}

#[test]
fn steps_have_text_line_and_depth() {
    let plan = parse("# T\n\n- [x] build\n  - [ ] link **all**\n    of it <!-- id: 2 -->\n");
    let steps: Vec<_> = plan.steps().iter().map(|it| (&it.text[..], it.line, it.depth)).collect();
    assert_eq!(steps, [("build", 3, 0), ("link **all** of it", 4, 1)]);
}

#[test]
fn boxes_are_read_however_they_are_typed() {
    check_states(
        "- [X] a\n* [ ] b\n+ [~] c\n1. [-] d\n2) [!] e",
        &[Done, Open, Active, Skipped, Blocked],
    );
    check_states("-[x] a\n-[] b\n[ x ] c\n• [ ] d\n-\u{a0}[x] e", &[Done, Open, Done, Open, Done]);
    check_states("Work:\n\n    - [x] a\n    - [ ] b", &[Done, Open]);
    check_states(
        "- [ ] ~~a~~\n- [ ] b (in progress)\n- [ ] c (blocked on review)",
        &[Skipped, Active, Blocked],
    );
    check_states("- [x](https://example.com) is a link", &[]);
}

#[test]
fn emoji_tags_status_lines_and_tables_mark_steps() {
    check_states("## Tasks\n- ✅ a\n- b 🔄\n- ⬜ c\n- ❌ d", &[Done, Active, Open, Open]);
    check_states(
        "## Phases\n- [completed] a\n- [in_progress] b\n- c (pending)",
        &[Done, Active, Open],
    );
    check_states(
        "## Phase 1: A [DONE]\n## Phase 2: B — complete (May)\n## Phase 3 C DONE\n## Phase 4: Planning",
        &[Done, Done, Done, Unmarked],
    );
    check_states("## Phase 1\nStatus: done\n## Phase 2\n- **Status:** not done", &[Done, Open]);
    check_states("| Task | Status |\n|-|-|\n| a \\| b | ✅ |\n| c | Not started |", &[Done, Open]);
    check_states("## Tasks\n- [x] a\n  - show 🔴 for high and low as ⚪", &[Done]);
    check_states("## Done\n- a\n## In progress\n- b\n## To do\n- c", &[Done, Active, Open]);
}

#[test]
fn boxes_in_code_comments_and_legends_are_not_steps() {
    check_states("```\n- [ ] a\n```\n<!--\n- [ ] b\n-->\n~~~\n- [ ] c\n~~~\n- [x] d", &[Done]);
    check_states("## Legend\n- [ ] open\n- [x] done\n## Work\n- [ ] a", &[Open]);
    check_states("```markdown\n```sh\nls\n```\n- [ ] example\n```\n- [x] real\n", &[Done]);
}

#[test]
fn the_next_step_is_found_past_preambles_and_work_that_never_ends() {
    check_next("## Migration plan\nIt is additive:\n1. Copy\n2. Switch", "Copy");
    check_next("## Phases\nPhase 1 — Copy\n- rows\n\nPhase 2 — Switch\n- reads", "Phase 1 — Copy");
    check_next("## Phase 1\n- [x] a\n## Phase 2\n- [ ] b\n## Phase 3 (ongoing)\n- [ ] c", "b");
}

#[test]
fn a_phase_that_is_summed_up_elsewhere_is_counted_once() {
    let phases = "## Phase 1: Copy\n- [x] a\n- [x] b\n## Phase 2: Switch\n- [ ] c\n";
    for summary in [
        "| Phase | Status |\n|-|-|\n| 1 | done |\n| 2 | pending |\n| 3 | pending |",
        "| # | Phase | Status |\n|-|-|-|\n| 1 | x | ✅ |\n| 2 | y | ⬜ |\n| 3 | z | ⬜ |",
        "| Step | Status |\n|-|-|\n| Phase 1 | ✅ |\n| Phase 2 | ⬜ |\n| Phase 3 | ⬜ |",
        "| Phase | Status |\n|-|-|\n| 1. Copy | ✅ |\n| 2. Switch | ⬜ |\n| 3. Tidy | ⬜ |",
        "- [x] Phase 1\n- [ ] Phase 2\n- [ ] Phase 3",
    ] {
        // The third phase has no boxes, so its row stands for it.
        assert_eq!(progress(&format!("# T\n{summary}\n\n{phases}")), Some((2, 4)), "{summary}");
    }
    let named = "| Phase | Status |\n|-|-|\n| Copy | ✅ |\n\n## 1. Copy\n- [x] a\n- [x] b";
    assert_eq!(progress(named), Some((2, 2)));
    let tasks = format!("| Task | Status |\n|-|-|\n| 1 | ✅ |\n\n{phases}");
    assert_eq!(progress(&tasks), Some((3, 4)));
}

#[test]
fn progress_is_never_invented() {
    for text in [
        "1. Parse\n2. Print",
        "## Step 1: Parse\n## Step 2: Print",
        "## Benefits\n- ✅ Fast\n- ✅ Small",
        "## Phase 1\nAdvantages:\n- ✅ Fast",
        "## Risks\n| Task | Status |\n|-|-|\n| Outage | resolved |",
        "## Phase 1\nStatus: done | blocked",
        "## Steps\n1. Set status: done\n2. Call list(pending)",
        "## Steps\n1. Show ✅ when saved\n2. Add a ⏳ spinner",
        "## Pasos\n- Bloque 1: leer\n- Bloque 2: escribir",
        "## Constitution check\n- [x] No new services",
        "## Phase 1\n- **Fertig, wenn:** alles läuft\n## Phase 2",
        "## Uploads\n**Current status:**\n- ✅ has a form\n- ❌ has no limit",
        "## Phase 1\n- **Done:** the tests pass",
        "Some thoughts on storage.",
    ] {
        assert_eq!((progress(text), parse(text).is_finished()), (None, false), "{text}");
    }
}

#[test]
fn progress_counts_each_piece_of_work_once() {
    assert_eq!(progress(EXPORT), Some((1, 3)));
    assert_eq!(progress("- [x] a\n- b\n- c"), Some((1, 3)));
    assert_eq!(progress("## Phase 1 (current)\n## Phase 2"), Some((0, 2)));
    assert_eq!(
        progress("## Phase 1 ✅\n- [x] a\n- [x] b\n## Phase 2\n- [ ] c\n- [-] d"),
        Some((2, 3))
    );
    assert_eq!(progress("## Phase 1 ✅\n## Phase 2\n## Phase 3"), Some((1, 3)));
}

#[test]
fn a_stated_next_step_wins_until_it_is_spent() {
    check_next(EXPORT, "step 2, starting with the batch query.");
    check_next(&EXPORT.replace("[ ] 2", "[x] 2"), "3. Schedule it");
    check_next("- [ ] a\nNext: call the bank\n---\n", "call the bank");
    check_next("## Next step\n\nNone.\n\n## Work\n- [ ] a", "a");
    check_next("- [ ] a\n\nNext.js: version 15", "a");
    check_next("**Current focus:** indexing\n\n**Next:** /plan 4", "indexing");
    check_next(
        "## Current position\nPhase: 2 of 3\nPlan: 1\n\nOld news.",
        "Phase: 2 of 3; Plan: 1",
    );
}

#[test]
fn a_next_line_is_spent_however_it_names_a_ticked_step() {
    for said in ["2", "#2", "finish step 2", "Write the parser.", "write parser, then rest"] {
        let steps = "- [x] Measure\n- [x] Write the parser\n- [ ] Print";
        check_next(&format!("{steps}\n\nNext: {said}"), "Print");
    }
    check_next("- [x] T001 a\n- [ ] T002 b\n\nNext: T001", "T002 b");
    check_next("- [-] 1. a\n- [ ] 2. b\n\nNext: step 1", "2. b");
}

#[test]
fn new_work_after_the_last_tick_keeps_a_plan_open() {
    for said in ["deploy", "write the parser tests", "step 1 is done, so ship", "1 more review"] {
        check_next(&format!("- [x] 1. Write the parser\n\nNext: {said}"), said);
    }
    check_next("- [x] a\n\nTODO: try it on a phone", "try it on a phone");
    check_next("- [x] a\n\nNext step - ship", "ship");
}

#[test]
fn the_next_step_is_otherwise_the_work_at_hand() {
    check_next("- [x] a\n- [ ] b\n- [~] c", "c");
    check_next("## Phase 1\n### 1. Parse\n### Success criteria\n- [x] a\n- [ ] b", "b");
    check_next("- [ ] a\n- [ ] b ← next", "b ← next");
    check_next("| Task | Status |\n|-|-|\n| a | todo |\n| b | start here |", "b | start here");
    check_next("## Open questions\n- [ ] Which store?\n## Tasks\n- [ ] a", "a");
    check_next("- [ ]* a\n- [ ] b", "b");
    check_next("## 1. Goal\nx\n## 2. Screens\n## 3. Risks\n## Rollout\n1. Parse", "Parse");
    check_next("- [!] a\n- [ ] b", "b");
    check_next("## Phase 1\n- [ ] a\n## Phase 2 (in progress)\n- [x] b\n- [ ] c", "c");
    check_next("## Backlog\n- [ ] a\n## Work\n- [ ] b", "b");
    check_next("## Step 1: Parse\n## Verification\n- [ ] tests pass", "Step 1: Parse");
    check_next("## Step 1: Parse\n## Next steps\n1. Announce it", "Step 1: Parse");
    check_next("## Pages\n### 1. Home\n## Implementation order\n1. Schema", "Schema");
    check_next("## How we get there\n1. Parse\n2. Print", "Parse");
}

#[test]
fn finished_plans_offer_no_next_step() {
    for text in [
        &EXPORT.replace("[ ]", "[x]"),
        "- [x] a\n- [-] b",
        "- [x] a\n  - [ ]* optional tests",
        "- [x] a\n## Out of scope\n- [ ] b",
        "- [x] a\n\nNext: nothing",
        "- [x] a\n\nRemaining: 0",
        "# Export - implementation complete\n1. Parse",
        "## Phase 1 ✅\n- [ ] never ticked\n## Phase 2\nStatus: complete",
        "# T\n## Status: ALL PHASES COMPLETE\n## Step 1: Parse",
        "---\nstatus: completed\n---\n# T\n1. Parse",
        "**Status:** Complete. Shipped to both regions.\n- [ ] a\n- [ ] b",
        "Status: done\n- [x] a\n## Future ideas\n- [ ] b",
        "## Progress\n- [x] Milestone 1\n## Milestone 1: Parse",
        "- [x] a\n## Next steps\n- None, all done",
        "## 当前状态\n全部 3 个阶段已完成。\n## 任务\n1. 解析",
    ] {
        let plan = parse(text);
        assert_eq!((plan.is_finished(), plan.next()), (true, None), "{text}");
    }
}

#[test]
fn doubt_counts_as_unfinished() {
    for text in [
        "",
        "## Phase 1\n- [x] a\n- [ ] b\n- **Status:** complete",
        "## Phase 1 ✅\n## Phase 2",
        "## Prerequisites\n- [x] access\n## Rollout\n### Step 1: Parse",
        "- [x] a\n## Next steps\n- Deploy",
        "## Completed\n- Research\n## Design\nA queue.",
        "Status: Phase 1 complete",
        "Status: all tests done",
        "Status: implemented the parser",
        "Status: almost complete",
        "## Steps\n1. Build\n2. Test ✅",
        "## Current status\n- ✅ Login works\n## Phase 1: Export",
        "## Current status\n- ✅ Login works\n## Steps\n1. Export",
        "# Export - phase 1 complete\n1. Parse",
        "## Prerequisites\n- [x] access",
        "Status: complete\n\n## Current position\nPhase: 2 of 5",
        "Status: complete\nProgress: [██░░] 40%",
        "Status: in progress\n\n| Phase | Status |\n|-|-|\n| 1 | done |",
    ] {
        assert!(!parse(text).is_finished(), "{text}");
    }
}

#[test]
fn the_template_has_steps_to_tick_and_reports_none_of_its_blanks() {
    let plan = parse(TEMPLATE);
    assert_eq!((plan.goal(), plan.next(), plan.decisions()), (None, None, &[][..]));
    assert_eq!(plan.for_subagent(1_500), "");
    assert_eq!(progress(&TEMPLATE.replacen("[ ]", "[x]", 1)), Some((1, 3)));
}
