//! The shim's other modes: Codex, Gemini CLI, the plugin and the status line.

use super::*;
use crate::sandbox::Sandbox;

fn with_args<'a>(sandbox: &'a Sandbox, args: &[&str]) -> Session<'a> {
    Session { args: args.iter().map(|arg| arg.to_string()).collect(), ..session(sandbox, "a") }
}

fn compress(gemini: &Session) {
    gemini
        .append(&json!({ "content": [{ "text": "Got it. Thanks for the additional context!" }] }));
}

fn before_agent(gemini: &Session) -> String {
    context(&gemini.hook("BeforeAgent", json!({ "prompt": "Go on." })))
}

#[test]
fn codex_gets_only_the_fields_it_knows_within_its_byte_limit() {
    let sandbox = Sandbox::with_repo();
    sandbox.config("title = 'branch'");
    sandbox.write(
        "PLAN.md",
        format!("{PLAN}\n## 詳細\n\n{}", "計画の詳細をここに書く。\n\n".repeat(380)),
    );
    sandbox.config("plan.announce = false");
    for source in ["startup", "compact"] {
        let output = with_args(&sandbox, &["--agent", "codex"])
            .hook("SessionStart", json!({ "source": source }));
        let brief = context(&output);
        assert_eq!(
            output,
            json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": brief } })
        );
        assert_has(&brief, &["the empty year", "disk is read-only", "Branch: main"]);
        assert!(brief.len() <= 10_000);
        if source == "compact" {
            let shown = sandbox.json(&["brief", "--session", "a"]);
            // The plan's age may have moved on by a second.
            let ageless = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
            assert_eq!(ageless(shown["text"].as_str().unwrap()), ageless(&brief));
        }
    }
}

#[test]
fn a_resumed_codex_session_gets_only_what_has_changed() {
    let sandbox = Sandbox::planned();
    let codex = with_args(&sandbox, &["--agent", "codex"]);
    codex.start("startup");
    assert_eq!(codex.start("resume"), "");
    sandbox.write("PLAN.md", PLAN.replace("empty year", "leap year"));
    let notice = codex.start("resume");
    assert_has(&notice, &["leap year"]);
    assert_lacks(&notice, &["Stream the archive"]);
}

#[test]
fn gemini_is_briefed_at_the_first_prompt_after_a_start() {
    let sandbox = Sandbox::planned();
    for (source, title) in [("startup", "at startup"), ("resume", "on resume"), ("clear", "/clear")]
    {
        let gemini = Session { id: source.into(), ..with_args(&sandbox, &["--agent", "gemini"]) };
        assert_eq!(gemini.start(source), "");
        assert_has(&before_agent(&gemini), &[title, "Stream the archive"]);
        assert_eq!(before_agent(&gemini), "");
        assert_eq!(gemini.start("resume") + &before_agent(&gemini), "");
    }
}

#[test]
fn gemini_is_told_of_a_change_though_it_then_reads_the_plan() {
    let sandbox = Sandbox::planned();
    let gemini = with_args(&sandbox, &["--agent", "gemini"]);
    gemini.start("startup");
    before_agent(&gemini);
    sandbox.write("PLAN.md", PLAN.replace("empty year", "leap year"));
    let input = json!({ "command": "sed -n 1,3p PLAN.md" });
    let call = json!({ "tool_name": "run_shell_command", "tool_input": input });
    assert_has(&context(&gemini.hook("AfterTool", call)), &["leap year"]);
}

#[test]
fn geminis_tool_calls_add_nothing_to_the_journal() {
    let sandbox = Sandbox::planned();
    let gemini = with_args(&sandbox, &["--agent", "gemini"]);
    gemini.start("startup");
    before_agent(&gemini);
    let journal = || std::fs::read_to_string(sandbox.state().join("sessions/a.jsonl")).unwrap();
    let before = journal();
    for _ in 0..3 {
        gemini.append(&json!({ "type": "gemini", "content": "Reading on." }));
        gemini.hook("AfterTool", json!({ "tool_name": "read_file" }));
    }
    assert_eq!(journal(), before);
}

#[test]
fn gemini_is_briefed_once_after_each_compression() {
    let sandbox = Sandbox::planned();
    let gemini = with_args(&sandbox, &["--agent", "gemini"]);
    let after_tool = || context(&gemini.hook("AfterTool", json!({ "tool_name": "read_file" })));
    gemini.start("startup");
    compress(&gemini);
    assert_has(&before_agent(&gemini), &["after compaction", "Stream the archive"]);
    assert_eq!(after_tool(), "");
    compress(&gemini);
    assert_has(&after_tool(), &["after compaction", "Stream the archive"]);
    assert_eq!(before_agent(&gemini), "");
}

#[test]
fn geminis_own_edits_are_no_news_unless_they_failed() {
    let sandbox = Sandbox::planned();
    let gemini = with_args(&sandbox, &["--agent", "gemini"]);
    gemini.start("startup");
    before_agent(&gemini);
    let replace = |name, response| {
        sandbox.write("PLAN.md", plan(name));
        let call = json!({ "tool_name": "replace", "tool_input": { "file_path": "PLAN.md" }, "tool_response": response });
        context(&gemini.hook("AfterTool", call))
    };
    assert_eq!(replace("its own", json!({ "llmContent": "Done." })), "");
    let notice = replace("another's", json!({ "error": { "message": "No match." } }));
    assert_has(&notice, &["+ Goal: ship another's."]);
}

#[test]
fn the_plugin_is_silent_where_the_settings_run_the_shim_too() {
    let sandbox = Sandbox::planned();
    let plugin = with_args(&sandbox, &["--plugin"]);
    assert_has(&plugin.start("startup"), &["Stream the archive"]);
    assert_eq!(sandbox.planpin(&["install", "--no-service"]).code, 0);
    assert_eq!(plugin.start("startup"), "");
    assert_has(&startup_brief(&sandbox), &["Stream the archive"]);
    assert_eq!(sandbox.planpin(&["uninstall"]).code, 0);
    assert_has(&plugin.start("compact"), &["Stream the archive"]);
}

#[test]
fn the_status_line_shows_progress_context_and_cache_and_stores_nothing() {
    let sandbox = Sandbox::planned();
    let line = |fields| with_args(&sandbox, &["--status-line"]).send("", fields).out;
    let cache = |seconds: i64| {
        let cache = json!({ "warm": true, "expires_at": Timestamp::now().as_second() + seconds });
        line(json!({ "context_window": { "used_percentage": 8 }, "prompt_cache": cache }))
    };
    assert_eq!(cache(3_599), "plan 1/3 · context 8% · cache 59 min left\n");
    assert_eq!(cache(-1), "plan 1/3 · context 8% · cache expired\n");
    assert_eq!(line(json!({ "context_window": { "used_percentage": null } })), "plan 1/3\n");
    assert!(!sandbox.state().join("sessions").exists());
}
