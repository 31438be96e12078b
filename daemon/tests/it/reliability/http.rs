//! The localhost HTTP transport.

use std::fs;
use std::io::Write;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::channel;

use planpin_proto::{Answer, Call, proof};
use serde_json::json;

use super::spy::Spy;
use super::wire::{self, Message, StandIn};
use super::{assert_brief, daemon, log, project, start, startup};
use crate::sandbox::{PLANPIN, Sandbox, run, wait_until};

const ON: &str = "[http]\nport = 0\n";

/// The port and the token, once a daemon has published them.
fn endpoint(sandbox: &Sandbox) -> (u16, String) {
    wait_until("a port is published", || sandbox.state().join("port").exists());
    let read = |name| fs::read_to_string(sandbox.state().join(name)).unwrap();
    (read("port").trim().parse().unwrap(), read("token"))
}

fn connect(port: u16) -> TcpStream {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap()
}

#[test]
fn it_is_off_by_default_and_follows_edits_to_the_config() {
    let sandbox = Sandbox::new();
    let pid = start(&sandbox);
    let port = || wire::health(&sandbox)["http_port"].clone();
    assert_eq!((port(), sandbox.state().join("token").exists()), (json!(null), false));
    sandbox.config(ON);
    assert_eq!(port(), json!(endpoint(&sandbox).0));
    let mut idle = connect(endpoint(&sandbox).0);
    assert!(wire::exchange(&mut idle, &["GET /", "host: any"], "").is_some());
    sandbox.config("");
    assert_eq!((port(), sandbox.state().join("port").exists()), (json!(null), false));
    wait_until("its connections are closed", || {
        wire::exchange(&mut idle, &["GET /", "host: any"], "").is_none()
    });
    assert_eq!(daemon(&sandbox), pid);
}

#[test]
fn a_request_needs_the_token_our_host_and_no_foreign_origin() {
    let sandbox = project();
    sandbox.config(ON);
    start(&sandbox);
    let ((port, token), payload) = (endpoint(&sandbox), startup(&sandbox.session("s")));
    let (host, bearer) =
        (format!("host: localhost:{port}"), format!("authorization: Bearer {token}"));
    for (headers, status) in [
        (&[&*host, &bearer][..], "200"),
        (&[&host, &bearer, &format!("origin: http://127.0.0.1:{port}")], "200"),
        (&[&host], "401"),
        (&[&host, "authorization: Bearer "], "401"),
        (&[&host, &bearer[..bearer.len() - 1]], "401"),
        (&[&format!("host: example.com:{port}"), &bearer], "403"),
        (&["host: localhost", &bearer], "403"),
        (&[&host, &bearer, "origin: http://example.com"], "403"),
        (&[&host, &bearer, "origin: null"], "403"),
    ] {
        let lines = [&["POST /v1/hook"], headers].concat();
        let reply = wire::exchange(connect(port), &lines, &payload).unwrap();
        assert_eq!(reply.status(), status, "{headers:?}");
        assert_eq!(reply.body.contains("the empty year"), status == "200");
    }
    for route in ["GET /v1/health", "GET /v1/status", "GET /openapi.json", "POST /v1/stop"] {
        assert_eq!(wire::exchange(connect(port), &[route, &host], "").unwrap().status(), "401");
    }
}

#[test]
fn with_no_socket_the_shim_and_the_commands_use_it() {
    let sandbox = project();
    sandbox.config(ON);
    let unusable = sandbox.root.join("x".repeat(200));
    let session = sandbox.session("s").with("PLANPIN_SOCKET", unusable.to_str().unwrap());
    assert_brief(&Spy::new(&sandbox).warm(&session));
    let planpin =
        |word| run(sandbox.command(PLANPIN).env("PLANPIN_SOCKET", &unusable).arg(word), b"");
    wait_until("doctor reaches it", || planpin("doctor").out.contains("The daemon answers"));
    assert!(planpin("stop").out.contains("Stopped the daemon"));
    assert!(!sandbox.state().join("port").exists());
}

#[test]
fn a_listener_that_cannot_prove_itself_is_told_nothing() {
    let sandbox = project();
    sandbox.config(ON);
    start(&sandbox);
    let ((real_port, token), (heard, requests)) = (endpoint(&sandbox), channel());
    // The best that an impostor can do is to pass the question on to the real daemon.
    let (_impostor, port) = StandIn::on_localhost(move |request: Message, back: &mut dyn Write| {
        let call = request.call();
        heard.send(request).unwrap();
        let lines = [
            &*format!("GET {}", proof::ROUTE),
            &format!("host: 127.0.0.1:{real_port}"),
            &format!("{}: id={}", Call::HEADER, call.id),
        ];
        let text = wire::exchange(connect(real_port), &lines, "").unwrap().body;
        let _ = back.write_all(Answer { text, ..Answer::default() }.encode(&call.id).as_bytes());
    });
    // A guest, such as a container, has the token and a port that has since changed hands.
    let guest = sandbox.root.join("guest");
    sandbox.write(guest.join("planpin/token"), &token);
    sandbox.write(guest.join("planpin/port"), port.to_string());
    let session = sandbox.session("s").with("XDG_STATE_HOME", guest.to_str().unwrap());
    let session = session.with("PLANPIN_SOCKET", sandbox.root.join("none").to_str().unwrap());
    let brief = run(sandbox.command(PLANPIN).envs(session.env.clone()).arg("brief"), b"");
    assert!(brief.out.contains("the empty year"));
    assert_brief(&run(&mut session.shim(), startup(&session).as_bytes()));
    for request in
        [requests.recv().unwrap(), requests.recv().unwrap()].into_iter().chain(requests.try_iter())
    {
        assert!(request.head.starts_with("GET /v1/proof ") && request.body.is_empty());
        assert!(!request.head.contains(&token) && !request.head.contains("HOME"), "{request:?}");
    }
}

#[test]
fn a_command_sends_the_token_only_on_the_connection_that_gave_the_proof() {
    let (sandbox, token) = (project(), "t".repeat(64));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    sandbox.write(sandbox.state().join("token"), &token);
    sandbox.write(sandbox.state().join("port"), port.to_string());
    std::thread::scope(|scope| {
        // The daemon proves itself and leaves, and whoever accepts next has taken its port.
        scope.spawn(|| {
            let mut stream = listener.accept().unwrap().0;
            let nonce = Message::read(&stream).unwrap().call().id;
            let text = proof::expected(&token, port, &nonce);
            stream
                .write_all(Answer { text, ..Answer::default() }.encode(&nonce).as_bytes())
                .unwrap();
        });
        assert!(sandbox.planpin(&["brief"]).out.contains("the empty year"));
    });
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "a second connection was made");
}

#[test]
fn a_port_that_is_taken_costs_only_the_transport() {
    let sandbox = Sandbox::new();
    let (_holder, port) = StandIn::on_localhost(|_: Message, _: &mut dyn Write| {});
    sandbox.config(&format!("[http]\nport = {port}\n"));
    start(&sandbox);
    assert!(log(&sandbox).contains(&format!("could not listen on 127.0.0.1:{port}")));
    assert!(!sandbox.state().join("port").exists());
}

#[test]
fn a_daemon_that_is_giving_way_frees_its_port_for_the_next() {
    let sandbox = project();
    sandbox.config(ON);
    let (old, port) = (start(&sandbox), endpoint(&sandbox).0);
    // An unfinished request keeps the old daemon from ending at once.
    let mut unfinished = UnixStream::connect(&sandbox.socket).unwrap();
    unfinished.write_all(b"POST /v1/hook HTTP/1.1\r\ncontent-length: 9\r\n\r\n").unwrap();
    let later = Call { version: "999.0.0".into(), ..wire::call(&sandbox) };
    wire::hook(&sandbox, &later, "{}").unwrap();
    sandbox.config(&format!("[http]\nport = {port}\n"));
    assert_ne!(start(&sandbox), old);
    assert_eq!(wire::health(&sandbox)["http_port"], json!(port));
}
