//! Turns the file's table into the base config, and a config for each project that it names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use planpin_core::config::Config;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::check::checked;
use super::faults::Faults;
use super::settings::{Project, Settings, resolve};
use super::tables::{lowercase, merge};

/// Settings that belong to the one daemon and the one state folder.
const NOT_PER_PROJECT: [&str; 3] = ["daemon", "http", "keep_days"];

pub fn interpret(mut table: DeTable, home: &Path, faults: &mut Faults) -> Settings {
    let projects = table.remove("projects");
    let mut table = checked(table, faults);
    if let Some(DeValue::Table(test)) = table.get_mut("test").map(Spanned::get_mut)
        && let Some(command) = test.remove("command")
        && command.get_ref().as_str() != Some("")
    {
        // Run everywhere, a test command would run the code of any repository that is opened.
        let cause = "a test command belongs in a [projects.\"PATH\".test] table";
        faults.ignore(command.span().start, cause);
    }
    let mut settings = Settings::default();
    let mut projects = project_tables(projects, home, &mut table, faults);
    projects.sort_by_cached_key(|(written, _)| resolve(written));
    settings.base = config(&table);
    // A project starts from the nearest one around it, so that an off switch there still holds.
    let mut enclosing: Vec<(PathBuf, DeTable)> = Vec::new();
    for (written, overrides) in projects {
        let folder = resolve(&written);
        while enclosing.pop_if(|(outer, _)| !folder.starts_with(outer)).is_some() {}
        let mut merged = enclosing.last().map_or(&table, |(_, outer)| outer).clone();
        merge(&mut merged, overrides);
        settings.projects.push(Project {
            written,
            folder: folder.clone(),
            config: config(&merged),
        });
        enclosing.push((folder, merged));
    }
    settings
}

/// Each project's path as it is written, and its own settings.
fn project_tables<'a>(
    projects: Option<Spanned<DeValue<'a>>>,
    home: &Path,
    base: &mut DeTable,
    faults: &mut Faults,
) -> Vec<(PathBuf, DeTable<'a>)> {
    const NO_TABLE: &str = "expected a table such as [projects.\"~/code/app\"]";
    let mut tables = Vec::new();
    let Some(projects) = projects else { return tables };
    let DeValue::Table(by_path) = projects.get_ref() else {
        faults.unplaced(projects.span().start, NO_TABLE, projects.get_ref(), base);
        return tables;
    };
    for (path, value) in by_path {
        let (at, value) = (path.span().start, value.get_ref());
        match (project_folder(path.get_ref(), home), value) {
            (Some(folder), DeValue::Table(overrides)) => {
                let mut overrides = lowercase(overrides.clone());
                for name in NOT_PER_PROJECT {
                    if let Some((key, _)) = overrides.remove_entry(name) {
                        let cause = format!("`{name}` cannot be set for one project");
                        faults.ignore(key.span().start, &cause);
                    }
                }
                tables.push((folder, checked(overrides, faults)));
            }
            (Some(_), _) => faults.unplaced(at, NO_TABLE, value, base),
            (None, _) => {
                let cause = "a project's path must be absolute or start with ~/";
                faults.unplaced(at, cause, value, base);
            }
        }
    }
    tables
}

/// Every setting of `table` has been read alone, so they can be read together.
fn config(table: &DeTable) -> Arc<Config> {
    let read = Config::deserialize(Deserializer::from(Spanned::new(0..0, table.clone())));
    let mut config = read.unwrap_or_else(|_| Config { enabled: false, ..Config::default() });
    config.store_words &= config.enabled;
    config.into()
}

fn project_folder(written: &str, home: &Path) -> Option<PathBuf> {
    let written = Path::new(written.trim());
    let folder = written.strip_prefix("~").map_or(written.to_owned(), |rest| home.join(rest));
    folder.is_absolute().then_some(folder)
}
