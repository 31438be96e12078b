//! What the shim starts: `planpin one-shot WHY MODE ID VERSION` and `planpin job SESSION JOB...`.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use planpin_proto::vars::Vars;
use planpin_proto::{Call, Fallback, MAX_PAYLOAD, Mode, VERSION, peek};

use planpin_core::job::Job;
use planpin_core::session::SessionId;

use super::context::dirs;
use crate::app::engine::Engine;
use crate::app::request::Request;
use crate::app::{hooks, jobs, privacy};
use crate::server::claim;
use planpin_base::private;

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

/// `None` if these are not the shim's arguments.
pub fn run(arguments: &[OsString]) -> Option<Result<ExitCode>> {
    let words: Vec<_> =
        arguments.iter().skip(1).map(|word| word.to_str()).collect::<Option<_>>()?;
    let done = match words[..] {
        ["one-shot", why, mode, id, shim_version, ..] => {
            // Our daemon would give way to a later shim at every hook, only to be started again.
            let why =
                if shim_version == VERSION { Fallback::named(why)? } else { Fallback::Declined };
            one_shot(why, Mode::named(mode)?, id)
        }
        ["job", session, ref names @ ..] => run_jobs(&session.to_owned().into(), names),
        _ => return None,
    };
    Some(done.inspect_err(|error| tracing::warn!("{error:#}")).map(|()| ExitCode::SUCCESS))
}

fn one_shot(why: Fallback, mode: Mode, id: &str) -> Result<()> {
    private::survive_size_limit();
    let dirs = dirs()?;
    let mut payload = Vec::new();
    io::stdin().lock().take(MAX_PAYLOAD as u64 + 1).read_to_end(&mut payload)?;
    let patience = if peek::is_slow(mode.agent, &payload) { SLOW_EVENT } else { OTHER_EVENT };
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

fn run_jobs(id: &SessionId, names: &[&str]) -> Result<()> {
    let engine = &Engine::one_shot(dirs()?);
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
    Ok(())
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
