//! Reads the config file. A fault costs only its own setting, and never lets more be stored.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use planpin_base::{files, text};
use planpin_core::config::Config;
use toml::de::DeTable;

use super::faults::Faults;
use super::projects::interpret;
use super::settings::Settings;
use super::source::as_meant;
use super::tables::lowercase;

/// Thousands of times a full config, and still parsed within a hook's deadline.
const MAX_BYTES: u64 = 1 << 20;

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
    let source = as_meant(bytes);
    let table = match DeTable::parse(&source) {
        Ok(table) => lowercase(table.into_inner()),
        Err(error) => {
            let place = locate(file, &source, error.span().map_or(0, |span| span.start));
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
    let problem = first.map(|(at, cause)| format!("{}: {cause}.{more}", locate(file, &source, at)));
    Settings { problem, is_off_by_fault: faults.turn_off, ..settings }
}

/// The file and line of byte `at`.
fn locate(file: &Path, source: &str, at: usize) -> String {
    let line = source.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
    format!("{}, line {line}", file.display())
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

#[cfg(all(test, unix))]
mod tests {
    use planpin_core::config::Title;

    use super::*;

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
