//! Reads the config file. A fault costs only its own setting, and never lets more be stored.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use planpin_base::{files, text};
use planpin_core::config::Config;

use super::settings::{Project, Settings, resolve};

/// Thousands of times a full config, and still parsed within a hook's deadline.
const MAX_BYTES: u64 = 1 << 20;
/// Below this a plan's goal and next step may not fit; above it the brief's cap is reached.
const BUDGETS: std::ops::RangeInclusive<usize> = 1_000..=8_500;

/// Settings that belong to the one daemon and the one state folder.
const NOT_PER_PROJECT: [&str; 3] = ["daemon", "http", "keep_days"];

/// The switches that let words be stored or sent. A bad value turns one off.
const PRIVACY_SWITCHES: [&str; 5] =
    ["enabled", "store_words", "summary_in_project", "handoff.model", "ticket.enabled"];

/// The faults that cost only their own setting.
#[derive(Default)]
struct Faults {
    /// What is wrong and what follows from it, by the byte of the file.
    causes: BTreeMap<usize, String>,
    turn_off: bool,
}

impl Faults {
    fn ignore(&mut self, at: usize, cause: &str) {
        self.note(at, cause, "it is ignored");
    }

    fn note(&mut self, at: usize, cause: &str, effect: &str) {
        self.causes.insert(at, format!("{}, so {effect}", text::line(cause, 200)));
    }

    /// Notes a setting that cannot be placed. If it turns anything off, it may be a mistyped
    /// opt-out, and `table` then stores no words.
    fn unplaced(&mut self, at: usize, cause: &str, value: &DeValue, table: &mut DeTable) {
        if has_false(value) {
            self.note(at, cause, "no words are stored, in case it is meant as an opt-out");
            merge(table, nest("store_words", Spanned::new(at..at, DeValue::Boolean(false))));
        } else {
            self.ignore(at, cause);
        }
    }
}

pub fn load(file: &Path, home: &Path) -> Settings {
    let mut bytes = Vec::new();
    let read = files::open_regular(file)
        .and_then(|(opened, _)| opened.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let cause = match read {
        Err(error) => return without_file(file, &error),
        Ok(length) if length as u64 > MAX_BYTES => "larger than 1 MiB",
        Ok(_) => return parse(&bytes, file, home),
    };
    unreadable(&format!("{}: {cause}", file.display()))
}

/// The defaults if there is no config, and planpin off if there is one that cannot be reached.
pub fn without_file(file: &Path, error: &io::Error) -> Settings {
    if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
        return unreadable(&format!("{}: {error}", file.display()));
    }
    match file.ancestors().find_map(|path| Some((path, path.symlink_metadata().ok()?))) {
        Some((link, metadata)) if metadata.is_symlink() && !link.exists() => {
            let (file, link) = (file.display(), link.display());
            unreadable(&format!("{file}: the link {link} leads nowhere"))
        }
        _ => Settings::default(),
    }
}

fn parse(bytes: &[u8], file: &Path, home: &Path) -> Settings {
    let source = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let source = as_meant(source);
    let locate = |at: usize| {
        let line = source.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}, line {line}", file.display())
    };
    let table = match DeTable::parse(&source) {
        Ok(table) => lowercase(table.into_inner()),
        Err(error) => {
            let place = locate(error.span().map_or(0, |span| span.start));
            return unreadable(&format!("{place}: {}", text::line(error.message(), 200)));
        }
    };
    let mut faults = Faults::default();
    let settings = interpret(table, home, &mut faults);
    let more = match faults.causes.len().saturating_sub(1) {
        0 => String::new(),
        more => format!(" The file has {}.", text::count(more, "more fault")),
    };
    let first = faults.causes.pop_first();
    let problem = first.map(|(at, cause)| format!("{}: {cause}.{more}", locate(at)));
    Settings { problem, is_off_by_fault: faults.turn_off, ..settings }
}

fn unreadable(cause: &str) -> Settings {
    Settings {
        base: Config { enabled: false, store_words: false, ..Config::default() }.into(),
        problem: Some(format!("{cause}. planpin is off until that is fixed.")),
        is_unreadable: true,
        is_off_by_fault: true,
        ..Settings::default()
    }
}

fn interpret(mut table: DeTable, home: &Path, faults: &mut Faults) -> Settings {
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

/// The table's good settings, with the strictest value in place of a bad privacy switch.
fn checked<'a>(table: DeTable<'a>, faults: &mut Faults) -> DeTable<'a> {
    let (mut good, mut stricter) = (DeTable::new(), DeTable::new());
    for setting in each_setting(table) {
        let Setting { name, at, value, alone } = setting;
        let mut unknown = Vec::new();
        let deserializer = Deserializer::from(Spanned::new(0..0, alone.clone()));
        let read = serde_ignored::deserialize(deserializer, |path| unknown.push(path.to_string()));
        let switch = PRIVACY_SWITCHES.iter().find(|switch| {
            name.strip_prefix(**switch).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        match (read.map_err(|error| in_plain_words(&error)).and_then(in_range), switch) {
            (Err(cause), Some(switch)) => {
                faults.note(at, &cause, &format!("`{switch}` counts as false"));
                faults.turn_off |= *switch == "enabled";
                merge(&mut stricter, nest(switch, Spanned::new(at..at, DeValue::Boolean(false))));
            }
            (Err(cause), None) => faults.ignore(at, &cause),
            (Ok(config), _) => {
                for path in unknown {
                    let cause = format!("`{path}` is not a setting");
                    faults.unplaced(at, &cause, &value, &mut stricter);
                }
                if let Some(name) = config.plan.names.iter().find(|name| leaves_project(name)) {
                    faults.ignore(at, &format!("`{name}` is not a path inside a project"));
                }
                merge(&mut good, alone);
            }
        }
    }
    merge(&mut good, stricter);
    good
}

struct Setting<'a> {
    /// Dotted, as in `plan.budget`.
    name: String,
    at: usize,
    value: DeValue<'a>,
    /// A config that holds nothing else.
    alone: DeTable<'a>,
}

fn each_setting(table: DeTable<'_>) -> Vec<Setting<'_>> {
    let mut settings = Vec::new();
    for (key, value) in table {
        let members = value.get_ref().as_table().filter(|members| !members.is_empty());
        let Some(members) = members else {
            let (name, at) = (key.get_ref().to_string(), key.span().start);
            let alone = DeTable::from_iter([(key, value.clone())]);
            settings.push(Setting { name, at, value: value.into_inner(), alone });
            continue;
        };
        for (inner, member) in members {
            let section = DeValue::Table(DeTable::from_iter([(inner.clone(), member.clone())]));
            settings.push(Setting {
                name: format!("{}.{}", key.get_ref(), inner.get_ref()),
                at: inner.span().start,
                value: member.get_ref().clone(),
                alone: DeTable::from_iter([(key.clone(), Spanned::new(value.span(), section))]),
            });
        }
    }
    settings
}

/// Every setting of `table` has been read alone, so they can be read together.
fn config(table: &DeTable) -> Arc<Config> {
    let read = Config::deserialize(Deserializer::from(Spanned::new(0..0, table.clone())));
    let mut config = read.unwrap_or_else(|_| Config { enabled: false, ..Config::default() });
    config.store_words &= config.enabled;
    config.into()
}

fn in_range(config: Config) -> Result<Config, String> {
    if BUDGETS.contains(&config.plan.budget) {
        Ok(config)
    } else {
        Err("`budget` must be from 1000 to 8500".to_owned())
    }
}

fn leaves_project(name: &str) -> bool {
    name.trim().starts_with(['/', '~']) || name.contains("../")
}

fn has_false(value: &DeValue) -> bool {
    match value {
        DeValue::Boolean(is_on) => !is_on,
        DeValue::Table(table) => table.values().any(|inner| has_false(inner.get_ref())),
        DeValue::Array(items) => items.iter().any(|inner| has_false(inner.get_ref())),
        _ => false,
    }
}

fn project_folder(written: &str, home: &Path) -> Option<PathBuf> {
    let written = Path::new(written.trim());
    let folder = written.strip_prefix("~").map_or(written.to_owned(), |rest| home.join(rest));
    folder.is_absolute().then_some(folder)
}

/// A table that holds only `value`, under a dotted name.
fn nest<'a>(dotted: &'static str, value: Spanned<DeValue<'a>>) -> DeTable<'a> {
    let span = value.span();
    let (first, value) = match dotted.split_once('.') {
        Some((first, rest)) => {
            (first, Spanned::new(value.span(), DeValue::Table(nest(rest, value))))
        }
        None => (dotted, value),
    };
    DeTable::from_iter([(Spanned::new(span, first.into()), value)])
}
fn merge<'a>(base: &mut DeTable<'a>, overrides: DeTable<'a>) {
    for (key, value) in overrides {
        match (base.get_mut(&key).map(Spanned::get_mut), value.get_ref()) {
            (Some(DeValue::Table(inner)), DeValue::Table(more)) => merge(inner, more.clone()),
            _ => drop(base.insert(key, value)),
        }
    }
}

/// Folds the case of keys and of the one keyword value. Project paths keep theirs.
fn lowercase(table: DeTable<'_>) -> DeTable<'_> {
    let mut folded = DeTable::new();
    for (mut key, mut value) in table {
        *key.get_mut() = key.get_ref().trim().to_lowercase().into();
        match (&**key.get_ref(), value.get_mut()) {
            ("projects", _) => {}
            ("title", DeValue::String(word)) => *word = word.trim().to_lowercase().into(),
            (_, DeValue::Table(inner)) => *inner = lowercase(std::mem::take(inner)),
            _ => {}
        }
        merge(&mut folded, DeTable::from_iter([(key, value)]));
    }
    folded
}

/// Mends what TOML refuses although its meaning is plain. A valid file stays as it is.
fn as_meant(source: String) -> String {
    match DeTable::parse(&source).is_ok() {
        true => source,
        // Text that is copied from a web page has no-break spaces.
        false => lowercase_booleans(source.replace('\u{A0}', " ")),
    }
}

/// TOML knows only `true` and `false`, and people also type `True` and `FALSE`.
///
/// Only words that the parser refuses are folded, so the text of a command stays as it is.
fn lowercase_booleans(mut source: String) -> String {
    let refused = DeTable::parse_recoverable(&source).1;
    for span in refused.iter().filter_map(toml::de::Error::span) {
        let is_boolean =
            |word: &&mut str| ["true", "false"].iter().any(|it| word.eq_ignore_ascii_case(it));
        source.get_mut(span).filter(is_boolean).map(str::make_ascii_lowercase);
    }
    source
}

fn in_plain_words(error: &toml::de::Error) -> String {
    match error.message().rsplit_once(", expected ") {
        Some((found, "u16" | "u32" | "u64" | "usize")) => {
            format!("{found}, expected a whole number")
        }
        Some((found, "f64")) => format!("{found}, expected a number"),
        Some((found, "a boolean")) => format!("{found}, expected true or false"),
        _ => error.message().replace("unknown variant", "unknown value"),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use planpin_core::config::Title;

    fn parse(source: impl AsRef<[u8]>) -> Settings {
        super::parse(source.as_ref(), Path::new("config.toml"), Path::new("/home/me"))
    }

    #[test]
    fn the_way_a_file_was_saved_or_typed_makes_no_difference() {
        let clean = "title = \"branch\"\nwarn_usd = 2\n[handoff]\nblock = true\n";
        let expected = parse(clean).base;
        assert!(expected.title == Title::Branch && expected.handoff.block);
        let utf16 = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants: [Vec<u8>; 7] = [
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            format!("\u{FEFF}{clean}").into(),
            clean.to_uppercase().into(),
            clean.replace(" = ", "\t=").replace('\n', "  \n\n  ").into(),
            clean.replace(' ', "\u{A0}").into(),
            utf16,
        ];
        for variant in variants {
            let settings = parse(&variant);
            assert_eq!((&settings.base, settings.problem), (&expected, None));
        }
    }

    #[test]
    fn a_mistyped_opt_out_stores_no_words() {
        for source in [
            "store_words = 'false'",
            "store_words = 0",
            "store_words = no",
            "[store_words]\nvalue = 1",
            "store-words = false",
            "[plan]\nstore_words = false",
            "enabled = 'no'",
            "[projects.'/a']\nstore_words = 'off'",
            "[projects.'/a']\nenable = false",
            "[project.'/a']\nenabled = false",
            "[[projects]]\nenabled = false",
            "[projects.'a']\nenabled = false",
            "projects.'/a' = false",
        ] {
            let settings = parse(source);
            let config = settings.project(Path::new("/a")).map_or(&settings.base, |it| &it.config);
            assert!(!config.store_words && settings.problem.is_some(), "{source}");
        }
    }

    #[test]
    fn a_bad_value_spoils_only_its_key_and_stops_expiry() {
        for bad in ["warn_usd = 'a lot'", "plan.budget = 5", "plan = 3", "keep_days = -1", "x = 1"]
        {
            let settings = parse(format!("title = 'branch'\n\n{bad}\n"));
            assert_eq!(*settings.base, Config { title: Title::Branch, ..Config::default() });
            assert_eq!(settings.keep_days(), 0);
            assert!(settings.problem.unwrap().starts_with("config.toml, line 3: "), "{bad}");
        }
    }

    #[test]
    fn a_bad_switch_in_a_project_does_not_inherit_a_laxer_value() {
        let settings = parse("handoff.model = true\n[projects.'/a']\nhandoff.model = 'no'");
        assert!(settings.base.handoff.model);
        assert!(!settings.project(Path::new("/a")).unwrap().config.handoff.model);
    }

    #[test]
    fn a_plan_name_that_no_search_can_find_is_named() {
        let problem = parse("plan.names = ['PLAN.md', '~/plan.md']").problem.unwrap();
        assert!(problem.contains("`~/plan.md` is not a path inside a project"), "{problem}");
    }

    #[test]
    fn a_wrong_type_is_named_in_plain_words() {
        let problem = parse("keep_days = '7'").problem.unwrap();
        assert!(problem.contains("string \"7\", expected a whole number"), "{problem}");
    }

    #[test]
    fn an_unknown_key_is_named_and_the_rest_applies() {
        let settings = parse("warn_usd = 3.0\n[plan]\nbugdet = 5000\n");
        assert_eq!(settings.base.warn_usd, 3.0);
        let expected = "config.toml, line 3: `plan.bugdet` is not a setting, so it is ignored.";
        assert_eq!(settings.problem.unwrap(), expected);
    }

    #[test]
    fn the_first_of_several_faults_is_named_and_the_others_are_counted() {
        let problem =
            parse("zeta = 1\nalpha = 2\n[projects.'/a']\nkeep_days = 1\n").problem.unwrap();
        assert!(
            problem.contains("line 1: `zeta`") && problem.contains("2 more faults"),
            "{problem}"
        );
    }

    #[test]
    fn a_project_overrides_only_what_it_names_in_the_projects_around_it() {
        let settings = parse(
            "[plan]\nbudget = 2000\n[projects.'~/Code/app'.plan]\nstale_files = 1\n\
             [projects.'~/Code']\nenabled = false\n[projects.'~/Code/open']\nenabled = true\n",
        );
        let of = |folder: &str| settings.project(Path::new(folder)).map(|it| it.config.clone());
        assert!(of("/home/me/Codex").is_none());
        assert!(
            !of("/home/me/Code/other").unwrap().enabled
                && of("/home/me/Code/open").unwrap().enabled
        );
        let app = of("/home/me/Code/app/src").unwrap();
        assert_eq!((app.enabled, app.plan.budget, app.plan.stale_files), (false, 2000, 1));
    }

    #[test]
    fn booleans_are_folded_everywhere_but_in_strings() {
        let settings = parse(
            "[projects.'/app']\nticket = { enabled = True }\ntest.command = '''\nCI=TRUE\nmake'''",
        );
        let app = &settings.project(Path::new("/app")).unwrap().config;
        assert_eq!((app.ticket.enabled, app.test.command.as_str()), (true, "CI=TRUE\nmake"));
    }

    #[test]
    fn a_test_command_never_applies_to_every_project() {
        let settings = parse("[test]\ncommand = 'make test'\n[projects.'/app']\nwarn_usd = 1\n");
        assert_eq!(settings.project(Path::new("/app")).unwrap().config.test.command, "");
        assert!(settings.problem.unwrap().contains("line 2: a test command belongs in"));
    }
}
