//! The reference page, written from the same definitions as the flags.

use turnledger::catalog::{Definition, Described};
use turnledger::prelude::*;

use super::derived;
use crate::render;
use crate::shape::{Field, Outline, Shape};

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
    let (input, output) = (Outline::of(definition.input), Outline::of(definition.output));
    let mut text = format!("### {}\n\n{}{senders}\n", definition.name, prose(&input.about));
    if !input.fields.is_empty() {
        text += &format!("\n{}", table(["Field", "Type", "Meaning"], field_rows("", &input.fields)));
    }
    let result = |field: &Field| [format!("`{}`", field.name), kind(&field.shape), prose(&field.about)];
    if !output.fields.is_empty() {
        text += &format!("\n{}", table(["Result", "Type", "Meaning"], output.fields.iter().map(result)));
    }
    text
}

fn field_rows(parent: &str, fields: &[Field]) -> Vec<[String; 3]> {
    let mut rows = Vec::new();
    for field in fields {
        let (name, bold) = (format!("{parent}{}", field.name), if field.required { "**" } else { "" });
        rows.push([format!("{bold}`{name}`{bold}"), kind(&field.shape), prose(&field.about)]);
        match &field.shape {
            Shape::Object(inner) => rows.extend(field_rows(&format!("{name}."), inner)),
            Shape::List(item) => {
                if let Shape::Object(inner) = &**item {
                    rows.extend(field_rows(&format!("{name}[]."), inner));
                }
            }
            _ => {}
        }
    }
    rows
}

fn kind(shape: &Shape) -> String {
    match shape {
        Shape::Text(form) => (*form).into(),
        Shape::Word(words) if words.len() == Code::ALL.len() => "[refusal code](#refusal-codes)".into(),
        Shape::Word(words) if words.len() == Setting::ALL.len() => "[setting](#policy-settings)".into(),
        Shape::Word(words) => words.iter().map(|(word, _)| format!("`{word}`")).collect::<Vec<_>>().join(", "),
        Shape::Number => "number".into(),
        Shape::Switch => "boolean".into(),
        Shape::List(item) => format!("list of {}", kind(item)),
        Shape::Map(value, None) => format!("name → {}", kind(value)),
        Shape::Map(value, Some(word)) => format!("name → {}, or `{word}`", kind(value)),
        Shape::Object(_) => "object".into(),
    }
}

fn codes() -> String {
    let Shape::Word(codes) = Shape::of(Described::of::<Code>().inline().as_value()) else { return String::new() };
    let rows = codes.iter().map(|(code, about)| [format!("`{code}`"), prose(about)]);
    let introduction =
        "A refusal is recorded and changes nothing. It has a `code`, a `message`, and `next`: what to do instead.";
    format!("{introduction}\n\n{}", table(["Code", "Meaning"], rows))
}

fn settings() -> String {
    let (defaults, fields) = (render::to_json(&Policy::default()), Outline::of(Described::of::<Policy>()).fields);
    let row = |field: &Field| {
        let default = defaults[&field.name].to_string().replace('"', "");
        [format!("`{}`", field.name), format!("`{default}`"), prose(&field.about)]
    };
    let introduction = "[`policy.set`](#policyset) changes these, for the ledger or for one Goal.";
    format!("{introduction}\n\n{}", table(["Setting", "Default", "Meaning"], fields.iter().map(row)))
}

fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n{}|\n{rows}", headings.join(" | "), "|---".repeat(N))
}

/// A doc comment, less its links to Rust items.
fn prose(about: &str) -> String {
    about.replace("[`", "`").replace("`]", "`").replace('|', "\\|")
}
