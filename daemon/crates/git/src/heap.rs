//! Keeping the daemon's heap small. Only glibc's allocator needs the help.

/// Call once, before any thread starts.
///
/// By default each thread gets an arena, and each arena keeps the memory of its largest scan.
pub fn tune_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes two integers and changes only the allocator's own settings.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Hands free memory back to the system.
pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` locks each arena and touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}
