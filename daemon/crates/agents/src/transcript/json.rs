//! A JSON value that is decoded only when asked for, and that never fails.
//!
//! Most of a transcript is tool output that the ledger has no use for, and its format is not a
//! published interface. So a field costs nothing until it is read, and one that is absent or of an
//! unexpected type reads as empty.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use serde::de::{Deserializer, Visitor};

use super::scanner::Scanner;

#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    pub fn read(scanner: &mut Scanner<'a>) -> Option<Self> {
        scanner.value().map(Self)
    }

    /// The value that `text` starts with.
    pub fn starting(text: &'a str) -> Self {
        Self::read(&mut Scanner::new(text)).unwrap_or_default()
    }

    pub fn is_present(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn number(self) -> Option<u64> {
        self.0.parse().ok()
    }

    pub fn time(self) -> Option<Timestamp> {
        // Failing to parse a time costs more than parsing one.
        if self.is_present() { self.name().parse().ok() } else { None }
    }

    /// The value as it is written in the file.
    pub fn source(self) -> &'a str {
        self.0
    }

    /// A string with its escapes left in, which is all that a name or an id needs.
    pub fn name(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    pub fn text(self) -> Cow<'a, str> {
        unescape(self.name())
    }

    /// The members of an object, in the order of the file. Keys keep their escapes.
    pub fn entries(self) -> Vec<(&'a str, Self)> {
        let mut entries = Vec::new();
        Scanner::new(self.0)
            .object(|key, scanner| Self::read(scanner).map(|value| entries.push((key, value))));
        entries
    }

    pub fn get(self, key: &str) -> Self {
        let mut found = Self::default();
        Scanner::new(self.0).object(|name, scanner| {
            let value = Self::read(scanner)?;
            if name != key {
                return Some(());
            }
            found = value;
            // The rest of the object, which may hold a whole file, need not be scanned.
            None
        });
        found
    }

    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        Scanner::new(self.0).array(|scanner| Self::read(scanner).map(|item| items.push(item)));
        items
    }

    /// A string, or the text blocks of a list of content blocks.
    pub fn prose(self) -> Cow<'a, str> {
        if !self.0.starts_with('[') {
            return self.text();
        }
        let texts = self.items().into_iter().map(|block| block.get("text").text());
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n").into()
    }
}

/// The members of an object, for one that is asked for several of them.
#[derive(Default)]
pub(crate) struct Members<'a>(Vec<(&'a str, Json<'a>)>);

impl<'a> Members<'a> {
    pub fn of(object: Json<'a>) -> Self {
        Self(object.entries())
    }

    /// The members of each object in a list, found in one pass.
    pub fn of_each(list: Json<'a>) -> Vec<Self> {
        let mut each = Vec::new();
        Scanner::new(list.0).array(|scanner| {
            let mut members = Self::default();
            scanner.object(|key, scanner| members.read(key, scanner))?;
            each.push(members);
            Some(())
        });
        each
    }

    /// `None` if the text is not JSON. JSON of another shape has no members.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut members = Self::default();
        let mut scanner = Scanner::new(text);
        scanner.object(|key, scanner| members.read(key, scanner))?;
        scanner.peek().is_none().then_some(members)
    }

    /// Adds the scanner's next value.
    pub fn read(&mut self, key: &'a str, scanner: &mut Scanner<'a>) -> Option<()> {
        self.0.push((key, Json::read(scanner)?));
        Some(())
    }

    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().find(|(name, _)| *name == key).map(|(_, value)| *value).unwrap_or_default()
    }
}

/// The text that the inside of a JSON string stands for.
pub(crate) fn unescape(inside: &str) -> Cow<'_, str> {
    if !inside.contains('\\') {
        return inside.into();
    }
    // The client cuts strings in UTF-16, which leaves half characters that only bytes can hold.
    let quoted = ["\"", inside, "\""].concat();
    serde_json::Deserializer::from_str(&quoted).deserialize_bytes(Lossy).unwrap_or_default().into()
}

struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0.into_owned())
    }
}
