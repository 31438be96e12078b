//! What the looking commands show, as data. `GET /v1/NAME` and `planpin NAME --json` give the same.

mod brief;
mod digests;
mod log;
mod parallel;
mod recall;
mod report;
mod sessions;
mod standing;
mod status;
mod summary;
mod terms;

pub use self::brief::BriefReport;
pub use self::log::{LogEntry, LogReport, SessionLog};
pub use self::recall::RecallReport;
pub use self::report::{Query, Report, ReportError, gather};
pub use self::sessions::{SessionOverview, SessionsReport};
pub use self::standing::Standing;
pub use self::status::{PlanStatus, SessionStatus, StatusReport};
pub use self::summary::SummaryReport;
