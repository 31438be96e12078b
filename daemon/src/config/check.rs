//! Checks each setting alone, so that a bad one spoils no other.

use planpin_core::config::Config;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::faults::Faults;
use super::tables::{merge, set_false};

/// Below this a plan's goal and next step may not fit; above it the brief's cap is reached.
const BUDGETS: std::ops::RangeInclusive<usize> = 1_000..=8_500;
/// Above this a handoff would fill most models' windows.
const HANDOFF_BUDGETS: std::ops::RangeInclusive<usize> =
    planpin_core::handoff::MIN_BUDGET..=1_000_000;

/// The switches that let words be stored or sent. A bad value turns one off.
const PRIVACY_SWITCHES: [&str; 5] =
    ["enabled", "store_words", "summary_in_project", "handoff.model", "ticket.enabled"];

/// The table's good settings, with the strictest value in place of a bad privacy switch.
pub fn checked<'a>(table: DeTable<'a>, faults: &mut Faults) -> DeTable<'a> {
    let mut good = DeTable::new();
    let mut stricter = DeTable::new();
    for setting in each_setting(table) {
        let Setting { name, at, value, alone } = setting;
        let mut unknown = Vec::new();
        let deserializer = Deserializer::from(Spanned::new(0..0, alone.clone()));
        let read = serde_ignored::deserialize(deserializer, |path| unknown.push(path.to_string()));
        let switch = PRIVACY_SWITCHES.iter().find(|switch| {
            name.strip_prefix(**switch).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        match (read.map_err(|error| in_plain_words(&error)).and_then(in_range), switch) {
            (Err(cause), Some(switch)) => {
                faults.note(at, &cause, &format!("`{switch}` counts as false"));
                faults.turn_off |= *switch == "enabled";
                set_false(&mut stricter, switch, at);
            }
            (Err(cause), None) => faults.ignore(at, &cause),
            (Ok(config), _) => {
                for path in unknown {
                    let cause = format!("`{path}` is not a setting");
                    faults.unplaced(at, &cause, &value, &mut stricter);
                }
                if let Some(name) = config.plan.names.iter().find(|name| leaves_project(name)) {
                    faults.ignore(at, &format!("`{name}` is not a path inside a project"));
                }
                merge(&mut good, alone);
            }
        }
    }
    merge(&mut good, stricter);
    good
}

struct Setting<'a> {
    /// Dotted, as in `plan.budget`.
    name: String,
    at: usize,
    value: DeValue<'a>,
    /// A config that holds nothing else.
    alone: DeTable<'a>,
}

fn each_setting(table: DeTable<'_>) -> Vec<Setting<'_>> {
    let mut settings = Vec::new();
    for (key, value) in table {
        let members = value.get_ref().as_table().filter(|members| !members.is_empty());
        let Some(members) = members else {
            let (name, at) = (key.get_ref().to_string(), key.span().start);
            let alone = DeTable::from_iter([(key, value.clone())]);
            settings.push(Setting { name, at, value: value.into_inner(), alone });
            continue;
        };
        for (inner, member) in members {
            let section = DeValue::Table(DeTable::from_iter([(inner.clone(), member.clone())]));
            settings.push(Setting {
                name: format!("{}.{}", key.get_ref(), inner.get_ref()),
                at: inner.span().start,
                value: member.get_ref().clone(),
                alone: DeTable::from_iter([(key.clone(), Spanned::new(value.span(), section))]),
            });
        }
    }
    settings
}

fn in_range(config: Config) -> Result<Config, String> {
    for (budget, range) in [(config.plan.budget, BUDGETS), (config.handoff.budget, HANDOFF_BUDGETS)]
    {
        if !range.contains(&budget) {
            return Err(format!("`budget` must be from {} to {}", range.start(), range.end()));
        }
    }
    Ok(config)
}

fn leaves_project(name: &str) -> bool {
    name.trim().starts_with(['/', '~']) || name.contains("../")
}

fn in_plain_words(error: &toml::de::Error) -> String {
    match error.message().rsplit_once(", expected ") {
        Some((found, "u16" | "u32" | "u64" | "usize")) => {
            format!("{found}, expected a whole number")
        }
        Some((found, "f64")) => format!("{found}, expected a number"),
        Some((found, "a boolean")) => format!("{found}, expected true or false"),
        _ => error.message().replace("unknown variant", "unknown value"),
    }
}
