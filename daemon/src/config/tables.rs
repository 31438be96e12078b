//! Operations on TOML tables that keep each value's place in the file.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub fn merge<'a>(base: &mut DeTable<'a>, overrides: DeTable<'a>) {
    for (key, value) in overrides {
        match (base.get_mut(&key).map(Spanned::get_mut), value.get_ref()) {
            (Some(DeValue::Table(inner)), DeValue::Table(more)) => merge(inner, more.clone()),
            _ => drop(base.insert(key, value)),
        }
    }
}

/// Folds the case of keys and of the one keyword value. Project paths keep theirs.
pub fn lowercase(table: DeTable<'_>) -> DeTable<'_> {
    let mut folded = DeTable::new();
    for (mut key, mut value) in table {
        *key.get_mut() = key.get_ref().trim().to_lowercase().into();
        match (&**key.get_ref(), value.get_mut()) {
            ("projects", _) => {}
            ("title", DeValue::String(word)) => *word = word.trim().to_lowercase().into(),
            (_, DeValue::Table(inner)) => *inner = lowercase(std::mem::take(inner)),
            _ => {}
        }
        merge(&mut folded, DeTable::from_iter([(key, value)]));
    }
    folded
}

/// Sets the switch with this dotted name to false, as if that were written at byte `at`.
pub fn set_false(table: &mut DeTable, dotted: &'static str, at: usize) {
    merge(table, nest(dotted, Spanned::new(at..at, DeValue::Boolean(false))));
}

/// A table that holds only `value`, under a dotted name.
fn nest<'a>(dotted: &'static str, value: Spanned<DeValue<'a>>) -> DeTable<'a> {
    let span = value.span();
    let (first, value) = match dotted.split_once('.') {
        Some((first, rest)) => {
            (first, Spanned::new(value.span(), DeValue::Table(nest(rest, value))))
        }
        None => (dotted, value),
    };
    DeTable::from_iter([(Spanned::new(span, first.into()), value)])
}
