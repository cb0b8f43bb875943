//! The one reader of JSON Schema. Flags, the reference, MCP's tools and the types of Python and Node are made from
//! what it finds.

use serde::Serialize;
use serde_json::{Map, Value};

/// What a value holds, null aside.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// Any JSON.
    Any,
    /// True or false.
    Boolean,
    /// A whole number.
    Integer,
    /// A sum of amounts, which may pass 2^53.
    Total,
    /// Any number.
    Number,
    /// A string.
    Text,
    /// A moment, in RFC 3339.
    Time,
    /// A duration, such as `1h30m`.
    Span,
    /// The result of whichever command the value is about.
    Result,
    /// Exactly this string.
    Word(String),
    /// A list.
    List(Box<Shape>),
    /// An object whose names are the caller's own.
    Map(Box<Shape>),
    /// An object with these fields.
    Object(Vec<Field>),
    /// A type that is defined elsewhere in the schema.
    Named(String),
    /// Any of these.
    Either(Vec<Outline>),
}

/// A shape, with what the schema says of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outline {
    /// What it holds.
    pub shape: Shape,
    /// Its doc comment.
    #[serde(skip)]
    pub description: String,
}

/// A field of an object.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Field {
    /// Its name in JSON.
    pub name: String,
    /// What it holds.
    pub shape: Shape,
    /// Its doc comment.
    #[serde(skip)]
    pub description: String,
    /// Whether it is always there.
    #[serde(skip)]
    pub is_required: bool,
    /// Whether it may be null.
    #[serde(skip)]
    pub is_nullable: bool,
}

impl Outline {
    /// Reads a schema.
    pub fn of(schema: &Value) -> Self {
        Self { shape: Shape::of(schema), description: description(schema) }
    }
}

impl Shape {
    /// Reads a schema.
    pub fn of(schema: &Value) -> Self {
        if let Some(reference) = schema["$ref"].as_str() {
            return Self::Named(reference.trim_start_matches("#/$defs/").into());
        }
        if let Some(word) = schema["const"].as_str() {
            return Self::Word(word.into());
        }
        let mut choices: Vec<Outline> = choices(schema).map(Outline::of).collect();
        for word in items(&schema["enum"]).filter_map(Value::as_str) {
            choices.push(Outline { shape: Self::Word(word.into()), description: String::new() });
        }
        match &choices[..] {
            [] => Self::of_type(schema),
            // A lone word stays a choice, so that its meaning is kept.
            [only] if !matches!(only.shape, Self::Word(_)) => choices.remove(0).shape,
            _ => Self::Either(choices),
        }
    }

    fn of_type(schema: &Value) -> Self {
        let values = &schema["additionalProperties"];
        match (type_of(schema).unwrap_or_default(), schema["format"].as_str().unwrap_or_default()) {
            (_, "result") => Self::Result,
            (_, "date-time") => Self::Time,
            (_, "span") => Self::Span,
            (_, "uint128") => Self::Total,
            ("string", _) => Self::Text,
            ("integer", _) => Self::Integer,
            ("number", _) => Self::Number,
            ("boolean", _) => Self::Boolean,
            ("array", _) => Self::List(Box::new(Self::of(&schema["items"]))),
            ("object", _) if values.is_object() || *values == true => Self::Map(Box::new(Self::of(values))),
            ("object", _) => Self::Object(fields(schema)),
            _ => Self::Any,
        }
    }

    /// Its fields, if it is an object.
    pub fn fields(&self) -> &[Field] {
        if let Self::Object(fields) = self { fields } else { &[] }
    }

    /// The words that it may be, each with its meaning.
    pub fn words(&self) -> Vec<(&str, &str)> {
        let mut words = Vec::new();
        match self {
            Self::Word(word) => words.push((word.as_str(), "")),
            Self::Either(choices) => {
                for choice in choices {
                    match &choice.shape {
                        Self::Word(word) => words.push((word, &choice.description)),
                        other => words.extend(other.words()),
                    }
                }
            }
            _ => {}
        }
        words
    }

    /// What it is when it is none of its [words](Self::words). Of several choices that is the first.
    pub fn besides_words(&self) -> Option<&Self> {
        match self {
            Self::Word(_) => None,
            Self::Either(choices) => choices.iter().find_map(|choice| choice.shape.besides_words()),
            plain => Some(plain),
        }
    }
}

/// A schema's JSON type, apart from null. A choice of several has none.
pub fn type_of(schema: &Value) -> Option<&str> {
    schema["type"].as_str().or_else(|| items(&schema["type"]).filter_map(Value::as_str).find(|name| *name != "null"))
}

/// Whether an object's schema requires this field.
pub fn requires(schema: &Map<String, Value>, field: &str) -> bool {
    schema.get("required").is_some_and(|names| items(names).any(|name| name == field))
}

/// The schemas among which a schema offers a choice, null aside.
pub fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"])).filter(|choice| !is_null(choice))
}

/// The first paragraph of a description, on one line.
pub fn summary(description: &str) -> String {
    description.split("\n\n").next().unwrap_or_default().replace('\n', " ")
}

fn fields(object: &Value) -> Vec<Field> {
    let field = |(name, schema): (&String, &Value)| Field {
        name: name.clone(),
        shape: Shape::of(schema),
        description: description(schema),
        is_required: object.as_object().is_some_and(|object| requires(object, name)),
        is_nullable: items(&schema["type"]).any(|name| name == "null") || items(&schema["anyOf"]).any(is_null),
    };
    object["properties"].as_object().into_iter().flatten().map(field).collect()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().into()
}

fn is_null(schema: &Value) -> bool {
    schema["type"] == "null" || schema.get("const") == Some(&Value::Null)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
