//! The log: one owner-only file in the state folder, shared by the daemon, one-shots and jobs.
//!
//! Nothing is written to standard error, where a client would show it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use planpin_base::redact::redact;
use planpin_base::{private, text};

use crate::store::LOG;

/// Past this the log starts again. Only faults and the daemon's starts and stops are logged.
const MAX_BYTES: u64 = 1 << 20;

/// Sends `tracing` events and panics to the log.
pub fn start(state: &Path) {
    let path = state.join(LOG);
    let subscriber = tracing_subscriber::fmt().with_target(false);
    let _ = subscriber.with_writer(move || Log(path.clone())).log_internal_errors(false).try_init();
    // A panic's message may quote what was being read, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        tracing::error!("panicked at {place}; this is a bug in planpin");
    }));
}

struct Log(PathBuf);

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut file = private::open_for_append(&self.0)?;
        if file.metadata()?.len() > MAX_BYTES {
            std::fs::write(&self.0, "")?;
        }
        let text = String::from_utf8_lossy(line);
        file.write_all(text::inert(&redact(&text)).as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
