//! Python values as the JSON that the ledger reads.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDateTime, PyDelta, PyDict, PyFloat, PyInt, PyList, PyMapping, PySequence, PyString};
use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use turnledger_embed::Failure;

/// Deeper than any request, so only a value that contains itself gets here.
const DEEPEST: usize = 32;

pub(crate) fn to_json(value: &Bound<'_, PyAny>) -> Result<String, Failure> {
    serde_json::to_string(&Json { value: value.clone(), depth: 0 }).map_err(Failure::invalid)
}

fn is_decimal(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    value.is_instance(&value.py().import("decimal")?.getattr(intern!(value.py(), "Decimal"))?)
}

type Pair<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

struct Json<'py> {
    value: Bound<'py, PyAny>,
    depth: usize,
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = &self.value;
        let py = self.value.py();
        if self.depth > DEEPEST {
            Err(Error::custom("is nested too deeply"))
        } else if let Ok(text) = value.cast::<PyString>() {
            serializer.serialize_str(text.to_str().map_err(Error::custom)?)
        } else if value.is_none() {
            serializer.serialize_none()
        } else if let Ok(truth) = value.cast::<PyBool>() {
            serializer.serialize_bool(truth.is_true())
        } else if value.is_instance_of::<PyInt>() {
            serializer.serialize_i128(value.extract().map_err(|_| Error::custom("is too large"))?)
        } else if let Ok(number) = value.cast::<PyFloat>() {
            let finite = Some(number.value()).filter(|number| number.is_finite());
            serializer.serialize_f64(finite.ok_or_else(|| Error::custom("must be a finite number"))?)
        } else if let Ok(entries) = value.cast::<PyDict>() {
            self.entries(entries.iter().collect::<Vec<_>>(), false, serializer)
        } else if let Ok(items) = value.cast::<PyList>() {
            serializer.collect_seq(items.iter().map(|item| self.inner(item)))
        } else if value.is_instance_of::<PyDateTime>() {
            self.inner(value.call_method0(intern!(py, "isoformat")).map_err(Error::custom)?).serialize(serializer)
        } else if value.is_instance_of::<PyDelta>() {
            let seconds = value.call_method0(intern!(py, "total_seconds")).and_then(|seconds| seconds.extract::<f64>());
            serializer.collect_str(&format_args!("{:.0}ms", seconds.map_err(Error::custom)? * 1000.0))
        } else {
            self.other(serializer)
        }
    }
}

impl<'py> Json<'py> {
    fn inner(&self, value: Bound<'py, PyAny>) -> Self {
        Self { value, depth: self.depth + 1 }
    }

    fn other<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = &self.value;
        let py = self.value.py();
        if let Ok(tag) = value.get_type().getattr(intern!(py, "_tag")) {
            self.fields(tag, serializer)
        } else if let Ok(entries) = value.cast::<PyMapping>() {
            let pairs = entries.items().and_then(|pairs| pairs.extract::<Vec<Pair<'py>>>());
            self.entries(pairs.map_err(Error::custom)?, false, serializer)
        } else if let Ok(items) = value.cast::<PySequence>() {
            self.inner(items.to_list().map_err(Error::custom)?.into_any()).serialize(serializer)
        } else if is_decimal(value).map_err(Error::custom)? {
            // As a string it keeps every digit.
            serializer.serialize_str(value.str().map_err(Error::custom)?.to_str().map_err(Error::custom)?)
        } else if let Ok(integer) = value.call_method0(intern!(py, "__index__")) {
            self.inner(integer).serialize(serializer)
        } else {
            Err(Error::custom(format_args!("cannot be a {}", value.get_type().name().map_err(Error::custom)?)))
        }
    }

    /// A dataclass of the model, less its empty fields and the underscore that a keyword takes.
    fn fields<S: Serializer>(&self, tag: Bound<'py, PyAny>, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = self.value.getattr(intern!(self.value.py(), "__dict__")).map_err(Error::custom)?;
        let fields = fields.cast_into::<PyDict>().map_err(Error::custom)?;
        let given: Vec<_> = fields.iter().filter(|(_, value)| !value.is_none()).collect();
        self.entries(tag.extract().ok().into_iter().chain(given), true, serializer)
    }

    fn entries<S: Serializer>(
        &self,
        pairs: impl IntoIterator<Item = Pair<'py>>,
        are_fields: bool,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in pairs {
            let name = name.cast_into::<PyString>().map_err(|_| Error::custom("must have strings as its keys"))?;
            let name = name.to_str().map_err(Error::custom)?;
            let name = if are_fields { name.trim_end_matches('_') } else { name };
            let written = map.serialize_entry(name, &self.inner(value));
            written.map_err(|problem| Error::custom(format_args!("{name}: {problem}")))?;
        }
        map.end()
    }
}
