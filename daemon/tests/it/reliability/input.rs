//! Input that is no payload, is past a limit, or is not safe to read.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use planpin_proto::{Call, MAX_PAYLOAD};

use super::{assert_brief, daemon, log, project, start, startup, wire};
use crate::sandbox::{Sandbox, run, which};

#[test]
fn what_is_no_payload_gets_silence_and_its_cause_is_logged() {
    let sandbox = project();
    start(&sandbox);
    let cases: [(&[u8], &str); 8] = [
        (b"", "is empty"),
        (br#"{"hook_event_name":"SessionStart","prompt":"hunter2"#, "not valid JSON"),
        (b"\x00\xff\xfehunter2", "not valid JSON"),
        (br#"["hunter2"]"#, "not a JSON object"),
        (br#"{"hook_event_name":"Later","prompt":"hunter2"}"#, "\"Later\" is not one"),
        (br#"{"hook_event_name":7}"#, "has no `hook_event_name`"),
        (br#"{"source":"teleport"}"#, "unknown `source`"),
        (br#"{"source":"startup","cwd":"/no/such/folder"}"#, "names no folder"),
    ];
    for session in [sandbox.session("s"), sandbox.session("s").with("PLANPIN_NO_DAEMON", "1")] {
        for (input, cause) in cases {
            let before = log(&sandbox).len();
            let ran = run(&mut session.shim(), input);
            assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "", ""), "{cause}");
            assert!(log(&sandbox)[before..].contains(cause), "{cause}: {}", log(&sandbox));
        }
    }
    assert!(!log(&sandbox).contains("hunter2"));
}

#[test]
fn a_payload_typed_by_hand_or_with_unknown_fields_is_answered() {
    let sandbox = project();
    start(&sandbox);
    let session = sandbox.session("s");
    let extended = startup(&session).replacen('{', r#"{"later":{"fields":[1,null]},"#, 1);
    for input in [r#"{"source":"compact"}"#, "\u{feff}{ \"source\" : \"Compact\" }\r\n", &extended]
    {
        assert_brief(&run(&mut session.shim(), input.as_bytes()));
    }
}

#[test]
fn endless_input_is_refused_at_the_limit() {
    let sandbox = Sandbox::new();
    let pid = start(&sandbox);
    let endless = File::open("/dev/zero").unwrap();
    let output = sandbox.session("s").shim().stdin(endless).output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    assert!(log(&sandbox).contains("over the limit of 64 MiB"));
    let reply = wire::hook(&sandbox, &Call::default(), &" ".repeat(MAX_PAYLOAD + 1));
    assert_eq!(reply.unwrap().status(), "413");
    assert_eq!(daemon(&sandbox), pid);
}

#[test]
fn a_plan_that_is_unsafe_to_read_is_not_read_and_the_brief_says_why() {
    let sandbox = Sandbox::with_repo();
    start(&sandbox);
    let plan = sandbox.project.join("PLAN.md");
    let check = |id: &str, cause: &str| {
        let brief = sandbox.session(id).start("startup");
        assert!(brief.contains(cause) && !brief.contains("hunter2"), "{id}: {brief}");
        assert!(brief.contains("Initial commit"));
        fs::remove_file(&plan).unwrap();
    };
    assert_eq!(run(sandbox.command(which("mkfifo")).arg(&plan), b"").code, 0);
    check("pipe", "not a regular file");
    symlink("/dev/zero", &plan).unwrap();
    check("device", "out of the project");
    symlink(sandbox.write(sandbox.home.join("private.md"), "Goal: hunter2"), &plan).unwrap();
    check("link", "out of the project");
    File::create(&plan).unwrap().set_len(planpin_plan::MAX_BYTES + 1).unwrap();
    check("large", "limit of 8 MiB");
}
