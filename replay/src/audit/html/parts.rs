//! What the sections of the page have in common.

use jiff::Timestamp;
use maud::{Markup, html};
use turnledger::prelude::Totals;
use turnledger::wording::{amount, count, is_money};

/// How many rows of a table are seen before it is unfolded.
const ROWS_IN_SIGHT: usize = 25;

pub(super) fn left_out(number: u64, noun: &str) -> Markup {
    html! { @if number > 0 { p.quiet { "Not shown: " (count(number, &format!("more {noun}"))) "." } } }
}

/// Where `value` lies from `first` to `last`, as a percentage.
pub(super) fn percent(value: f64, first: f64, last: f64) -> f64 {
    if last > first { 100.0 * (value - first) / (last - first) } else { 0.0 }
}

pub(super) fn date(at: Timestamp) -> Markup {
    html! { time datetime=(at) { (at.strftime("%Y-%m-%d %H:%M:%S UTC")) } }
}

/// Amounts with the money first: `$0.55 · 5,200 tokens · 1 turn`.
pub(super) fn cost(totals: &Totals) -> String {
    let mut units: Vec<_> = totals.iter().filter(|(_, total)| **total > 0).collect();
    units.sort_by_key(|(unit, _)| !is_money(unit));
    let each: Vec<_> = units.into_iter().map(|(unit, total)| amount(*total, unit)).collect();
    if each.is_empty() { "nothing".into() } else { each.join(" · ") }
}

/// A table whose later rows are folded away, so that the sections below it stay in reach.
pub(super) fn long_table(head: &Markup, rows: &[Markup], noun: &str) -> Markup {
    let (first, rest) = rows.split_at(rows.len().min(ROWS_IN_SIGHT));
    let table = |rows: &[Markup]| html! { table { thead { tr { (head) } } tbody { @for row in rows { (row) } } } };
    html! {
        article.scrolls tabindex="0" {
            (table(first))
            @if !rest.is_empty() {
                details { summary { (count(rest.len(), &format!("more {noun}"))) } (table(rest)) }
            }
        }
    }
}
