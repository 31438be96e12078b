//! The hook shim: forward the payload to the daemon, print its answer, or fall back to one-shot.
//!
//! This runs on every hook, so it has no async runtime and parses no JSON. It must never write to
//! standard error or exit non-zero, except to pass on an explicit block.

pub mod detach;
pub mod link;
mod one_shot;
mod program;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::process::Command;

use planpin_proto::{Agent, Answer, Call, Fallback, MAX_PAYLOAD, Mode, VERSION, peek, vars};

pub use self::program::planpin;

const ABOUT: &str = "\
Answers a coding agent's hook: the payload on standard input, the reply on standard output.
`planpin install` registers it; `planpin brief` shows what it would say.
";

/// Runs the shim and returns its exit status.
pub fn run(args: impl Iterator<Item = OsString>) -> i32 {
    #[cfg(windows)]
    detach::keep_streams_from_children();
    let args: Vec<_> = args.map(|arg| arg.to_string_lossy().into_owned()).collect();
    let answer = match args.iter().flat_map(|arg| arg.split('=')).collect::<Vec<_>>()[..] {
        ["--version" | "-V"] => plain(format!("planpin-hook {VERSION}\n")),
        ["--help" | "-h"] => plain(usage()),
        _ if io::stdin().is_terminal() => plain(usage()),
        _ if vars::switch("PLANPIN_DISABLE") => None,
        [] => ask(Mode::default()),
        ["--agent", name] => Mode::named(name).and_then(ask),
        [flag] => flag.strip_prefix("--").and_then(Mode::named).and_then(ask),
        _ => None,
    };
    answer.map_or(0, deliver)
}

fn usage() -> String {
    let agents = Agent::ALL.map(Agent::name).join("|");
    format!("{ABOUT}\nUsage: planpin-hook [--agent {agents} | --plugin | --mod | --status-line]\n")
}

fn plain(text: String) -> Option<Answer> {
    Some(Answer { text, ..Answer::default() })
}

fn ask(mode: Mode) -> Option<Answer> {
    let mut payload = Vec::with_capacity(16 << 10);
    io::stdin().lock().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut payload).ok()?;
    let folder = std::path::absolute(peek::cwd(&payload).unwrap_or(".")).unwrap_or_default();
    let patience = peek::patience(mode.agent, &payload);
    let call = Call::new(mode, folder, patience);
    let asked = if vars::forbid_daemon() || payload.len() > MAX_PAYLOAD {
        Err(Fallback::Declined)
    } else {
        link::ask(&call, &payload, patience)
    };
    asked.map_or_else(|why| one_shot::ask(&call, &payload, why), Some)
}

fn deliver(answer: Answer) -> i32 {
    let text = answer.text.as_bytes();
    let written = if answer.block {
        io::stderr().write_all(text)
    } else {
        io::stdout().write_all(text).and_then(|()| io::stdout().flush())
    };
    if !answer.jobs.is_empty()
        && let Ok(planpin) = planpin()
    {
        // A job that fails to start is asked for again at a later hook.
        let _ = detach::spawn(Command::new(planpin).arg("job").args(&answer.jobs));
    }
    if answer.block && written.is_ok() { 2 } else { 0 }
}
