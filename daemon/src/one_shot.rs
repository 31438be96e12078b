//! The work of a process that the shim starts: a hook answered without the daemon, or jobs.

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use planpin_core::job::Job;
use planpin_core::session::SessionId;
use planpin_proto::vars::Vars;
use planpin_proto::{Call, Dirs, Fallback, MAX_PAYLOAD, Mode, peek};

use crate::app::engine::Engine;
use crate::app::request::Request;
use crate::app::{hooks, jobs, privacy};
use crate::server::claim;
use crate::waits;

/// With the shim's wait for the daemon, these stay inside the timeouts that `install` sets.
const SLOW_EVENT: Duration = Duration::from_secs(4);
const OTHER_EVENT: Duration = Duration::from_millis(1_500);
/// Past its deadline by this much, the process is hung, perhaps on a dead mount.
const OVERRUN: Duration = Duration::from_millis(1_500);
/// How long a hung process gets to say so in the log.
const LAST_WORDS: Duration = Duration::from_millis(100);
/// How long a one-shot process may go on reading a transcript once it has its answer.
const CHORES: Duration = Duration::from_millis(150);
const JOB_SCAN: Duration = Duration::from_secs(60);

/// Answers the payload on standard input. `why` is the reason that the daemon did not.
pub fn answer_hook(dirs: Dirs, why: Fallback, mode: Mode, id: &str) -> Result<()> {
    let mut payload = Vec::new();
    io::stdin().lock().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut payload)?;
    let patience = if peek::is_slow(mode.agent, &payload) {
        waits::limit("SLOW_EVENT", SLOW_EVENT)
    } else {
        OTHER_EVENT
    };
    exit_after(patience + OVERRUN);
    let engine = Engine::one_shot(dirs);
    let folder = std::path::absolute(peek::cwd(&payload).unwrap_or(".")).unwrap_or_default();
    let call = Call { id: id.to_owned(), mode, folder, vars: Vars::from_env(), ..Call::default() };
    let answer = hooks::answer(&engine, &call, &payload, Instant::now() + patience);
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(answer.unwrap_or_default().encode(id).as_bytes())
        .and_then(|()| stdout.flush())?;
    engine.do_chores(Instant::now() + CHORES);
    // Last, so that the daemon's first scan does not compete with this one.
    claim::revive(&engine.dirs, &engine.settings(), why).context("could not start the daemon")
}

fn exit_after(limit: Duration) {
    std::thread::spawn(move || {
        std::thread::sleep(limit);
        // The log may be on the filesystem that hangs, so the exit does not depend on it.
        std::thread::spawn(move || tracing::warn!("a hook hung, and was ended after {limit:?}"));
        std::thread::sleep(LAST_WORDS);
        std::process::exit(1);
    });
}

/// Runs the named jobs side by side.
pub fn run_jobs(dirs: Dirs, id: &SessionId, names: &[&str]) {
    let engine = &Engine::one_shot(dirs);
    let vars = &Vars::from_env();
    std::thread::scope(|scope| {
        for job in Job::ALL.into_iter().filter(|job| names.contains(&job.name())) {
            scope.spawn(move || match request_for_job(engine, vars, id) {
                // A failure is in the job's stored outcome, where `planpin doctor` finds it.
                Some(request) => drop(jobs::run(&request, job, id)),
                None => tracing::warn!("a job's worktree is gone"),
            });
        }
    });
}

fn request_for_job<'a>(engine: &'a Engine, vars: &'a Vars, id: &SessionId) -> Option<Request<'a>> {
    let deadline = Instant::now() + JOB_SCAN;
    let root = &engine.store.session(id).state.client.root;
    // The hook ran in the session's folder, which may have a config of its own.
    let cwd = std::env::current_dir().unwrap_or_default();
    let mut request = Request::for_command(engine, vars, &cwd, deadline)
        .filter(|request| request.place().root == *root)
        .or_else(|| Request::for_command(engine, vars, root, deadline))?;
    request.limit_to(privacy::limit_of(&engine.store, &request.settings, id));
    Some(request)
}
