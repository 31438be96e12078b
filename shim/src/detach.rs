//! Starts a process that outlives the hook and holds none of its pipes.

use std::io;
use std::process::{Command, Stdio};

/// Forks twice, because the client kills a timed-out hook's descendants and spares only a process
/// that has been re-parented. It does not wait for the program to load.
///
/// The caller must have no other thread that could hold a lock at the time of the fork.
#[cfg(unix)]
pub fn spawn(command: &mut Command) -> io::Result<()> {
    use std::os::unix::process::CommandExt;
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // SAFETY: the caller has no other busy thread, so the children may run any code. They leave
    // only through exec or _exit, and never return into the caller.
    unsafe {
        match libc::fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {}
            _ => return Ok(()),
        }
        libc::setsid();
        close_inherited();
        if libc::fork() == 0 {
            let _ = command.exec();
        }
        libc::_exit(0)
    }
}

/// Closes what the hook inherited beyond the standard streams, such as a wrapper's lock or pipe.
#[cfg(unix)]
unsafe fn close_inherited() {
    // SAFETY: the caller is a fresh child that uses none of these descriptors again.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) == 0 {
            return;
        }
        for descriptor in 3..1024 {
            libc::close(descriptor);
        }
    }
}

#[cfg(windows)]
pub fn spawn(command: &mut Command) -> io::Result<()> {
    use std::os::windows::process::CommandExt;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    keep_streams_from_children();
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW).spawn().map(drop)
}

/// A child gets every inheritable handle, whatever its standard streams are set to, and passes
/// them on. The client drops a hook's output if a daemon is left holding the pipe.
#[cfg(windows)]
pub(crate) fn keep_streams_from_children() {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    const HANDLE_FLAG_INHERIT: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for handle in streams {
        // SAFETY: the call only changes a flag, and fails harmlessly on an invalid handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}
