//! The config file, parsed again whenever it has changed.

use std::path::PathBuf;
use std::sync::Arc;

use planpin_base::files::Stamp;
use planpin_base::memo::Memo;
use planpin_proto::Dirs;

use super::parse;
use super::settings::Settings;

pub struct ConfigFile {
    path: PathBuf,
    home: PathBuf,
    parsed: Memo<Settings>,
}

impl ConfigFile {
    pub fn new(dirs: &Dirs) -> Self {
        Self { path: dirs.config_file(), home: dirs.home.clone(), parsed: Memo::new(1) }
    }

    /// What the file says now.
    pub fn read(&self) -> Arc<Settings> {
        let stamp = match std::fs::metadata(&self.path) {
            Ok(metadata) => Stamp::of(&metadata),
            Err(error) => return parse::without_file(&self.path, &error).into(),
        };
        let settings = self.at(stamp);
        if settings.is_current() && !settings.is_unreadable {
            return settings;
        }
        self.parsed.forget(&self.path);
        self.at(stamp)
    }

    fn at(&self, stamp: Stamp) -> Arc<Settings> {
        self.parsed.get(&self.path, stamp, |_| parse::load(&self.path, &self.home).into())
    }
}
