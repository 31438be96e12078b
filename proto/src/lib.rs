//! What the daemon and the shim agree on: where to meet, what a call carries, what a reply means.
//!
//! The shim runs on every hook, so nothing here may need an async runtime or a JSON parser.

mod agent;
mod call;
mod dirs;
pub mod peek;
pub mod proof;
mod reply;
pub mod vars;

pub use agent::Agent;
pub use call::{Call, Mode, Registration};
pub use dirs::Dirs;
pub use reply::{Answer, Reply};

/// The release that both programs were built from.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The largest hook payload. A tool result holding a few images is some tens of times smaller.
pub const MAX_PAYLOAD: usize = 64 << 20;

/// Why the shim is asking one-shot. It tells the one-shot process what to do about the daemon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// Nothing listens, or the daemon is leaving: start one.
    Absent,
    /// Something listens but gave no usable reply in time: replace it if it stays that way.
    Stuck,
    /// The daemon was not asked, or is well and declined: leave things as they are.
    Declined,
}

impl Fallback {
    pub fn name(self) -> &'static str {
        match self {
            Self::Absent => "absent",
            Self::Stuck => "stuck",
            Self::Declined => "declined",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Absent, Self::Stuck, Self::Declined].into_iter().find(|why| why.name() == name)
    }
}
