//! A lock on a file, between processes.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use planpin_base::private;

const RETRY: Duration = Duration::from_millis(2);

/// The open file holds the lock. The error is `WouldBlock` if another process still has it at
/// `deadline`.
pub fn take(path: &Path, deadline: Instant) -> io::Result<File> {
    let file = private::open_for_append(path)?;
    wait(&file, deadline, RETRY)?;
    Ok(file)
}

/// Tries for the lock of an open file every `retry`, until `deadline`.
pub fn wait(file: &File, deadline: Instant, retry: Duration) -> io::Result<()> {
    while let Err(error) = file.try_lock() {
        if Instant::now() >= deadline || matches!(error, TryLockError::Error(_)) {
            return Err(error.into());
        }
        std::thread::sleep(retry);
    }
    Ok(())
}
