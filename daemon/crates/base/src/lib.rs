//! What every layer may use: text, redaction, files and caches.

pub mod files;
pub mod memo;
pub mod private;
pub mod redact;
pub mod text;
