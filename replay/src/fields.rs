//! JSON as a flat list of named fields, so that two receipts or two cards can be told apart field by field.

use serde::Serialize;
use serde_json::{Map, Value};

/// Values by paths such as `card.budgets.0.spent`, in the order in which they are shown.
pub(crate) type Fields = Map<String, Value>;

/// Objects whose names are a user's units or labels. A new name in one is a new value, not a new field.
const MAPS: [&str; 8] = ["totals", "estimated", "debits", "replaced", "reserve", "added", "usage", "labels"];

/// Adds the fields of `value` under `name`.
pub(crate) fn flatten(name: &str, value: &impl Serialize, fields: &mut Fields) {
    // A total can pass 2^64, which `to_value` refuses and the parser rounds.
    let json = serde_json::to_value(value).or_else(|_| serde_json::from_str(&serde_json::to_string(value)?));
    let json = json.unwrap_or_else(|error| {
        tracing::warn!(name, category = ?error.classify(), "a value has no JSON, and is compared as null");
        Value::Null
    });
    spread(name.to_owned(), json, fields);
}

fn spread(path: String, value: Value, fields: &mut Fields) {
    match value {
        Value::Object(members) if !MAPS.contains(&last_name(&path)) => {
            for (name, member) in members {
                spread(format!("{path}.{name}"), member, fields);
            }
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            fields.insert(path.clone(), format!("list of {}", items.len()).into());
            for (index, item) in items.into_iter().enumerate() {
                spread(format!("{path}.{index}"), item, fields);
            }
        }
        leaf => {
            fields.insert(path, leaf);
        }
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// The fields that differ, each with its value on either side.
pub(crate) fn differing<'a>(
    old: &'a Fields,
    new: &'a Fields,
) -> impl Iterator<Item = (&'a String, Option<&'a Value>, Option<&'a Value>)> {
    let added = new.keys().filter(|path| !old.contains_key(*path));
    old.keys().chain(added).map(|path| (path, old.get(path), new.get(path))).filter(|(_, old, new)| old != new)
}

/// A field's value in a message.
pub(crate) fn show(value: Option<&Value>) -> String {
    value.map_or("absent".into(), |value| crate::text::clip(&value.to_string(), 200))
}
