//! Learning which paths have changed: from the kernel where it says, and otherwise by looking.

mod events;
mod filesystem;
mod git_folders;
mod inbox;
mod inputs;

pub use events::Watcher;
pub use filesystem::reports_changes;
pub use git_folders::GitFolders;
pub use inbox::{Barrier, Inbox};
pub use inputs::Inputs;
