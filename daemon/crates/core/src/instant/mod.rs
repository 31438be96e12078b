//! An instant compaction: the brief, the handoff and the newest messages, in place of a summary.

mod kept;
mod restored;
mod text;

pub use self::kept::{KEPT_UNITS, Kept, Message, choose, required_from};
pub use self::restored::bytes_from;
pub use self::text::{Composed, LEAD, compose};

/// An estimate for English and code. Other scripts take more bytes and more tokens alike.
pub fn tokens_in(bytes: usize) -> u64 {
    bytes as u64 * 2 / 7
}

/// The reverse of [`tokens_in`].
pub fn bytes_in(tokens: u64) -> usize {
    usize::try_from(tokens.saturating_mul(7) / 2).unwrap_or(usize::MAX)
}
