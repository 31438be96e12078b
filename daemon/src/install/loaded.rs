//! Reading an agent's settings files. Nothing here writes.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use planpin_proto::Agent;

use super::disk;
use super::handler::SHIM_NAME;
use super::settings::AgentSettings;

/// A settings file that could be read.
pub struct LoadedFile {
    pub path: PathBuf,
    pub settings: AgentSettings,
}

/// A missing file reads as an empty one.
pub fn load(path: &Path, agent: Agent) -> Result<AgentSettings> {
    let text = disk::read(path)?.unwrap_or_default();
    AgentSettings::parse(&text, agent).map_err(|error| anyhow!("{}, {error}", path.display()))
}

pub fn readable(paths: Vec<PathBuf>, agent: Agent) -> Vec<LoadedFile> {
    let loaded = |path: PathBuf| Some(LoadedFile { settings: load(&path, agent).ok()?, path });
    paths.into_iter().filter_map(loaded).collect()
}

/// The settings in a file that has entries of ours. Others are not even parsed.
pub fn with_ours(path: &Path, agent: Agent) -> Option<AgentSettings> {
    AgentSettings::parse(&naming_shim(path)?, agent).ok().filter(AgentSettings::has_ours)
}

/// Whether a fault in this file is ours to report. Most people set up the default agent alone.
pub fn concerns_us(path: &Path, agent: Agent) -> bool {
    agent == Agent::default() || naming_shim(path).is_some()
}

/// Whether these files run our hooks, by their own entries or through the plugin.
pub fn run_ours(files: &[LoadedFile]) -> bool {
    files.iter().any(|file| file.settings.has_ours()) || enable_plugin(files)
}

pub fn enable_plugin(files: &[LoadedFile]) -> bool {
    files.iter().rev().find_map(|file| file.settings.enables_plugin()).unwrap_or(false)
}

fn naming_shim(path: &Path) -> Option<String> {
    disk::read(path).ok()?.filter(|text| text.contains(SHIM_NAME))
}
