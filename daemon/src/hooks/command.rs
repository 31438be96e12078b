//! What a shell command says that it writes. All pure.
//!
//! Only the plainest forms count, since a change that is wrongly taken for the agent's own is never
//! told. Callers also require that the file changed while the command ran.

/// Whether the command edits, replaces or removes a file called `name`, in any letter case.
pub fn writes(command: &str, name: &str) -> bool {
    let is_named = |word: &str| {
        let file = word.trim_matches(['"', '\'', ')']).rsplit(['/', '\\']).next();
        file.is_some_and(|file| file.eq_ignore_ascii_case(name))
    };
    simple_commands(command)
        .any(|words| changes_its_files(&words) && words.into_iter().any(is_named))
        || output_files(command).any(is_named)
}

/// The Markdown files that the command sends its output to, with `>`, `>>` or `tee`.
pub fn output_files(command: &str) -> impl Iterator<Item = &str> {
    let after_tee = command.split("tee ").skip(1).map(|rest| rest.trim_start_matches("-a "));
    command.split('>').skip(1).chain(after_tee).filter_map(first_word).filter(|word| {
        word.rsplit_once('.').is_some_and(|(_, ending)| ending.eq_ignore_ascii_case("md"))
    })
}

fn changes_its_files(words: &[&str]) -> bool {
    let is_in_place = |word: &&str| {
        let letters =
            word.strip_prefix('-').map(|it| it.trim_start_matches(['E', 'r', 'n', 'p', '0']));
        word.starts_with("--in-place") || letters.is_some_and(|it| it.starts_with('i'))
    };
    match words {
        ["sed" | "perl", arguments @ ..] => arguments.iter().any(is_in_place),
        ["rm" | "mv", ..] | ["git", "rm" | "mv", ..] => true,
        _ => false,
    }
}

/// The words between the operators that are outside quotes.
fn simple_commands(command: &str) -> impl Iterator<Item = Vec<&str>> {
    let mut quote = None;
    let is_operator = move |character: char| {
        match (quote, character) {
            (None, '"' | '\'') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {}
        }
        quote.is_none() && ";|&(\n".contains(character)
    };
    command.split(is_operator).map(|simple| simple.split_whitespace().collect())
}

fn first_word(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(' ');
    match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].split(quote).next(),
        _ => text.split(|it: char| it.is_whitespace() || ";|&<)".contains(it)).next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_only_reads_the_plan_did_not_change_it() {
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
