//! Fields and words are stored by their places. Two that swapped would still decode wherever a record has neither.

use std::fmt::Write;

use anyhow::Result;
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

#[test]
fn no_stored_field_or_word_has_moved() -> Result<()> {
    let (mut generator, mut text) = (SchemaGenerator::default(), String::new());
    let commands = Command::ALL.iter().flat_map(|command| [command.input, command.output]);
    commands.chain([Described::of::<Event>()]).for_each(|described| drop(described.within(&mut generator)));
    let mut types = Vec::from_iter(generator.take_definitions(true));
    types.sort_by(|(one, _), (other, _)| one.cmp(other));
    for (name, schema) in types {
        writeln!(text, "{name}: {}", parts(&schema).join(" "))?;
        // Most events are written in place, within their list.
        for event in schema["oneOf"].as_array().into_iter().flatten().filter(|it| it.get("properties").is_some()) {
            writeln!(text, "  {}: {}", event["properties"]["type"]["const"], parts(event).join(" "))?;
        }
    }
    writeln!(text, "Command: {}", Vec::from_iter(Command::ALL.iter().map(|command| command.name)).join(" "))?;
    writeln!(text, "Refusal: {}", Refusal::NAMES.join(" "))?;
    insta::assert_snapshot!("layout", text);
    Ok(())
}
