//! Characters that drive a terminal or reorder text reach no output.

use super::*;

const ACTIVE: &str = "\u{202E}\u{9B}\u{2066}";
const WRITING: &str = "שלום 👩\u{200D}💻";

#[test]
fn no_output_passes_on_an_override_or_a_control_code() {
    let sandbox = planned(&PLAN.replace("archive", &format!("archive{ACTIVE} {WRITING}")));
    sandbox.git(&["switch", "-qc", &format!("topic{ACTIVE}")]);
    sandbox.commit(&format!("Subject{ACTIVE}"));
    sandbox.write(format!("file{ACTIVE}"), "");
    sandbox.config("title = 'branch'");
    let (mut page, session) = (Page::new(&sandbox), session(&sandbox, "a"));
    let said = format!("Keep the archive{ACTIVE} small, {WRITING}");
    let message = json!({ "role": "user", "content": said });
    session.append(
        &json!({ "type": "user", "uuid": "u", "timestamp": Timestamp::now(), "message": message }),
    );

    let mut outputs = vec![session.send("SessionStart", json!({ "source": "startup" }))];
    outputs.push(session.send("PreCompact", json!({ "trigger": "auto" })));
    outputs
        .push(session.send("PostCompact", json!({ "trigger": "auto", "compact_summary": said })));
    assert!(
        context(&session.hook("SessionStart", json!({ "source": "compact" }))).contains(WRITING)
    );
    let status_line = Session { args: vec!["--status-line".to_owned()], ..session.clone() };
    outputs.push(status_line.send("Status", json!({})));
    for line in ["status", "log", "check", "summary", "recall archive", "brief"] {
        outputs.push(command(&sandbox, line));
        let ran = command(&sandbox, &format!("{line} --json"));
        assert!(!ran.out.contains(|c| ACTIVE.contains(c)), "{line} --json: {ran:?}");
    }
    outputs.push(command(&sandbox, "handoff"));
    sandbox.write("PLAN.md", format!("{PLAN}\n- [ ] 4. Mail{ACTIVE} it\n"));
    outputs.push(session.send("UserPromptSubmit", json!({ "prompt": "Go on." })));

    for ran in &outputs {
        page.add("output", ran);
    }
    assert!(page.text.contains("4. Mail") && page.text.contains("topic"), "{}", page.text);
    let passed: Vec<_> =
        page.text.lines().filter(|it| it.contains(|c| ACTIVE.contains(c))).collect();
    assert!(passed.is_empty(), "{passed:#?}");
}
