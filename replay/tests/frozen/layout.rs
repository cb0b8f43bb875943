//! Fields and words are stored by their places. Two that swapped would still decode wherever a record has neither.
//!
//! `format-1.layout` lists them as released, and is never edited. A list may grow at its end, and a struct may gain
//! fields that can be left out. One of those that lacks a `#[tag]` makes the frozen ledgers unreadable.

use std::collections::BTreeMap;

use schemars::SchemaGenerator;
use serde_json::Value;
use turnledger::catalog::Described;
use turnledger::prelude::*;

/// The fields of a struct, which are optional if they end in `?`, or the words of an enum.
fn parts(schema: &Value) -> Vec<String> {
    let list = |name| schema[name].as_array().into_iter().flatten();
    let field = |name: &String| format!("{name}{}", if list("required").any(|it| it == name) { "" } else { "?" });
    let fields = schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().map(field));
    let variants = list("oneOf").map(|variant| variant.get("const").unwrap_or(&variant["properties"]["type"]["const"]));
    fields.chain(list("enum").chain(variants).filter_map(Value::as_str).map(String::from)).collect()
}

/// The parts of a stored type, and whether they are fields rather than words.
struct Layout {
    parts: Vec<String>,
    is_struct: bool,
}

impl Layout {
    fn of(schema: &Value) -> Self {
        let is_list = schema.get("oneOf").is_some() || schema.get("enum").is_some();
        Self { parts: parts(schema), is_struct: !is_list }
    }

    fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self { parts: names.into_iter().map(String::from).collect(), is_struct: false }
    }

    /// Its parts, less those that it may have gained since it had only `released`.
    fn without_additions(&self, released: &[&str]) -> Vec<&str> {
        let parts = self.parts.iter().map(String::as_str);
        if self.is_struct {
            parts.filter(|field| released.contains(field) || !field.ends_with('?')).collect()
        } else {
            parts.take(released.len()).collect()
        }
    }
}

/// Each type that records hold today, by its name. An event's name is its `type`, in quotes.
fn layouts() -> BTreeMap<String, Layout> {
    let mut generator = SchemaGenerator::default();
    let commands = Command::ALL.iter().flat_map(|command| [command.input, command.output]);
    for described in commands.chain([Described::of::<Event>()]) {
        described.within(&mut generator);
    }
    let mut layouts = BTreeMap::new();
    for (name, schema) in generator.take_definitions(true) {
        // Most events are written in place, within their list.
        for event in schema["oneOf"].as_array().into_iter().flatten().filter(|it| it.get("properties").is_some()) {
            layouts.insert(event["properties"]["type"]["const"].to_string(), Layout::of(event));
        }
        layouts.insert(name, Layout::of(&schema));
    }
    layouts.insert("Command".into(), Layout::list(Command::ALL.iter().map(|command| command.name)));
    layouts.insert("Refusal".into(), Layout::list(Refusal::NAMES.iter().copied()));
    layouts
}

/// Each type of format 1, with its parts.
pub(super) fn released() -> BTreeMap<&'static str, Vec<&'static str>> {
    let types = include_str!("format-1.layout").lines().filter_map(|line| line.split_once(':'));
    types.map(|(name, parts)| (name.trim(), parts.split_whitespace().collect())).collect()
}

#[test]
fn no_stored_field_or_word_has_moved() {
    let layouts = layouts();
    for (name, parts) in released() {
        let layout = layouts.get(name).unwrap_or_else(|| panic!("no record holds a {name} any more"));
        assert_eq!(layout.without_additions(&parts), parts, "{name}");
    }
}
