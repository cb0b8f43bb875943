//! Any JSON, laid out for reading: objects as labelled lines, and lists of objects as tables.

use serde::Serialize;
use serde_json::{Map, Value};
use textwrap::core::display_width;
use turnledger::prelude::Unit;
use turnledger::wording::figure;

use super::time;
use crate::output::{FAINT, PLAIN, Page, STRONG, number, to_json};

/// The columns of the lists whose items have too many fields for a table. `--json` has them all.
const COLUMNS: &[(&str, &[&str])] = &[
    ("turns", &["goal", "turn", "agent", "settlement", "estimated", "voided", "debits"]),
    ("todos", &["todo", "class", "status", "resume_when", "text"]),
    ("goals", &["goal", "status", "unfinished", "delivered", "objective"]),
    ("budgets", &["budget", "unit", "limit", "spent", "reserved", "available", "overrun"]),
    ("needs_owner", &["goal", "kind", "id", "text"]),
];

/// The fields that hold amounts. Other numbers, such as a `seq`, are left as they would be typed.
const AMOUNTS: &[&str] = &["limit", "granted", "spent", "reserved", "available", "overrun"];

/// The fields that hold times, beside those whose names end in `_at`.
const TIMES: &[&str] = &["at", "deadline", "now", "period_start", "since", "until"];

/// An answer as JSON, with money in dollars and times in the reader's zone.
pub(super) fn readable(answer: &impl Serialize) -> Value {
    let mut value = to_json(answer);
    make_readable(&mut value);
    value
}

fn make_readable(value: &mut Value) {
    let is_money = value["unit"] == Unit::USD_MICROS.as_str();
    for item in value.as_array_mut().into_iter().flatten() {
        make_readable(item);
    }
    for (name, value) in value.as_object_mut().into_iter().flatten() {
        let is_time = name.ends_with("_at") || TIMES.contains(&name.as_str());
        if let Some(micros) = value.as_u64().filter(|_| is_money && AMOUNTS.contains(&name.as_str())) {
            *value = figure(micros, &Unit::USD_MICROS).into();
        } else if let Some(moment) = value.as_str().filter(|_| is_time).and_then(|text| text.parse().ok()) {
            *value = time::exact(moment).into();
        } else if !matches!(name.as_str(), "labels" | "only") {
            make_readable(value);
        }
    }
}

/// A command's result, in one paragraph unless it has parts with parts.
pub(super) fn result(page: &mut Page, result: &Value) {
    let Some(fields) = result.as_object() else { return };
    page.beside(PLAIN, "", 4, |page| {
        if !fields.values().all(is_flat) {
            return details(page, result);
        }
        let mut lines: Vec<String> = Vec::new();
        for fact in facts(fields) {
            match lines.last_mut() {
                Some(line) if display_width(line) + display_width(&fact) + 2 <= page.room() => {
                    *line += &format!(", {fact}")
                }
                _ => lines.push(fact),
            }
        }
        for line in lines.iter() {
            page.line(line);
        }
    });
}

/// `turn t1` and `debits tokens=5200`, less whatever is absent, false or empty.
pub(super) fn facts(fields: &Map<String, Value>) -> Vec<String> {
    let fact = |(name, value): (&String, &Value)| match value {
        Value::Bool(true) => name.clone(),
        _ => format!("{name} {}", cell(name, value)),
    };
    fields.iter().filter(|(_, value)| says_something(value)).map(fact).collect()
}

/// Every field that is present.
pub(crate) fn details(page: &mut Page, value: &Value) {
    let Some(fields) = value.as_object() else { return };
    let fields = || fields.iter().filter(|(_, value)| !value.is_null());
    let margin = fields().filter(|(_, value)| is_flat(value)).map(|(name, _)| display_width(name) + 2).max();
    for (name, value) in fields().filter(|(_, value)| is_flat(value)) {
        page.beside(FAINT, name, margin.unwrap_or(0), |page| match value {
            Value::Array(items) if items.iter().any(|item| item.as_str().is_some_and(|text| text.contains(' '))) => {
                for item in items.iter() {
                    page.labelled(FAINT, "-", cell(name, item));
                }
            }
            _ => _ = page.line(cell(name, value)),
        });
    }
    for (name, value) in fields().filter(|(_, value)| !is_flat(value)) {
        page.gap().styled(STRONG, name).beside(PLAIN, "", 2, |page| match value {
            Value::Array(items) => list(page, name, items),
            _ => details(page, value),
        });
    }
}

/// A table if its columns are chosen or all fit, and otherwise one item after another.
pub(crate) fn list(page: &mut Page, name: &str, items: &[Value]) {
    let chosen = COLUMNS.iter().find(|(list, _)| *list == name).map(|(_, columns)| columns.to_vec());
    let mut columns = chosen.clone().unwrap_or_else(|| field_names(items));
    columns.retain(|column| items.iter().any(|item| says_something(&item[*column])));
    let row = |item: &Value| {
        let shown = |column: &&str| says_something(&item[*column]).then(|| cell(column, &item[*column]));
        columns.iter().map(|column| shown(column).unwrap_or_default()).collect()
    };
    let rows: Vec<Vec<String>> = items.iter().map(row).collect();
    let width = |index: usize| rows.iter().map(|row| display_width(&row[index])).fold(columns[index].len(), usize::max);
    if chosen.is_some() || (0..columns.len()).map(|index| width(index) + 2).sum::<usize>() <= page.room() {
        page.table(&columns, &rows);
        return;
    }
    for (index, item) in items.iter().enumerate() {
        details(if index == 0 { &mut *page } else { page.gap() }, item);
    }
}

fn field_names(items: &[Value]) -> Vec<&str> {
    let mut names = Vec::new();
    for name in items.iter().filter_map(Value::as_object).flat_map(Map::keys) {
        if !names.contains(&name.as_str()) {
            names.push(name.as_str());
        }
    }
    names
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        _ => true,
    }
}

/// Whether it reads well on one line: a plain value, a list of them, or amounts by unit.
fn is_flat(value: &Value) -> bool {
    match value {
        Value::Array(items) => !items.iter().any(Value::is_object),
        Value::Object(fields) => fields.values().all(Value::is_number),
        _ => true,
    }
}

fn cell(name: &str, value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(amount) if amount.is_u64() && AMOUNTS.contains(&name) => number(amount),
        Value::Number(number) => number.to_string(),
        _ if !says_something(value) => "none".into(),
        Value::Object(fields) if is_flat(value) => {
            let entry = |(unit, amount): (&String, &Value)| match amount.as_u64() {
                Some(micros) if unit == Unit::USD_MICROS.as_str() => figure(micros, &Unit::USD_MICROS),
                _ => format!("{unit}={amount}"),
            };
            fields.iter().map(entry).collect::<Vec<_>>().join(" ")
        }
        Value::Object(fields) => format!("({})", facts(fields).join(", ")),
        _ => value.as_array().into_iter().flatten().map(|item| cell(name, item)).collect::<Vec<_>>().join(", "),
    }
}
