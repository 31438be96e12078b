//! Setting planpin up and taking it away: the agents' hooks and mod, the status line and the login service.
//!
//! What is particular to an agent comes from its [`planpin_agents::setup::Setup`]. The settings
//! belong to the user. Only our own entries are ever added, changed or removed, and a file that
//! cannot be understood is never written.

mod add;
mod disk;
mod finding;
mod handler;
mod inspect;
mod instant_mode;
pub mod instructions;
mod json;
mod loaded;
mod obstacles;
mod own_files;
mod placed_mod;
mod plugin;
pub mod project_files;
mod receipt;
mod release;
mod remove;
mod service;
mod settings;
mod settings_file;
mod site;

pub use self::add::{Options, install};
pub use self::finding::Finding;
pub use self::inspect::inspect;
pub use self::plugin::settings_answer;
pub use self::remove::uninstall;
pub use self::site::{Manager, Scope, Site};
