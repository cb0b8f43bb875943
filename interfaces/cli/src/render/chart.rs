//! Tables of amounts, with bars.

use textwrap::core::display_width;
use turnledger::prelude::Unit;
use turnledger::wording::{figure, is_money};

use crate::output::{FAINT, Page};

const LONGEST_BAR: usize = 24;
const SHORTEST_BAR: usize = 8;

/// One line of a chart.
pub(crate) struct Bar {
    /// What stands before the bar.
    pub(crate) cells: Vec<String>,
    pub(crate) amount: u128,
    /// The part of the amount that is an estimate.
    pub(crate) estimated: u128,
}

/// The columns that the cells take, with the gaps between them.
fn width(headings: &[String], bars: &[Bar]) -> usize {
    let cells = |index: usize| bars.iter().map(move |bar| display_width(&bar.cells[index]));
    (0..headings.len()).map(|index| cells(index).fold(display_width(&headings[index]), usize::max) + 2).sum()
}

/// Whether these cells leave room for a bar.
pub(crate) fn fits(page: &Page, headings: &[String], bars: &[Bar]) -> bool {
    width(headings, bars) + SHORTEST_BAR <= page.room()
}

/// Writes the table. The longest bar stands for `scale`.
pub(crate) fn write(page: &mut Page, headings: &[String], bars: &[Bar], scale: u128) {
    let longest = page.room().saturating_sub(width(headings, bars)).clamp(SHORTEST_BAR, LONGEST_BAR) as u128;
    // Rounding up means that nothing but 0 looks like 0.
    let length = |amount: u128| (amount * longest).div_ceil(scale.max(1)).min(longest) as usize;
    let mut rows = Vec::new();
    for Bar { cells, amount, estimated } in bars {
        let guessed = length(*estimated);
        let mut row = cells.clone();
        row.push("█".repeat(length(*amount).saturating_sub(guessed)) + &"░".repeat(guessed));
        rows.push(row);
    }
    let headings: Vec<&str> = headings.iter().map(String::as_str).chain([""]).collect();
    page.table(&headings, &rows);
    if bars.iter().any(|bar| bar.estimated > 0) {
        page.styled(FAINT, "░ is the part that is an estimate.");
    }
}

/// A column of amounts. Dollars all get as many decimal places as any needs, so that their points line up.
pub(crate) fn column(amounts: impl Iterator<Item = u128>, unit: &Unit) -> Vec<String> {
    let mut figures: Vec<String> = amounts.map(|amount| figure(amount, unit)).collect();
    if is_money(unit) {
        let places = |figure: &str| figure.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let most = figures.iter().map(|figure| places(figure)).max().unwrap_or(0);
        for figure in &mut figures {
            *figure += &"0".repeat(most - places(figure));
        }
    }
    figures
}

/// Adds a column of amounts to every line.
pub(crate) fn add_column(bars: &mut [Bar], amounts: impl Iterator<Item = u128>, unit: &Unit) {
    for (bar, figure) in bars.iter_mut().zip(column(amounts, unit)) {
        bar.cells.push(figure);
    }
}
