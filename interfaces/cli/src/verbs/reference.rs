//! The reference page, written from the same definitions as the flags.

use turnledger::catalog::shape::{Field, Shape, summary};
use turnledger::catalog::{Definition, Described};
use turnledger::prelude::*;

use super::derived;
use crate::flags::typed_as;
use crate::render;

const INTRODUCTION: &str = "\
# Reference

`turnledger schema --markdown` writes this page from the definitions in the code. `turnledger schema` gives the same as
JSON Schema, with the nested fields of results in full.

[Commands](#commands) · [Views](#views) · [Refusal codes](#refusal-codes) · [Policy settings](#policy-settings)

A time is RFC 3339 with a zone, such as `2027-01-31T09:00:00Z`. A duration reads `90s`, `1h30m` or `30d`. Required fields
are in bold.
";

const COMMANDS: &str = "\
A command is `{\"op\": NAME, …}` in JSON, and `turn.admit` is `turnledger turn admit` on the command line. Each also takes
`by` (who sends it), `key` (makes it safe to send again), `preview` (writes nothing) and, on a manual clock, `at`.
";

const VIEWS: &str = "\
A view is `{\"view\": NAME, …}` in JSON, and `turnledger show NAME` on the command line. It never writes, and anyone may ask
it. Each also takes `as_of` (a record's `seq`) and `now` (a later time).
";

pub(super) fn markdown() -> String {
    let mut parts = vec![INTRODUCTION.into(), "## Commands\n".into(), COMMANDS.into(), index(Command::ALL)];
    parts.extend(Command::ALL.iter().map(|it| section(it, &format!(" Sent by: {}.", derived::senders(it)))));
    parts.extend(["## Views\n".into(), VIEWS.into(), index(View::ALL)]);
    parts.extend(View::ALL.iter().map(|it| section(it, "")));
    parts.extend(["## Refusal codes\n".into(), codes(), "## Policy settings\n".into(), settings()]);
    parts.join("\n")
}

fn index(definitions: &[Definition]) -> String {
    let link = |it: &Definition| format!("[`{}`](#{})", it.name, it.name.replace('.', ""));
    definitions.iter().map(link).collect::<Vec<_>>().join(" ·\n") + "\n"
}

fn section(definition: &Definition, senders: &str) -> String {
    let input = definition.input.outline();
    let output = definition.output.outline();
    let mut text = format!("### {}\n\n{}{senders}\n", definition.name, prose(&input.description));
    if !input.shape.fields().is_empty() {
        text += &format!("\n{}", table(["Field", "Type", "Meaning"], field_rows("", input.shape.fields())));
    }
    let result = |field: &Field| [format!("`{}`", field.name), kind(&field.shape), prose(&field.description)];
    if !output.shape.fields().is_empty() {
        text += &format!("\n{}", table(["Result", "Type", "Meaning"], output.shape.fields().iter().map(result)));
    }
    text
}

fn field_rows(parent: &str, fields: &[Field]) -> Vec<[String; 3]> {
    let mut rows = Vec::new();
    for field in fields {
        let name = format!("{parent}{}", field.name);
        let bold = if field.is_required { "**" } else { "" };
        rows.push([format!("{bold}`{name}`{bold}"), kind(&field.shape), prose(&field.description)]);
        match typed_as(&field.shape) {
            Shape::Object(inner) => rows.extend(field_rows(&format!("{name}."), inner)),
            Shape::List(item) => {
                if let Shape::Object(inner) = typed_as(item) {
                    rows.extend(field_rows(&format!("{name}[]."), inner));
                }
            }
            _ => {}
        }
    }
    rows
}

fn kind(shape: &Shape) -> String {
    let words = shape.words();
    let is = |named: Described| named.outline().shape.words() == words;
    match typed_as(shape) {
        Shape::Text => "text".into(),
        Shape::Time => "time".into(),
        Shape::Span => "duration".into(),
        Shape::Either(_) if is(Described::of::<Code>()) => "[refusal code](#refusal-codes)".into(),
        Shape::Either(_) if is(Described::of::<Setting>()) => "[setting](#policy-settings)".into(),
        Shape::Word(_) | Shape::Either(_) => {
            words.iter().map(|(word, _)| format!("`{word}`")).collect::<Vec<_>>().join(", ")
        }
        Shape::Integer | Shape::Total | Shape::Number => "number".into(),
        Shape::Boolean => "boolean".into(),
        Shape::List(item) => format!("list of {}", kind(item)),
        Shape::Map(value) => match words.first() {
            Some((word, _)) => format!("name → {}, or `{word}`", kind(value)),
            None => format!("name → {}", kind(value)),
        },
        Shape::Object(_) | Shape::Any | Shape::Result | Shape::Named(_) => "object".into(),
    }
}

fn codes() -> String {
    let codes = Described::of::<Code>().outline().shape;
    let rows = codes.words().into_iter().map(|(code, about)| [format!("`{code}`"), prose(about)]);
    let introduction =
        "A refusal is recorded and changes nothing. It has a `code`, a `message`, and `next`: what to do instead.";
    format!("{introduction}\n\n{}", table(["Code", "Meaning"], rows))
}

fn settings() -> String {
    let defaults = render::to_json(&Policy::default());
    let policy = Described::of::<Policy>().outline().shape;
    let row = |field: &Field| {
        let default = defaults[&field.name].to_string().replace('"', "");
        [format!("`{}`", field.name), format!("`{default}`"), prose(&field.description)]
    };
    let introduction = "[`policy.set`](#policyset) changes these, for the ledger or for one Goal.";
    format!("{introduction}\n\n{}", table(["Setting", "Default", "Meaning"], policy.fields().iter().map(row)))
}

fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n{}|\n{rows}", headings.join(" | "), "|---".repeat(N))
}

/// The first paragraph of a doc comment, less its links to Rust items.
fn prose(about: &str) -> String {
    summary(about).replace("[`", "`").replace("`]", "`").replace('|', "\\|")
}
