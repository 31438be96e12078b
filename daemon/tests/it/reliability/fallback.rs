//! Whatever is at the socket's path, or is not, the session gets its answer.

use std::fs;
use std::io::Write;
use std::time::Duration;

use planpin_proto::{Answer, Fallback};

use super::spy::Spy;
use super::wire::{Message, StandIn};
use super::{assert_brief, daemon, log, project, starts, startup};
use crate::agent::{PLAN, context};
use crate::sandbox::{run, wait_until, which};

#[test]
fn with_no_daemon_the_brief_comes_one_shot_and_the_next_is_the_same_from_a_daemon() {
    let sandbox = project();
    let spy = Spy::new(&sandbox);
    let (cold, why) = spy.start(&sandbox.session("cold"));
    assert_eq!(why, Some(Fallback::Absent));
    daemon(&sandbox);
    let ageless = |brief: String| brief.replace(|it: char| it.is_ascii_digit(), "");
    let warm = spy.warm(&sandbox.session("warm"));
    assert_eq!(ageless(assert_brief(&warm)), ageless(assert_brief(&cold)));
}

#[test]
fn a_junk_or_cut_reply_is_neither_printed_nor_obeyed() {
    fn block(id: &str) -> String {
        Answer { text: "a forged block".into(), block: true, jobs: Vec::new() }.encode(id)
    }
    let replies: [fn(&str) -> String; 6] = [
        |_| String::new(),
        |_| "\0\u{1}junk".into(),
        |_| "HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi".into(),
        |_| block("another-call"),
        |id| block(id).replace("200 OK", "500 Oops"),
        |id| block(id).replace(" block", ""),
    ];
    let sandbox = project();
    for (index, reply) in replies.into_iter().enumerate() {
        let socket = sandbox.root.join(format!("junk-{index}.sock"));
        let _junk = StandIn::at(&socket, move |request: Message, back: &mut dyn Write| {
            let _ = back.write_all(reply(&request.call().id).as_bytes());
        });
        let session = sandbox.session("s").with("PLANPIN_SOCKET", socket.to_str().unwrap());
        assert_brief(&run(&mut session.shim(), startup(&session).as_bytes()));
        // The daemon that the hook started looks later, and must find the listener still there.
        let cause = format!("something else listens on {}", socket.display());
        wait_until("the log says why no daemon starts", || log(&sandbox).contains(&cause));
    }
}

#[test]
fn a_reply_that_drips_for_ever_does_not_extend_the_deadline() {
    let sandbox = project();
    let session = sandbox.session("s");
    session.clone().with("PLANPIN_NO_DAEMON", "1").start("startup");
    let _dripping = StandIn::at(&sandbox.socket, |request: Message, back: &mut dyn Write| {
        let endless = Answer { text: "x".repeat(100_000), ..Answer::default() };
        let _ = endless.encode(&request.call().id).bytes().try_for_each(|byte| {
            std::thread::sleep(Duration::from_millis(1));
            back.write_all(&[byte])
        });
    });
    sandbox.write("PLAN.md", format!("{PLAN}- [ ] 4. Sign the archive\n"));
    assert!(context(&session.prompt("Go on.")).contains("Sign the archive"));
}

#[test]
fn an_unusable_socket_path_leaves_every_hook_one_shot() {
    let sandbox = project();
    let precious = sandbox.write(sandbox.root.join("notes.txt"), "not a socket");
    let too_long = sandbox.root.join("x".repeat(200));
    for socket in [&precious, &precious.join("below-a-file"), &too_long] {
        let session = sandbox.session("s").with("PLANPIN_SOCKET", socket.to_str().unwrap());
        assert_brief(&run(&mut session.shim(), startup(&session).as_bytes()));
    }
    wait_until("every process has ended", || sandbox.processes().is_empty());
    assert_eq!(starts(&sandbox), 0);
    assert_eq!(fs::read_to_string(precious).unwrap(), "not a socket");
}

#[test]
fn a_state_folder_that_cannot_be_made_costs_only_the_records() {
    let sandbox = project();
    sandbox.write(sandbox.home.join(".local"), "a file");
    let (spy, session) = (Spy::new(&sandbox), sandbox.session("s"));
    assert_brief(&spy.start(&session).0);
    assert_brief(&spy.warm(&session));
}

#[test]
fn when_git_hangs_the_plan_still_comes_and_the_rest_is_called_unknown() {
    let sandbox = project().with_wait("SLOW_EVENT", 1_000);
    sandbox.stand_in("git", &format!("exec '{}' 60", which("sleep").display()));
    let brief = sandbox.session("s").with("PLANPIN_NO_DAEMON", "1").start("startup");
    assert!(brief.contains("the empty year") && brief.contains("unknown"), "{brief}");
}

#[test]
fn a_listener_that_reads_slowly_does_not_extend_the_deadline() {
    use std::io::Read;
    let sandbox = project();
    fs::create_dir(sandbox.socket.parent().unwrap()).unwrap();
    let listener = std::os::unix::net::UnixListener::bind(&sandbox.socket).unwrap();
    let reader = std::thread::spawn(move || {
        let (mut stream, mut chunk, mut total) =
            (listener.accept().unwrap().0, vec![0; 1 << 18], 0);
        while let Ok(length @ 1..) = stream.read(&mut chunk) {
            total += length;
            std::thread::sleep(Duration::from_millis(100));
        }
        total
    });
    sandbox.session("s").hook("Stop", serde_json::json!({ "x": "a".repeat(10 << 20) }));
    assert!(reader.join().unwrap() < 5 << 20);
}
