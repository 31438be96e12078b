//! What a shell command does, judged from its words alone. Nothing here runs one.

mod words;

pub use self::words::{SimpleCommand, simple_commands};

const LOOKERS: &[&str] = &[
    "ls", "cat", "head", "tail", "grep", "rg", "find", "fd", "wc", "pwd", "echo", "which", "tree",
    "sort", "uniq", "cut", "stat", "file", "diff", "sleep", "true", "jq", "awk", "ps", "du",
    "test",
];
const GIT_LOOKERS: &[&str] =
    &["status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse", "merge-base"];
/// Words that only prepare for the next command.
const PREPARERS: &[&str] = &["cd", "export", "source", "set", "for", "done", "fi", "}"];
/// Programs, subcommands and scripts that test, build or lint.
const CHECKERS: &[&str] = &[
    "test",
    "tests",
    "pytest",
    "jest",
    "vitest",
    "nextest",
    "unittest",
    "rspec",
    "mocha",
    "phpunit",
    "ctest",
    "tox",
    "build",
    "check",
    "lint",
    "clippy",
    "vet",
    "tsc",
    "typecheck",
    "mypy",
    "ruff",
    "eslint",
    "make",
    "golangci",
    "verify",
];
/// Programs whose arguments are names, which may well be "test" or "build".
const NAME_TAKERS: &[&str] = &[
    "git", "gh", "mkdir", "rm", "mv", "cp", "touch", "cd", "sed", "chmod", "pkill", "pgrep", "tee",
];
/// A program and its subcommands are within this many words: `uv run python -m pytest`.
const HEAD_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It only reads and prints.
    Look,
    /// It tests, builds or lints.
    Check,
    Other,
}

pub fn purpose(line: &str) -> Purpose {
    let commands = simple_commands(line);
    if commands.iter().any(SimpleCommand::is_check) {
        Purpose::Check
    } else if commands.iter().all(SimpleCommand::only_looks) {
        Purpose::Look
    } else {
        Purpose::Other
    }
}

/// Whether the command edits, replaces or removes a file called `name`, in any letter case.
///
/// Only the plainest forms count, so a command may write a file and not be known to.
pub fn writes(line: &str, name: &str) -> bool {
    let commands = simple_commands(line);
    let mut written = commands.iter().flat_map(SimpleCommand::written);
    written.any(|path| file_name(path).eq_ignore_ascii_case(name))
}

/// The Markdown files that the command sends its output to, with `>`, `>>` or `tee`.
pub fn output_files(line: &str) -> impl Iterator<Item = &str> {
    let files = simple_commands(line).into_iter().flat_map(|command| command.sinks());
    files.filter(|file| {
        file.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"))
    })
}

/// The files that the command edits, replaces or removes.
pub fn written_files(line: &str) -> Vec<&str> {
    simple_commands(line).iter().flat_map(SimpleCommand::written).collect()
}

impl<'a> SimpleCommand<'a> {
    /// Whether it does no more than read, print or prepare.
    pub fn only_looks(&self) -> bool {
        if !self.outputs.is_empty() || self.words.contains(&"-delete") {
            return false;
        }
        match self.words[..] {
            [] | [_, "--help" | "--version", ..] | [_, _, "--help", ..] => true,
            ["git", action, ..] => GIT_LOOKERS.contains(&action),
            ["sed", flag, ..] => flag == "-n",
            [program, ..] => LOOKERS.contains(&program) || PREPARERS.contains(&program),
        }
    }

    /// Whether it tests, builds or lints.
    pub fn is_check(&self) -> bool {
        let Some(program) = self.words.first() else { return false };
        if self.only_looks() || NAME_TAKERS.contains(program) || LOOKERS.contains(program) {
            return false;
        }
        let head = &self.words[..self.words.len().min(HEAD_WORDS)];
        let installs = head.iter().any(|word| ["install", "add"].contains(word));
        // An argument with a slash is a path or an address, whatever its last part is called.
        let mut subcommands = head[1..].iter().filter(|word| !word.contains(['/', ' ', '\n']));
        !installs
            && (is_among(program, CHECKERS) || subcommands.any(|word| is_among(word, CHECKERS)))
    }

    /// Its words that may name a file that it edits, replaces or removes.
    pub fn written(&self) -> Vec<&'a str> {
        let mut files = self.sinks();
        match &self.words[..] {
            ["sed" | "perl", arguments @ ..] if arguments.iter().any(|it| is_in_place(it)) => {
                files.extend(arguments);
            }
            ["rm" | "mv", arguments @ ..] | ["git", "rm" | "mv", arguments @ ..] => {
                files.extend(arguments);
            }
            _ => {}
        }
        files
    }

    fn sinks(&self) -> Vec<&'a str> {
        match &self.words[..] {
            ["tee", arguments @ ..] => [&self.outputs, arguments].concat(),
            _ => self.outputs.clone(),
        }
    }
}

/// Whether `flag` tells `sed` or `perl` to edit its files.
fn is_in_place(flag: &str) -> bool {
    let letters = flag.strip_prefix('-').map(|it| it.trim_start_matches(['E', 'r', 'n', 'p', '0']));
    flag.starts_with("--in-place") || letters.is_some_and(|it| it.starts_with('i'))
}

/// Whether `word` is one of `names`, as a path's last part or with a suffix as in `test:unit`.
fn is_among(word: &str, names: &[&str]) -> bool {
    file_name(word).split([':', '-']).next().is_some_and(|name| names.contains(&name))
}

/// The last part of a path of any system.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_sorted_by_what_they_do() {
        for (command, expected) in [
            ("cd app && grep -rn 'a|make' . | head -5", Purpose::Look),
            ("git status; sed -n 1,9p test.log", Purpose::Look),
            ("pytest --version; cargo test --help 2>&1 | head", Purpose::Look),
            ("CI=1 timeout 60 npm run test:unit 2>&1 | tail", Purpose::Check),
            (".venv/bin/pytest -x", Purpose::Check),
            ("curl localhost/auth/test-login; pip install pytest", Purpose::Other),
            ("git commit -m 'fix the test'", Purpose::Other),
            ("cat > a.txt <<EOF\ncargo test\nEOF", Purpose::Other),
        ] {
            assert_eq!(purpose(command), expected, "{command}");
        }
    }

    #[test]
    fn a_command_that_only_reads_a_file_does_not_write_it() {
        for command in [
            "wc -l PLAN.md",
            "make && git add plan.md",
            "cat PLAN.md 2>/dev/null",
            "sed -n 1,3p PLAN.md",
            "sed -i s/a/b/ x.rs; awk 1 PLAN.md",
            "perl -Mstrict -ne print PLAN.md",
            "cp PLAN.md /tmp/copy",
            "echo x > OLD_PLAN.md",
        ] {
            assert!(!writes(command, "PLAN.md"), "{command}");
        }
        for command in [
            "sed -i 's|a|b|;s/c/&/' 'PLAN.md' && cargo test",
            "(cd docs && sed -Ei.bak s/a/b/ ../PLAN.md)",
            "perl -0pi -e s/a/b/ PLAN.md",
            "git rm PLAN.md",
            "echo x >>./PLAN.md",
            "cat x | tee plan.md",
        ] {
            assert!(writes(command, "PLAN.md"), "{command}");
        }
    }

    #[test]
    fn output_files_are_found_however_they_are_quoted() {
        let command = "cat >a.md<<EOF\nx\nEOF\necho >> 'b c.MD'; ls 2>&1 >log | tee -a \"d.md\"";
        assert_eq!(output_files(command).collect::<Vec<_>>(), ["a.md", "b c.MD", "d.md"]);
    }
}
