//! How replies read. Any receipt or view is laid out from its JSON; a card and a record bring their own sentences.

pub(crate) mod budgets;
pub(crate) mod card;
mod chart;
mod evidence;
mod hints;
pub(crate) mod outcomes;
mod reply;
pub(crate) mod spending;
pub(crate) mod time;
pub(crate) mod value;

pub(crate) use hints::correct_clock;
pub(crate) use outcomes::spent;
pub(crate) use reply::reply;
pub(crate) use turnledger::wording::amounts;

pub(crate) use crate::output::to_json;
use crate::output::{FAINT, Page};

/// The width of the labels beside the sections of a card.
pub(crate) const MARGIN: usize = 10;

fn section(page: &mut Page, label: &str, body: impl FnOnce(&mut Page)) {
    page.beside(FAINT, label, MARGIN, body);
}
