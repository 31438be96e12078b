//! Which plan a session is on, what its file says, and how old that is.

mod age;
mod choice;
mod conventions;
mod discover;
mod liveness;
mod location;
mod mentions;
mod pointers;
mod read;
mod reference;
mod replaced;
mod select;
mod survey;
mod tasks;

pub use self::age::{DatedPlan, date, read_and_date};
pub use self::choice::choice;
pub use self::discover::Selection;
pub use self::location::Location;
pub use self::mentions::mentioned;
pub use self::pointers::companion_note;
pub use self::read::{ReadPlan, read};
pub use self::reference::{reference, set_aside_note};
pub use self::select::{current, during_turn, file_for_new_plan, known};
pub use self::tasks::task_list;
