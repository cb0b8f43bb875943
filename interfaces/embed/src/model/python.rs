//! The model in Python: the classes that the package builds when it is imported, and the stub that declares them.

use serde::Serialize;

use super::{Field, Form, GENERATED, Model, Shape, Type, command_fields, pascal_case, view_fields};

const KEYWORDS: [&str; 14] =
    ["and", "as", "async", "class", "for", "from", "global", "if", "import", "in", "is", "pass", "while", "with"];

const PRELUDE: &str = r#"from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, ClassVar, Generic, Literal, TypeAlias, TypedDict, TypeVar

from .errors import RefusedError

_T = TypeVar("_T", covariant=True)
"#;

/// A dataclass, an exception or a `TypedDict`.
#[derive(Debug, Serialize)]
pub struct PythonClass {
    name: String,
    doc: String,
    /// `Command`, `View`, `Generic`, `TypedDict`, `RefusedError` or nothing.
    base: &'static str,
    /// What its base is generic over.
    #[serde(skip)]
    parameter: String,
    /// The class attribute by which it is told from others, and its value.
    tag: Option<(&'static str, String)>,
    fields: Vec<PythonField>,
}

#[derive(Debug, Serialize)]
struct PythonField {
    name: String,
    annotation: String,
    is_optional: bool,
    #[serde(skip)]
    doc: String,
}

/// A field's name in Python, where a keyword takes a trailing underscore.
pub fn python_name(field: &str) -> String {
    if KEYWORDS.contains(&field) { format!("{field}_") } else { field.into() }
}

/// Every class, with each base before those that derive from it.
pub fn python_classes(model: &Model) -> Vec<PythonClass> {
    let generic = |name, doc, fields: &[Field]| PythonClass::new(name, doc, fields, true).deriving("Generic", "_T");
    let mut classes = vec![
        generic("Command", "Something to decide and record, generic over its result.", &command_fields()),
        generic("View", "Something to look at, generic over its answer.", &view_fields()),
    ];
    for (name, Type { doc, is_input, form }) in &model.types {
        if let Form::Fields(fields) = form {
            classes.push(placed(model, PythonClass::new(name, doc, fields, *is_input)));
        }
    }
    for (name, doc, fields) in model.helper_options() {
        classes.push(PythonClass::new(name, doc, &fields, true).deriving("TypedDict", ""));
    }
    classes.extend(refusals(model));
    classes
}

/// Gives a command, a view, an event or the receipt its base and its tag.
fn placed(model: &Model, class: PythonClass) -> PythonClass {
    for (base, tag, operations) in [("Command", "op", &model.commands), ("View", "view", &model.views)] {
        if let Some((word, operation)) = operations.iter().find(|(_, operation)| operation.input == class.name) {
            return PythonClass { tag: Some((tag, (*word).into())), ..class.deriving(base, &operation.output) };
        }
    }
    if let Some(Type { form: Form::Tagged { tag, variants }, .. }) = model.types.get("Event")
        && let Some((word, _)) = variants.iter().find(|(_, name)| **name == class.name)
    {
        return PythonClass { tag: Some((tag, word.clone())), ..class };
    }
    if class.name == "Receipt" || class.name == "Entry" { class.deriving("Generic", "_T") } else { class }
}

/// An exception for each code.
fn refusals(model: &Model) -> impl Iterator<Item = PythonClass> {
    let meanings = model.types.get("Code").into_iter().flat_map(|code| code.doc.lines());
    let codes = meanings.filter_map(|line| line.strip_prefix("- `")?.split_once("`: "));
    codes.filter(|(code, _)| *code != "invalid").map(|(code, doc)| PythonClass {
        tag: Some(("code", code.into())),
        ..PythonClass::new(&format!("{}Error", pascal_case(code)), doc, &[], false).deriving("RefusedError", "")
    })
}

/// Each type that is no class: its name, its expression and its documentation.
pub fn python_aliases(model: &Model) -> Vec<(&str, String, &str)> {
    let expression = |named: &Type| match &named.form {
        Form::Fields(_) => None,
        Form::Alias(shape) => Some(annotation(shape, named.is_input)),
        Form::Tagged { variants, .. } => Some(variants.values().cloned().collect::<Vec<_>>().join(" | ")),
    };
    model.types.iter().filter_map(|(name, named)| Some((&**name, expression(named)?, &*named.doc))).collect()
}

/// The text of `model.pyi`.
pub fn python_stub(model: &Model) -> String {
    let alias = |(name, expression, doc)| format!("\n{name}: TypeAlias = {expression}\n{}", docstring(doc, ""));
    let classes: String = python_classes(model).iter().map(PythonClass::declaration).collect();
    let aliases: String = python_aliases(model).into_iter().map(alias).collect();
    format!("# {GENERATED}\n\n{PRELUDE}{classes}{aliases}")
}

impl PythonClass {
    /// Required fields come first, so that they can be given in order.
    fn new(name: &str, doc: &str, fields: &[Field], is_input: bool) -> Self {
        let field = |Field { name, shape, doc, is_optional, takes_dollars }: &Field| PythonField {
            name: python_name(name),
            annotation: annotation(shape, is_input)
                + if is_input && *takes_dollars { " | Decimal" } else { "" }
                + if *is_optional { " | None" } else { "" },
            is_optional: *is_optional,
            doc: doc.clone(),
        };
        let mut fields: Vec<_> = fields.iter().map(field).collect();
        fields.sort_by_key(|field| field.is_optional);
        Self { name: name.into(), doc: doc.into(), base: "", parameter: String::new(), tag: None, fields }
    }

    fn deriving(self, base: &'static str, parameter: &str) -> Self {
        Self { base, parameter: parameter.into(), ..self }
    }

    fn declaration(&self) -> String {
        let Self { name, doc, base, parameter, tag, fields } = self;
        let (opening, is_dataclass) = match *base {
            "TypedDict" => (format!("class {name}(TypedDict, total=False)"), false),
            "RefusedError" => (format!("class {name}({base})"), false),
            "" => (format!("@dataclass\nclass {name}"), true),
            _ => (format!("@dataclass\nclass {name}({base}[{parameter}])"), true),
        };
        let mut text = format!("\n{opening}:\n{}", docstring(doc, "    "));
        if let (Some((tag, word)), true) = (tag, is_dataclass) {
            text += &format!("    {tag}: ClassVar[Literal[{word:?}]]\n");
        }
        let first_optional = fields.iter().position(|field| field.is_optional && is_dataclass);
        for (index, PythonField { name, annotation, is_optional, doc }) in fields.iter().enumerate() {
            let marker = if first_optional == Some(index) { "    _: KW_ONLY\n" } else { "" };
            let default = if *is_optional && is_dataclass { " = None" } else { "" };
            text += &format!("{marker}    {name}: {annotation}{default}\n{}", docstring(doc, "    "));
        }
        text
    }
}

fn annotation(shape: &Shape, is_input: bool) -> String {
    let (list, map, or_text) = if is_input { ("Sequence", "Mapping", " | str") } else { ("list", "dict", "") };
    match shape {
        Shape::Any => "Any".into(),
        Shape::Boolean => "bool".into(),
        Shape::Integer | Shape::Total => "int".into(),
        Shape::Number => "float".into(),
        Shape::Text => "str".into(),
        Shape::Time => format!("datetime{or_text}"),
        Shape::Span => format!("timedelta{or_text}"),
        Shape::Result => "_T".into(),
        Shape::Word(word) => format!("Literal[{word:?}]"),
        Shape::List(item) => format!("{list}[{}]", annotation(item, is_input)),
        Shape::Map(value) if is_input && **value == Shape::Integer => "Mapping[str, int | Decimal]".into(),
        Shape::Map(value) => format!("{map}[str, {}]", annotation(value, is_input)),
        Shape::Object(_) => annotation(&Shape::Map(Box::new(Shape::Any)), is_input),
        Shape::Named(name) => name.clone(),
        Shape::Either(choices) => {
            let choices: Vec<_> = choices.iter().map(|choice| annotation(&choice.shape, is_input)).collect();
            choices.join(" | ").replace("\"] | Literal[\"", "\", \"")
        }
    }
}

fn docstring(doc: &str, indent: &str) -> String {
    let text = doc.replace('\\', "\\\\").replace('"', "\\\"");
    let end = if text.contains('\n') { "\n" } else { "" };
    format!("{indent}\"\"\"{text}{end}\"\"\"\n")
}
