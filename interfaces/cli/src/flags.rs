//! Fields as flags, and back.
//!
//! A field's shape alone says how its flag is read, so text stays text whatever it looks like.

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use serde_json::{Map, Value};
use turnledger::catalog::shape::{Field, Shape, summary};
use turnledger::prelude::{Command, Invalid};

use crate::amounts;
use crate::calendar::Calendar;
use crate::options::Options;
use crate::output::{CommandLine, to_json};

/// The flag for a field, where `parent` is empty or the flag of the object around it.
fn flag_name(parent: &str, field: &Field) -> String {
    let name = field.name.replace('_', "-");
    if parent.is_empty() { name } else { format!("{parent}.{name}") }
}

/// The flags of some fields, and of the fields inside them.
pub(crate) fn define(parent: &str, fields: &[Field]) -> Vec<Arg> {
    let mut flags = Vec::new();
    for field in fields {
        let name = flag_name(parent, field);
        let flag = Arg::new(&name).long(&name).help(help(field));
        let flag = if name.contains('-') { flag.alias(name.replace('-', "_")) } else { flag };
        let is_required = field.is_required && parent.is_empty() && !matches!(typed_as(&field.shape), Shape::Object(_));
        flags.push(taking(flag, &field.shape, &field.name).required(is_required));
        match typed_as(&field.shape) {
            Shape::Object(inner) => flags.extend(define(&name, inner)),
            Shape::List(_) if !field.is_required => {
                let empty = Arg::new(format!("no-{name}")).long(format!("no-{name}")).action(ArgAction::SetTrue);
                flags.push(empty.conflicts_with(&name).hide(true));
            }
            _ => {}
        }
    }
    flags
}

fn help(field: &Field) -> String {
    let usage = match typed_as(&field.shape) {
        Shape::List(_) | Shape::Map(..) => " [repeatable]",
        Shape::Object(_) => " [or give its fields one by one]",
        _ => "",
    };
    format!("{}{usage}", summary(&field.description).trim_end_matches('.'))
}

/// How a value is typed. Where it may be a word or something else, that other shape decides.
pub(crate) fn typed_as(shape: &Shape) -> &Shape {
    static JSON: Shape = Shape::Object(Vec::new());
    match shape.besides_words() {
        Some(Shape::Any | Shape::Result | Shape::Named(_)) => &JSON,
        Some(Shape::Map(values)) if **values == Shape::Any => &JSON,
        Some(plain) => plain,
        None => shape,
    }
}

fn is_number(shape: &Shape) -> bool {
    matches!(typed_as(shape), Shape::Integer | Shape::Total | Shape::Number)
}

/// Has a flag take values of a shape, and turn each into JSON.
fn taking(flag: Arg, shape: &Shape, name: &str) -> Arg {
    let as_text =
        |flag: Arg, form: &str| flag.value_name(form.to_uppercase()).allow_hyphen_values(true).value_parser(text);
    match typed_as(shape) {
        Shape::Text => as_text(flag, name),
        Shape::Time => as_text(flag, "time"),
        Shape::Span => as_text(flag, "duration"),
        Shape::Word(_) | Shape::Either(_) => {
            let word = |(word, meaning): (&str, &str)| PossibleValue::new(word.to_owned()).help(summary(meaning));
            let words = PossibleValuesParser::new(shape.words().into_iter().map(word));
            flag.value_name("WORD").value_parser(words.map(Value::String))
        }
        Shape::Integer | Shape::Total | Shape::Number => {
            flag.value_name("NUMBER").allow_negative_numbers(true).value_parser(number)
        }
        Shape::Boolean => {
            let parser = PossibleValuesParser::new(["true", "false"]).map(|word| Value::Bool(word == "true"));
            let flag = flag.value_name("true|false").hide_possible_values(true).value_parser(parser);
            flag.num_args(0..=1).default_missing_value("true")
        }
        Shape::List(item) => taking(flag, item, name).action(ArgAction::Append),
        Shape::Map(value) => {
            let word = shape.words().first().map(|(word, _)| word.to_string());
            let form = if is_number(value) { "UNIT=AMOUNT" } else { "NAME=VALUE" };
            let form = word.as_ref().map_or(form.into(), |word| format!("{form}|{word}"));
            let value = value.clone();
            let parser = ValueParser::new(move |typed: &str| entry(typed, &value, word.as_deref()));
            flag.value_name(form).action(ArgAction::Append).value_parser(parser)
        }
        Shape::Object(_) | Shape::Any | Shape::Result | Shape::Named(_) => flag.value_name("JSON").value_parser(object),
    }
}

/// Text may start with a hyphen, but a flag that stands where a value was forgotten is not taken for one.
fn text(typed: &str) -> Result<Value> {
    let is_flag = typed.starts_with("--") && !typed.contains(char::is_whitespace);
    if is_flag && std::env::args_os().any(|word| word == typed) {
        bail!("the value is missing. If this is the value, join it to its flag with =");
    }
    Ok(typed.into())
}

fn number(typed: &str) -> Result<Value> {
    match typed.parse() {
        Ok(number) => Ok(Value::Number(number)),
        Err(_) => bail!("must be a plain number, such as 8000"),
    }
}

fn object(typed: &str) -> Result<Value> {
    match serde_json::from_str(typed) {
        Ok(object) => Ok(Value::Object(object)),
        Err(error) => bail!("must be a JSON object: {error}"),
    }
}

fn entry(typed: &str, shape: &Shape, word: Option<&str>) -> Result<Value> {
    match typed.split_once('=') {
        _ if word == Some(typed) => Ok(typed.into()),
        _ if typed.starts_with('{') => object(typed),
        Some(_) if is_number(shape) => Ok(Value::from_iter([amounts::entry(typed)?])),
        Some((name, value)) => Ok(Value::from_iter([(name, value)])),
        None => bail!("must be a name, = and a value"),
    }
}

/// The JSON that some fields' flags stand for. Dates, and times with no zone, are those of `calendar`.
pub(crate) fn read(
    parent: &str,
    fields: &[Field],
    matches: &ArgMatches,
    calendar: &Calendar,
) -> Result<Map<String, Value>> {
    let mut object = Map::new();
    for field in fields {
        let name = flag_name(parent, field);
        let mut given: Vec<Value> = matches.get_many(&name).into_iter().flatten().cloned().collect();
        let value = match typed_as(&field.shape) {
            Shape::List(_) if !given.is_empty() => Some(given.into()),
            Shape::List(_) => (!field.is_required && matches.get_flag(&format!("no-{name}"))).then(|| given.into()),
            Shape::Object(inner) => {
                given.extend(
                    Some(read(&name, inner, matches, calendar)?).filter(|it| !it.is_empty()).map(Value::Object),
                );
                merged(&name, given)?
            }
            Shape::Time => {
                let time = given.first().and_then(Value::as_str).map(|typed| calendar.time(typed)).transpose();
                time.map_err(|problem| Invalid::at(&name, problem))?.map(|time| time.to_string().into())
            }
            _ => merged(&name, given)?,
        };
        object.extend(value.map(|value| (field.name.clone(), value)));
    }
    Ok(object)
}

/// One value from the parts that were given for a flag.
fn merged(flag: &str, mut parts: Vec<Value>) -> Result<Option<Value>> {
    if parts.len() < 2 {
        return Ok(parts.pop());
    }
    let mut whole = Map::new();
    for part in parts {
        let Value::Object(part) = part else { bail!("--{flag} {part} cannot go with other values of --{flag}") };
        for (name, value) in part {
            if whole.insert(name.clone(), value).is_some() {
                bail!("--{flag} gives {name} twice");
            }
        }
    }
    Ok(Some(whole.into()))
}

/// The line that sends a command.
pub(crate) fn command_line(options: &Options, command: &Command) -> CommandLine {
    let line = options.command_line(command.op().split('.'));
    let Some(definition) = Command::ALL.iter().find(|definition| definition.name == command.op()) else { return line };
    write(line, "", definition.input.outline().shape.fields(), &to_json(command))
}

/// Adds to a line the flags that stand for an object.
fn write(mut line: CommandLine, parent: &str, fields: &[Field], object: &Value) -> CommandLine {
    let typed = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    for field in fields {
        let name = flag_name(parent, field);
        line = match (typed_as(&field.shape), &object[&field.name]) {
            (_, Value::Null) => line,
            (_, Value::Bool(true)) => line.word(&format!("--{name}")),
            (_, Value::Array(items)) if items.is_empty() => line.word(&format!("--no-{name}")),
            (_, Value::Array(items)) => items.iter().fold(line, |line, item| line.flag(&name, &typed(item))),
            (Shape::Map(..), Value::Object(entries)) if !entries.is_empty() => {
                entries.iter().fold(line, |line, (key, value)| line.flag(&name, &format!("{key}={}", typed(value))))
            }
            (Shape::Object(inner), value) => write(line, &name, inner, value),
            (_, value) => line.flag(&name, &typed(value)),
        };
    }
    line
}
