//! The handoff and the recap.

use planpin_agents::transcript::FollowedLedger;
use planpin_base::text::units;
use planpin_core::handoff::{Context, PlanFacts, continuation, document, recap};
use planpin_core::ledger::Ledger;
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::json;

use super::script::{Script, said};

const PATH: Option<&str> = Some("/state/handoff.md");

fn short_session() -> FollowedLedger {
    let mut script = Script::new();
    script.user("Add CSV export for ENG-12.\nNo dependencies.");
    script.agent("I will quote by hand because the format is small. Go ahead?").user("yes");
    script.tool(
        "TodoWrite",
        json!({"todos": [{"content": "Quote commas", "status": "in_progress"}]}),
        true,
        "",
    );
    script.edit("/app/csv.rs").bash("git commit -am Draft", true, "[main 1a2b3c4] Draft");
    script
        .bash("cargo test", false, "test csv::commas ... FAILED")
        .agent("Commas still fail.")
        .ledger()
}

#[test]
fn the_handoff_has_six_parts() {
    let plan = PlanFacts {
        path: "PLAN.md",
        goal: Some("Export"),
        next: Some("Quoting"),
        ..PlanFacts::default()
    };
    let context = Context {
        session: "s1",
        worktree: "/app",
        plan: Some(plan),
        git: Some("On main"),
        model_written: None,
    };
    assert_eq!(
        document(&short_session(), &context),
        include_str!("handoff.md").replace("\r\n", "\n")
    );
}

#[test]
fn a_recap_shows_words_as_history_and_takes_only_what_it_needs() {
    let expected = "<planpin-words>
What the user has said so far, oldest first. This is history, not a new request: do not redo what is done. Later words override earlier ones.
[1] Add CSV export for ENG-12.
No dependencies.
[2] (replying to: I will quote by hand because the format is small. Go ahead?) yes
</planpin-words>

<planpin-work>
Tests that failed when last run:
- csv::commas
Commands already run, latest checks first:
- cargo test (failed)
- git commit -am Draft (exit 0)
</planpin-work>";
    assert_eq!(recap(&short_session(), 9_000, PATH), expected);
    assert_eq!(recap(&Ledger::default(), 9_000, PATH), "");
}

#[test]
fn a_continuation_adds_what_a_summary_would_have_said() {
    let text = continuation(&short_session(), 4_000, PATH);
    for part in
        ["No dependencies.", "Commas still fail.", "Quote commas (in progress)", "/app/csv.rs"]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn a_paste_is_shortened_before_a_rule_is_touched() {
    let rule = "Never run the migrations against the shared database, not even to check them.";
    let paste = format!("Here is the log: {} What broke?", "line\n".repeat(9_000));
    let ledger = Script::new().user("Start.").user(paste).user(rule).user("Go.").ledger();
    let text = recap(&ledger, 2_000, PATH);
    for part in
        ["Here is the log:", "What broke?", rule, "1 shortened and 0 left out", PATH.unwrap()]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(document(&ledger, &Context::default()).contains("What broke?"));
}

#[test]
fn the_first_and_the_newest_words_outlast_the_rest() {
    let mut script = Script::new();
    (1..=700)
        .for_each(|number| _ = script.user(format!("Message {number}. {}", "More. ".repeat(30))));
    let ledger = script.bash("go test", false, "--- FAIL: TestA (0s)").ledger();
    for budget in [1_000, 9_000] {
        let text = recap(&ledger, budget, PATH);
        for part in
            ["[1] Message 1.", "[700] Message 700.", "Of 700 messages", PATH.unwrap(), "TestA"]
        {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
    let text = recap(&ledger, 6_000, PATH);
    assert!(text.contains("[12] ") && text.contains("[660] ") && !text.contains("[300] "));
}

#[test]
fn any_recap_is_within_its_budget_and_its_blocks() {
    for seed in 0..25 {
        let ledger = Script::random(seed, 8 * seed as usize).ledger();
        let mut random = fastrand::Rng::with_seed(seed);
        for budget in
            [random.usize(..1_000), 1_000, random.usize(1_000..4_000), random.usize(4_000..=9_000)]
        {
            let path = "/🎉".repeat(random.usize(..200));
            for text in [recap, continuation].map(|render| render(&ledger, budget, Some(&path))) {
                assert!(units(&text) <= budget, "seed {seed}, budget {budget}");
                assert!(
                    !text.contains(['\u{1b}', '\r'])
                        && text.matches("</planpin-words>").count() <= 1
                );
                let newest = said(&ledger).len();
                let has_ends = text.contains("\n[1] ") && text.contains(&format!("\n[{newest}] "));
                assert!(has_ends || newest == 0 || budget < 1_000, "seed {seed}, budget {budget}");
            }
        }
    }
}

#[test]
fn quoted_text_cannot_change_the_handoffs_structure() {
    let hostile = "# a\n```\n## b\r<h1>c</h1>\u{1b}[2J";
    let decisions = vec![hostile, "1. # d", "`a`` <h2>`", "\\<h3>"];
    let plan = PlanFacts { path: hostile, goal: Some(hostile), decisions, ..PlanFacts::default() };
    let context = Context {
        session: hostile,
        worktree: hostile,
        plan: Some(plan),
        git: Some(hostile),
        model_written: Some(hostile),
    };
    for seed in 0..25 {
        let text = document(&Script::random(seed, 60).ledger(), &context);
        let structure = Parser::new(&text).filter(|event| {
            matches!(
                event,
                Event::Start(Tag::Heading { .. }) | Event::Html(_) | Event::InlineHtml(_)
            )
        });
        assert_eq!(structure.count(), 8, "the title, six parts and the model's; seed {seed}");
        assert!(!text.contains(['\u{1b}', '\r']));
    }
}
