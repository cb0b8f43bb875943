//! How replies read. Any receipt or view is laid out from its JSON; the card and the story have words of their own.

pub(crate) mod card;
mod evidence;
mod hints;
mod reply;
pub(crate) mod story;
pub(crate) mod time;
pub(crate) mod value;

use turnledger::prelude::{ByUnit, Unit};

pub(crate) use reply::reply;

pub(crate) use crate::output::to_json;
use crate::output::{self, FAINT, Page};

/// The width of the labels beside the sections of a card.
pub(crate) const MARGIN: usize = 10;

fn section(page: &mut Page, label: &str, body: impl FnOnce(&mut Page)) {
    page.beside(FAINT, label, MARGIN, body);
}

/// `1 turn, 5,200 tokens`, or `nothing`.
pub(crate) fn amounts<V: std::fmt::Display>(amounts: &ByUnit<V>) -> String {
    let each = amounts.iter().map(|(unit, amount)| self::amount(amount, unit));
    if amounts.is_empty() { "nothing".into() } else { each.collect::<Vec<_>>().join(", ") }
}

fn amount(amount: impl std::fmt::Display, unit: &Unit) -> String {
    if unit.is_metered() { format!("{} {unit}", output::number(amount)) } else { output::count(amount, "turn") }
}

/// A word of the ledger's, as prose has it: `manual action`.
fn spoken(word: impl ToString) -> String {
    word.to_string().replace('_', " ")
}
