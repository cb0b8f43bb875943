//! Reading the model out of JSON Schema.

use std::collections::BTreeMap;

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::Value;
use turnledger::catalog::Definition;
use turnledger::prelude::{Command, View};
use turnledger_replay::Report;
use turnledger_replay::regression::{Comparison, Trace};

use super::{Field, Form, Model, Operation, Shape, Type, pascal_case};
use crate::answer::{ANY_COMMAND, Entry, Head, Receipt};
use crate::failure::Fault;

impl Model {
    /// Builds it from the catalog, which takes a few milliseconds.
    pub fn of_catalog() -> Self {
        let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let answered = answered_types(&mut generator);
        let mut operations = |definitions: &[Definition]| -> BTreeMap<_, _> {
            let operation = |definition: &Definition| {
                let [input, output] = [definition.input, definition.output].map(|it| it.within(&mut generator));
                (definition.name, Operation { input: referred(input.as_value()), output: referred(output.as_value()) })
            };
            definitions.iter().map(operation).collect()
        };
        let (commands, views) = (operations(Command::ALL), operations(View::ALL));

        let mut types = BTreeMap::new();
        for (name, schema) in generator.definitions() {
            let form = if name == "Event" { events(schema, &mut types) } else { form(schema) };
            types.insert(name.clone(), Type { doc: doc(schema), is_input: !answered.contains(name), form });
        }
        let variants = commands.iter().map(|(op, command)| ((*op).into(), command.input.clone())).collect();
        let form = Form::Tagged { tag: "op", variants };
        types.insert(ANY_COMMAND.into(), Type { doc: "Any command.".into(), is_input: true, form });
        Self { types, commands, views }
    }
}

/// Defines every type that the ledger answers with, and lists them.
fn answered_types(generator: &mut SchemaGenerator) -> Vec<String> {
    Command::ALL.iter().chain(View::ALL).for_each(|definition| drop(definition.output.within(generator)));
    generator.subschema_for::<(Receipt, Entry, Head, Fault, Report, Comparison, Trace)>();
    generator.definitions().keys().cloned().collect()
}

/// The schema has each event's fields in place, so each is given a name here.
fn events(schema: &Value, types: &mut BTreeMap<String, Type>) -> Form {
    let variant = |event: &Value| {
        let word = event["properties"]["type"]["const"].as_str().unwrap_or_default();
        let (name, doc) = (format!("{}Event", pascal_case(word)), format!("The event `{word}`."));
        let form = Form::Fields(fields(event).into_iter().filter(|field| field.name != "type").collect());
        types.insert(name.clone(), Type { doc, is_input: false, form });
        (word.to_owned(), name)
    };
    Form::Tagged { tag: "type", variants: items(&schema["oneOf"]).map(variant).collect() }
}

fn form(schema: &Value) -> Form {
    if schema["type"] == "object" { Form::Fields(fields(schema)) } else { Form::Alias(shape(schema)) }
}

fn fields(object: &Value) -> Vec<Field> {
    let field = |(name, schema): (&String, &Value)| {
        let is_nullable = items(&schema["type"]).any(|it| it == "null") || items(&schema["anyOf"]).any(is_null);
        let is_optional = is_nullable || !items(&object["required"]).any(|it| it == name);
        Field { name: name.clone(), shape: shape(schema), doc: doc(schema), is_optional }
    };
    object["properties"].as_object().into_iter().flatten().map(field).collect()
}

fn shape(schema: &Value) -> Shape {
    if schema["$ref"].is_string() {
        return Shape::Named(referred(schema));
    }
    if let Some(word) = schema["const"].as_str() {
        return Shape::Word(word.into());
    }
    let choices = items(&schema["oneOf"]).chain(items(&schema["anyOf"])).filter(|it| !is_null(it)).map(shape);
    let words = items(&schema["enum"]).filter_map(Value::as_str).map(|word| Shape::Word(word.into()));
    let mut choices: Vec<_> = choices.chain(words).collect();
    match choices.len() {
        0 => plain_shape(schema),
        1 => choices.remove(0),
        _ => Shape::Either(choices),
    }
}

fn plain_shape(schema: &Value) -> Shape {
    let kind = schema["type"].as_str().or_else(|| items(&schema["type"]).find(|it| *it != "null")?.as_str());
    match (kind.unwrap_or_default(), schema["format"].as_str().unwrap_or_default()) {
        (_, "result") => Shape::Result,
        (_, "date-time") => Shape::Time,
        (_, "span") => Shape::Span,
        (_, "uint128") => Shape::Total,
        ("string", _) => Shape::Text,
        ("integer", _) => Shape::Integer,
        ("number", _) => Shape::Number,
        ("boolean", _) => Shape::Boolean,
        ("array", _) => Shape::List(Box::new(shape(&schema["items"]))),
        ("object", _) => Shape::Map(Box::new(shape(&schema["additionalProperties"]))),
        _ => Shape::Any,
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_null(schema: &Value) -> bool {
    schema["type"] == "null"
}

fn referred(schema: &Value) -> String {
    schema["$ref"].as_str().unwrap_or_default().trim_start_matches("#/$defs/").into()
}

/// The description on one line, without rustdoc's links, and then what each word of a choice means.
fn doc(schema: &Value) -> String {
    let text = |schema: &Value| {
        let text = schema["description"].as_str().unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ").replace("[`", "`").replace("`]", "`")
    };
    let meaning = |word: &Value| Some(format!("\n- `{}`: {}", word["const"].as_str()?, text(word)));
    let meanings: String = items(&schema["oneOf"]).filter_map(meaning).collect();
    if meanings.is_empty() { text(schema) } else { format!("{}\n{meanings}", text(schema)) }
}
