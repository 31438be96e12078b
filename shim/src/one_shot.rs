//! Gets the answer from a `planpin` process of our own, when the daemon gave none.

use std::io::Write;
use std::process::{Command, Stdio};

use planpin_proto::{Answer, Call, Fallback, Reply};

/// The child keeps its own deadline. If it fails in any way, the hook says nothing.
pub fn ask(call: &Call, payload: &[u8], why: Fallback) -> Option<Answer> {
    let mut command = Command::new(crate::program::planpin().ok()?);
    command.args(["one-shot", why.name(), call.mode.name(), &call.id, &call.version]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().ok()?;
    // The child reads all of its input before it writes, so the two pipes cannot deadlock.
    let _ = child.stdin.take()?.write_all(payload);
    match Reply::parse(&child.wait_with_output().ok()?.stdout, &call.id) {
        Reply::Answer(answer) => Some(answer),
        Reply::Incomplete | Reply::Fallback(_) => None,
    }
}
