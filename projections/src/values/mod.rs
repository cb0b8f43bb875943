//! The values that commands are made of: ids, actors, times, amounts and texts.
//!
//! Each converts from the plain Rust value that you would write, unchecked. The ledger checks the whole command when
//! it is sent, and answers [`Invalid`] with the name of the field at fault.

mod actor;
mod amounts;
mod decimal;
mod erasable;
mod field;
mod ids;
mod map;
mod secrets;
mod small_list;
mod string;
mod text;
mod time;
mod zone;

pub use actor::{Actor, Role};
pub use amounts::{Amounts, ByUnit, MAX_AMOUNT, Totals, Usage};
pub use decimal::Decimal;
pub use erasable::ERASED;
pub(crate) use erasable::{Erasable, note_erased_text_read, watching_erased_text};
pub use field::Invalid;
pub(crate) use field::{Field, NamesGoal, amount, at_least_one, distinct, not_empty, one_of, only_if, required};
pub use ids::*;
pub use map::Map;
pub(crate) use small_list::SmallList;
pub(crate) use string::{hex_types, json_as_text, string_type};
pub(crate) use text::not_blank;
pub use text::{Diagnostic, LabelValue, Labels, Printed, Text, Word};
pub use time::{Span, Time, UtcOffset};
pub(crate) use time::{Timeless, positive, ttl};
pub use zone::{LocalTime, WallClock, Zone, ZoneRules};

/// A record's place in the journal. The first record is 1.
pub type Seq = u64;
