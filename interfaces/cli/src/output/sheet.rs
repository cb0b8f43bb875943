//! CSV on standard output, which a spreadsheet and pandas read as it is.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use turnledger::prelude::Unit;
use turnledger::wording::{figure, is_money};
use turnledger_replay::audit::defuse;

use super::{delivered, safe};

/// Prints a line of headings, and the rows. Nothing in them is taken for a formula.
pub(crate) fn print_csv(headings: &[String], rows: &[Vec<String>]) -> Result<()> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(headings.iter().map(|heading| defuse(heading)))?;
    for row in rows {
        sheet.write_record(row.iter().map(|cell| defuse(cell)))?;
    }
    let mut text = String::from_utf8(sheet.into_inner()?)?;
    if io::stdout().is_terminal() {
        text = safe(&text);
    } else if !text.is_ascii() {
        // Without this mark Excel takes the file for the machine's old code page.
        text.insert(0, '\u{feff}');
    }
    delivered(io::stdout().write_all(text.as_bytes())).map(drop)
}

/// What a sheet calls a unit. It has money in dollars.
pub(crate) fn unit_heading(unit: &Unit) -> &str {
    if is_money(unit) { "usd" } else { unit }
}

/// An amount as a bare number: `1250.50`.
pub(crate) fn bare(amount: u128, unit: &Unit) -> String {
    figure(amount, unit).replace(['$', ','], "")
}
