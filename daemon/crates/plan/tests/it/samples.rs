//! Whole plans: some that invite a false claim, and one in the style of each common tool.

use std::fs;
use std::path::{Path, PathBuf};

use planpin_plan::Plan;
use serde_json::{Value, json};

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)
}

/// Whether `found` is the passage that `right` gives for `key`, and not the one that it forbids.
fn is_right(found: Option<&str>, right: &Value, key: &str) -> bool {
    let forbidden = right[format!("{key}_not")].as_str();
    let is_forbidden = found.zip(forbidden).is_some_and(|(found, it)| found.contains(it));
    let is_wanted = match (right.get(key), found) {
        (None, _) => true,
        (Some(wanted), None) => wanted.is_null() || right[format!("{key}_may_be_null")] == true,
        (Some(wanted), Some(found)) => wanted.as_str().is_some_and(|it| found.contains(it)),
    };
    is_wanted && !is_forbidden
}

#[test]
fn misleading_plans_get_no_false_claim() {
    let folder = folder("misleading");
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for case in cases {
        let plan = Plan::parse(&fs::read(folder.join(case["file"].as_str().unwrap())).unwrap());
        let right = &case["right"];
        assert!(is_right(plan.next(), right, "next"), "{case}: {:?}", plan.next());
        assert!(is_right(plan.goal(), right, "goal"), "{case}: {:?}", plan.goal());
        assert_eq!(plan.is_finished(), right["finished"] == true, "{case}");
        if let Some(done) = right.get("done") {
            let mut counts = right["also_right"].as_array().cloned().unwrap_or_default();
            counts.push(if done.is_null() { Value::Null } else { json!([done, right["total"]]) });
            let found = json!(plan.progress().map(|it| [it.done, it.total]));
            assert!(counts.contains(&found), "{case}: {found}");
        }
    }
}

#[test]
fn each_tools_plan_is_read_and_cut() {
    for name in ["conductor", "cursor", "exec-plan", "gsd-phase", "gsd-state", "kiro", "spec-kit"] {
        let plan = Plan::parse(&fs::read(folder("realistic").join(format!("{name}.md"))).unwrap());
        let report = format!(
            "goal: {:?}\nnext: {:?}\nfirst step only: {}\nprogress: {:?}\nfinished: {}\n\
             decisions: {:#?}\n\n{}",
            plan.goal(),
            plan.next(),
            plan.next_is_guess(),
            plan.progress(),
            plan.is_finished(),
            crate::decisions(&plan),
            plan.fit(plan.text().len() * 4 / 5).text,
        );
        insta::assert_snapshot!(name, report);
    }
}

#[test]
fn no_budget_cuts_a_line_without_saying_so() {
    for name in ["conductor", "exec-plan", "gsd-state", "spec-kit"] {
        let plan = Plan::parse(&fs::read(folder("realistic").join(format!("{name}.md"))).unwrap());
        for budget in (400..plan.text().len() - 20).step_by(7) {
            let text = plan.fit(budget).text;
            for line in text.lines().filter(|line| !line.contains('…') && !line.contains("(line "))
            {
                let is_whole = plan.text().lines().any(|written| written == line)
                    || plan.decisions().iter().any(|it| line.ends_with(&it.text));
                assert!(is_whole, "{name} in {budget}: {line}");
            }
        }
    }
}
