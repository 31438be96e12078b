//! The config file: reading it, and what it says for each project.

mod file;
mod parse;
mod settings;

pub use self::file::ConfigFile;
pub use self::settings::Settings;
