//! Keeping the ledger bounded and free of secrets. All text enters it through here.

use std::borrow::Cow;

use planpin_base::redact::redact;
use planpin_base::text;

const OMISSION: &str = "\n[… middle left out …]\n";
/// The length of a long word.
const WORD_BYTES: usize = 16;

/// Ids and the names of tools and models are far shorter; this only bounds the ledger.
const MAX_LABEL_UNITS: usize = 200;

/// An id or a name that the client made up, which is no secret.
pub(super) fn label(name: &str) -> String {
    text::prefix(name, MAX_LABEL_UNITS).to_owned()
}

/// `raw` redacted and within `max` units, keeping its opening and its end.
pub(super) fn passage(raw: &str, max: usize) -> String {
    abridge(&redact(raw.trim()), max).into_owned()
}

/// `raw` redacted, as one line within `max` units.
pub(super) fn line(raw: &str, max: usize) -> String {
    text::line(&redact(opening(raw, max)), max)
}

/// Enough of `raw` to make a line of `max` units, so that a long text need not be redacted whole.
pub fn opening(raw: &str, max: usize) -> &str {
    up_to_word(raw, max.saturating_mul(4))
}

/// `raw` up to the first end of a word past `bytes`. Half a key would not be recognised as one.
pub(super) fn up_to_word(raw: &str, bytes: usize) -> &str {
    let enough = raw.ceil_char_boundary(bytes);
    raw[enough..].find(char::is_whitespace).map_or(raw, |space| &raw[..enough + space])
}

/// `text` within `max` units, keeping its opening and its end. The end of a pasted log is where
/// the error is, and the question about it.
pub fn abridge(text: &str, max: usize) -> Cow<'_, str> {
    if text::prefix(text, max).len() == text.len() {
        return text.into();
    }
    let Some(room) = max.checked_sub(text::units(OMISSION)) else {
        return text::shorten(text, max);
    };
    // No character has fewer bytes than units, so the end is within its share.
    let end = &text[text.ceil_char_boundary(text.len() - room / 4)..];
    let start = text::prefix(text, room - text::units(end));
    // Each side is cut between words, if that costs little.
    let is_near = |cut: &str| cut.len() <= WORD_BYTES;
    let start = start
        .rsplit_once(char::is_whitespace)
        .filter(|(_, cut)| is_near(cut))
        .map_or(start, |(kept, _)| kept);
    let end = end
        .split_once(char::is_whitespace)
        .filter(|(cut, _)| is_near(cut))
        .map_or(end, |(_, kept)| kept);
    format!("{start}{OMISSION}{end}").into()
}

/// Appends `item`, giving up the oldest entry of a full list.
pub fn push_capped<T>(list: &mut Vec<T>, item: T, max: usize) {
    if list.len() >= max {
        list.remove(0);
    }
    list.push(item);
}

/// Removes and returns the newest entry that matches.
pub(super) fn take<T>(list: &mut Vec<T>, matches: impl FnMut(&T) -> bool) -> Option<T> {
    list.iter().rposition(matches).map(|index| list.remove(index))
}
