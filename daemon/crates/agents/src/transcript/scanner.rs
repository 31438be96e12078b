//! Finding where JSON values start and end, without looking inside their strings.
//!
//! Skipping tool output is most of the work of reading a transcript. `serde_json` stops to check
//! every escape in it; jumping from quote to quote takes less than half the time. The price is that
//! only structure is checked, which is enough to tell a whole record from a torn one.

/// A position in JSON text. Each method consumes one value, and gives `None` if it is broken.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The first byte of what comes next, if anything does.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// The next value as it is written.
    pub fn value(&mut self) -> Option<&'a str> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => self.skip_string()?,
            b'{' | b'[' => self.skip_nested()?,
            b'-' | b'0'..=b'9' | b't' | b'f' | b'n' => {
                let is_scalar = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                self.at += self.text[start..].bytes().take_while(is_scalar).count();
            }
            _ => return None,
        }
        Some(&self.text[start..self.at])
    }

    /// Calls `member` with each key, to consume its value. Any other type has no members.
    pub fn object(
        &mut self,
        mut member: impl FnMut(&'a str, &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.sequence(b'{', b'}', |scanner| {
            let key = scanner.value()?.strip_prefix('"')?.strip_suffix('"')?;
            scanner.eat(b':').then_some(())?;
            member(key, scanner)
        })
    }

    /// Calls `item` to consume each item. Any other type has no items.
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.sequence(b'[', b']', item)
    }

    fn sequence(
        &mut self,
        open: u8,
        close: u8,
        mut each: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if !self.eat(open) {
            return self.value().map(drop);
        }
        if self.eat(close) {
            return Some(());
        }
        loop {
            each(self)?;
            if !self.eat(b',') {
                return self.eat(close).then_some(());
            }
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    fn skip_string(&mut self) -> Option<()> {
        let bytes = self.text.as_bytes();
        let mut quote = self.at;
        loop {
            quote += 1 + next_quote(&bytes[quote + 1..])?;
            let backslashes = bytes[..quote].iter().rev().take_while(|&&byte| byte == b'\\');
            if backslashes.count().is_multiple_of(2) {
                self.at = quote + 1;
                return Some(());
            }
        }
    }

    /// A count stands in for recursion, so no depth of nesting can overflow the stack.
    fn skip_nested(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            match self.text.as_bytes().get(self.at)? {
                b'"' => {
                    self.skip_string()?;
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Some(());
            }
        }
    }
}

/// Most strings are keys and ids, which end before a vector search has paid for its call. So the
/// first bytes are tested as one integer, in which a quote becomes the lowest zero byte.
fn next_quote(bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xFF;
    if let Some(head) = bytes.first_chunk() {
        let word = u128::from_le_bytes(*head) ^ (ONES * u128::from(b'"'));
        let zeros = word.wrapping_sub(ONES) & !word & (ONES << 7);
        if zeros != 0 {
            return Some(zeros.trailing_zeros() as usize / 8);
        }
    }
    memchr::memchr(b'"', bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn any_value(random: &mut fastrand::Rng, depth: u8) -> Value {
        let pieces = ["\"", "\\", "}", "[", ",", "é", "\n", "plain words here"];
        let text: String = (0..random.u8(..7)).map(|_| random.choice(pieces).unwrap()).collect();
        match random.u8(..if depth == 0 { 3 } else { 5 }) {
            0 => json!(text),
            1 => json!(-1.5e30),
            2 => Value::Null,
            3 => (0..random.u8(..4)).map(|_| any_value(random, depth - 1)).collect(),
            _ => json!({ text: any_value(random, depth - 1), "b": any_value(random, depth - 1) }),
        }
    }

    fn items(text: &str) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        Scanner::new(text).array(|scanner| {
            items.push(serde_json::from_str(scanner.value()?).ok()?);
            Some(())
        })?;
        Some(items)
    }

    #[test]
    fn it_agrees_with_serde_json_and_refuses_every_torn_value() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..300 {
            let values: Vec<_> = (0..3).map(|_| any_value(&mut random, 3)).collect();
            for text in [json!(values).to_string(), format!("{:#}", json!(values))] {
                assert_eq!(items(&text).as_ref(), Some(&values));
                assert!(
                    text.char_indices()
                        .all(|(end, _)| Scanner::new(&text[..end]).value().is_none())
                );
            }
        }
    }
}
