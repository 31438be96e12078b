//! Splitting a command line into simple commands and their words. Nothing is expanded.

/// Words that run what follows them.
const WRAPPERS: &[&str] =
    &["sudo", "time", "env", "nice", "timeout", "xargs", "do", "then", "else", "{", "!"];

/// One program with its arguments.
#[derive(Debug, Default, PartialEq)]
pub struct SimpleCommand<'a> {
    /// From the program on, each without the quotes around it. Never empty, unless there is an output.
    pub words: Vec<&'a str>,
    /// The files that its output is sent to.
    pub outputs: Vec<&'a str>,
    /// Its failure need not show in the line's exit status, as before a pipe or a `;`.
    pub status_is_hidden: bool,
}

/// The simple commands of `line`, in order. Comments and here-documents are skipped.
pub fn simple_commands(line: &str) -> Vec<SimpleCommand<'_>> {
    let mut lexer = Lexer { line, at: 0, here_document: None };
    let mut commands = Vec::new();
    let mut command = SimpleCommand::default();
    while let Some(byte) = lexer.peek() {
        match byte {
            b' ' | b'\t' | b'\r' => lexer.at += 1,
            b'\\' if lexer.rest().starts_with("\\\n") => lexer.at += 2,
            b'#' => lexer.at += lexer.rest().find('\n').unwrap_or(lexer.rest().len()),
            b'&' if lexer.rest().starts_with("&>") => lexer.at += 1,
            b'<' | b'>' => command.outputs.extend(lexer.redirection()),
            b'\n' | b';' | b'&' | b'|' | b'(' | b')' => {
                let operator = lexer.operator();
                let continues = command.words.is_empty() && operator == "\n";
                command.status_is_hidden = !(continues || ["&&", "(", ")"].contains(&operator));
                commands.push(std::mem::take(&mut command));
            }
            _ => {
                let word = lexer.word();
                let is_descriptor = word.len() == 1 && lexer.peek() == Some(b'>');
                if !(is_descriptor || command.words.is_empty() && precedes_program(word)) {
                    command.words.push(word);
                }
            }
        }
    }
    commands.push(command);
    // What hides the status of one command hides that of all before it.
    let (mut is_followed, mut is_hidden) = (false, false);
    for command in commands.iter_mut().rev() {
        is_hidden |= is_followed && command.status_is_hidden;
        is_followed |= !command.words.is_empty();
        command.status_is_hidden = is_hidden;
    }
    commands.retain(|command| !command.words.is_empty() || !command.outputs.is_empty());
    commands
}

/// Whether `word` is a variable's assignment, a wrapper, or a wrapper's option or time limit.
fn precedes_program(word: &str) -> bool {
    word.contains('=')
        || WRAPPERS.contains(&word)
        || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
}

struct Lexer<'a> {
    line: &'a str,
    /// Whenever it is used to slice, it is at an ASCII character, just after one, or at the end.
    at: usize,
    /// The delimiter of a here-document whose body starts on the next line.
    here_document: Option<&'a str>,
}

impl<'a> Lexer<'a> {
    fn peek(&self) -> Option<u8> {
        self.line.as_bytes().get(self.at).copied()
    }

    fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    fn operator(&mut self) -> &'a str {
        let rest = self.rest();
        let length = if rest.starts_with("||") || rest.starts_with("&&") { 2 } else { 1 };
        self.at += length;
        if rest.starts_with('\n') {
            self.skip_here_document();
        }
        &rest[..length]
    }

    /// Consumes a redirection, and gives its file if it sends output to one.
    fn redirection(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let sign = &rest[..rest.len() - rest.trim_start_matches(['<', '>', '&']).len()];
        self.at = self.line.len() - rest[sign.len()..].trim_start_matches(' ').len();
        let target = self.word();
        if sign == "<<" {
            self.here_document = Some(delimiter(target));
        }
        (matches!(sign, ">" | ">>") && target != "/dev/null").then_some(target)
    }

    fn word(&mut self) -> &'a str {
        let start = self.at;
        let mut quote = None;
        while let Some(byte) = self.peek() {
            if quote.is_none() && b" \t\r\n;&|()<>".contains(&byte) {
                break;
            }
            self.at += 1;
            match (quote, byte) {
                (None | Some(b'"'), b'\\') => self.at = self.line.len().min(self.at + 1),
                (None, b'"' | b'\'') => quote = Some(byte),
                (Some(open), _) if open == byte => quote = None,
                // A long commit message is often given as "$(cat <<'EOF' ... EOF)".
                (Some(b'"'), b'$') if self.rest().starts_with("(cat <<") => {
                    let (opening, _) = self.rest().split_once('\n').unwrap_or_default();
                    self.here_document = opening.strip_prefix("(cat <<").map(delimiter);
                }
                (Some(b'"'), b'\n') => self.skip_here_document(),
                _ => {}
            }
        }
        unquoted(&self.line[start..self.at])
    }

    fn skip_here_document(&mut self) {
        let Some(delimiter) = self.here_document.take() else { return };
        for line in self.rest().split_inclusive('\n') {
            self.at += line.len();
            if line.trim() == delimiter {
                break;
            }
        }
    }
}

fn delimiter(word: &str) -> &str {
    word.trim_matches(['-', '\'', '"', '\\', ' ', '\r'])
}

fn unquoted(word: &str) -> &str {
    let mut insides = ['"', '\''].into_iter();
    insides.find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<Vec<&str>> {
        simple_commands(line).into_iter().map(|command| command.words).collect()
    }

    #[test]
    fn quotes_comments_and_here_documents_hide_their_operators() {
        assert_eq!(
            words("A=1 timeout 9 grep 'a|b' x 2>&1 | head # c; d"),
            [vec!["grep", "a|b", "x"], vec!["head"]]
        );
        assert_eq!(words("cat >a <<'E'\nrm x; it's\nE\nls"), [["cat"], ["ls"]]);
        let commit = "git commit -m \"$(cat <<'E'\nSay \"no; rm\nE\n)\" && git push";
        assert_eq!(words(commit)[1..], [["git", "push"]]);
    }

    #[test]
    fn only_a_chain_of_ands_passes_a_failure_on() {
        for line in ["make", "make;\n", "(make && ls)", "make &&\nls"] {
            assert!(!simple_commands(line)[0].status_is_hidden, "{line}");
        }
        for line in ["make | tail", "(make) | tail", "make && ls; ls", "make || true"] {
            assert!(simple_commands(line)[0].status_is_hidden, "{line}");
        }
    }

    #[test]
    fn any_text_is_split_without_a_panic() {
        let pieces = ["\\", "é", "\"", "'", "<<", ">", "&", "\n", "$(cat <<", "#", " ", "|", "E"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5_000 {
            let line: String = (0..12).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(words(&line).concat().iter().all(|word| line.contains(word)));
        }
    }
}
