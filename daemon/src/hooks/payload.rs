//! A hook's input. Fields are decoded only when asked for, so a large tool result costs one skim,
//! and a field that is missing, null or of another type is simply absent.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The members of one JSON object.
#[derive(Default)]
pub struct Payload<'a>(Vec<(Text<'a>, &'a RawValue)>);

/// A JSON string. A client may cut text in the middle of a surrogate pair, which strict decoding
/// would refuse; decoding it as bytes keeps the rest.
struct Text<'a>(Cow<'a, str>);

impl<'a> Payload<'a> {
    /// The error gives the position and the kind of fault, never the content.
    pub fn parse(json: &'a str) -> Result<Self, String> {
        if json.trim().is_empty() {
            return Err("the payload is empty".to_owned());
        }
        serde_json::from_str(json).map_err(|error| match error.is_data() {
            true => "the payload is not a JSON object".to_owned(),
            false => format!("the payload is not valid JSON: {error}"),
        })
    }

    /// A string that is not empty.
    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get::<Text>(name).map(|text| text.0).filter(|text| !text.is_empty())
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.text(name).is_some_and(|text| text.trim().eq_ignore_ascii_case(value))
    }

    /// A number that is not negative.
    pub fn number(&self, name: &str) -> Option<f64> {
        self.get::<f64>(name).filter(|number| *number >= 0.0)
    }

    /// A count of tokens or seconds. The ceiling keeps sums of them from overflowing.
    pub fn count(&self, name: &str) -> Option<u64> {
        self.number(name).map(|number| number.min(1e15) as u64)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)
    }

    /// Whether the field is there, and is a list with nothing in it.
    pub fn is_empty_list(&self, name: &str) -> bool {
        self.get::<Vec<&RawValue>>(name).is_some_and(|list| list.is_empty())
    }

    /// A nested object, which is empty if there is none.
    pub fn object(&self, name: &str) -> Self {
        self.get(name).unwrap_or_default()
    }

    fn get<T: Deserialize<'a>>(&self, name: &str) -> Option<T> {
        let (_, value) = self.0.iter().find(|(key, _)| key.0 == name)?;
        serde_json::from_str(value.get()).ok()
    }
}

impl<'de> Deserialize<'de> for Payload<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Payload<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let members = std::iter::from_fn(|| map.next_entry().transpose());
                members.collect::<Result<_, _>>().map(Payload)
            }
        }
        deserializer.deserialize_map(Members)
    }
}

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Text(String::from_utf8_lossy(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_of_the_wrong_type_is_absent() {
        let payload = Payload::parse(r#"{"a":null,"b":[104],"c":"7","d":-1,"e":1e99}"#).unwrap();
        assert_eq!(
            [payload.text("a"), payload.text("b"), payload.object("c").text("a")],
            [None, None, None]
        );
        assert_eq!([payload.count("c"), payload.count("d")], [None, None]);
        assert_eq!(payload.count("e"), Some(1_000_000_000_000_000));
    }

    #[test]
    fn half_a_surrogate_pair_keeps_the_rest_of_the_text() {
        let payload = Payload::parse(r#"{"prompt":"keep\nthis \ud83d"}"#).unwrap();
        assert!(payload.text("prompt").unwrap().starts_with("keep\nthis \u{FFFD}"));
    }

    #[test]
    fn deep_nesting_is_skimmed_without_recursion() {
        let json = format!(r#"{{"x":{}{},"cwd":"/a"}}"#, "[".repeat(100_000), "]".repeat(100_000));
        assert_eq!(Payload::parse(&json).unwrap().text("cwd").unwrap(), "/a");
    }

    #[test]
    fn an_error_does_not_quote_the_input() {
        for json in ["\"hunter2\"", "{\"a\":\"hunter2", "hunter2", " "] {
            assert!(!Payload::parse(json).err().unwrap().contains("hunter2"));
        }
    }
}
