//! Every type that crosses into another language, boiled down from the catalog's JSON Schema.
//!
//! It has two uses, which therefore cannot drift apart: answers are turned into native values by it, and the type
//! declarations are written from it.

mod python;
mod schema;
mod typescript;

use std::collections::BTreeMap;

pub use python::{PythonClass, python_aliases, python_classes, python_name, python_stub};
use serde::Serialize;
pub use turnledger::catalog::shape::Shape;
pub use typescript::typescript_declarations;

/// The types, commands and views.
#[derive(Debug, Serialize)]
pub struct Model {
    /// Each type, by name.
    pub types: BTreeMap<String, Type>,
    /// Each command, by its `op`.
    pub commands: BTreeMap<&'static str, Operation>,
    /// Each view, by its name.
    pub views: BTreeMap<&'static str, Operation>,
}

/// A command or a view.
#[derive(Debug, Serialize)]
pub struct Operation {
    /// The type of its fields.
    pub input: String,
    /// The type of its result.
    pub output: String,
}

/// A type with a name.
#[derive(Debug, Serialize)]
pub struct Type {
    #[serde(skip)]
    doc: String,
    /// Whether it is only ever sent, and so may also take times and durations as text.
    #[serde(skip)]
    is_input: bool,
    /// What it is.
    #[serde(flatten)]
    pub form: Form,
}

/// What a named type is.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// An object with these fields.
    Fields(Vec<Field>),
    /// One of several types, told apart by a field.
    Tagged {
        /// That field.
        tag: &'static str,
        /// Its values, and their types.
        variants: BTreeMap<String, String>,
    },
    /// Another name for a shape.
    Alias(Shape),
}

/// A field of an object.
#[derive(Debug, Clone, Serialize)]
pub struct Field {
    /// Its name in JSON.
    pub name: String,
    /// What it holds.
    pub shape: Shape,
    #[serde(skip)]
    doc: String,
    #[serde(skip)]
    is_optional: bool,
    /// Whether it is a lone amount that may be given in dollars.
    #[serde(skip)]
    takes_dollars: bool,
}

impl Model {
    /// The type that an [`Answer`](crate::Answer) names: for a command or a view, that of its result.
    pub fn type_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.commands.get(name).or_else(|| self.views.get(name)).map_or(name, |operation| &operation.output)
    }

    /// The fields of a type, less some.
    fn fields_of(&self, name: &str, left_out: &[&str]) -> Vec<Field> {
        let Some(Type { form: Form::Fields(fields), .. }) = self.types.get(name) else { return Vec::new() };
        fields.iter().filter(|field| !left_out.contains(&field.name.as_str())).cloned().collect()
    }

    /// What the Turn helper and its `report` take: a type's name, its documentation, and fields that are all optional.
    fn helper_options(&self) -> [(&'static str, &'static str, Vec<Field>); 2] {
        let admit = [self.fields_of("TurnAdmit", &["goal"]), command_fields()].concat();
        let report = self.fields_of("TurnWriteback", &["goal", "turn"]);
        let optional = |fields: Vec<Field>| fields.into_iter().map(|it| Field { is_optional: true, ..it }).collect();
        [
            ("TurnOptions", "The fields of `turn.admit`, for the Turn helper.", optional(admit)),
            ("ReportOptions", "The fields of `turn.writeback`, for a Turn's `report`.", optional(report)),
        ]
    }
}

/// The fields that every command takes.
fn command_fields() -> Vec<Field> {
    vec![
        Field::optional("by", Shape::Text, "Who sends it, such as `agent:coder`, in place of the handle's actor."),
        Field::optional(
            "key",
            Shape::Text,
            "Makes it safe to send again: the same key and body get the first receipt.",
        ),
        Field::optional("at", Shape::Time, "Its time, on a ledger with a manual clock."),
    ]
}

/// The fields that every view takes.
fn view_fields() -> Vec<Field> {
    vec![
        Field::optional("as_of", Shape::Integer, "Answer as things stood after this record, and at its time."),
        Field::optional("now", Shape::Time, "Answer as things will stand at this later time if nobody acts."),
    ]
}

impl Field {
    fn optional(name: &str, shape: Shape, doc: &str) -> Self {
        Self { name: name.into(), shape, doc: doc.into(), is_optional: true, takes_dollars: false }
    }
}

/// `turn.admitted` as `TurnAdmitted`.
fn pascal_case(name: &str) -> String {
    let capital = |word: &str| word.get(..1).unwrap_or_default().to_uppercase() + word.get(1..).unwrap_or_default();
    name.split(['.', '_']).map(capital).collect()
}

const GENERATED: &str =
    "Generated from the ledger's definitions. To refresh: UPDATE_TYPES=1 cargo test -p turnledger-embed";
