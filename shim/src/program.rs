//! Finds the main program.

use std::io;
use std::path::PathBuf;

/// The `planpin` program that was installed beside this one.
pub fn planpin() -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    // Only Linux resolves links in the path that it reports.
    let own = std::fs::canonicalize(&own).unwrap_or(own);
    Ok(own.with_file_name(format!("planpin{}", std::env::consts::EXE_SUFFIX)))
}
