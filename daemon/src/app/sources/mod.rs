//! The daemon's answers to the core's questions: one type for each trait of `planpin_core::sources`.

mod files;
mod git;
mod records;
mod transcripts;

pub use self::files::ProjectFiles;
pub use self::git::LiveGit;
pub use self::records::StoredRecords;
pub use self::transcripts::LiveTranscripts;
