//! The state folder: plain, versioned, owner-only files. `docs/storage.md` lists them.
//!
//! Only this module knows the files' names and formats. Each kind of record has a file here.

mod choices;
mod clock;
mod digests;
mod folder;
mod forget;
mod format;
mod format1;
mod handoffs;
mod identity;
mod jobs;
mod journal;
mod ledgers;
mod lock;
mod mark;
mod marks;
mod moves;
mod pins;
mod plans;
mod sessions;
mod summaries;

pub use self::digests::Digest;
pub use self::folder::{LOG, Store};
pub use self::jobs::JobLock;
pub use self::ledgers::StoredLedger;
pub use self::mark::{Mark, Marks};
pub use self::plans::SeenPlan;
pub use self::summaries::Summary;
