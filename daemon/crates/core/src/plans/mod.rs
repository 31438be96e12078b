//! Which plan a session is on, what its file says, and how old that is.

mod age;
mod location;
mod read;
mod select;

pub use self::age::{DatedPlan, date, read_and_date};
pub use self::location::Location;
pub use self::read::{ReadPlan, read};
pub use self::select::{Selection, current, reference, set_aside_note};
