//! The OpenAPI 3.1 document. Its commands and views come from the catalog, and only the routes around them are written
//! out here.

mod schemas;

use std::sync::LazyLock;

use schemas::{Schemas, answer, named};
use serde_json::{Map, Value, json};
use turnledger::catalog::Definition;
use turnledger::catalog::shape::{requires, type_of};
use turnledger::prelude::{Agenda, View};

use super::commands::{BATCH_REQUESTS, KEY_HEADER};
use super::records::MAX_RECORDS;
use super::{agenda, responses};
use crate::binding::view_schema;

pub(super) async fn document() -> axum::response::Response {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| build().to_string());
    responses::typed("application/json", DOCUMENT.as_str())
}

fn build() -> Value {
    let mut schemas = Schemas::new();
    let mut paths = json!({
        "/v1/commands": { "post": commands() },
        "/v1/batch": { "post": batch() },
        "/v1/agenda": { "get": blocking_agenda(&mut schemas) },
        "/v1/head": { "get": head() },
        "/v1/records": { "get": records() },
        "/v1/events": { "get": events() },
        "/v1/session": { "get": operation("session", "Whose token this is.", [], as_json(answer(named("Session")))) },
        "/metrics": { "get": operation("metrics", "Figures for Prometheus.", [], as_text("text/plain")) },
        "/openapi.json": { "get": operation("openapi", "This document.", [], as_json(json!({ "type": "object" }))) },
        "/health": { "get": operation("health", "Whether the ledger answers, and its last write was stored.", [], as_json(json!({ "type": "object" }))) },
    });
    paths["/health"]["get"]["security"] = json!([]);
    for definition in View::ALL {
        paths[format!("/v1/views/{}", definition.name)] = json!({ "get": view(definition, &mut schemas) });
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Turnledger", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "token": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
            "schemas": schemas.finish(),
        },
    })
}

fn commands() -> Value {
    let key = parameter(KEY_HEADER, "header", "The command's `key`.", json!({ "type": "string" }));
    let summary = "Decides and records one command, and answers once it is durable.";
    let mut operation = operation("send", summary, [key], as_json(named("Receipt")));
    operation["requestBody"] = json!({ "required": true, "content": as_json(named("Command")) });
    let conflict =
        "Refused, with the receipt unless it is `clock_jump`; or a replayed permission that is no longer `live`.";
    let refused = json!({ "anyOf": [named("Refused"), named("Receipt")] });
    operation["responses"]["409"] = json!({ "description": conflict, "content": as_json(refused) });
    operation
}

fn batch() -> Value {
    let about = "Gives each command that has no `key` the key `VALUE/INDEX`.";
    let key = parameter(KEY_HEADER, "header", about, json!({ "type": "string" }));
    let replies =
        json!({ "type": "array", "items": { "anyOf": [named("Receipt"), named("Refused"), answer(json!({}))] } });
    let summary = "Answers commands and views in order, with one sync. Each is decided on its own.";
    let mut operation = operation("batch", summary, [key], as_json(replies));
    let request = json!({ "anyOf": [named("Command"), named("View")] });
    let requests = json!({ "type": "array", "maxItems": BATCH_REQUESTS, "items": request });
    operation["requestBody"] = json!({ "required": true, "content": as_json(requests) });
    operation
}

fn view(definition: &Definition, schemas: &mut Schemas) -> Value {
    let schema = view_schema(definition);
    let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
        let mut field = field.clone();
        field["type"] = type_of(&field).unwrap_or("string").into();
        let mut parameter = json!({ "name": name, "in": "query", "required": requires(&schema, name) });
        parameter["description"] = field["description"].as_str().unwrap_or_default().into();
        match type_of(&field) {
            Some("object") => parameter["content"] = as_json(field),
            _ => parameter["schema"] = field,
        }
        parameter
    });
    let summary = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    operation(&format!("show_{}", definition.name), summary, fields, as_json(answer(schemas.result_of(definition))))
}

fn blocking_agenda(schemas: &mut Schemas) -> Value {
    let words: Vec<_> = ["change"].into_iter().chain(agenda::AWAITED.map(|(word, _)| word)).collect();
    let parameters = [
        query("agent", "The agent whose work to list.", json!({ "type": "string" })),
        query("wait", "What to wait for. `change` unless given.", json!({ "type": "string", "enum": words })),
        query("known", "The `tag` of an agenda that the answer must differ from.", json!({ "type": "string" })),
        timeout(),
    ];
    let mut reply = answer(schemas.of::<Agenda>());
    reply["properties"]["timed_out"] = json!({ "type": "boolean" });
    reply["properties"]["tag"] = json!({ "type": "string" });
    operation("wait_for_agenda", "The agenda, once it changes or lists what is awaited.", parameters, as_json(reply))
}

fn head() -> Value {
    let after = query("after", "Wait until there is a record after this one.", named("Seq"));
    operation("head", "The latest durable record.", [after, timeout()], as_json(answer(named("Head"))))
}

fn records() -> Value {
    let list = json!({ "type": "array", "minItems": 1, "maxItems": MAX_RECORDS, "items": named("Seq") });
    let mut seq = query("seq", "The records to read.", list);
    seq["required"] = true.into();
    let records = answer(json!({ "type": "array", "items": named("Record") }));
    let words = query("words", "Add each record's sentences, as `words`.", json!({ "type": "boolean" }));
    operation("records", "Records, as an export has them.", [seq, words], as_json(records))
}

fn events() -> Value {
    let parameters = [
        query("after", "Start after this record. 0 is the beginning, and the default is the head.", named("Seq")),
        query("goal", "Only records that name this Goal.", json!({ "type": "string" })),
        parameter("Last-Event-ID", "header", "Overrides `after`.", named("Seq")),
    ];
    let summary = "Each record as a server-sent event, with its `seq` as the id and a `Record` as the data.";
    operation("events", summary, parameters, as_text("text/event-stream"))
}

fn operation(id: &str, summary: &str, parameters: impl IntoIterator<Item = Value>, content: Value) -> Value {
    let failures = [
        ("400", "`invalid`. Nothing was recorded."),
        ("401", "There is no valid token."),
        ("403", "`forbidden`."),
        ("404", "`not_found`."),
        ("409", "Any other refusal."),
        ("429", "`rate_limited`. Nothing was recorded, and `Retry-After` says when to try again."),
        ("default", "The request was too large or too slow, or the server is busy or its storage has failed."),
    ];
    let mut responses = Map::from_iter([("200".into(), json!({ "description": "Done.", "content": content }))]);
    for (status, description) in failures {
        responses.insert(status.into(), json!({ "description": description, "content": as_json(named("Refused")) }));
    }
    json!({ "operationId": id, "summary": summary, "parameters": Vec::from_iter(parameters), "responses": responses })
}

fn timeout() -> Value {
    let duration = json!({ "type": "string", "pattern": "^([0-9]+(d|h|m|s|ms))+$" });
    query("timeout", "How long to wait, up to 1h. 30s unless given.", duration)
}

fn query(name: &str, description: &str, schema: Value) -> Value {
    parameter(name, "query", description, schema)
}

fn parameter(name: &str, place: &str, description: &str, schema: Value) -> Value {
    json!({ "name": name, "in": place, "description": description, "schema": schema })
}

fn as_json(schema: Value) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn as_text(media_type: &str) -> Value {
    json!({ media_type: { "schema": { "type": "string" } } })
}
