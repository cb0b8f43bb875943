//! Making the model from the catalog.

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use turnledger::catalog::Definition;
use turnledger::catalog::shape::{self, Outline};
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
                (definition.name, Operation { input: referred(&input), output: referred(&output) })
            };
            definitions.iter().map(operation).collect()
        };
        let commands = operations(Command::ALL);
        let views = operations(View::ALL);

        let mut types = BTreeMap::new();
        for (name, schema) in generator.definitions() {
            let Outline { shape, description } = Outline::of(schema);
            let doc = with_meanings(&description, &shape);
            let form = match shape {
                Shape::Either(choices) if name == "Event" => events(&choices, &mut types),
                Shape::Object(fields) => Form::Fields(fields.iter().map(field).collect()),
                shape => Form::Alias(shape),
            };
            types.insert(name.clone(), Type { doc, is_input: !answered.contains(name), form });
        }
        let variants = commands.iter().map(|(op, command)| ((*op).into(), command.input.clone())).collect();
        let form = Form::Tagged { tag: "op", variants };
        types.insert(ANY_COMMAND.into(), Type { doc: "Any command.".into(), is_input: true, form });
        Self { types, commands, views }
    }
}

/// Defines every type that the ledger answers with, and lists them.
fn answered_types(generator: &mut SchemaGenerator) -> Vec<String> {
    for definition in Command::ALL.iter().chain(View::ALL) {
        definition.output.within(generator);
    }
    generator.subschema_for::<(Receipt, Entry, Head, Fault, Report, Comparison, Trace)>();
    generator.definitions().keys().cloned().collect()
}

/// The schema has each event's fields in place, so each is given a name here.
fn events(events: &[Outline], types: &mut BTreeMap<String, Type>) -> Form {
    let mut variants = BTreeMap::new();
    for event in events {
        let (tag, fields): (Vec<_>, Vec<_>) = event.shape.fields().iter().partition(|field| field.name == "type");
        let [shape::Field { shape: Shape::Word(word), .. }] = tag[..] else { continue };
        let name = format!("{}Event", pascal_case(word));
        let form = Form::Fields(fields.into_iter().map(field).collect());
        types.insert(name.clone(), Type { doc: format!("The event `{word}`."), is_input: false, form });
        variants.insert(word.clone(), name);
    }
    Form::Tagged { tag: "type", variants }
}

fn field(field: &shape::Field) -> Field {
    Field {
        name: field.name.clone(),
        shape: field.shape.clone(),
        doc: with_meanings(&field.description, &field.shape),
        is_optional: field.is_nullable || !field.is_required,
        takes_dollars: field.is_required && matches!(&*field.name, "limit" | "amount"),
    }
}

fn referred(schema: &Schema) -> String {
    if let Shape::Named(name) = Shape::of(schema.as_value()) { name } else { String::new() }
}

/// The description, and then what each word of a choice means.
fn with_meanings(description: &str, shape: &Shape) -> String {
    let described = shape.words().into_iter().filter(|(_, meaning)| !meaning.is_empty());
    let meanings: String = described.map(|(word, meaning)| format!("\n- `{word}`: {}", prose(meaning))).collect();
    if meanings.is_empty() { prose(description) } else { format!("{}\n{meanings}", prose(description)) }
}

/// A doc comment on one line, without rustdoc's links.
fn prose(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace("[`", "`").replace("`]", "`")
}
