//! The faults in a config file that cost only their own setting.

use std::collections::BTreeMap;

use planpin_base::text;
use toml::de::{DeTable, DeValue};

use super::tables;

#[derive(Default)]
pub struct Faults {
    /// What is wrong and what follows from it, by the byte of the file.
    pub causes: BTreeMap<usize, String>,
    /// A bad value of `enabled` has turned planpin off.
    pub turn_off: bool,
}

impl Faults {
    pub fn ignore(&mut self, at: usize, cause: &str) {
        self.note(at, cause, "it is ignored");
    }

    pub fn note(&mut self, at: usize, cause: &str, effect: &str) {
        self.causes.insert(at, format!("{}, so {effect}", text::line(cause, 200)));
    }

    /// Notes a setting that cannot be placed. If it turns anything off, it may be a mistyped
    /// opt-out, and `table` then stores no words.
    pub fn unplaced(&mut self, at: usize, cause: &str, value: &DeValue, table: &mut DeTable) {
        if has_false(value) {
            self.note(at, cause, "no words are stored, in case it is meant as an opt-out");
            tables::set_false(table, "store_words", at);
        } else {
            self.ignore(at, cause);
        }
    }
}

fn has_false(value: &DeValue) -> bool {
    match value {
        DeValue::Boolean(is_on) => !is_on,
        DeValue::Table(table) => table.values().any(|inner| has_false(inner.get_ref())),
        DeValue::Array(items) => items.iter().any(|inner| has_false(inner.get_ref())),
        _ => false,
    }
}
