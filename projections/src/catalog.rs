//! A description of every command and view, from which the interfaces build their flags, tools, types and docs.

#[doc(hidden)]
pub mod shape;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use crate::values::Role;

/// One command or view.
#[derive(Debug, Clone, Copy)]
pub struct Definition {
    /// Its `op` or `view`, such as `turn.admit`.
    pub name: &'static str,
    /// Who besides an owner may send a command. Views have none, and are open to all.
    pub roles: &'static [Role],
    /// Describes its fields.
    pub input: Described,
    /// Describes its result.
    pub output: Described,
}

/// A type that can describe itself in JSON Schema. Nothing is built until it is asked for.
#[derive(Debug, Clone, Copy)]
pub struct Described {
    root: fn(&mut SchemaGenerator) -> Schema,
    reference: fn(&mut SchemaGenerator) -> Schema,
}

impl Described {
    /// Describes `T`.
    pub const fn of<T: JsonSchema>() -> Self {
        Self { root: SchemaGenerator::root_schema_for::<T>, reference: SchemaGenerator::subschema_for::<T> }
    }

    /// A schema that stands alone, with every part written in place.
    pub fn inline(self) -> Schema {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        (self.root)(&mut settings.into_generator())
    }

    /// What its schema says.
    #[doc(hidden)]
    pub fn outline(self) -> shape::Outline {
        shape::Outline::of(self.inline().as_value())
    }

    /// A reference to the type, whose definition is added to `generator`.
    pub fn within(self, generator: &mut SchemaGenerator) -> Schema {
        (self.reference)(generator)
    }
}

/// Moves a value out of an enum's variant if it is a `T`.
#[inline]
pub(crate) fn downcast<T: 'static>(value: impl std::any::Any) -> Option<T> {
    (&mut Some(value) as &mut dyn std::any::Any).downcast_mut::<Option<T>>()?.take()
}
