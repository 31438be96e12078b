//! The details of a file that std gives only on Unix.

use std::fs::Metadata;

use gix::index::entry::Stat;

#[derive(Default)]
pub struct Details {
    /// As the index would record it.
    pub stat: Stat,
    pub is_executable: bool,
    pub has_other_names: bool,
}

#[cfg(unix)]
pub fn details(metadata: &Metadata) -> Details {
    use std::os::unix::fs::MetadataExt;

    use gix::index::entry::stat::Time;
    let stat = Stat {
        mtime: Time { secs: metadata.mtime() as u32, nsecs: metadata.mtime_nsec() as u32 },
        ctime: Time { secs: metadata.ctime() as u32, nsecs: metadata.ctime_nsec() as u32 },
        dev: metadata.dev() as u32,
        ino: metadata.ino() as u32,
        uid: metadata.uid(),
        gid: metadata.gid(),
        size: metadata.len() as u32,
    };
    let has_other_names = metadata.is_file() && metadata.nlink() > 1;
    Details { stat, is_executable: metadata.mode() & 0o100 != 0, has_other_names }
}

#[cfg(not(unix))]
pub fn details(_: &Metadata) -> Details {
    Details::default()
}
