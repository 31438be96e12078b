//! Comparing a plan with its earlier self, with a copy and with a summary.

use planpin_base::text::units;
use planpin_plan::Decision;

use super::{EXPORT, filler, parse};

fn changes(edited: &str, budget: usize) -> Option<String> {
    parse(edited).changes_since(EXPORT, budget)
}

#[test]
fn a_moved_step_is_quoted_under_both_its_headings() {
    let before = "# Plan\n## Steps\n- [x] a\n- [ ] b\n- [ ] c\n- [ ] d\n- [ ] e\n\n\
                  ## Out of scope\n- x\n- y\n";
    let after = before.replace("- [ ] b\n", "") + "- [ ] b\n";
    let expected = "\
@@ line 3, under: ## Steps
  - [x] a
- - [ ] b
  - [ ] c
@@ line 10, under: ## Out of scope
  - y
+ - [ ] b";
    assert_eq!(parse(&after).changes_since(before, 1_000).unwrap(), expected);
}

#[test]
fn a_new_heading_is_shown_with_what_it_covers() {
    let diff = changes(&EXPORT.replace("- [ ] 3", "\nOut of scope:\n- [ ] 3"), 1_000).unwrap();
    assert!(diff.ends_with("\n+ Out of scope:\n  - [ ] 3. Schedule it"), "{diff}");
}

#[test]
fn spacing_is_no_change_but_order_is() {
    assert_eq!(changes(&EXPORT.replace('\n', "  \r\n\r\n").replace("- ", "-   "), 1_000), None);
    assert!(parse("a\nc\nb").changes_since("a\nb\nc", 1_000).is_some());
    assert_eq!(parse("").changes_since("a", 1_000).unwrap(), "@@ line 1\n- a");
}

#[test]
fn many_changes_are_cut_to_the_budget_and_counted() {
    let diff = changes(&filler(500), 600).unwrap();
    assert!(units(&diff) <= 600 && diff.ends_with("more changed lines not shown)"), "{diff}");
}

#[test]
fn a_copy_lacks_nothing_for_being_ticked_or_restyled() {
    let original = parse("## Phase 1: Copy\n1. Dump the table\n2. Load 50 rows\n---\n3. Verify");
    let copy =
        parse("### phase 1: copy (done)\n- [x] **Dump**  the table ✅\n- [ ] 2. Load 20 rows");
    assert_eq!(original.lines_missing_from(&copy), ["2. Load 50 rows", "3. Verify"]);
}

#[test]
fn the_nearest_line_of_a_summary_is_quoted_whatever_it_says() {
    let redis = Decision { text: "Do not use Redis for sessions".into(), line: 1 };
    let summary = "Sessions were slow.\n  We will use Redis for sessions.\nTests pass.";
    assert_eq!(redis.nearest_line(summary), Some("We will use Redis for sessions."));
    assert_eq!(redis.nearest_line("Do not use tabs."), None);
    let modules = Decision { text: "继续使用原生模块".into(), line: 1 };
    assert_eq!(modules.nearest_line("修复了登录。\n使用原生的模块。"), Some("使用原生的模块。"));
}

#[test]
fn a_plan_stays_the_same_plan_while_it_keeps_its_title_or_most_of_its_lines() {
    let is_same = |one: &str, other: &str| {
        assert_eq!(parse(one).is_same_plan(&parse(other)), parse(other).is_same_plan(&parse(one)));
        parse(one).is_same_plan(&parse(other))
    };
    assert!(is_same(EXPORT, "# Plan: Invoice archive\n- [ ] Start again"));
    assert!(is_same(EXPORT, &EXPORT.replace("invoice archive", "cold rows").replace("[ ]", "[x]")));
    assert!(is_same(EXPORT, &format!("{}{}", EXPORT.replace("# Plan", "# Move"), filler(50))));
    assert!(!is_same(EXPORT, "# Plan: dark mode\n- [ ] Add the switch\n\nDecisions:\n- CSS only"));
    let plain = "# Implementation Plan\n## Goal\n{}\n## Steps\n## Decisions\n";
    assert!(!is_same(&plain.replace("{}", "Dark mode"), &plain.replace("{}", "Cold storage")));
    assert!(!is_same(EXPORT, ""));
}
