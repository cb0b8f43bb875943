//! The document's named schemas: every request, result and event, and the envelopes that they travel in.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};
use turnledger::catalog::Definition;
use turnledger::prelude::{Command, Event, Role, View};

use crate::binding::{command_schema, view_schema};

const PLACE: &str = "#/components/schemas/";

pub(super) struct Schemas(SchemaGenerator);

pub(super) fn named(name: &str) -> Value {
    json!({ "$ref": format!("{PLACE}{name}") })
}

/// A successful reply with this result.
pub(super) fn answer(result: Value) -> Value {
    object(&["ok", "result"], json!({ "ok": { "const": true }, "result": result }))
}

fn object(required: &[&str], properties: Value) -> Value {
    json!({ "type": "object", "required": required, "properties": properties })
}

impl Schemas {
    pub(super) fn new() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = PLACE.into());
        Self(settings.for_serialize().into_generator())
    }

    pub(super) fn of<T: JsonSchema>(&mut self) -> Value {
        self.0.subschema_for::<T>().to_value()
    }

    pub(super) fn result_of(&mut self, definition: &Definition) -> Value {
        definition.output.within(&mut self.0).to_value()
    }

    pub(super) fn finish(mut self) -> Map<String, Value> {
        let mut results = Vec::new();
        for result in Command::ALL.iter().map(|command| self.result_of(command)) {
            if !results.contains(&result) {
                results.push(result);
            }
        }
        let envelopes = envelopes(json!({ "anyOf": results }), json!({ "type": "array", "items": self.of::<Event>() }));
        let mut schemas = self.0.take_definitions(true);
        schemas.extend(envelopes.map(|(name, schema)| (name.into(), schema)));
        schemas.extend(union("Command", "op", Command::ALL, command));
        schemas.extend(union("View", "view", View::ALL, |view| view_schema(view).into()));
        schemas
    }
}

fn command(definition: &Definition) -> Value {
    let mut schema = Value::from(command_schema(definition));
    schema["properties"]["by"] = json!({ "type": "string", "description": "The token's own actor, if given." });
    schema["x-roles"] = definition.roles.iter().chain([&Role::Owner]).map(|role| role.word()).collect();
    schema
}

/// A schema for each definition, and one for any of them, which `tag` tells apart.
fn union(name: &str, tag: &str, all: &[Definition], describe: fn(&Definition) -> Value) -> Map<String, Value> {
    let (mut schemas, mut mapping, mut members) = (Map::new(), Map::new(), Vec::new());
    for definition in all {
        let mut schema = describe(definition);
        schema["properties"][tag] = json!({ "type": "string", "const": definition.name });
        let required = schema["required"].as_array().into_iter().flatten().cloned();
        schema["required"] = [tag.into()].into_iter().chain(required).collect::<Vec<Value>>().into();
        let member = format!("{}Request", schema["title"].as_str().unwrap_or(definition.name));
        mapping.insert(definition.name.into(), format!("{PLACE}{member}").into());
        members.push(named(&member));
        schemas.insert(member, schema);
    }
    let discriminator = json!({ "propertyName": tag, "mapping": mapping });
    schemas.insert(name.into(), json!({ "oneOf": members, "discriminator": discriminator }));
    schemas
}

fn envelopes(result: Value, events: Value) -> [(&'static str, Value); 7] {
    let (text, flag) = (json!({ "type": "string" }), json!({ "type": "boolean" }));
    let (seq, time) = (named("Seq"), json!({ "type": "string", "format": "date-time" }));
    let refusal = json!({ "code": text, "message": text, "next": text, "retry_at": time, "field": text });
    let receipt = json!({
        "ok": { "const": true }, "seq": seq, "hash": text, "at": time, "replayed": flag, "live": flag,
        "preview": flag, "events": events, "result": result,
    });
    let refused = json!({
        "ok": { "const": false }, "seq": seq, "hash": text, "at": time, "replayed": flag, "preview": flag,
        "refusal": named("Refusal"),
    });
    let session = json!({
        "actor": text,
        "now": { "type": "string", "format": "date-time" },
        "goals": { "type": "array", "items": text },
        "labels": { "type": "object", "additionalProperties": text },
    });
    let record = json!({
        "seq": seq, "at": time, "by": text, "command": { "type": "object" }, "key": text, "ok": flag,
        "events": events, "result": result, "refusal": named("Refusal"), "hash": text,
        "words": { "type": "array", "items": { "type": "object" } },
    });
    [
        ("Seq", json!({ "type": "integer", "minimum": 0 })),
        ("Refusal", object(&["code", "message", "next"], refusal)),
        ("Receipt", object(&["ok", "at", "replayed", "events"], receipt)),
        ("Refused", object(&["ok", "refusal"], refused)),
        ("Record", object(&["seq", "at", "ok", "hash"], record)),
        ("Head", object(&["seq", "hash"], json!({ "seq": seq, "hash": text }))),
        ("Session", object(&["actor", "now"], session)),
    ]
}
