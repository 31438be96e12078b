//! The hook shim. It uses only `planpin_shim`, so none of the daemon is linked into it.
//!
//! On Unix it starts without Rust's `main` wrapper, whose stack guard set-up reads the process's
//! memory map and takes a measurable share of a hook.
#![cfg_attr(unix, no_main)]

// Loading libgcc_s takes a measurable share too, and only the unwinder is used from it.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

#[cfg(unix)]
#[unsafe(no_mangle)]
extern "C" fn main(count: libc::c_int, values: *const *const libc::c_char) -> libc::c_int {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: ignoring a signal installs no handler. A closed pipe must not end the shim.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // SAFETY: the C runtime passes `count` valid strings that live as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*values.add(index)) };
    let args =
        (1..count as usize).map(|index| OsStr::from_bytes(argument(index).to_bytes()).into());
    std::panic::catch_unwind(|| planpin_shim::run(args)).unwrap_or(0)
}

#[cfg(not(unix))]
fn main() {
    let run = || planpin_shim::run(std::env::args_os().skip(1));
    std::process::exit(std::panic::catch_unwind(run).unwrap_or(0));
}
