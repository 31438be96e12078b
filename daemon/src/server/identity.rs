//! Which program a daemon is and whose world it shares, which decides whom it may answer.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use planpin_base::files::Stamp;
use planpin_proto::vars::{self, Vars};
use planpin_proto::{Call, Dirs, VERSION};

pub struct Identity {
    dirs: Dirs,
    vars: Vars,
    program: PathBuf,
    /// The program's file when it started. Another file in its place is an upgrade.
    program_stamp: Option<Stamp>,
    /// A service manager holds the socket, and starts whichever program its unit names.
    is_activated: bool,
}

impl Identity {
    pub fn new(dirs: Dirs, program: PathBuf, is_activated: bool) -> Self {
        let program_stamp = Stamp::at(&program);
        Self { dirs, vars: Vars::from_env(), program, program_stamp, is_activated }
    }

    /// Whether the daemon must give way to a newer program.
    pub fn is_superseded_by(&self, call: &Call) -> bool {
        // A caller with no version, such as curl, would start no successor.
        if call.version.is_empty() {
            return false;
        }
        // Only ever giving way to a later release rules out a loop between two installations.
        let is_outdated = !self.is_activated && release(&call.version) > release(VERSION);
        is_outdated || !is_same_content(Stamp::at(&self.program), self.program_stamp)
    }

    /// How the caller's world differs from the daemon's, so that the two could disagree.
    pub fn mismatch(&self, call: &Call) -> Option<&'static str> {
        if call.version.is_empty() {
            None
        } else if call.version != VERSION {
            Some("the daemon is another version")
        } else if Dirs::from_vars(&call.vars).as_ref() != Some(&self.dirs) {
            Some("the daemon has another home, config or state folder")
        } else if vars::GIT_CONFIG.iter().any(|name| call.vars.get(name) != self.vars.get(name)) {
            Some("the daemon has other git config variables")
        } else if Call::sight(&call.folder, &call.vars) != call.sees {
            Some("the daemon sees other folders at these paths")
        } else if is_forbidden(&call.folder) {
            Some("the daemon may not read this folder")
        } else {
            None
        }
    }
}

/// A change of metadata alone, such as a new link to the file, does not count.
fn is_same_content(now: Option<Stamp>, before: Option<Stamp>) -> bool {
    match (now, before) {
        (Some(now), Some(before)) => Stamp { changed: before.changed, ..now } == before,
        _ => now == before,
    }
}

/// A login agent on macOS may look a folder up, and yet be refused what is in it.
fn is_forbidden(folder: &Path) -> bool {
    std::fs::read_dir(folder).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

fn release(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_are_ordered_by_number() {
        assert!(release("0.10.0") > release("0.9.3-beta.1") && release("0.1.0") > release(""));
    }
}
