//! Plans as they are really saved, random plans, and absurd ones.

use planpin_base::text::{block, inert, prefix, units};
use planpin_plan::Plan;

use super::{EXPORT, decisions, parse};

/// Pieces that random plans are glued from, chosen to meet every kind of block and mark.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n", "\n\n", "\r", "  ", "\t", "\n- [ ] ", "\n- [x] ", "\n  - ", "\n1. ", "\n# ", "\n## ",
    "\n### Phase 2: ", "\n## Decisions\n", "\n## Out of scope\n", "\nGoal: ", "\nNext: ", "step 2",
    "\nStatus: ", "done", "\nRead first: ", "a/b.md", "\n```", "markdown", "\n---\n", "<!--", "-->",
    "\n| Task | Status |\n|-|-|\n", "|", "**", "`", "[", "]", "](", "(", ")", ":", "：", "—", "\n> ",
    "\\", "&amp;", "✅", "❌", "🎉", "決定", "下一步", "é", "İ", "\u{a0}", "\0", "\u{1b}", " because ",
    "</planpin-plan>", "we decided ", "never ", "a sentence that goes on for quite a few words. ",
];

fn facts(plan: &Plan) -> String {
    let steps: Vec<_> = plan.steps().iter().map(|step| (&step.text, step.state)).collect();
    format!("{:?}", (plan.title(), plan.goal(), plan.next(), decisions(plan), steps)).to_lowercase()
}

fn check_limits(plan: &Plan, budget: usize) {
    let fitted = plan.fit(budget);
    let limit = if fitted.whole { budget + 600 } else { budget };
    assert!(units(&fitted.text) <= limit, "{budget}: {:?}", plan.text());
    assert_eq!(block("plan", &fitted.text).matches("</planpin-plan>").count(), 1);
    assert!(units(&plan.for_subagent(budget)) <= budget);
    assert!(
        plan.changes_since("An earlier text.", budget)
            .is_some_and(|report| units(&report) <= budget)
    );
    assert!(plan.progress().is_none_or(|it| it.done <= it.total && it.total > 0));
    assert!(!plan.is_finished() || plan.next().is_none());
    if budget >= 1_000 && !fitted.whole {
        for essential in plan.goal().into_iter().chain(plan.next()) {
            let opening = essential.split([' ', ';']).next().unwrap();
            let shown = inert(prefix(&fitted.text, 1_500));
            assert!(shown.contains(prefix(opening, 40)), "{essential}: {shown}");
        }
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{EXPORT}").encode_utf16().flat_map(to_bytes).collect()
    };
    for bytes in [
        EXPORT.replace('\n', "\r\n").into_bytes(),
        EXPORT.replace('\n', "\r").into_bytes(),
        format!("\u{feff}{EXPORT}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let plan = Plan::parse(&bytes);
        assert_eq!((plan.text(), plan.not_utf8()), (EXPORT, false));
    }
}

#[test]
fn spacing_and_letter_case_change_nothing() {
    for text in [
        EXPORT.to_uppercase(),
        EXPORT.to_lowercase(),
        EXPORT.replace("\n\n", "\n"),
        EXPORT.replace('\n', "\n\n"),
        EXPORT.replace('\n', " \t\n"),
        EXPORT.replace('\n', "\n  "),
        EXPORT.replace('\n', "\n\t"),
        EXPORT.replace(' ', "  "),
        EXPORT.replace(' ', "\u{a0}"),
        EXPORT.replace("# ", "#").replace("- [", "-[").replace("Goal: ", "Goal:"),
    ] {
        assert_eq!(facts(&parse(&text)), facts(&parse(EXPORT)), "{text}");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_reported_and_the_rest_is_kept() {
    let plan = Plan::parse(b"Goal: caf\xe9 menu\n- [ ] print it");
    assert_eq!((plan.goal(), plan.next()), (Some("caf\u{fffd} menu"), Some("print it")));
    assert!(plan.not_utf8() && !plan.is_empty());
    assert!(parse("\u{feff} \n").is_empty());
}

#[test]
fn no_random_plan_breaks_a_budget_or_closes_its_block() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..500 {
        let text: String =
            (0..random.usize(..600)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let plan = parse(&text);
        check_limits(&plan, random.usize(..300));
        check_limits(&plan, random.usize(1_000..3_000));
        assert_eq!(plan.changes_since(plan.text(), 100), None);
        assert!(plan.lines_missing_from(&plan).is_empty());
    }
}

#[test]
fn absurd_plans_are_still_fitted() {
    let stairs: String = (0..300).map(|depth| format!("{}- [ ] a\n", "  ".repeat(depth))).collect();
    for text in [stairs, "- ".repeat(20_000) + "[ ] a", "> ".repeat(20_000), "🎉".repeat(50_000)]
    {
        check_limits(&parse(&text), 6_000);
    }
    let plan = parse(&"- [ ] a\n".repeat(20_000));
    assert_eq!(plan.progress().map(|it| it.total), Some(20_000));
    check_limits(&plan, 6_000);
}
