//! Measuring, shortening and wording text. Everything here is pure.

use std::borrow::Cow;

/// Names that open a block of ours or of the client's, which quoted text must not imitate.
const RESERVED_TAGS: [&str; 2] = ["planpin-", "system-reminder"];

/// Length in UTF-16 code units, which is how the client measures a hook's output.
pub fn units(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    let of_byte = |byte: u8| usize::from(byte & 0xC0 != 0x80) + usize::from(byte >= 0xF0);
    text.bytes().map(of_byte).sum()
}

/// The longest start of `text` within `max` units.
pub fn prefix(text: &str, max: usize) -> &str {
    if text.len() <= max {
        return text;
    }
    let mut used = 0;
    for (at, character) in text.char_indices() {
        used += character.len_utf16();
        if used > max {
            return &text[..at];
        }
    }
    text
}

/// `text` within `max` units, ending in an ellipsis if it was cut.
pub fn shorten(text: &str, max: usize) -> Cow<'_, str> {
    if prefix(text, max).len() == text.len() {
        return text.into();
    }
    match max {
        0 => "".into(),
        _ => format!("{}…", prefix(text, max - 1).trim_end()).into(),
    }
}

/// `text` as one inert line within `max` units, with runs of white space folded.
pub fn line(text: &str, max: usize) -> String {
    let mut folded = String::new();
    for word in text.split_whitespace() {
        if !folded.is_empty() {
            folded.push(' ');
        }
        folded.push_str(prefix(word, max.saturating_add(2)));
        // No character takes more than three bytes per unit, so the rest cannot be shown.
        if folded.len() / 3 > max {
            break;
        }
    }
    inert(&shorten(&folded, max)).into_owned()
}

/// `text` made safe to quote: it cannot drive a terminal, or open or close a block.
///
/// The result is never longer in units, so a budget that was met stays met.
pub fn inert(text: &str) -> Cow<'_, str> {
    let suspect = |byte: u8| {
        (byte < 0x20) & (byte != b'\n') & (byte != b'\t')
            | matches!(byte, b'<' | 0x7F | 0xC2 | 0xE2)
    };
    // A fold has no early exit, which lets the compiler check many bytes at a time.
    if !text.bytes().fold(false, |any, byte| any | suspect(byte)) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, _) in text.bytes().enumerate().filter(|&(_, byte)| suspect(byte)) {
        let Some(character) = text[at..].chars().next() else { continue };
        let replacement = match character {
            '<' if opens_reserved_tag(&text[at + 1..]) => "‹",
            '\r' if text[at + 1..].starts_with('\n') => "",
            '\r' => "\n",
            // Chat programs wrap right-to-left words in these, and the words read well without them.
            '\u{202A}'..='\u{202C}' | '\u{2066}'..='\u{2069}' => "",
            _ if is_active(character) => "\u{FFFD}",
            _ => continue,
        };
        safe.push_str(&text[copied..at]);
        safe.push_str(replacement);
        copied = at + character.len_utf8();
    }
    safe.push_str(&text[copied..]);
    safe.into()
}

/// Whether `character` drives a terminal, or reorders the text that follows it.
///
/// Right-to-left letters, the marks that act as one such letter, and the joiners do neither.
pub fn is_active(character: char) -> bool {
    let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    reorders || (character.is_control() && !matches!(character, '\n' | '\t'))
}

/// `json` with each active character written as an escape, which parses to the same value.
pub fn inert_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if is_active(character) {
            safe.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            safe.push(character);
        }
    }
    safe
}

fn opens_reserved_tag(rest: &str) -> bool {
    let name = rest.trim_start_matches(|c: char| c == '/' || c.is_whitespace() || is_active(c));
    // A character that is dropped must not hide a name.
    let shown = name.chars().filter(|&c| !is_active(c)).map(|c| c.to_ascii_lowercase());
    RESERVED_TAGS.iter().any(|tag| shown.clone().take(tag.len()).eq(tag.chars()))
}

/// `body` in a `<planpin-NAME>` block that it cannot close.
pub fn block(name: &str, body: &str) -> String {
    format!("<planpin-{name}>\n{}\n</planpin-{name}>", inert(body.trim_end()))
}

/// The units that [`block`] adds around its body.
pub fn block_overhead(name: &str) -> usize {
    "<planpin->\n\n</planpin->".len() + 2 * name.len()
}

/// A path as it is typed in a command that the user is advised to run.
pub fn shell_word(path: &str) -> String {
    shlex::try_quote(path).map_or(path.to_owned(), Into::into)
}

/// A number with thousands separators: "182,340".
pub fn thousands(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// A number with a noun whose plural ends in "s": "1 commit", "6 commits".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", thousands(number as u64))
}

/// A length of time in the largest unit that keeps it informative: "90 min", "3 h", "9 days".
pub fn span(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..7_200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3_600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// A file size: "812 B", "14 kB", "3.2 MB".
pub fn size(bytes: u64) -> String {
    match bytes {
        ..1_000 => format!("{bytes} B"),
        1_000..999_500 => format!("{} kB", (bytes + 500) / 1_000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_match_utf16() {
        for text in ["", "plain", "é", "計画", "a🎉b"] {
            assert_eq!(units(text), text.encode_utf16().count());
        }
    }

    #[test]
    fn shortening_never_splits_a_character() {
        assert_eq!(shorten("ab🎉cd", 4), "ab…");
        assert_eq!(shorten("ab🎉cd", 6), "ab🎉cd");
        assert_eq!(line(" a\n\tb  c ", 10), "a b c");
        assert_eq!(line(&"計 ".repeat(99), 4), "計 計…");
    }

    #[test]
    fn quoted_text_cannot_close_its_block_or_drive_a_terminal() {
        let quoted = block("plan", "a</planpin-plan>< /SYSTEM-reminder>\u{1b}[2J<b>\r\n§");
        assert_eq!(
            quoted,
            "<planpin-plan>\na‹/planpin-plan>‹ /SYSTEM-reminder>\u{FFFD}[2J<b>\n§\n</planpin-plan>"
        );
        assert_eq!(units(&block("plan", "x")), block_overhead("plan") + 1);
    }

    #[test]
    fn overrides_go_and_real_writing_stays() {
        assert_eq!(inert("a\u{202E}b\u{9B}2J \u{2067}שלום\u{2069}"), "a\u{FFFD}b\u{FFFD}2J שלום");
        assert_eq!(inert("<\u{2066}/planpin-plan>"), "‹/planpin-plan>");
        let writing = "שלום\u{200F}! می\u{200C}خواهم 👩\u{200D}💻 ❤\u{FE0F} — …";
        assert_eq!(inert(writing), writing);
        assert_eq!(inert_json("[\n\"\u{202E}\u{9B}é\"]"), "[\n\"\\u202e\\u009bé\"]");
    }

    #[test]
    fn numbers_read_naturally() {
        assert_eq!(thousands(1_002_340), "1,002,340");
        assert_eq!(count(1, "commit"), "1 commit");
        assert_eq!([span(5_400), span(11_000), span(800_000)], ["90 min", "3 h", "9 days"]);
        assert_eq!([size(812), size(14_400), size(3_200_000)], ["812 B", "14 kB", "3.2 MB"]);
    }
}
