//! The fields of a typed payload.
//!
//! A field is decoded only when it is asked for, so a large tool result costs one skim. One that is
//! missing, null or of another type is absent, and does not spoil the others.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::{Deserialize, Deserializer, Visitor};
use serde_json::value::RawValue;

/// Sums of counts up to this cannot overflow.
const MAX_COUNT: f64 = 1e15;

pub struct Field<'a, T> {
    raw: Option<&'a RawValue>,
    decodes_to: PhantomData<T>,
}

pub type Text<'a> = Field<'a, LossyString<'a>>;
pub type Number<'a> = Field<'a, f64>;
pub type Flag<'a> = Field<'a, bool>;

/// A JSON string that may hold half a surrogate pair, as when a client cuts text in the middle of one.
pub struct LossyString<'a>(Cow<'a, str>);

/// Reads a payload. The error gives the position and the kind of fault, never the content.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    const NOT_AN_OBJECT: &str = "the payload is not a JSON object";
    match json.trim_start().bytes().next() {
        None => Err("the payload is empty".to_owned()),
        Some(b'[') => Err(NOT_AN_OBJECT.to_owned()),
        Some(_) => serde_json::from_str(json).map_err(|error| {
            if error.is_data() {
                NOT_AN_OBJECT.to_owned()
            } else {
                format!("the payload is not valid JSON: {error}")
            }
        }),
    }
}

impl<'a, T: Deserialize<'a>> Field<'a, T> {
    pub fn get(self) -> Option<T> {
        serde_json::from_str(self.raw?.get()).ok()
    }

    /// A nested object, which is empty if there is none.
    pub fn or_empty(self) -> T
    where
        T: Default,
    {
        self.get().unwrap_or_default()
    }
}

impl<'a> Text<'a> {
    /// The string, unless it is empty.
    pub fn text(self) -> Option<Cow<'a, str>> {
        self.get().map(|string| string.0).filter(|text| !text.is_empty())
    }

    pub fn owned(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    pub fn path(self) -> Option<PathBuf> {
        self.owned().map(PathBuf::from)
    }

    pub fn absolute_path(self) -> Option<PathBuf> {
        self.path().filter(|path| path.is_absolute())
    }

    pub fn is(self, word: &str) -> bool {
        self.text().is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
    }
}

impl Number<'_> {
    /// The number, unless it is negative.
    pub fn amount(self) -> Option<f64> {
        self.get().filter(|number| *number >= 0.0)
    }

    /// A count of tokens or seconds.
    pub fn count(self) -> Option<u64> {
        self.amount().map(|number| number.min(MAX_COUNT) as u64)
    }
}

impl<T> Clone for Field<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Field<'_, T> {}

impl<T> Default for Field<'_, T> {
    fn default() -> Self {
        Self { raw: None, decodes_to: PhantomData }
    }
}

impl<'de: 'a, 'a, T> Deserialize<'de> for Field<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { raw: Some(<&RawValue>::deserialize(deserializer)?), decodes_to: PhantomData })
    }
}

impl<'de> Deserialize<'de> for LossyString<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(LossyVisitor)
    }
}

struct LossyVisitor;

impl<'de> Visitor<'de> for LossyVisitor {
    type Value = LossyString<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(LossyString(String::from_utf8_lossy(bytes)))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(LossyString(String::from_utf8_lossy(bytes).into_owned().into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, serde::Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Sample<'a> {
        text: Text<'a>,
        number: Number<'a>,
    }

    fn sample(json: &str) -> Sample<'_> {
        parse(json).unwrap()
    }

    #[test]
    fn a_field_of_the_wrong_type_is_absent() {
        for json in [r#"{"text":null,"number":"7"}"#, r#"{"text":[104],"number":-1}"#, "{}"] {
            assert_eq!((sample(json).text.text(), sample(json).number.count()), (None, None));
        }
        assert_eq!(sample(r#"{"number":1e99}"#).number.count(), Some(1_000_000_000_000_000));
    }

    #[test]
    fn half_a_surrogate_pair_keeps_the_rest_of_the_text() {
        let text = sample(r#"{"text":"keep\nthis \ud83d"}"#).text.text().unwrap();
        assert!(text.starts_with("keep\nthis \u{FFFD}"));
    }

    #[test]
    fn deep_nesting_is_skimmed_without_recursion() {
        let deep = "[".repeat(100_000) + &"]".repeat(100_000);
        let json = format!(r#"{{"x":{deep},"number":{deep},"text":"/a"}}"#);
        assert_eq!(sample(&json).text.text().unwrap(), "/a");
    }

    #[test]
    fn an_error_does_not_quote_the_input() {
        for json in ["\"hunter2\"", "{\"a\":\"hunter2", "hunter2", "[\"hunter2\"]", " "] {
            assert!(!parse::<Sample>(json).err().unwrap().contains("hunter2"));
        }
    }
}
