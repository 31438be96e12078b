//! A handoff in another agent, in another clone and in a loop.

use serde_json::json;

use super::talk::RULE;
use super::world::{World, both, has, lacks};
use crate::agent::Session;

const PIN: &str = "Keep the old route.";
const WHOLE: &str = "## The conversation";

fn in_agent<'a>(world: &'a World, agent: &str) -> Session<'a> {
    let mut session = world.session(agent);
    session.env.retain(|(name, _)| !name.starts_with("CLAUDE"));
    Session { args: vec!["--agent".into(), agent.into()], ..session }
}

/// All that the hooks print up to the first request.
fn first_request(session: &Session, source: &str, prompt_event: &str) -> String {
    let start = session.hook("SessionStart", json!({"source": source}));
    let prompt = session.hook(prompt_event, json!({"prompt": "Go on."}));
    format!("{start}{prompt}")
}

fn offered(world: &World) {
    world.talked("old", RULE);
    world.out(&["pin", PIN]);
    world.out(&["handoff", "--next"]);
}

#[test]
fn next_reaches_each_agent_whole_and_only_once() {
    for (agent, event) in
        [("gemini", "BeforeAgent"), ("opencode", "Prompt"), ("copilot", "UserPromptSubmit")]
    {
        both(|world| {
            offered(world);
            let told = first_request(&in_agent(world, agent), "startup", event);
            has(&told, &[PIN, "Stream the archive", WHOLE, RULE]);
            lacks(&told, "<planpin-words>");
            lacks(&world.other_client("later").start("startup"), RULE);
        });
    }
}

#[test]
fn a_clear_takes_it_in_an_agent_whose_process_is_not_known() {
    let world = World::new();
    offered(&world);
    has(&first_request(&in_agent(&world, "gemini"), "clear", "BeforeAgent"), &[PIN, RULE]);
}

#[test]
fn an_agent_without_a_ledger_keeps_the_earlier_words_through_a_compaction() {
    both(|world| {
        offered(world);
        let heir = in_agent(world, "opencode");
        first_request(&heir, "startup", "Prompt");
        let brief = heir.start("compact");
        has(&brief, &[PIN, "handoffs/old.md", "from before this session", RULE]);
        lacks(&brief, WHOLE);
    });
}

#[test]
fn start_opens_the_named_agent_on_work_whose_plan_is_not_committed() {
    let world = World::new();
    world.talked("old", RULE);
    world.write("PLAN.md", crate::agent::PLAN.replace("[ ] 2", "[x] 2"));
    world.stand_in("codex", "echo \"$PLANPIN_CONTINUE $*\"");
    let started = world.out(&["start", "--agent", "codex", "--handoff", "--", "exec"]);
    assert_eq!(started, "old --no-daemon exec\n");
}

#[test]
fn a_session_that_is_left_open_gives_way_to_the_job_that_continues_it() {
    let world = World::new();
    offered(&world);
    let job = world.other_client("job").with("CLAUDE_CODE_SESSION_ATTENDED", "0");
    let job = job.with("PLANPIN_CONTINUE", "old");
    job.start("startup");
    job.turn("Rename the module.", 30_000);
    has(&world.out(&["handoff"]), &[RULE, "Rename the module."]);
}

#[test]
fn a_file_continues_in_another_clone_however_it_was_saved() {
    let first = World::new();
    first.talked("old", RULE);
    let handoff = first.out(&["handoff"]);
    lacks(&handoff, first.root.to_str().unwrap());
    let windows = format!("\u{FEFF}{}", handoff.replace('\n', "\r\n"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut blocks = Vec::new();
    for bytes in [handoff.into_bytes(), windows.into_bytes(), wide] {
        let world = World::new();
        world.stand_in("opencode", "true");
        std::fs::write(world.project.join("h.md"), bytes).unwrap();
        world.out(&["start", "--agent", "opencode", "--from", "h.md"]);
        let told = in_agent(&world, "opencode").start("startup");
        has(&told, &["<planpin-file>", "comes from the file \"h.md\"", WHOLE, RULE]);
        blocks.push(told.split_once("<planpin-file>").unwrap().1.to_owned());
    }
    assert!(blocks.iter().all(|block| *block == blocks[0]), "{blocks:#?}");
}

#[test]
fn a_long_file_is_cut_in_a_brief_and_is_handed_on_until_it_is_forgotten() {
    let world = World::new();
    world.stand_in("claude", "true");
    world.write("h.md", format!("{RULE}\n{}", "A remark.\n".repeat(5_000)));
    world.out(&["start", "--from", "h.md"]);
    let heir = world.session("heir");
    let brief = heir.start("startup");
    has(&brief, &["A copy is at", RULE, "cut here", "</planpin-file>"]);
    assert!(planpin_base::text::units(&brief) <= 10_000);
    heir.turn("Go on.", 30_000);
    has(&heir.compact("A summary."), &["A copy is at"]);
    has(&world.out(&["handoff"]), &["The handoff file that this work began with", RULE]);
    world.out(&["forget", "--session", "file-"]);
    assert_eq!(world.stores(RULE), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_file_that_is_no_handoff_is_refused_with_the_cause() {
    let world = World::new();
    let long = "a".repeat(1_000_001);
    for (content, cause) in [(" \n", "empty"), ("a\0b", "not text"), (&long, "limit of 1.0 MB")] {
        world.write("h.md", content);
        has(&world.refusal(&["start", "--from", "h.md"]), &["h.md", cause]);
    }
    has(&world.refusal(&["start", "--from", "."]), &["not a regular file"]);
    has(&world.refusal(&["start", "--from", "gone.md"]), &["cannot start from gone.md"]);
}

#[test]
fn each_iteration_of_a_loop_continues_its_own_loop_and_no_other_session() {
    both(|world| {
        let iteration = |id: &str, name: &str| {
            world.session(id).with("CLAUDE_CODE_SESSION_ATTENDED", "0").with("PLANPIN_LOOP", name)
        };
        world.talked("person", "Tidy the logging.");
        let first = iteration("first", "night");
        lacks(&first.start("startup"), "logging");
        first.turn(RULE, 30_000);
        let other = iteration("other", "day");
        lacks(&other.start("startup"), RULE);
        other.turn("Tidy the logging.", 30_000);
        let second = iteration("second", "night");
        has(&second.start("startup"), &["handoffs/first.md", RULE]);
        assert!(world.stores(RULE).contains(&world.state().join("handoffs/first.md")));
        second.turn("Rename the module.", 30_000);
        let brief = iteration("third", "night").start("startup");
        has(&brief, &[RULE, "Rename the module."]);
        lacks(&brief, "logging");
    });
}
