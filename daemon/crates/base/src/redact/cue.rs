//! Skipping ordinary text. A cue is the first three bytes of anything that a rule looks for.

use super::{command, name, shaped};

const BITS: u32 = 14;

/// Indexed by [`slot`]. Other text can share a cue's slot, which costs only a closer look.
static IS_CUE: [bool; 1 << BITS] = {
    let mut table = [false; 1 << BITS];
    mark(&mut table, name::PASSWORDS);
    mark(&mut table, name::TOKENS);
    mark(&mut table, name::KEYS);
    mark(&mut table, name::TRANSLATED);
    mark(&mut table, command::STARTS);
    mark(&mut table, shaped::SIGNS);
    let mut row = 0;
    while row < shaped::PROVIDERS.len() {
        mark(&mut table, &[shaped::PROVIDERS[row].0]);
        row += 1;
    }
    table
};

/// Where the first cue at or after `from` starts.
pub(super) fn next(text: &str, from: usize) -> Option<usize> {
    let mut windows = text.as_bytes()[from..].array_windows().zip(from..);
    let (_, at) = windows.find(|&(&three, at)| IS_CUE[slot(three)] && text.is_char_boundary(at))?;
    Some(at)
}

const fn mark(table: &mut [bool], mut words: &[&str]) {
    while let [word, rest @ ..] = words {
        let bytes = word.as_bytes();
        table[slot([bytes[0], bytes[1], bytes[2]])] = true;
        words = rest;
    }
}

/// A hash that ignores the case of ASCII letters.
const fn slot([a, b, c]: [u8; 3]) -> usize {
    let folded = u32::from_le_bytes([a, b, c, 0]) | 0x0020_2020;
    (folded.wrapping_mul(0x9E37_79B1) >> (u32::BITS - BITS)) as usize
}
