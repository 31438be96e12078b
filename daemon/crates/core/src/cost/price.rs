//! What a model's tokens cost: from the config, the built-in table or the client's own estimate.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// Multiples of the input price, for what a [`Price`] leaves out.
const WRITE_5M: f64 = 1.25;
const WRITE_1H: f64 = 2.0;
const READ: f64 = 0.1;
const OUTPUT: f64 = 5.0;

static BUILT_IN: LazyLock<BTreeMap<String, Listing>> =
    LazyLock::new(|| toml::from_str(include_str!("prices.toml")).unwrap_or_default());

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: Option<f64>,
    pub write_5m: Option<f64>,
    pub write_1h: Option<f64>,
    pub read: Option<f64>,
    pub output: Option<f64>,
}

/// A row of the built-in table.
#[derive(Clone, Copy, Default, Deserialize)]
struct Listing {
    #[serde(flatten)]
    price: Price,
    long: Option<LongContext>,
}

/// A request of more than `past` tokens costs `times` as much.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
struct LongContext {
    past: u64,
    times: f64,
}

/// Dollars per million tokens, for one cache lifetime.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    pub input: f64,
    pub write: f64,
    pub read: f64,
    pub output: f64,
    long: Option<LongContext>,
}

impl Rates {
    /// `client_write` is the cache-write price that the client's own estimate implies. It wins
    /// over the tables, and stands in for the input price of a model that they lack.
    pub fn of(
        model: &str,
        overrides: &BTreeMap<String, Price>,
        one_hour: bool,
        client_write: Option<f64>,
    ) -> Option<Self> {
        let Listing { price, long } = look_up(&BUILT_IN, model).unwrap_or_default();
        let prices = [look_up(overrides, model).unwrap_or_default(), price];
        let listed = |field: fn(&Price) -> Option<f64>| prices.iter().find_map(field);
        let (multiple, write) = match one_hour {
            true => (WRITE_1H, listed(|price| price.write_1h)),
            false => (WRITE_5M, listed(|price| price.write_5m)),
        };
        // Where the price depends on the size, one estimate does not give the price of another.
        let write = if long.is_some() { write } else { client_write.or(write) };
        let input = listed(|price| price.input).or(write.map(|write| write / multiple))?;
        Some(Self {
            input,
            write: write.unwrap_or(input * multiple),
            read: listed(|price| price.read).unwrap_or(input * READ),
            output: listed(|price| price.output).unwrap_or(input * OUTPUT),
            long,
        })
    }

    /// What every price is multiplied by, for a request that sends `tokens`.
    pub fn multiple_at(self, tokens: u64) -> f64 {
        self.long.filter(|long| tokens > long.past).map_or(1.0, |long| long.times)
    }
}

/// Whether two names are both known, and are not two forms of one model's name.
pub fn is_other_model(one: &str, other: &str) -> bool {
    !one.is_empty() && !other.is_empty() && !is_named(one, other) && !is_named(other, one)
}

fn look_up<T: Copy>(table: &BTreeMap<String, T>, model: &str) -> Option<T> {
    let matching = table.iter().filter(|(name, _)| is_named(model, name));
    matching.max_by_key(|(name, _)| name.len()).map(|(_, price)| *price)
}

/// Matches "us.anthropic.claude-opus-4-5-20251101-v1:0" to "claude-opus-4-5", and never
/// "claude-opus-5-7" to "claude-opus-5".
fn is_named(model: &str, name: &str) -> bool {
    let is_minor_version = |rest: &str| {
        let digits = |rest: &str| rest.bytes().take_while(u8::is_ascii_digit).count();
        digits(rest) > 0
            || rest.strip_prefix(['-', '.']).is_some_and(|r| matches!(digits(r), 1 | 2))
    };
    let (model, name) = (model.to_lowercase(), name.to_lowercase());
    model.split_once(&name).is_some_and(|(_, rest)| !is_minor_version(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(model: &str) -> Option<f64> {
        Rates::of(model, &BTreeMap::new(), false, None).map(|rates| rates.input)
    }

    #[test]
    fn a_later_version_does_not_borrow_an_earlier_price() {
        assert_eq!(input("us.anthropic.claude-opus-4-5-20251101-v1:0"), Some(5.0));
        assert_eq!(input("claude-opus-5-5[1m]"), Some(4.0));
        assert_eq!(input("claude-opus-5-7"), None);
    }

    #[test]
    fn the_client_calibrates_a_model_that_the_table_lacks() {
        let rates = Rates::of("new", &BTreeMap::new(), true, Some(6.0)).unwrap();
        assert_eq!((rates.input, rates.write, rates.output), (3.0, 6.0, 15.0));
    }

    #[test]
    fn the_config_replaces_only_the_prices_that_it_names() {
        let price = Price { read: Some(0.5), ..Price::default() };
        let overrides = BTreeMap::from([("claude-opus-5-5".to_owned(), price)]);
        let rates = Rates::of("claude-opus-5-5", &overrides, false, None).unwrap();
        assert_eq!(rates, Rates { input: 4.0, write: 5.0, read: 0.5, output: 20.0, long: None });
    }
}
