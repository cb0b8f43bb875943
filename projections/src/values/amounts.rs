//! Amounts by unit: what is reserved, reported and debited.

use std::borrow::{Borrow, Cow};
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, MapAccess, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use turnledger_macros::frozen;

use super::{Field, Invalid, Map, Unit, amount};

/// The largest amount, 2^53 − 1, which every JSON reader holds exactly.
pub const MAX_AMOUNT: u64 = (1 << 53) - 1;

/// Units to numbers. Most hold `turns` and one metered unit.
pub type ByUnit<V> = Map<Unit, V, 2>;

/// Units to amounts.
pub type Amounts = ByUnit<u64>;

/// Units to sums of amounts, wide enough never to wrap.
pub type Totals = ByUnit<u128>;

impl<V: Copy + Default> ByUnit<V> {
    /// The amount in a unit, or 0.
    pub fn of<N: Borrow<str> + ?Sized>(&self, unit: &N) -> V
    where
        Unit: PartialEq<N>,
    {
        self.get(unit).copied().unwrap_or_default()
    }
}

impl<U: Into<Unit>, const N: usize> From<[(U, u64); N]> for Amounts {
    fn from(amounts: [(U, u64); N]) -> Self {
        amounts.into_iter().map(|(unit, amount)| (unit.into(), amount)).collect()
    }
}

impl Amounts {
    /// The amounts in every unit but `turns`.
    pub(crate) fn metered(&self) -> impl Iterator<Item = (&Unit, &u64)> {
        self.iter().filter(|(unit, _)| unit.is_metered())
    }

    /// The check on limits and usage.
    pub(crate) fn in_range(&self) -> Result<(), Invalid> {
        for (unit, number) in self.iter() {
            amount(number).map_err(|invalid| invalid.inside(unit))?;
        }
        Ok(())
    }

    /// The check on a reservation.
    pub(crate) fn reservable(&self) -> Result<(), Invalid> {
        match self.iter().find(|(_, amount)| **amount == 0) {
            Some((unit, _)) => Err(Invalid::at(unit, "must be 1 or more")),
            None => self.in_range(),
        }
    }
}

impl Totals {
    pub(crate) fn add<'a>(&mut self, amounts: impl Iterator<Item = (&'a Unit, &'a u64)>) {
        for (unit, amount) in amounts {
            *self.entry(unit) += u128::from(*amount);
        }
    }

    pub(crate) fn subtract(&mut self, amounts: &Amounts) {
        for (unit, amount) in amounts.iter() {
            let total = self.entry(unit);
            *total = total.saturating_sub(u128::from(*amount));
        }
        self.retain(|_, total| *total > 0);
    }
}

/// What a provider billed for a Turn: an object of metered units, or `"unknown"`.
#[frozen]
#[derive(PartialEq, Eq)]
pub enum Usage {
    /// Every metered unit that was reserved, if only as 0, and any others.
    Known(Amounts),
    /// Nobody knows, so the reservation is charged as an estimate.
    Unknown,
}

impl Usage {
    /// No metered usage, for a Turn that reserved none.
    pub const NONE: Usage = Usage::Known(Map::new());
}

impl From<Amounts> for Usage {
    fn from(amounts: Amounts) -> Self {
        Self::Known(amounts)
    }
}

impl<U: Into<Unit>, const N: usize> From<[(U, u64); N]> for Usage {
    fn from(amounts: [(U, u64); N]) -> Self {
        Self::Known(amounts.into())
    }
}

impl Field for Usage {
    fn check(&self) -> Result<usize, Invalid> {
        let Self::Known(amounts) = self else { return Ok(0) };
        if amounts.get(&Unit::TURNS).is_some() {
            return Err(Invalid::at("turns", "is counted by the ledger and never reported"));
        }
        amounts.in_range()?;
        amounts.check()
    }
}

impl Serialize for Usage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Known(amounts) => amounts.serialize(serializer),
            Self::Unknown => serializer.serialize_str("unknown"),
        }
    }
}

impl<'de> Deserialize<'de> for Usage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> Visitor<'de> for Either {
            type Value = Usage;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object of units and amounts, or \"unknown\"")
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Usage, E> {
                if word == "unknown" {
                    Ok(Usage::Unknown)
                } else {
                    Err(E::invalid_value(de::Unexpected::Str(word), &self))
                }
            }

            fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Usage, A::Error> {
                Amounts::deserialize(MapAccessDeserializer::new(access)).map(Usage::Known)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

impl JsonSchema for Usage {
    fn schema_name() -> Cow<'static, str> {
        "Usage".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({
            "description": "What a provider billed, by unit; or \"unknown\", which charges the reservation as an estimate.",
            "anyOf": [generator.subschema_for::<Amounts>(), { "type": "string", "const": "unknown" }],
        })
    }
}
