//! Seeded mutation of everything that the shim and the daemon decode.

use std::time::Instant;

use fastrand::Rng;
use planpin::app::engine::Engine;
use planpin_proto::{Answer, Call, Dirs, Mode, Reply, peek};
use serde_json::{Value, json};

use super::mutate::mutate;
use super::wire;
use crate::agent::PLAN;
use crate::sandbox::{PATIENCE, Sandbox};

#[test]
fn a_damaged_reply_is_an_answer_only_if_it_is_whole_and_ours() {
    let block = Answer { text: "held: 計画".into(), block: true, jobs: vec!["s".into()] };
    let refusal = "HTTP/1.1 409 Conflict\r\nplanpin-fallback: absent\r\n\r\n".to_owned();
    let seeds = [block.encode("call-7"), Answer::default().encode("call-7"), refusal];
    let (mut rng, mut answers) = (Rng::with_seed(1), 0);
    for _ in 0..20_000 {
        let bytes = mutate(&mut rng, &seeds);
        if let Reply::Answer(answer) = Reply::parse(&bytes, "call-7") {
            let text = String::from_utf8_lossy(&bytes);
            assert!(text.contains("200") && text.contains("call-7") && text.contains(&answer.text));
            assert!(!answer.block || text.to_lowercase().contains(Answer::BLOCK));
            // However the bytes are split on their way, the shim comes to the same answer.
            let early = Reply::parse(&bytes[..rng.usize(..bytes.len())], "call-7");
            assert!(early == Reply::Incomplete || early == Reply::Answer(answer), "{text:?}");
            answers += 1;
        }
    }
    assert!(answers > 100);
}

#[test]
fn a_damaged_call_decodes_to_one_that_survives_the_wire() {
    let seeds = [Call { expires: Some(1), ..wire::call(&Sandbox::new()) }.encode()];
    let mut rng = Rng::with_seed(2);
    for _ in 0..3_000 {
        let call = Call::decode(&mutate(&mut rng, &seeds));
        assert!(call.encode().bytes().all(|byte| byte.is_ascii_graphic()));
        assert_eq!(Call::decode(call.encode().as_bytes()), call);
    }
}

#[test]
fn a_damaged_payload_never_blocks_and_gets_silence_or_valid_output() {
    let sandbox = Sandbox::new();
    sandbox.write("PLAN.md", PLAN);
    let call = wire::call(&sandbox);
    let engine = Engine::one_shot(Dirs::from_vars(&call.vars).unwrap());
    let tool = json!({ "file_path": "PLAN.md", "planFilePath": "PLAN.md", "plan": "Goal: x" });
    let seeds = [
        ("SessionStart", json!({ "source": "compact" })),
        ("SessionStart", json!({ "source": "resume", "context_tokens": 9, "model": "m" })),
        ("UserPromptSubmit", json!({ "prompt": "Go on." })),
        ("PreToolUse", json!({ "tool_name": "ExitPlanMode", "tool_input": tool })),
        ("PostToolUse", json!({ "tool_name": "Write", "tool_input": tool })),
        ("Stop", json!({ "last_assistant_message": "Done." })),
        ("PreCompact", json!({ "trigger": "manual" })),
        ("PreCompact", json!({ "trigger": "auto" })),
        ("SessionEnd", json!({ "reason": "clear" })),
    ];

    let seeds = seeds.map(|(event, mut fields)| {
        (fields["hook_event_name"], fields["session_id"]) = (json!(event), json!("s"));
        fields["cwd"] = json!("project");
        fields.to_string()
    });
    let (mut rng, mut answered) = (Rng::with_seed(3), 0);
    for _ in 0..1_500 {
        let input = mutate(&mut rng, &seeds);
        // A relative `cwd` gives way to the call's folder. Any other would leave the sandbox.
        if peek::cwd(&input).is_some_and(|cwd| cwd.starts_with('/')) {
            continue;
        }
        let mode = rng
            .choice(["claude", "claude", "codex", "gemini"].map(|name| Mode::named(name).unwrap()))
            .unwrap();
        let call = Call { mode, ..call.clone() };
        let answer = planpin::app::hooks::answer(&engine, &call, &input, Instant::now() + PATIENCE);
        let Answer { text, block, .. } = answer.unwrap();
        // The client reads PreCompact's output as plain text.
        let is_plain = String::from_utf8_lossy(&input).contains("PreCompact");
        let is_valid = text.is_empty() || is_plain || serde_json::from_str::<Value>(&text).is_ok();
        assert!(is_valid && !block, "{}", input.escape_ascii());
        answered += usize::from(!text.is_empty());
    }
    assert!(answered > 10);
}
