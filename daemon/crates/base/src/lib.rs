//! What every layer may use: text, redaction, files, caches, commands and git's data types.

pub mod cache;
pub mod files;
pub mod memo;
pub mod private;
pub mod process;
pub mod redact;
pub mod shell;
pub mod snapshot;
pub mod text;
