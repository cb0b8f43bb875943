//! A small map that is ordered by name, so that equal maps have equal bytes.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::marker::PhantomData;

use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Field, Invalid, SmallList};

const MAX_NAMES: usize = 1000;

/// Names to values, such as units to amounts. In JSON it is an object, where null means absent.
///
/// ```
/// # use turnledger_projections::values::Amounts;
/// let amounts = Amounts::from([("tokens", 8000), ("usd_micros", 120_000)]);
/// assert_eq!(amounts.get("tokens"), Some(&8000));
/// assert_eq!(amounts.of("turns"), 0);
/// ```
///
/// Up to `INLINE` names need no allocation.
#[derive(Clone, PartialEq, Eq)]
pub struct Map<K, V, const INLINE: usize = 0>(SmallList<(K, V), INLINE>);

impl<K, V, const INLINE: usize> Map<K, V, INLINE> {
    /// A map with nothing in it.
    pub const fn new() -> Self {
        Self(SmallList::new())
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

impl<K: Borrow<str>, V, const INLINE: usize> Map<K, V, INLINE> {
    /// The value for a name.
    pub fn get<N: Borrow<str> + ?Sized>(&self, name: &N) -> Option<&V>
    where
        K: PartialEq<N>,
    {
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
        K: Clone + PartialEq,
        V: Default,
    {
        let index = self.find(name).map_or_else(|| self.place(name.borrow()), Ok).unwrap_or_else(|index| {
            self.0.insert(index, (name.clone(), V::default()));
            index
        });
        &mut self.0[index].1
    }

    fn find<N: Borrow<str> + ?Sized>(&self, name: &N) -> Option<usize>
    where
        K: PartialEq<N>,
    {
        // Nearly every map is tiny, and two names of one type compare without a call.
        if self.len() <= 8 {
            self.0.iter().position(|(known, _)| known == name)
        } else {
            self.place(name.borrow()).ok()
        }
    }

    fn place(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.borrow().cmp(name))
    }
}

impl<K, V, const INLINE: usize> Default for Map<K, V, INLINE> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: fmt::Debug, V: fmt::Debug, const INLINE: usize> fmt::Debug for Map<K, V, INLINE> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Borrow<str>, V, const INLINE: usize> FromIterator<(K, V)> for Map<K, V, INLINE> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        for (name, value) in entries {
            map.insert(name, value);
        }
        map
    }
}

impl<K: Serialize, V: Serialize, const INLINE: usize> Serialize for Map<K, V, INLINE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, K: Deserialize<'de> + Borrow<str>, V: Deserialize<'de>, const INLINE: usize> Deserialize<'de>
    for Map<K, V, INLINE>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<K, V, const INLINE: usize>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de> + Borrow<str>, V: Deserialize<'de>, const INLINE: usize> Visitor<'de>
            for Entries<K, V, INLINE>
        {
            type Value = Map<K, V, INLINE>;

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
                    None => Ok(Map(entries.into_iter().collect())),
                }
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}

impl<K: Encode, V: Encode, const INLINE: usize> Encode for Map<K, V, INLINE> {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        self.0.encode(encoder)
    }
}

impl<C, K: Decode<C> + Ord, V: Decode<C>, const INLINE: usize> Decode<C> for Map<K, V, INLINE> {
    fn decode<D: Decoder<Context = C>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let entries = SmallList::<(K, V), INLINE>::decode(decoder)?;
        let ordered = entries.is_sorted_by(|(a, _), (b, _)| a < b);
        if ordered { Ok(Self(entries)) } else { Err(DecodeError::Other("a map's names are out of order")) }
    }
}

impl<'de, C, K: Decode<C> + Ord, V: Decode<C>, const INLINE: usize> bincode::BorrowDecode<'de, C>
    for Map<K, V, INLINE>
{
    fn borrow_decode<D: bincode::de::BorrowDecoder<'de, Context = C>>(decoder: &mut D) -> Result<Self, DecodeError> {
        Self::decode(decoder)
    }
}

impl<K, V: JsonSchema, const INLINE: usize> JsonSchema for Map<K, V, INLINE> {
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

impl<K: Field + Borrow<str>, V: Field, const INLINE: usize> Field for Map<K, V, INLINE> {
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
