//! The commits that a command made.

use planpin_base::shell::SimpleCommand;

/// The subject that the line gives to `git commit`, which is empty if that is not in its words, or
/// if the line can succeed without the commit. `None` if it makes no commit.
pub(super) fn intended(commands: &[SimpleCommand]) -> Option<String> {
    let commit = commands.iter().find(|command| {
        command.words.first() == Some(&"git")
            && command
                .words
                .iter()
                .take(6)
                .any(|it| ["commit", "cherry-pick", "revert"].contains(it))
    })?;
    if commit.status_is_hidden || commit.words.contains(&"--dry-run") {
        return Some(String::new());
    }
    let mut words = commit.words.iter().copied();
    let has_message =
        words.any(|word| ["-m", "-am", "-qm", "-qam", "-aqm", "--message"].contains(&word));
    let message = if has_message { words.next().unwrap_or_default() } else { "" };
    // A long message is a here-document, which starts on the next line.
    let subject = message.lines().nth(usize::from(message.starts_with("$(")));
    Some(subject.unwrap_or_default().trim().to_owned())
}

/// "1a2b3c4 Subject", from each line such as git prints for a commit: `[main 1a2b3c4] Subject`.
pub(super) fn announced(output: &str) -> impl Iterator<Item = String> {
    output.lines().filter_map(|line| {
        let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
        let (_, hash) = place.rsplit_once(' ')?;
        is_hash(hash).then(|| format!("{hash} {subject}"))
    })
}

/// A commit that git made quietly, with its hash if `output` lists it.
pub(super) fn quiet(subject: &str, output: &str) -> String {
    let listed = output.lines().find(|line| line.ends_with(subject));
    match listed.and_then(|line| line.split(' ').next()) {
        Some(hash) if is_hash(hash) => format!("{hash} {subject}"),
        _ => subject.to_owned(),
    }
}

fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
