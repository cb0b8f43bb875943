//! JSON Schema in as few words as still tell a model what to send. The ledger checks every call in full anyway.

use serde_json::{Map, Value};
use turnledger::catalog::shape::{Shape, choices, type_of};

type Schema = Map<String, Value>;

/// Rewrites a schema and all within it: no null, no bounds, a choice of words as an `enum`, and no description that
/// only repeats a field's name.
pub(super) fn shorten(schema: &mut Schema) {
    flatten_choices(schema);
    if let Some(name) = type_of(&Value::from(schema.clone())) {
        schema["type"] = name.into();
    }
    schema.retain(|keyword, value| match (keyword.as_str(), &*value) {
        ("title" | "minimum" | "maximum" | "pattern", _) | ("additionalProperties", Value::Bool(_)) => false,
        ("format", format) => format == "date-time",
        ("description", Value::String(text)) => !(text.ends_with("'s id.") && text.split(' ').count() == 3),
        _ => true,
    });
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("items" | "additionalProperties", Value::Object(inner)) => shorten(inner),
            ("properties", Value::Object(fields)) => {
                for field in fields.values_mut().filter_map(Value::as_object_mut) {
                    shorten(field);
                }
            }
            ("anyOf", Value::Array(choices)) => {
                for choice in choices.iter_mut().filter_map(Value::as_object_mut) {
                    shorten(choice);
                }
            }
            _ => {}
        }
    }
}

fn flatten_choices(schema: &mut Schema) {
    let whole = Value::from(schema.clone());
    let choices: Vec<&Value> = choices(&whole).collect();
    schema.shift_remove("anyOf");
    schema.shift_remove("oneOf");
    match choices[..] {
        [] => {}
        [Value::Object(only)] => {
            // The field's own description stands. That of a choice of shapes is needed too, to tell them apart.
            if let Some(about) = only.get("description").filter(|_| only.contains_key("anyOf")) {
                schema.insert("description".into(), about.clone());
            }
            for (keyword, value) in only {
                schema.entry(keyword).or_insert_with(|| value.clone());
            }
            flatten_choices(schema);
        }
        _ => match Shape::of(&whole) {
            shape if shape.besides_words().is_none() => {
                let words = shape.words();
                let meanings: Vec<_> = words.iter().map(|(word, meaning)| format!("{word}: {meaning}")).collect();
                schema.insert("description".into(), meanings.join(" ").into());
                schema.insert("type".into(), "string".into());
                schema.insert("enum".into(), words.iter().map(|(word, _)| *word).collect());
            }
            _ => {
                schema.insert("anyOf".into(), choices.into_iter().cloned().collect());
            }
        },
    }
}
