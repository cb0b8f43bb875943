//! Reading a JSON object whose tag, such as `op`, may stand anywhere among its fields.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::values::Invalid;

/// An object's fields, with their values not yet parsed.
pub(crate) struct Fields<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Fields<'a> {
    pub(crate) fn parse(json: &'a str) -> Result<Self, Invalid> {
        serde_json::from_str(json).map_err(|error| match error.classify() {
            serde_json::error::Category::Data => Invalid::new("must be a JSON object"),
            _ => Invalid::new(format_args!("not JSON: {} at column {}", without_position(&error), error.column())),
        })
    }

    /// Takes one field out, unparsed. Null is absent.
    pub(crate) fn take_raw(&mut self, name: &str) -> Result<Option<&'a str>, Invalid> {
        let Some(index) = self.0.iter().position(|(known, _)| known == name) else { return Ok(None) };
        let (_, value) = self.0.remove(index);
        if self.0.iter().any(|(known, _)| known == name) {
            return Err(Invalid::at(name, "is given twice"));
        }
        Ok(Some(value.get()).filter(|value| *value != "null"))
    }

    pub(crate) fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Result<Option<T>, Invalid> {
        let parse = |json| serde_json::from_str(json).map_err(|error| Invalid::at(name, without_position(&error)));
        self.take_raw(name)?.map(parse).transpose()
    }

    pub(crate) fn require<T: Deserialize<'a>>(&mut self, name: &str) -> Result<T, Invalid> {
        self.take(name)?.ok_or_else(|| Invalid::at(name, "is required"))
    }

    /// Reads the fields that are left as one struct.
    pub(crate) fn finish<T: DeserializeOwned>(self) -> Result<T, Invalid> {
        let fields = || MapDeserializer::<_, serde_json::Error>::new(self.0.iter().map(|(name, it)| (&**name, *it)));
        // Keeping track of the path is slow, so only what has failed is read that way.
        T::deserialize(fields()).or_else(|_| serde_path_to_error::deserialize(fields())).map_err(|error| {
            let invalid = Invalid::new(without_position(error.inner()));
            if error.path().iter().len() == 0 { invalid } else { invalid.inside(&error.path().to_string()) }
        })
    }

    /// Checks that no field is left.
    pub(crate) fn end(self) -> Result<(), Invalid> {
        self.0.first().map_or(Ok(()), |(name, _)| Err(Invalid::at(name, "is not a known field")))
    }
}

/// A position within one field's value would only mislead.
fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").filter(|_| error.line() > 0).map_or(&*message, |(problem, _)| problem).to_owned()
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = Fields<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Fields<'de>, A::Error> {
                let mut fields = Vec::with_capacity(12);
                while let Some((Name(name), value)) = access.next_entry()? {
                    fields.push((name, value));
                }
                Ok(Fields(fields))
            }
        }

        deserializer.deserialize_map(Entries)
    }
}

/// Reads a JSON string with `FromStr`.
pub(crate) struct Parsed<T>(PhantomData<T>);

impl<T> Default for Parsed<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T: FromStr<Err: Display>> Visitor<'_> for Parsed<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }
}
