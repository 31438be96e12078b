//! The JSON conventions that several agents' hooks share.

mod envelope;
mod field;

pub use self::envelope::Envelope;
pub use self::field::{Field, Flag, Number, Text, parse};
