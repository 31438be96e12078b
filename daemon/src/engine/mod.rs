//! The one engine behind the daemon and the one-shot path: the caches, and the ways to the disk.
//!
//! Whether it is warm changes how long an answer takes, never what it says.

mod chores;
mod forgetting;
mod forks;
mod handoffs;
mod ledgers;
mod outlook;
mod place;
mod privacy;
mod summaries;

use std::sync::Arc;
use std::time::Instant;

use planpin_proto::Dirs;
use planpin_proto::vars::Vars;

pub use forgetting::SUMMARY_IN_PROJECT;
pub use ledgers::Digest;
pub use outlook::{Usage, kept_by};
pub use place::Place;
pub use summaries::Summary;

use crate::binding::Plans;
use crate::config::{Config, Settings};
use crate::files::Stamp;
use crate::memo::Memo;
use crate::store::Store;
use crate::watch::Snapshots;

pub struct Engine {
    pub dirs: Dirs,
    pub store: Store,
    pub plans: Plans,
    pub snapshots: Snapshots,
    settings: Memo<Settings>,
    ledgers: ledgers::Ledgers,
    chores: chores::Chores,
}

impl Engine {
    pub fn new(dirs: Dirs, snapshots: Snapshots) -> Self {
        Self {
            store: Store::new(dirs.state.clone()),
            plans: Plans::default(),
            snapshots,
            settings: Memo::new(1),
            ledgers: Default::default(),
            chores: Default::default(),
            dirs,
        }
    }

    pub fn one_shot(dirs: Dirs) -> Self {
        Self::new(dirs, Snapshots::one_shot())
    }

    /// The config file as it is now.
    pub fn settings(&self) -> Arc<Settings> {
        let file = self.dirs.config_file();
        let stamp = match std::fs::metadata(&file) {
            Ok(metadata) => Stamp::of(&metadata),
            Err(error) => return Settings::without_file(&file, &error).into(),
        };
        let load = |_| Settings::load(&file, &self.dirs.home).into();
        let settings = self.settings.get(&file, stamp, load);
        if settings.is_current() && !settings.is_unreadable {
            return settings;
        }
        self.settings.forget(&file);
        self.settings.get(&file, stamp, load)
    }

    /// Brings a place's state to it, if the place has been moved or another put at its path.
    pub fn follow_place(&self, place: &Place, will_store: bool, deadline: Instant) {
        match self.store.follow_folder(&place.root, place.repo(), will_store, deadline) {
            Ok(false) => {}
            Ok(true) => {
                let main = place.main_checkout().and_then(|it| Place::at(&it, &Vars::default()));
                if let Some(main) = main {
                    self.follow_place(&main, false, deadline);
                }
            }
            Err(error) => tracing::warn!("could not note where a worktree is: {error}"),
        }
    }

    /// The config for one place. A linked worktree shares its main checkout's.
    pub fn config(&self, place: &Place) -> Arc<Config> {
        place.config(&self.settings())
    }
}
