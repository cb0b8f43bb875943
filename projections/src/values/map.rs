//! A small map that is ordered by name, so that equal maps have equal bytes.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::marker::PhantomData;

use bincode::de::Decoder;
use bincode::error::DecodeError;
use bincode::{Decode, Encode};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Field, Invalid};

const MAX_NAMES: usize = 1000;

/// Names to values, such as units to amounts. In JSON it is an object, where null means absent.
///
/// ```
/// # use turnledger_projections::values::Amounts;
/// let amounts = Amounts::from([("tokens", 8000), ("usd_micros", 120_000)]);
/// assert_eq!(amounts.get("tokens"), Some(&8000));
/// assert_eq!(amounts.of("turns"), 0);
/// ```
#[derive(Clone, PartialEq, Eq, Encode)]
pub struct Map<K, V>(Vec<(K, V)>);

impl<K, V> Map<K, V> {
    /// A map with nothing in it.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// How many names it has.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has no names.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The names and values, in the order of the names.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> + Clone {
        self.0.iter().map(|(name, value)| (name, value))
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        self.0.retain(|(name, value)| keep(name, value));
    }
}

impl<K: Borrow<str>, V> Map<K, V> {
    /// The value for a name.
    pub fn get(&self, name: &str) -> Option<&V> {
        self.find(name).map(|index| &self.0[index].1)
    }

    /// Sets the value for a name.
    pub fn insert(&mut self, name: K, value: V) {
        match self.place(name.borrow()) {
            Ok(index) => self.0[index].1 = value,
            Err(index) => self.0.insert(index, (name, value)),
        }
    }

    pub(crate) fn entry(&mut self, name: &K) -> &mut V
    where
        K: Clone,
        V: Default,
    {
        let index = self.find(name.borrow()).map_or_else(|| self.place(name.borrow()), Ok).unwrap_or_else(|index| {
            self.0.insert(index, (name.clone(), V::default()));
            index
        });
        &mut self.0[index].1
    }

    fn find(&self, name: &str) -> Option<usize> {
        // Nearly every map is tiny, and most names that differ do so in length.
        if self.len() <= 8 {
            self.0.iter().position(|(known, _)| known.borrow() == name)
        } else {
            self.place(name).ok()
        }
    }

    fn place(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.borrow().cmp(name))
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Map<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Borrow<str>, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut map = Self(Vec::with_capacity(entries.size_hint().0));
        entries.for_each(|(name, value)| map.insert(name, value));
        map
    }
}

impl<K: Serialize, V: Serialize> Serialize for Map<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, K: Deserialize<'de> + Borrow<str>, V: Deserialize<'de>> Deserialize<'de> for Map<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<K, V>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de> + Borrow<str>, V: Deserialize<'de>> Visitor<'de> for Entries<K, V> {
            type Value = Map<K, V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
                let mut entries: Vec<(K, V)> = Vec::new();
                while let Some((name, value)) = access.next_entry::<K, Option<V>>()? {
                    entries.extend(value.map(|value| (name, value)));
                }
                entries.sort_by(|(a, _), (b, _)| a.borrow().cmp(b.borrow()));
                match entries.windows(2).find(|pair| pair[0].0.borrow() == pair[1].0.borrow()) {
                    Some(pair) => Err(A::Error::custom(format_args!("has {} twice", pair[0].0.borrow()))),
                    None => Ok(Map(entries)),
                }
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

impl<C, K: Decode<C> + Ord, V: Decode<C>> Decode<C> for Map<K, V> {
    fn decode<D: Decoder<Context = C>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let entries = Vec::<(K, V)>::decode(decoder)?;
        let ordered = entries.is_sorted_by(|(a, _), (b, _)| a < b);
        if ordered { Ok(Self(entries)) } else { Err(DecodeError::Other("a map's names are out of order")) }
    }
}

impl<'de, C, K: Decode<C> + Ord, V: Decode<C>> bincode::BorrowDecode<'de, C> for Map<K, V> {
    fn borrow_decode<D: bincode::de::BorrowDecoder<'de, Context = C>>(decoder: &mut D) -> Result<Self, DecodeError> {
        Self::decode(decoder)
    }
}

impl<K, V: JsonSchema> JsonSchema for Map<K, V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Map_of_{}", V::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<V>() })
    }
}

impl<K: Field + Borrow<str>, V: Field> Field for Map<K, V> {
    fn check(&self) -> Result<usize, Invalid> {
        if self.len() > MAX_NAMES {
            return Err(Invalid::new(format_args!("has {} names, and the limit is {MAX_NAMES}", self.len())));
        }
        let entry = |name: &K, value: &V| Ok(name.check()? + value.check().map_err(|it| it.inside(name.borrow()))?);
        self.iter().map(|(name, value)| entry(name, value)).sum()
    }

    fn scrub(&mut self) -> bool {
        self.0.iter_mut().fold(false, |changed, (_, value)| value.scrub() | changed)
    }
}
