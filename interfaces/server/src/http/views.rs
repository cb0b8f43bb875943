//! Views, with their fields in the query string. A view's schema says what type each has.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::Extension;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use serde_json::{Value, json};
use turnledger::catalog::shape::type_of;
use turnledger::prelude::{Invalid, View};

use super::access::Bearer;
use super::parameters::Parameters;
use super::responses::{self, Handled};
use super::shared::App;
use crate::binding::view_schema;
use crate::problem::Problem;

static SCHEMAS: LazyLock<HashMap<&str, Value>> =
    LazyLock::new(|| View::ALL.iter().map(|view| (view.name, view_schema(view).into())).collect());

pub(super) async fn answer(
    State(shared): App,
    Extension(bearer): Extension<Bearer>,
    name: Result<Path<String>, PathRejection>,
    mut parameters: Parameters,
) -> Handled {
    let Some((name, schema)) = name.ok().and_then(|Path(name)| SCHEMAS.get_key_value(&*name)) else {
        return Err(Problem::not_found("There is no such view.", "GET /openapi.json lists them."));
    };
    let mut fields = json!({ "view": name });
    for (field, schema) in schema["properties"].as_object().into_iter().flatten() {
        let value = take_field(&mut parameters, field, schema)?;
        if !value.is_null() {
            fields[field] = value;
        }
    }
    parameters.end()?;
    let incoming = bearer.caller.parse(&fields.to_string())?;
    Ok(responses::reply(&bearer.caller.send_one(&shared.link, incoming).await?, shared.clock))
}

/// Text stays text, whatever it looks like. A list is a repeated parameter, and anything else is written as JSON.
fn take_field(parameters: &mut Parameters, name: &str, schema: &Value) -> Result<Value, Invalid> {
    Ok(match type_of(schema) {
        Some("string") | None => parameters.take::<String>(name)?.into(),
        Some("array") => Some(parameters.take_all::<String>(name)?).filter(|items| !items.is_empty()).into(),
        Some(other) => {
            let wrong = |_| Invalid::at(name, format_args!("must be a JSON {other}"));
            parameters.take::<String>(name)?.map(|text| text.parse::<Value>().map_err(wrong)).transpose()?.into()
        }
    })
}
