//! The model in TypeScript.

use std::collections::BTreeMap;

use super::{Field, Form, GENERATED, Model, Operation, Shape, Type, command_fields, view_fields};

const PRELUDE: &str = "
/** A sum of amounts: a `number` up to 2^53 - 1, and a `bigint` above it. */
export type Total = number | bigint;

/** A duration. */
export type Milliseconds = number;
";

/// The text of `model.d.ts`.
pub fn typescript_declarations(model: &Model) -> String {
    let mut text = format!("// {GENERATED}\n{PRELUDE}");
    text += &interface("CommandOptions", "What every command takes.", &command_fields(), true);
    text += &interface("ViewOptions", "What every view takes.", &view_fields(), true);
    for (name, doc, fields) in model.helper_options() {
        text += &interface(name, doc, &fields, true);
    }
    text += &operations(model, "Commands", "Each command's fields and result, by its `op`.", &model.commands);
    text += &operations(model, "Views", "Each view's fields and answer, by its name.", &model.views);
    for (name, Type { doc, is_input, form }) in &model.types {
        let alias = |expression: String| format!("\n{}export type {name} ={expression};\n", comment(doc, ""));
        text += &match form {
            Form::Fields(fields) => interface(name, doc, fields, *is_input),
            Form::Alias(shape) => alias(format!(" {}", annotation(shape, *is_input))),
            Form::Tagged { tag, variants } => {
                alias(variants.iter().map(|(word, name)| format!("\n  | ({{ {tag}: {word:?} }} & {name})")).collect())
            }
        };
    }
    text
}

fn operations(model: &Model, name: &str, doc: &str, operations: &BTreeMap<&str, Operation>) -> String {
    let line = |(word, Operation { input, output }): (&&str, &Operation)| {
        let doc = model.types.get(input).map_or("", |input| &input.doc);
        format!("{}  {word:?}: {{ fields: {input}; result: {output} }};\n", comment(doc, "  "))
    };
    format!("\n{}export interface {name} {{\n{}}}\n", comment(doc, ""), operations.iter().map(line).collect::<String>())
}

fn interface(name: &str, doc: &str, fields: &[Field], is_input: bool) -> String {
    let line = |Field { name, shape, doc, is_optional, takes_dollars }: &Field| {
        let or_dollars = if is_input && *takes_dollars { " | string" } else { "" };
        let (mark, or_undefined) = if *is_optional { ("?", " | undefined") } else { ("", "") };
        format!("{}  {name}{mark}: {}{or_dollars}{or_undefined};\n", comment(doc, "  "), annotation(shape, is_input))
    };
    let generic = if fields.iter().any(|field| field.shape == Shape::Result) { "<T = unknown>" } else { "" };
    let lines: String = fields.iter().map(line).collect();
    format!("\n{}export interface {name}{generic} {{\n{lines}}}\n", comment(doc, ""))
}

fn annotation(shape: &Shape, is_input: bool) -> String {
    let (readonly, or_text, or_bigint) = if is_input { ("Readonly", " | string", " | bigint") } else { ("", "", "") };
    match shape {
        Shape::Any => "unknown".into(),
        Shape::Boolean => "boolean".into(),
        Shape::Integer => format!("number{or_bigint}"),
        Shape::Total => "Total".into(),
        Shape::Number => "number".into(),
        Shape::Text => "string".into(),
        Shape::Time => format!("Date{or_text}"),
        Shape::Span => format!("Milliseconds{or_text}"),
        Shape::Result => "T".into(),
        Shape::Word(word) => format!("{word:?}"),
        Shape::List(item) => format!("{readonly}Array<{}>", annotation(item, is_input)),
        Shape::Map(value) if is_input && **value == Shape::Integer => "Record<string, number | bigint | string>".into(),
        Shape::Map(value) => format!("Record<string, {}>", annotation(value, is_input)),
        Shape::Object(_) => annotation(&Shape::Map(Box::new(Shape::Any)), is_input),
        Shape::Named(name) => name.clone(),
        Shape::Either(choices) => {
            choices.iter().map(|it| annotation(&it.shape, is_input)).collect::<Vec<_>>().join(" | ")
        }
    }
}

fn comment(doc: &str, indent: &str) -> String {
    let doc = doc.replace("*/", "*\\/");
    if !doc.contains('\n') {
        return format!("{indent}/** {doc} */\n");
    }
    let lines: String = doc.lines().map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n").collect();
    format!("{indent}/**\n{lines}{indent} */\n")
}
