//! Which tests a command runs, and where.

use std::path::{Component, Path, PathBuf};

use planpin_base::shell::{is_tester, simple_commands};

/// Flags whose value picks tests by name.
const NAME_FILTERS: &[&str] = &["-run", "-k", "-t", "--testNamePattern"];
/// Flags whose value picks, or leaves out, a package, a target or a marker.
const SCOPES: &[&str] = &[
    "-p",
    "--package",
    "--test",
    "--bin",
    "--exclude",
    "--skip",
    "-E",
    "-m",
    "--ignore",
    "--deselect",
    "-skip",
    "--filter",
    "--project",
    "-w",
];
/// The same, with no value.
const BARE_SCOPES: &[&str] =
    &["--lib", "--bins", "--doc", "--examples", "--ignored", "-short", "--changed"];
/// Flags whose value says how to run the tests, and not which.
const SETTINGS: &[&str] = &[
    "--tb",
    "-n",
    "--color",
    "--config",
    "--reporter",
    "--features",
    "--profile",
    "--manifest-path",
    "-tags",
];

/// Whether `later` is another try at what `failed` tried: the same program and subcommand.
pub(super) fn retries(later: &str, failed: &str) -> bool {
    fn head<'a>(words: &[&'a str]) -> Vec<&'a str> {
        let length =
            if words.get(1).is_some_and(|word| ["run", "-m"].contains(word)) { 3 } else { 2 };
        words.iter().copied().take(length).collect()
    }
    let narrowed = || {
        let [now, then] = [later, failed].map(Narrowing::of);
        !now.spans(&then) || now.selectors.iter().any(|word| !then.selectors.contains(word))
    };
    later == failed
        || (actions(failed).all(|old| actions(later).any(|new| head(&new) == head(&old)))
            && !narrowed())
}

/// What narrows a test command to some of the tests.
#[derive(Default)]
pub(super) struct Narrowing<'a> {
    /// Names and paths. A name filter outranks paths.
    pub selectors: Vec<&'a str>,
    /// Flags and their values that pick by something that a test's name does not show.
    scope: Vec<(&'a str, &'a str)>,
}

impl<'a> Narrowing<'a> {
    pub fn of(command: &'a str) -> Self {
        let Some(words) = actions(command).find(|words| runs_tests(words)) else {
            return Self::default();
        };
        let mut words = words.into_iter();
        let (mut paths, mut name, mut scope) = (Vec::new(), None, Vec::new());
        let mut started = false;
        while let Some(word) = words.next() {
            let (flag, joined) =
                word.split_once('=').map_or((word, None), |(flag, it)| (flag, Some(it)));
            // Before the runner, `-m` is Python's own.
            if SCOPES.contains(&flag) && (started || flag != "-m") {
                let value = joined.or_else(|| words.next()).unwrap_or_default();
                // Go's `-p 4` and jest's `-w 4` count workers.
                scope.extend(value.parse::<u32>().is_err().then_some((flag, value)));
            } else if !started {
                started = is_tester(word);
            } else if BARE_SCOPES.contains(&word) {
                scope.push((word, ""));
            } else if NAME_FILTERS.contains(&flag) {
                name = joined.or_else(|| words.next());
            } else if SETTINGS.contains(&word) {
                words.next();
            } else if word != "run" && !word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
                paths.push(word);
            }
        }
        let picked = name.map_or(paths, |name| vec![name]);
        let choices = picked.into_iter().flat_map(|word| word.split('|'));
        let bare = choices.map(|word| word.trim_matches(['"', '\'', '.', '/', '^', '$', '(', ')']));
        Self { selectors: bare.filter(|word| !word.is_empty()).collect(), scope }
    }

    /// Whether this leaves out no package, target or marker that `earlier` took in.
    pub fn spans(&self, earlier: &Self) -> bool {
        self.scope.iter().all(|limit| earlier.scope.contains(limit))
    }
}

/// The folder in which `command` does its work when it starts in `cwd`. Empty if that is unknown.
pub(super) fn folder(command: &str, cwd: &str) -> String {
    let mut folder = PathBuf::from(cwd);
    for words in simple_commands(command).into_iter().map(|it| it.words) {
        match words[..] {
            ["cd", to] if !to.contains(['$', '~', '`']) && to != "-" => {
                for part in Path::new(to.trim_matches(['"', '\''])).components() {
                    if part == Component::ParentDir { _ = folder.pop() } else { folder.push(part) }
                }
            }
            ["cd", ..] => return String::new(),
            _ if runs_tests(&words) => break,
            _ => {}
        }
    }
    folder.to_str().filter(|_| folder.has_root()).unwrap_or_default().to_owned()
}

/// The words of each simple command that does more than prepare or look.
fn actions(command: &str) -> impl Iterator<Item = Vec<&str>> {
    simple_commands(command).into_iter().filter(|it| !it.only_looks()).map(|it| it.words)
}

fn runs_tests(words: &[&str]) -> bool {
    words.iter().any(|word| is_tester(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selectors_are_what_narrows_a_run() {
        let selectors = |command| Narrowing::of(command).selectors;
        assert!(selectors("go test ./... -v 2>&1 | tail -20").is_empty());
        assert_eq!(selectors("go test ./cli -run '^TestA$'"), ["TestA"]);
        assert_eq!(selectors("go test ./... -run='TestA|TestB'"), ["TestA", "TestB"]);
        assert!(selectors("pytest -n auto --tb short").is_empty());
        assert_eq!(selectors("cargo nextest run parse"), ["parse"]);
    }
}
