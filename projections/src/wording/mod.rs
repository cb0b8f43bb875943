//! What every text for people is made of: sentences, amounts and counts.
//!
//! The ledger words things, and a terminal or a page only lays them out. A record, an event, a card and a Todo each
//! have an `in_words`, and what awaits the owner has a `title`.

mod figures;
mod sentence;

pub use figures::{amount, amounts, count, distance, figure, is_money, number};
pub use sentence::{Part, PartKind, Sentence};
pub(crate) use sentence::{Phrase, listed, maybe, say, spoken};
