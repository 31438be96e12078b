//! The config file's bytes as TOML text, however it was saved or typed.

use toml::de::DeTable;

/// Mends what TOML refuses although its meaning is plain. A valid file stays as it is.
pub fn as_meant(bytes: &[u8]) -> String {
    let source = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    if DeTable::parse(&source).is_ok() {
        return source;
    }
    // Text that is copied from a web page has no-break spaces.
    lowercase_booleans(source.replace('\u{A0}', " "))
}

/// TOML knows only `true` and `false`, and people also type `True` and `FALSE`.
///
/// Only words that the parser refuses are folded, so the text of a command stays as it is.
fn lowercase_booleans(mut source: String) -> String {
    let refused = DeTable::parse_recoverable(&source).1;
    for span in refused.iter().filter_map(toml::de::Error::span) {
        if let Some(word) = source.get_mut(span)
            && (word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false"))
        {
            word.make_ascii_lowercase();
        }
    }
    source
}
