//! Answers as Python values: dataclasses, datetimes, timedeltas and exceptions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString};
use pyo3::{IntoPyObjectExt, intern};
use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;
use turnledger::prelude::Span;
use turnledger_embed::Answer;
use turnledger_embed::model::{Field, Form, Model, Shape, python_name};

type Value<'py> = PyResult<Bound<'py, PyAny>>;

pub(crate) fn model(py: Python<'_>) -> &'static Model {
    static MODEL: PyOnceLock<Model> = PyOnceLock::new();
    MODEL.get_or_init(py, Model::of_catalog)
}

pub(crate) fn answer<'py>(py: Python<'py>, answer: &Answer) -> Value<'py> {
    match answer {
        Answer::Nothing => py.None().into_bound_py_any(py),
        Answer::Value { name, op, json } => Decoder::new(py, *op)?.named(model(py).type_of(name), json),
        Answer::List(items) => {
            items.iter().map(|item| self::answer(py, item)).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Answer::Failure(failure) => {
            let decoder = Decoder::new(py, None)?;
            let fault = decoder.named("Fault", &serde_json::to_string(failure).map_err(unreadable)?)?;
            decoder.makers.exception.bind(py).call1((fault,))
        }
    }
}

/// A receipt's events, from the JSON that it kept of them.
#[pyfunction]
pub(crate) fn events<'py>(py: Python<'py>, json: &str) -> Value<'py> {
    Decoder::new(py, None)?.value(&Shape::List(Box::new(Shape::Named("Event".into()))), json)
}

/// Marks a field that is kept as JSON until it is asked for. Most of a receipt is its events, and few callers look.
static UNREAD: Shape = Shape::Any;

/// What is looked up in Python once.
struct Makers {
    classes: HashMap<&'static str, Class>,
    allocate: Py<PyAny>,
    time: Py<PyAny>,
    json: Py<PyAny>,
    exception: Py<PyAny>,
}

struct Class {
    class: Py<PyAny>,
    /// Each field's name in JSON, its shape and its attribute.
    fields: Vec<(&'static str, &'static Shape, Py<PyString>)>,
}

impl Makers {
    fn find(py: Python<'_>) -> PyResult<Self> {
        let module = py.import("turnledger.model")?;
        let mut classes = HashMap::new();
        for (name, named) in &model(py).types {
            if let Form::Fields(fields) = &named.form {
                let fields = fields.iter().map(|Field { name: field, shape, .. }| match (&**name, &**field) {
                    ("Receipt", "events") => (&**field, &UNREAD, PyString::intern(py, "_events").unbind()),
                    _ => (&**field, shape, PyString::intern(py, &python_name(field)).unbind()),
                });
                classes
                    .insert(name.as_str(), Class { class: module.getattr(name)?.unbind(), fields: fields.collect() });
            }
        }
        Ok(Self {
            classes,
            allocate: py.get_type::<PyAny>().getattr("__new__")?.unbind(),
            time: py.import("datetime")?.getattr("datetime")?.getattr("fromisoformat")?.unbind(),
            json: py.import("json")?.getattr("loads")?.unbind(),
            exception: py.import("turnledger.errors")?.getattr(intern!(py, "_exception_of"))?.unbind(),
        })
    }
}

struct Decoder<'py> {
    py: Python<'py>,
    makers: &'static Makers,
    /// The command whose result the answer holds.
    op: Option<&'static str>,
}

impl<'py> Decoder<'py> {
    fn new(py: Python<'py>, op: Option<&'static str>) -> PyResult<Self> {
        static MAKERS: PyOnceLock<Makers> = PyOnceLock::new();
        Ok(Self { py, makers: MAKERS.get_or_try_init(py, || Makers::find(py))?, op })
    }

    fn named(&self, name: &str, json: &str) -> Value<'py> {
        if let Some(class) = self.makers.classes.get(name) {
            return self.object(class, &read(json)?);
        }
        match model(self.py).types.get(name).map(|named| &named.form) {
            Some(Form::Alias(shape)) => self.value(shape, json),
            Some(Form::Tagged { tag, variants }) => {
                let entries: Entries<'_> = read(json)?;
                let variant = entries.get(tag).and_then(|word| variants.get(word.trim_matches('"')));
                let class = variant.and_then(|name| self.makers.classes.get(name.as_str()));
                self.object(class.ok_or_else(|| unreadable(name))?, &entries)
            }
            _ => Err(unreadable(name)),
        }
    }

    /// A field that is absent or null is left to the class's default, `None`.
    fn object(&self, Class { class, fields }: &Class, entries: &Entries<'_>) -> Value<'py> {
        let object = self.makers.allocate.bind(self.py).call1((class,))?;
        for (field, shape, attribute) in fields {
            if let Some(json) = entries.get(field).filter(|json| *json != "null") {
                let is_unread = std::ptr::eq(*shape, &UNREAD);
                let value = if is_unread { json.into_bound_py_any(self.py) } else { self.value(shape, json) };
                object.setattr(attribute, value?)?;
            }
        }
        Ok(object)
    }

    fn value(&self, shape: &Shape, json: &str) -> Value<'py> {
        let py = self.py;
        let text = || read::<Text<'_>>(json).map(|text| text.0);
        match shape {
            Shape::Boolean => (json == "true").into_bound_py_any(py),
            Shape::Integer | Shape::Total => match json.parse::<i64>() {
                Ok(small) => small.into_bound_py_any(py),
                Err(_) => read::<u128>(json)?.into_bound_py_any(py),
            },
            Shape::Number => read::<f64>(json)?.into_bound_py_any(py),
            Shape::Time => self.makers.time.bind(py).call1((text()?,)),
            Shape::Span => Duration::from(read::<Span>(json)?).into_bound_py_any(py),
            Shape::Named(name) => self.named(name, json),
            Shape::Result => self.named(model(py).type_of(self.op.unwrap_or_default()), json),
            Shape::List(item) => {
                let items = read::<Vec<&RawValue>>(json)?.into_iter().map(|json| self.value(item, json.get()));
                Ok(PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)?.into_any())
            }
            Shape::Map(value) => {
                let map = PyDict::new(py);
                for (Text(name), json) in read::<Entries<'_>>(json)?.0 {
                    map.set_item(name, self.value(value, json.get())?)?;
                }
                Ok(map.into_any())
            }
            _ if json.starts_with('"') => text()?.into_bound_py_any(py),
            Shape::Text | Shape::Word(_) | Shape::Object(_) | Shape::Either(_) | Shape::Any => {
                self.makers.json.bind(py).call1((json,))
            }
        }
    }
}

fn read<'a, T: Deserialize<'a>>(json: &'a str) -> PyResult<T> {
    serde_json::from_str(json).map_err(unreadable)
}

fn unreadable(problem: impl fmt::Display) -> PyErr {
    PyValueError::new_err(format!("Turnledger cannot read its own answer: {problem}"))
}

/// A string, which is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's entries in order, with their values not yet read.
struct Entries<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'a> Entries<'a> {
    fn get(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(Text(known), _)| known == name).map(|(_, json)| json.get())
    }
}

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::with_capacity(12)))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Self, A::Error> {
        while let Some(entry) = access.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
