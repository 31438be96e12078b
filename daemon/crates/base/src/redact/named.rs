//! Secrets known by what introduces them: an assignment, a header or a command-line flag.

use super::{Span, is_phrase, is_placeholder, looks_random, peek, run_end};

/// How the name of a password ends. People choose these, so they need not look random.
const PASSWORD_NAMES: &[&str] = &["password", "passwd", "pwd", "dbpass"];
/// How another name that holds a secret ends, in any letter case and with any separators.
const SECRET_NAMES: &[&str] = &[
    "passphrase",
    "secret",
    "token",
    "credential",
    "credentials",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "masterkey",
    "accountkey",
    "secretkeybase",
];
/// Endings that mean a secret only in an environment variable, since code uses them for much else.
const SECRET_VARIABLES: &[&str] = &["_KEY", "_PASS", "_PAT", "_AUTH"];
/// Keys that find a record, or are meant to be shared.
const OPEN_KEYS: &[&str] =
    &["PRIMARY_KEY", "FOREIGN_KEY", "PARTITION_KEY", "SORT_KEY", "CACHE_KEY", "PUBLIC_KEY"];
const SCHEMES: &[&str] = &["bearer", "basic", "token"];
/// Values that switch a secret on or off, or say what kind it is.
const DESCRIPTIONS: &str = "true false none null undefined yes no 0 1 enabled disabled required \
    optional password base64 base64url sha256 sha512 hs256 rs256 ed25519 argon2 argon2id oauth2 \
    uint32 uint64";
/// How far a sentence may run between "password for" and "is".
const CLAUSE_REACH: usize = 40;
/// How far back a short flag looks for the program that gives it its meaning.
const PROGRAM_REACH: usize = 200;

/// The secret that `word` introduces.
pub(super) fn find(text: &str, word: &Span) -> Option<Span> {
    let name = &text[word.clone()];
    if name.starts_with('-')
        && let Some(secret) = login_flag(text, word)
    {
        return Some(secret);
    }
    if name.eq_ignore_ascii_case("bearer") {
        let start = skip_spaces(text, word.end);
        return value(text, start, |value, _| value.len() >= 16 && looks_random(value));
    }
    let is_piped_in = || peek(text, word.end, |byte| byte != b'\n').contains("--password-stdin");
    let is_in_sql = || last_words(text, word).eq_ignore_ascii_case("identified by");
    if name == "echo" && is_piped_in() {
        return value(text, skip_spaces(text, word.end), |value, _| !value.starts_with('-'));
    }
    if name.eq_ignore_ascii_case("by") && is_in_sql() {
        return value(text, skip_spaces(text, word.end), |_, quoted| quoted);
    }
    if text[word.end..].starts_with('>') && text[..word.start].ends_with('<') {
        return element(text, word);
    }
    let (start, separator) = separator(text, word)?;
    if ends_with_letters(name, "authorization") {
        return header_value(text, start);
    }
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    // In a sentence, a name such as "API key" is two words.
    let words = if name.eq_ignore_ascii_case("key") { last_words(text, word) } else { name };
    // Outside a connection string, `PWD` is the shell's working folder.
    let is_folder = name == "PWD" && !matches!(separator, Separator::Tight);
    let is_password = is_named(words, PASSWORD_NAMES) && !is_folder;
    if !is_password && !is_named(words, SECRET_NAMES) {
        let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        let may_be = is_variable && ends_in(SECRET_VARIABLES) && !ends_in(OPEN_KEYS);
        // `SORT_KEY = "name"` is a constant; `STRIPE_KEY=...` is a setting.
        return value(text, may_be.then_some(start)?, |value, _| match separator {
            Separator::Tight => value.len() >= 6,
            _ => value.len() >= 12 && looks_random(value) && !is_code(value),
        });
    }
    value(text, start, |value, quoted| match separator {
        Separator::Space if is_password => {
            looks_random(value) && (quoted || value.len() >= 8) && !is_code(value)
        }
        Separator::Space => value.len() >= 16 && !is_phrase(value) && !is_code(value),
        _ if !is_password && value.len() < 6 && value.parse::<u32>().is_ok() => false,
        Separator::Tight if is_variable || name.starts_with('-') => true,
        Separator::Flag => quoted || !is_prose_after_flag(value),
        _ if value.contains(' ') && value.to_ascii_lowercase().contains("password") => false,
        _ if quoted => is_password || is_variable || (value.len() >= 8 && !value.contains(' ')),
        _ if is_code(value) => false,
        Separator::Tight if is_password => !value.eq_ignore_ascii_case(name),
        _ if is_variable && (is_password || value.len() >= 16) => true,
        Separator::Loose if is_password && is_whole_setting(text, word, start, value) => true,
        _ => value.len() >= 6 && looks_random(value),
    })
}

#[derive(Clone, Copy)]
enum Separator {
    /// `name=value`
    Tight,
    /// `name = value`, `name: value`, `name is value`
    Loose,
    /// `--name value`
    Flag,
    /// `NAME value`, as in SQL, a Dockerfile or `aws configure set`
    Space,
}

/// Where the value given to `word` starts.
fn separator(text: &str, word: &Span) -> Option<(usize, Separator)> {
    let closed = run_end(text, word.end, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']' | b'*'));
    let name = &text[word.clone()];
    let at = skip_spaces(text, closed);
    let length = match &text.as_bytes()[at..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b'=', b'>', ..] | [b':', b'=', ..] => 2,
        [b'=', ..] if at == word.end => return Some((at + 1, Separator::Tight)),
        [b':', b'*', b'*', b' ', ..] => 3,
        [b'=' | b':', ..] => 1,
        [b'i', b's', b' ' | b':', ..] => 3,
        _ if at == closed => return None,
        _ if name.starts_with("--") => return Some((at, Separator::Flag)),
        [b'f', b'o', b'r', b' ', ..] if name.eq_ignore_ascii_case("password") => {
            let clause = peek(text, at, |byte| byte != b'\n' && byte != b'.');
            clause.find(" is ").filter(|&length| length <= CLAUSE_REACH)? + " is ".len()
        }
        _ if name.contains('_') || name == "PASSWORD" => return Some((at, Separator::Space)),
        _ => return None,
    };
    Some((skip_spaces(text, at + length), Separator::Loose))
}

/// The quoted or bare value at `from`, if `is_secret(value, quoted)` says so.
fn value(text: &str, from: usize, is_secret: impl Fn(&str, bool) -> bool) -> Option<Span> {
    let (start, quote) = match text.as_bytes()[from..] {
        [b'\\', b'"', ..] => (from + 2, Some(b'\\')),
        [quote @ (b'"' | b'\'' | b'`'), ..] => (from + 1, Some(quote)),
        _ => (from, None),
    };
    let accept = |byte: u8| match quote {
        Some(quote) => byte != quote && byte != b'\n',
        None => !byte.is_ascii_whitespace() && !b"\"'`,;&\\".contains(&byte),
    };
    let judged = peek(text, start, accept);
    let describes = || DESCRIPTIONS.split(' ').any(|word| judged.eq_ignore_ascii_case(word));
    (!is_placeholder(judged) && is_secret(judged, quote.is_some()) && !describes()).then(|| {
        let mut end = run_end(text, start, accept);
        // `&` and `;` end a value only before another setting or command.
        while quote.is_none() && text[end..].starts_with(['&', ';']) {
            match peek(text, end + 1, accept) {
                rest if rest.is_empty() || rest.contains('=') => break,
                _ => end = run_end(text, end + 1, accept),
            }
        }
        start..end
    })
}

/// The content of an XML element that is named after a secret.
fn element(text: &str, tag: &Span) -> Option<Span> {
    let (name, start) = (&text[tag.clone()], tag.end + 1);
    let content = peek(text, start, |byte| byte != b'<' && !byte.is_ascii_whitespace());
    let is_secret =
        is_named(name, PASSWORD_NAMES) || is_named(name, SECRET_NAMES) && looks_random(content);
    let end = start + content.len();
    (is_secret && !is_placeholder(content) && text[end..].starts_with("</")).then_some(start..end)
}

fn header_value(text: &str, from: usize) -> Option<Span> {
    let start = run_end(text, from, |byte| matches!(byte, b'"' | b'\'' | b'\\'));
    let scheme = peek(text, start, |byte| byte.is_ascii_alphabetic());
    let after = start + scheme.len();
    if text[after..].starts_with(' ') && SCHEMES.iter().any(|s| scheme.eq_ignore_ascii_case(s)) {
        return value(text, skip_spaces(text, after), |value, _| value.len() >= 6);
    }
    value(text, start, |value, _| value.len() >= 12 && looks_random(value))
}

/// `curl -u user:password`, `mysql -ppassword`, `redis-cli -a password` and `sshpass -p password`.
fn login_flag(text: &str, word: &Span) -> Option<Span> {
    let before =
        &text[text.floor_char_boundary(word.start.saturating_sub(PROGRAM_REACH))..word.start];
    let follows =
        |program| before.rsplit(['|', ';', '&']).next().is_some_and(|s| s.contains(program));
    let next = skip_spaces(text, word.end);
    match &text[word.clone()] {
        "-u" | "--user" if follows("curl ") => {
            let login = peek(text, next, |byte| !byte.is_ascii_whitespace());
            value(text, next + login.find(':')? + 1, |_, _| true)
        }
        "-a" if follows("redis-cli") => value(text, next, |_, _| true),
        "-p" if before.ends_with("sshpass ") || follows("docker login") => {
            value(text, next, |_, _| true)
        }
        // `find -print` and docker's `-p3306:3306` may name mysql too.
        flag if flag.starts_with("-p")
            && follows("mysql")
            && !follows("find ")
            && !follows(" run ") =>
        {
            value(text, word.start + "-p".len(), |_, _| true)
        }
        _ => None,
    }
}

/// `word` and the one before it.
fn last_words<'a>(text: &'a str, word: &Span) -> &'a str {
    let before = text[..word.start].strip_suffix(' ').unwrap_or(&text[..word.start]);
    &text[before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..word.end]
}

/// Whether the line ends in `name: value`, as in YAML, with a value too long and plain for a type.
fn is_whole_setting(text: &str, name: &Span, start: usize, value: &str) -> bool {
    &text[name.end..start] == ": "
        && value.len() >= 8
        && value.bytes().all(|byte| byte.is_ascii_lowercase())
        && matches!(text.as_bytes().get(start + value.len()), None | Some(b'\r' | b'\n'))
}

/// Whether the word after a flag continues a sentence about the flag, or is the next flag.
fn is_prose_after_flag(word: &str) -> bool {
    let word = word.trim_end_matches(['.', '?', ')']);
    let nouns = ["option", "argument", "parameter", "should", "instead"];
    word.starts_with('-') || nouns.contains(&word) || (word.len() <= 5 && !looks_random(word))
}

/// Whether a bare value is an expression or a type rather than a literal.
fn is_code(value: &str) -> bool {
    let is_field = value
        .split('.')
        .skip(1)
        .any(|part| part.starts_with(|c: char| c.is_alphabetic() || c == '_'));
    value.contains(['(', '<', '[']) || (is_field && value.len() < 32)
}

fn is_named(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| ends_with_letters(name, ending))
}

fn ends_with_letters(name: &str, ending: &str) -> bool {
    let mut letters = name.bytes().rev().filter(u8::is_ascii_alphabetic);
    ending.bytes().rev().all(|want| letters.next().is_some_and(|is| is.eq_ignore_ascii_case(&want)))
}

fn skip_spaces(text: &str, from: usize) -> usize {
    run_end(text, from, |byte| byte == b' ' || byte == b'\t')
}

#[cfg(test)]
mod tests {
    use super::{PASSWORD_NAMES, SECRET_NAMES, SECRET_VARIABLES};
    use crate::redact::{MARK, redact};

    /// `§` stands for the secret in each form.
    fn check(form: &str, secret: &str) {
        let expected = form.replace('§', MARK);
        assert_eq!(redact(&form.replace('§', secret)), expected);
        assert_eq!(redact(&expected), expected);
    }

    #[test]
    fn every_name_matches_its_sample() {
        for name in SECRET_NAMES.iter().chain(PASSWORD_NAMES).chain(SECRET_VARIABLES) {
            check(&format!("APP_{}=§ make run", name.to_uppercase()), "opensesame");
        }
    }

    #[test]
    fn every_form_matches_its_sample() {
        for form in [
            "api_key: §\nnext: 1",
            r#"{"clientSecret": "§", "id": 7}"#,
            r#"-d "{\"password\":\"§\"}""#,
            "aws_secret_access_key = §",
            "env['AUTH_TOKEN'] = '§'",
            "GET /x?access_token=§&page=2",
            "the password is § for now",
            "deploy --password § --force",
            "deploy --api-key=§",
            "curl -H 'Authorization: Basic §' host",
            r#"{"authorization": "§"}"#,
            "send Bearer § along",
            "curl -s -u admin:§ host",
            "mysql -u root -p§ shop",
            "redis-cli -h db -a § ping",
            "echo § | docker login -u me --password-stdin",
            "CREATE USER app IDENTIFIED BY '§';",
            "sshpass -p '§' ssh host",
            "aws configure set aws_secret_access_key §",
        ] {
            check(form, &"x9Tq".repeat(5));
        }
        for form in [
            "my API key is § now",
            "the password for the staging db is §",
            "**Password:** §",
            "CREATE USER app PASSWORD '§';",
            "Server=db;Uid=app;Pwd=§;",
            "<username>app</username><password>§</password>",
            "<ApiKey>§</ApiKey>",
        ] {
            check(form, "Sesame.42");
        }
        check("password: §\nport: 1", "opensesame");
        check("password=§", "opensesame");
        check("DB_PASSWORD=§ && make", "open&ses;ame");
        check("DB_PASSWORD=\"§\"", "open sesame, señor");
    }
}
