//! What a JSON Schema says, reduced to what flags and the reference need.

use serde_json::Value;
use turnledger::catalog::Described;

/// A type's description and fields.
pub(crate) struct Outline {
    pub(crate) about: String,
    pub(crate) fields: Vec<Field>,
}

pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) required: bool,
    pub(crate) shape: Shape,
}

/// The kind of value that a field holds.
#[derive(Clone)]
pub(crate) enum Shape {
    /// A string, with a name for its form: `text`, `time` or `duration`.
    Text(&'static str),
    /// One of some words, each with its meaning.
    Word(Vec<(String, String)>),
    Number,
    Switch,
    List(Box<Shape>),
    /// Names to values, or else one word in place of them all.
    Map(Box<Shape>, Option<String>),
    Object(std::sync::Arc<[Field]>),
}

impl Outline {
    pub(crate) fn of(described: Described) -> Self {
        let schema = described.inline().to_value();
        Self { about: about(&schema), fields: fields(&schema) }
    }
}

impl Shape {
    pub(crate) fn of(schema: &Value) -> Self {
        let options = alternatives(schema);
        let words: Vec<_> = options.iter().flat_map(|option| words(option)).collect();
        let Some(schema) = options.into_iter().find(|option| self::words(option).is_empty()) else {
            return Self::Word(words);
        };
        match (kind(schema), schema["format"].as_str()) {
            ("string", Some("date-time")) => Self::Text("time"),
            ("string", Some("span")) => Self::Text("duration"),
            ("string", _) => Self::Text("text"),
            ("integer" | "number", _) => Self::Number,
            ("boolean", _) => Self::Switch,
            ("array", _) => Self::List(Box::new(Self::of(&schema["items"]))),
            _ if schema["additionalProperties"].is_object() => {
                let word = words.into_iter().next().map(|(word, _)| word);
                Self::Map(Box::new(Self::of(&schema["additionalProperties"])), word)
            }
            _ => Self::Object(fields(schema).into()),
        }
    }
}

/// The plain schemas among which a schema offers a choice, null aside.
fn alternatives(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(options) => options.iter().flat_map(alternatives).collect(),
        None if kind(schema) == "null" || schema.get("const") == Some(&Value::Null) => Vec::new(),
        None => vec![schema],
    }
}

fn kind(schema: &Value) -> &str {
    schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or_default()
}

fn words(schema: &Value) -> Vec<(String, String)> {
    let listed = schema["enum"].as_array().into_iter().flatten().map(|word| (word, String::new()));
    let words = listed.chain([(&schema["const"], about(schema))]);
    words.filter_map(|(word, about)| Some((word.as_str()?.to_owned(), about))).collect()
}

fn fields(schema: &Value) -> Vec<Field> {
    let is_required = |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
    let field = |(name, schema): (&String, &Value)| Field {
        name: name.clone(),
        about: about(schema),
        required: is_required(name),
        shape: Shape::of(schema),
    };
    schema["properties"].as_object().into_iter().flatten().map(field).collect()
}

/// The first paragraph of a schema's description.
fn about(schema: &Value) -> String {
    let description = schema["description"].as_str().unwrap_or_default();
    description.split("\n\n").next().unwrap_or_default().replace('\n', " ")
}
