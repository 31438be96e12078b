//! Briefs and notices.

use super::*;

fn check_every_reset(name: &str, sandbox: &Sandbox) {
    let mut page = Page::new(sandbox);
    for source in ["startup", "clear", "compact"] {
        page.hook(&session(sandbox, source), "SessionStart", json!({ "source": source }));
    }
    let subagent = json!({ "agent_id": "a1", "agent_type": "general-purpose" });
    page.hook(&session(sandbox, "startup"), "SubagentStart", subagent);
    page.check(name);
}

#[test]
fn a_short_plan() {
    let sandbox = planned(PLAN);
    sandbox.write("src/archive.rs", "");
    check_every_reset("brief-short", &sandbox);
}

#[test]
fn a_long_plan() {
    let mut plan = "# Plan: billing\n\nGoal: move every report to the new store.\n".to_owned();
    for phase in 1..=12 {
        writeln!(plan, "\n## Phase {phase}\n").unwrap();
        for step in 1..=6 {
            let mark = if (phase, step) < (7, 3) { 'x' } else { ' ' };
            writeln!(plan, "- [{mark}] Move report {phase}.{step}").unwrap();
            writeln!(plan, "  {}", "Compare its totals with the old store's. ".repeat(4)).unwrap();
        }
    }
    plan += "\n## Decisions\n\n- Keep the old store readable, because audits use it.\n";
    let sandbox = planned(&plan);
    let mut page = Page::new(&sandbox);
    page.hook(&session(&sandbox, "a"), "SessionStart", json!({ "source": "startup" }));
    page.command("status");
    page.check("brief-long");
}

#[test]
fn a_stale_plan() {
    let sandbox = planned(PLAN);
    for part in 1..=6 {
        sandbox.write(format!("src/{part}.rs"), "");
        sandbox.commit(&format!("Add part {part}"));
    }
    check_every_reset("brief-stale", &sandbox);
}

#[test]
fn a_finished_plan() {
    let plan = "# Plan\n\nGoal: ship it.\n\n- [x] Build it\n- [x] Test it\n";
    check_every_reset("brief-finished", &planned(plan));
}

#[test]
fn no_plan() {
    check_every_reset("brief-none", &Sandbox::with_repo());
}

#[test]
fn the_other_agents() {
    for (agent, prompt) in [("codex", "UserPromptSubmit"), ("gemini", "BeforeAgent")] {
        let sandbox = planned(PLAN);
        let mut page = Page::new(&sandbox);
        for source in ["startup", "clear"] {
            let args = vec!["--agent".to_owned(), agent.to_owned()];
            let session = Session { args, ..session(&sandbox, source) };
            page.hook(&session, "SessionStart", json!({ "source": source }));
            page.hook(&session, prompt, json!({ "prompt": "Go on." }));
        }
        page.check(&format!("brief-{agent}"));
    }
}

#[test]
fn notices() {
    let sandbox = planned(PLAN);
    let (mut page, session) = (Page::new(&sandbox), session(&sandbox, "a"));
    session.start("startup");
    page.hook(&session, "UserPromptSubmit", json!({ "prompt": "Nothing has changed." }));
    for part in 1..=6 {
        sandbox.write(format!("src/{part}.rs"), "");
        sandbox.commit(&format!("Add part {part}"));
    }
    page.hook(&session, "UserPromptSubmit", json!({ "prompt": "Six commits later." }));
    sandbox.write("PLAN.md", PLAN.replace("[ ] 2", "[x] 2").replace("step 2, ", "step 3, "));
    page.hook(&session, "UserPromptSubmit", json!({ "prompt": "The plan was edited." }));
    page.hook(&session, "UserPromptSubmit", json!({ "prompt": "It is told once." }));
    std::fs::remove_file(sandbox.project.join("PLAN.md")).unwrap();
    page.hook(&session, "UserPromptSubmit", json!({ "prompt": "The plan was deleted." }));
    page.check("notices");
}
