//! What the shim starts: `planpin one-shot WHY MODE ID VERSION` and `planpin job SESSION JOB...`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use planpin_base::private;
use planpin_proto::{Fallback, Mode, VERSION};

use super::context::dirs;
use crate::one_shot;

/// `None` if these are not the shim's arguments.
pub fn run(arguments: &[OsString]) -> Option<Result<ExitCode>> {
    let words: Vec<_> =
        arguments.iter().skip(1).map(|word| word.to_str()).collect::<Option<_>>()?;
    let done = match words[..] {
        ["one-shot", why, mode, id, shim_version, ..] => {
            // Our daemon would give way to a later shim at every hook, only to be started again.
            let why =
                if shim_version == VERSION { Fallback::named(why)? } else { Fallback::Declined };
            let mode = Mode::named(mode)?;
            private::survive_size_limit();
            dirs().and_then(|dirs| one_shot::answer_hook(dirs, why, mode, id))
        }
        ["job", session, ref names @ ..] => {
            dirs().map(|dirs| one_shot::run_jobs(dirs, &session.into(), names))
        }
        _ => return None,
    };
    Some(done.inspect_err(|error| tracing::warn!("{error:#}")).map(|()| ExitCode::SUCCESS))
}
