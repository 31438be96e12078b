//! Sets `[compact] mode = "instant"` in the user's config, and leaves the rest as it is.

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, Table, TableLike, value};

use super::disk;
use super::site::{self, Scope, Site};

const BOM: &str = "\u{FEFF}";

/// Returns a line that says what was done.
pub fn set(site: &Site, scope: Scope) -> Result<String> {
    let path = site.config_home.join("planpin/config.toml");
    let project = site::path_text(&site.project)?;
    let (tables, whom) = match scope {
        Scope::User => (vec!["compact"], ""),
        Scope::Project => (vec!["projects", &project, "compact"], " for this project"),
    };
    let before = disk::read(&path)?.unwrap_or_default();
    let after = with_instant_mode(&before, &tables).with_context(|| {
        let path = path.display();
        format!("cannot edit {path}; set `mode = \"instant\"` under [compact] there yourself")
    })?;
    if after != before {
        disk::write(&disk::behind_links(&path), &after)?;
    }
    Ok(format!("Compaction is instant{whom}, as set in {}.", path.display()))
}

fn with_instant_mode(text: &str, tables: &[&str]) -> Result<String> {
    let body = text.trim_start_matches(BOM);
    let mut document: DocumentMut = body.parse()?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for name in tables {
        let mut empty = Table::new();
        empty.set_implicit(true);
        let key = as_written(table, name);
        if !table.contains_key(&key) {
            table.insert(&key, Item::Table(empty));
        }
        let inner = table.get_mut(&key).and_then(Item::as_table_like_mut);
        table = inner.with_context(|| format!("`{key}` is not a table"))?;
    }
    let key = as_written(table, "mode");
    match table.get_mut(&key).and_then(Item::as_value_mut) {
        Some(mode) if mode.as_str() == Some("instant") => return Ok(text.to_owned()),
        Some(mode) => {
            let comments = mode.decor().clone();
            *mode = "instant".into();
            *mode.decor_mut() = comments;
        }
        None => {
            table.insert(&key, value("instant"));
        }
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let edited = document.to_string().replace("\r\n", "\n").replace('\n', line_end);
    Ok(text[..text.len() - body.len()].to_owned() + &edited)
}

/// The config's names are read in any letter case.
fn as_written(table: &dyn TableLike, name: &str) -> String {
    let mut keys = table.iter().map(|(key, _)| key);
    keys.find(|key| key.eq_ignore_ascii_case(name)).unwrap_or(name).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_mode_changes_however_the_file_was_saved() {
        for (before, after) in [
            ("", "[compact]\nmode = \"instant\"\n"),
            (
                "\u{FEFF}# Mine\r\nwarn_usd = 1\r\n",
                "\u{FEFF}# Mine\r\nwarn_usd = 1\r\n\r\n[compact]\r\nmode = \"instant\"\r\n",
            ),
            ("[Compact]\nMode = 'summary' # why\n", "[Compact]\nMode = \"instant\" # why\n"),
            ("compact.mode = 'instant'", "compact.mode = 'instant'"),
        ] {
            assert_eq!(with_instant_mode(before, &["compact"]).unwrap(), after);
        }
        let for_project = with_instant_mode("", &["projects", "/a b", "compact"]).unwrap();
        assert_eq!(for_project, "[projects.\"/a b\".compact]\nmode = \"instant\"\n");
        assert!(with_instant_mode("compact = 1", &["compact"]).is_err());
    }
}
