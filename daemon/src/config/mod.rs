//! The config file: reading it, and what it says for each project.

mod check;
mod faults;
mod file;
mod parse;
mod projects;
mod settings;
mod source;
mod tables;

pub use self::file::ConfigFile;
pub use self::settings::Settings;
