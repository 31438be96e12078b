//! SessionStart, for each source and each kind of plan file, and the events around a compaction.

use super::*;
use crate::sandbox::Sandbox;
use crate::sandbox::which;

fn stale_resume(source: &str) -> Value {
    json!({
        "source": source,
        "seconds_since_last_response": 5400,
        "context_tokens": 182_340,
        "prompt_cache_likely_expired": true,
        "estimated_cache_write_usd": 1.1396,
    })
}

fn by_hand(sandbox: &Sandbox, payload: &[u8]) -> Ran {
    run(session(sandbox, "unused").shim().current_dir(&sandbox.home), payload)
}

#[test]
fn every_reset_gets_the_plan_and_then_git() {
    let sandbox = Sandbox::planned();
    for source in ["startup", "clear", "compact"] {
        let output = session(&sandbox, source).hook("SessionStart", json!({ "source": source }));
        let brief = context(&output);
        assert_has(&brief, &[PLAN.trim(), "1 of 3 steps done", "Branch: main", "Add the plan"]);
        assert!(brief.find("Next:") < brief.find("Branch:"));
        assert_eq!(output["hookSpecificOutput"]["hookEventName"], "SessionStart");
        assert_eq!(
            output["hookSpecificOutput"]["watchPaths"],
            json!([sandbox.project.join("PLAN.md")])
        );
        assert_eq!(message(&output).is_empty(), source == "compact");
    }
}

#[test]
fn the_daemon_and_the_command_give_the_one_shot_text() {
    let sandbox = Sandbox::planned();
    sandbox.start_daemon();
    for round in 0..3 {
        sandbox.write(format!("src/{round}.rs"), "");
        sandbox.write("PLAN.md", PLAN.replace("empty year", &format!("year {round}")));
        let one_shot = startup_brief(&sandbox);
        assert_has(&one_shot, &[&format!("year {round}")]);
        assert_eq!(sandbox.session("warm").start("startup"), one_shot);
        assert_eq!(sandbox.planpin(&["brief"]).out.trim_end(), one_shot);
    }
}

#[test]
fn a_missing_plan_gets_one_line_and_outside_git_nothing() {
    let brief = startup_brief(&Sandbox::with_repo());
    assert_eq!(brief.lines().filter(|line| line.contains("`planpin init`")).count(), 1);
    let bare = Sandbox::new();
    for source in ["startup", "clear", "compact", "resume"] {
        let output = session(&bare, source).hook("SessionStart", json!({ "source": source }));
        assert_eq!(output, Value::Null);
    }
    bare.write("PLAN.md", PLAN);
    assert_has(&startup_brief(&bare), &["Stream the archive"]);
    assert_lacks(&startup_brief(&bare), &["Branch", "clean", "detached"]);
}

#[test]
fn a_payload_typed_by_hand_is_answered_for_the_project() {
    let sandbox = Sandbox::planned();
    assert_has(&by_hand(&sandbox, b"{\"source\":\"compact\"}\n").out, &["Stream the archive"]);
    assert_has(&by_hand(&sandbox, stale_resume("resume").to_string().as_bytes()).out, &["$1.14"]);
}

#[test]
fn input_that_makes_no_sense_gets_silence_and_a_line_in_the_log() {
    let sandbox = Sandbox::planned();
    let cases: [(&[u8], &str); 7] = [
        (b"", "is empty"),
        (b"{\"source\":\"comp", "not valid JSON"),
        (b"\xff\x00\x01", "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "no `hook_event_name`"),
        (b"{\"hook_event_name\":\"Later\"}", "\"Later\""),
        (b"{\"source\":\"later\"}", "unknown `source`"),
    ];
    for (payload, cause) in cases {
        let ran = by_hand(&sandbox, payload);
        assert_eq!((ran.code, ran.out.as_str(), ran.err.as_str()), (0, "", ""), "{cause}");
        let log = std::fs::read_to_string(sandbox.state().join("planpin.log")).unwrap();
        assert_has(log.lines().last().unwrap(), &[cause]);
    }
}

#[test]
fn a_costly_resume_or_fork_warns_the_user_and_injects_nothing() {
    let sandbox = Sandbox::planned();
    for source in ["resume", "fork"] {
        let output = session(&sandbox, source).hook("SessionStart", stale_resume(source));
        assert_has(&message(&output), &["182,340 tokens", "90 min", "$1.14"]);
        assert_eq!(context(&output), "");
    }
}

#[test]
fn a_warm_or_cheap_resume_is_silent() {
    let sandbox = Sandbox::planned();
    let warning = |id, field: &str, value| {
        let mut fields = stale_resume("resume");
        fields[field] = value;
        message(&session(&sandbox, id).hook("SessionStart", fields))
    };
    assert_eq!(warning("warm", "prompt_cache_likely_expired", json!(false)), "");
    assert_eq!(warning("cheap", "estimated_cache_write_usd", json!(0.49)), "");
    assert_has(&warning("at-the-limit", "estimated_cache_write_usd", json!(0.5)), &["$0.50"]);
    assert_has(&warning("no-count", "context_tokens", Value::Null), &["$1.14"]);
}

#[test]
fn a_long_plan_keeps_its_next_step_and_decisions_within_the_cap() {
    let sandbox = Sandbox::with_repo();
    let done = "- [x] A step that was finished long ago, described at some length\n".repeat(3_000);
    sandbox.write("PLAN.md", PLAN.replace("- [x] 1.", &format!("{done}- [x] 1.")));
    let brief = startup_brief(&sandbox);
    assert_has(&brief, &["a selection from PLAN.md", "disk is read-only"]);
    assert_has(
        planpin_base::text::prefix(&brief, 2_000),
        &["a year of invoices", "the empty year"],
    );
    assert!(planpin_base::text::units(&brief) <= 7_500);
}

#[test]
fn the_way_a_plan_was_saved_makes_no_difference() {
    let sandbox = Sandbox::new();
    let brief_of = |bytes: &[u8]| {
        sandbox.write("PLAN.md", bytes);
        startup_brief(&sandbox)
    };
    let (clean, marked) =
        (brief_of(PLAN.as_bytes()), format!("\u{FEFF}{}", PLAN.replace('\n', "\r\n")));
    assert_eq!(brief_of(marked.as_bytes()), clean);
    assert_eq!(
        brief_of(&marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        clean
    );
    assert_has(
        &brief_of(&[PLAN.as_bytes(), b"caf\xe9"].concat()),
        &["not UTF-8", "the empty year"],
    );
}

#[test]
fn a_pipe_or_a_link_out_of_the_project_is_named_and_not_read() {
    let sandbox = Sandbox::with_repo();
    let path = sandbox.project.join("PLAN.md");
    assert_eq!(run(sandbox.command(which("mkfifo")).arg(&path), b"").code, 0);
    assert_has(&startup_brief(&sandbox), &["PLAN.md, was not read: it is a pipe", "Branch: main"]);
    let private = sandbox.write(sandbox.home.join("diary.md"), plan("private"));
    let targets = [
        (&*private, "out of the project"),
        ("/dev/zero".as_ref(), "out of"),
        ("gone".as_ref(), "nowhere"),
    ];
    for (target, why) in targets {
        std::fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink(target, &path).unwrap();
        let brief = startup_brief(&sandbox);
        assert_has(&brief, &["was not read", why]);
        assert_lacks(&brief, &["ship private"]);
    }
}

#[test]
fn files_to_read_first_are_named_with_their_sizes() {
    let sandbox = Sandbox::with_repo();
    sandbox.write("src/zip.rs", "x".repeat(14_000));
    sandbox.write("docs/plans/design.md", "brief");
    let list = "## Read first\n\n- `src/zip.rs`\n- [Design](design.md)\n- `src/gone.rs`\n";
    let session = started(&sandbox, "a");
    write(&session, "docs/plans/zip.md", &format!("{PLAN}\n{list}"));
    let sizes = "src/zip.rs (14 kB), docs/plans/design.md (5 B), src/gone.rs (missing).";
    assert_has(&session.start("compact"), &[&format!("read first: {sizes}")]);
    let from_root = format!("read first, in {}: {sizes}", sandbox.project.display());
    assert_has(&in_folder(&session, "src").start("compact"), &[&from_root]);
}

#[test]
fn a_subagent_gets_only_the_goal_and_decisions() {
    let sandbox = Sandbox::with_repo();
    let decisions = "- Keep one more thing as it is, for a good reason.\n".repeat(200);
    sandbox.write("PLAN.md", PLAN.replace("\nNext:", &format!("{decisions}\nNext:")));
    let parent = started(&sandbox, "a");
    for event in ["SubagentStart", "SessionStart"] {
        let output = parent.hook(event, json!({ "agent_id": "sub", "source": "compact" }));
        let text = context(&output);
        assert_eq!(output["hookSpecificOutput"]["hookEventName"], event);
        assert_has(&text, &["a year of invoices", "disk is read-only"]);
        assert_lacks(&text, &["Stream the archive", "Branch"]);
        assert!(planpin_base::text::units(&text) <= 1_500);
    }
}

#[test]
fn the_latest_summary_is_kept_and_a_subagents_is_not() {
    let sandbox = Sandbox::planned();
    let summary = |text: &str| format!("<analysis>Hm.</analysis><summary>{text}</summary>");
    for id in ["first", "second"] {
        session(&sandbox, id).hook("PostCompact", json!({ "compact_summary": summary(id) }));
    }
    let subagents = json!({ "compact_summary": summary("side work"), "agent_id": "sub" });
    session(&sandbox, "second").hook("PostCompact", subagents);
    assert_eq!(sandbox.json(&["summary"])["summary"], "second\n");
    assert_eq!(sandbox.json(&["summary", "--session", "first"])["summary"], "first\n");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}
