//! Plans whose layout suggests a wrong next step, or progress that was not made.

use planpin_plan::State;

use super::progress::{check_next, progress};
use super::{filler, parse};

#[test]
fn one_tick_does_not_finish_a_phase() {
    for items in [
        "1. ~~Rename~~ ✓ Done\n2. Move\n3. Tidy",
        "- [x] Rename\n- Move\n- Tidy",
        "- Move\n- Rename ✅\n- Tidy",
        "1. Move\n2. Tidy\n3. Rename (done)",
    ] {
        let later = format!("## Phase 2\n{items}\n## Phase 3\n1. Ship");
        check_next(&later, "Move");
        assert_eq!(progress(&later), Some((1, 4)), "{items}");
        let whole = format!("## Phase 1\n1. Measure\n{later}");
        check_next(&whole, "Phase 1");
        assert_eq!(progress(&whole), Some((1, 5)), "{items}");
    }
    check_next("## Phase 1\n### Task 1 ✅\n### Task 2\n## Phase 2", "Task 2");
    check_next("## Phase 1\n- a ✅\n- b ✅\n- c\n## Phase 2", "c");
    check_next("## Phase 1\n1. a\n2. b\n   - [x] part\n3. c\n## Phase 2", "a");
    check_next("## Phase 1\n1. a\n\nPrerequisites:\n- [x] access\n## Phase 2", "Phase 1");
}

#[test]
fn a_note_among_ticks_does_not_hold_a_phase_open() {
    check_next("## Phase 1\n- [x] a\n- [x] b\n- took a day\n## Phase 2", "Phase 2");
    check_next("## Phase 1\n- [x] a\n- **Verification:** it builds\n## Phase 2", "Phase 2");
    check_next("## Phase 1 ✅\n1. a ✅\n2. b\n## Phase 2", "Phase 2");
}

#[test]
fn a_step_that_was_passed_over_is_next_unless_another_is_marked_open() {
    check_next("## Phase 1\n## Phase 2 ✅\n## Phase 3", "Phase 1");
    check_next("## Steps\n### 1. Copy\n### 2. Switch ✅\n### 3. Tidy", "1. Copy");
    check_next("## 1. Copy\n## 2. Switch ✅\n## 3. Tidy", "1. Copy");
    let marked = "## Phase 1\n## Phase 2 ✅\n## Phase 3\n- [ ] Tidy";
    check_next(marked, "Tidy");
    assert_eq!(progress(marked), Some((1, 3)));
}

#[test]
fn a_list_that_only_orders_the_phases_is_not_more_work() {
    let order = "## Order\n1. **Phase 1** — safest\n2. **Phase 2** — needs the copy";
    assert_eq!(progress(&format!("## Phase 1 ✅\n## Phase 2\n{order}")), Some((1, 2)));
    assert!(parse(&format!("## Phase 1 ✅\n## Phase 2 ✅\n{order}")).is_finished());
}

#[test]
fn a_state_column_is_a_status_only_in_a_table_of_work() {
    let rows = "\n|-|-|\n| Copy | **done** — in May |\n| Switch | not started |";
    for head in ["| Phase | State |", "## Tasks\n| What | **STATE** |", "| Schritt | Zustand |"] {
        check_next(&format!("{head}{rows}"), "Switch | not started");
        assert_eq!(progress(&format!("{head}{rows}")), Some((1, 2)), "{head}");
    }
    assert_eq!(progress(&format!("## Phase 1\n| Event | State |{rows}")), None);
    assert_eq!(progress("| State | Next task |\n|-|-|\n| done | none |"), None);
}

#[test]
fn chapters_and_descriptions_are_not_steps() {
    for text in [
        "# T\n## 1. Overview\n## 2. Screens\n## 3. Storage",
        "# T\n## 0. Pitch\n## 1. Architecture\n## 2. Demo\n1. Log in\n## 3. Risks and fallbacks",
        "# T\n## Screens\nFrom left to right:\n1. Inbox\n2. Archive",
        "Phase 2 was moved to another team for these reasons:\n- cost\n- time",
    ] {
        let plan = parse(text);
        assert_eq!((plan.next(), plan.steps()), (None, &[][..]), "{text}");
    }
    check_next("# T\n## 1. Overview\n## 2. Screens\n## 3. Steps\n1. Parse", "Parse");
    check_next("# T\n## 1. Parse\n## 2. Log errors\n## 3. Print", "1. Parse");
}

#[test]
fn a_phase_reported_as_complete_is_not_offered_as_next() {
    let state = |position| format!("Current focus: search\n\n## Current position\n{position}");
    for position in ["Phase: 1 of 3 — COMPLETE", "Phase: 1 of 3\nStatus: Phase complete"] {
        let plan = parse(&state(position));
        assert_eq!((plan.next(), plan.is_finished()), (None, false), "{position}");
    }
    check_next(&state("Phase: 2 of 3\nStatus: Phase 1 complete"), "search");
}

#[test]
fn a_heading_for_the_next_session_gives_its_first_entry() {
    check_next("## ▶ Next session\n1. Call the bank\n## Work\n- [x] a\n- [ ] b", "Call the bank");
}

#[test]
fn what_is_listed_as_skipped_is_never_next() {
    let steps = "## Steps\n### Server\n1. Parse\n### Client\n2. Print";
    let text = format!("# T\n{steps}\n## Skipped\n- Fax support");
    check_next(&text, "Parse");
    assert_eq!(parse(&text).steps().len(), 2);
    assert_eq!(parse("## Skipped\n- Fax support").next(), None);
}

#[test]
fn a_tick_that_is_spoken_of_is_not_a_mark() {
    for item in ["Show the result (as ✓/✗)", "Draw a badge: ❌ / ✅", "Label it \"✅ Saved\""]
    {
        assert_eq!(progress(&format!("## Phase 1\n- {item}\n- Tidy")), None, "{item}");
    }
}

#[test]
fn a_status_is_read_before_a_dash_or_a_long_remark() {
    let stamped = "1. **Done** — Copy\n2. NOT RUN - Switch";
    for heading in ["Steps", "Cutover night"] {
        let text = format!("# T\n## {heading}\n{stamped}");
        check_next(&text, "NOT RUN - Switch");
        assert_eq!(progress(&text), Some((1, 2)), "{heading}");
    }
    assert_eq!(progress("## Steps\n1. Open - shows the picker\n2. Done - closes it"), None);
    let remark = "(all rows were moved over the weekend (twice), and the totals agree)";
    check_next(&format!("## Phase 1: Copy — DONE {remark}\n## Phase 2"), "Phase 2");
    assert_eq!(progress(&format!("## Phase 1: Copy {remark}\n## Phase 2")), None);
}

#[test]
fn words_outweigh_the_emoji_before_them() {
    let plan = parse("## Phase 1 ⛔ not started\n## Phase 2 ⏳ in progress\n## Phase 3 ✅ partial");
    let states: Vec<State> = plan.steps().iter().map(|step| step.state).collect();
    assert_eq!(states, [State::Open, State::Active, State::Active]);
}

#[test]
fn a_heading_and_its_row_in_a_status_table_are_one_step() {
    let plan = |state| {
        let rows = format!("| 2. Faster search | {state} |\n| 1. Old rows | done |");
        let headings = "## 1. Drop the old rows ✅\n## 2. Make search fast";
        format!("# T\n## Progress\n| Item | Status |\n|-|-|\n{rows}\n\n{headings}")
    };
    assert_eq!((progress(&plan("done")), parse(&plan("done")).is_finished()), (Some((2, 2)), true));
    check_next(&plan("pending"), "2. Faster search | pending");
    assert!(!parse(&format!("{}\n## 3. Ship", plan("done"))).is_finished());
    for (id, heading) in [("P1", "Phase 1: Copy"), ("M1", "4. M1 — Copy")] {
        let table = format!("| Phase | Status |\n|-|-|\n| {id} | pending |");
        assert_eq!(progress(&format!("{table}\n\n## {heading}\n- [ ] a")), Some((0, 1)), "{id}");
    }
}

#[test]
fn a_status_that_names_the_current_phase_completes_it() {
    let position = "## Current position\nPhase: 02 (search)\nStatus: Phase 2 complete";
    let history = "## Roadmap evolution\n- Phase 2 was added in May";
    let text = format!("Current focus: search\n\n{position}\n{history}\n## What's left\n- Export");
    check_next(&text, "Export");
}

#[test]
fn an_unmarked_first_step_is_not_called_next() {
    let text =
        format!("# T\n## Steps\n1. Copy\n## Verification\n- [ ] it builds\n\n{}", filler(200));
    assert_eq!(progress(&text), None);
    assert!(parse(&text).fit(6_000).text.contains("First step (line 3): Copy"));
    let marked = text.replace("1. Copy", "1. Count ✅\n2. Copy");
    assert!(parse(&marked).fit(6_000).text.contains("Next (line 4): Copy"));
}

#[test]
fn a_blocked_step_is_named_beside_the_one_after_it() {
    let text = parse(&format!("- [!] Get approval\n- [ ] Push\n\n{}", filler(200))).fit(6_000).text;
    assert!(text.starts_with("Next (line 2): Push\nBlocked before it (line 1): Get"), "{text}");
}

#[test]
fn a_report_on_one_phase_does_not_finish_the_others() {
    let text = "# T\n## Phases\n### Phase 1: Copy\n### Phase 2: Switch\n## Phase 1 report: DONE";
    check_next(text, "Phase 2: Switch");
    assert_eq!(progress(text), Some((1, 2)));
    assert!(parse(&format!("{text}\n## Phase 2 report: DONE")).is_finished());
}

#[test]
fn a_box_left_in_a_finished_phase_comes_after_other_open_steps() {
    let first = "## Phase 1 ✅\n- [x] Copy\n- [ ] Polish";
    check_next(first, "Polish");
    check_next(&format!("{first}\n## Phase 2\n- [ ] Switch"), "Switch");
}

#[test]
fn a_status_that_limits_done_or_puts_it_off_is_not_done() {
    let is_done = |status: &str| {
        let forms = [
            format!("| Task | Status |\n|--|--|\n| a | Done |\n| b | {status} |"),
            format!("## Phase 1\n**Status:** complete\n## Phase 2\n**Status:** {status}"),
        ];
        forms.map(|form| parse(&form).is_finished())
    };
    for status in [
        "50% complete",
        "2/5 done",
        "Completed 2 of 5",
        "To be done",
        "yet to be implemented",
        "Must be completed before launch",
        "Design done, implementation pending",
        "Code complete, needs testing",
        "a ser concluído",
    ] {
        assert_eq!(is_done(status), [false; 2], "{status}");
    }
    for status in [
        "100% complete",
        "5/5 done",
        "Done 03/14",
        "Done 3/14/2026",
        "Complete (85% coverage)",
        "Done, will be announced in May",
        "✅ Tests done, PR open",
    ] {
        assert_eq!(is_done(status), [true; 2], "{status}");
    }
}

#[test]
fn ticks_elsewhere_do_not_finish_a_list_of_steps() {
    let plan = |ticked: &str, listed: &str| {
        format!("# Export\n## {ticked}\n- [x] a\n- [x] b\n## {listed}\n1. Model\n2. View\n3. Tests")
    };
    for ticked in ["Prerequisites", "Research"] {
        check_next(&plan(ticked, "Steps"), "Model");
    }
    check_next(&plan("Done so far", "Remaining work"), "Model");
    for ticked in ["Progress", "Review checklist", "Done so far"] {
        let text = plan(ticked, "Implementation plan");
        assert_eq!((parse(&text).is_finished(), progress(&text)), (false, None), "{ticked}");
    }
    assert!(parse(&plan("Progress", "Steps").replace("[x] b", "[x] b\n- [x] c")).is_finished());
    assert!(parse("## Steps\n1. Model\n2. View\n## Acceptance\n- [x] it exports").is_finished());
}

#[test]
fn a_tick_that_decorates_a_list_of_checks_is_no_progress() {
    let plan = |mark: &str, checks: &str| {
        format!("# Export\n## Phase 1\n- [{mark}] Model\n## Success criteria\n{checks}")
    };
    for heading in ["### Phase 1 ✅", "### ✅ Phase 1", "**Phase 1** ✅"] {
        let checks = format!("{heading}\n- [ ] it exports\n- [ ] it is quick");
        assert_eq!(progress(&plan(" ", &checks)), Some((0, 3)), "{heading}");
        check_next(&plan(" ", &checks), "Model");
    }
    assert!(parse(&plan("x", "### Phase 1 ✅\n- [ ] it exports")).is_finished());
    assert_eq!(progress("## Phase 1 ✅\n- [ ] a\n## Phase 2\n- [ ] b"), Some((1, 2)));
}

#[test]
fn the_numbered_tasks_of_a_new_phase_come_before_the_boxes_below_them() {
    let plan = |mark: &str| {
        let tasks = "#### Tasks\n1. Model\n2. View";
        format!("### Phase 1\n{tasks}\n#### Tests\n- [{mark}] it loads\n- [ ] it saves")
    };
    check_next(&plan(" "), "Model");
    check_next(&plan("x"), "it saves");
    check_next("### Phase 1\nChanges:\n- model.rs\n\nTo build:\n- [ ] Model", "Model");
}
