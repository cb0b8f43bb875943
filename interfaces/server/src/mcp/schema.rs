//! JSON Schema in as few words as still tell a model what to send. The ledger checks every call in full anyway.

use serde_json::{Map, Value};

use crate::binding::type_of;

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
                fields.values_mut().filter_map(Value::as_object_mut).for_each(shorten)
            }
            ("anyOf", Value::Array(choices)) => choices.iter_mut().filter_map(Value::as_object_mut).for_each(shorten),
            _ => {}
        }
    }
}

fn flatten_choices(schema: &mut Schema) {
    let Some(Value::Array(mut choices)) = schema.shift_remove("anyOf").or_else(|| schema.shift_remove("oneOf")) else {
        return;
    };
    choices.retain(|choice| choice["type"] != "null");
    if let [Value::Object(only)] = &mut *choices {
        // The field's own description stands. That of a choice of shapes is needed too, to tell them apart.
        if let Some(Value::String(about)) = only.get("description").filter(|_| only.contains_key("anyOf")) {
            schema.insert("description".into(), about.as_str().into());
        }
        std::mem::take(only).into_iter().for_each(|(keyword, value)| _ = schema.entry(keyword).or_insert(value));
        flatten_choices(schema);
    } else if choices.iter().all(|choice| choice["const"].is_string()) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let meanings = choices.iter().map(|it| format!("{}: {}", text(&it["const"]), text(&it["description"])));
        schema.insert("description".into(), meanings.collect::<Vec<_>>().join(" ").into());
        schema.insert("type".into(), "string".into());
        schema.insert("enum".into(), choices.iter().map(|choice| choice["const"].clone()).collect());
    } else {
        schema.insert("anyOf".into(), choices.into());
    }
}
