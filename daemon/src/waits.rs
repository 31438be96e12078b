//! Lets a test shorten a deadline that it must wait out. A release build has no such switch.

use std::ffi::OsString;
use std::time::Duration;

const PREFIX: &str = "PLANPIN_TEST_WAIT_";

/// `usual`, or in a debug build the milliseconds in `PLANPIN_TEST_WAIT_<name>`.
pub fn limit(name: &str, usual: Duration) -> Duration {
    if cfg!(debug_assertions)
        && let Ok(value) = std::env::var(format!("{PREFIX}{name}"))
        && let Ok(milliseconds) = value.parse()
    {
        return Duration::from_millis(milliseconds);
    }
    usual
}

/// The variables that [`limit`] reads, for a daemon that this process starts.
pub fn overrides() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os()
        .filter(|(name, _)| cfg!(debug_assertions) && name.to_string_lossy().starts_with(PREFIX))
}
