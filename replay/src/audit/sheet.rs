//! Settlements as CSV: a row for each Turn and unit, so that a pivot table over `amount` gives the ledger's totals.

use std::io::Write;

use turnledger::prelude::TurnDetail;

use crate::error::{Error, Result};

const COLUMNS: [&str; 15] = [
    "seq",
    "admitted_at",
    "goal",
    "turn",
    "agent",
    "settlement",
    "unit",
    "amount",
    "voided_amount",
    "estimated",
    "late",
    "corrected",
    "budgets",
    "ref",
    "labels",
];

pub(super) struct Sheet<'a>(csv::Writer<&'a mut dyn Write>);

impl<'a> Sheet<'a> {
    pub(super) fn new(out: &'a mut dyn Write) -> Result<Self> {
        let mut sheet = Self(csv::Writer::from_writer(out));
        sheet.row(COLUMNS.map(String::from))?;
        Ok(sheet)
    }

    pub(super) fn write(&mut self, turn: &TurnDetail) -> Result<()> {
        let debits = turn.debits.iter().map(|(unit, amount)| (unit.as_str(), *amount));
        let labels =
            Some(&turn.labels).filter(|labels| !labels.is_empty()).and_then(|it| serde_json::to_string(it).ok());
        for (unit, amount) in debits.chain(turn.debits.is_empty().then_some(("", 0))) {
            let (standing, voided) = if turn.voided { (0, amount) } else { (amount, 0) };
            self.row([
                turn.seq.to_string(),
                turn.admitted_at.to_string(),
                turn.goal.to_string(),
                turn.turn.to_string(),
                turn.agent.to_string(),
                turn.settlement.map(|settlement| settlement.to_string()).unwrap_or_default(),
                unit.to_owned(),
                standing.to_string(),
                voided.to_string(),
                turn.estimated_units.iter().any(|guessed| guessed == unit).to_string(),
                turn.late.to_string(),
                turn.corrected.to_string(),
                turn.budgets.iter().map(|budget| budget.as_str()).collect::<Vec<_>>().join(" "),
                turn.r#ref.as_deref().unwrap_or_default().to_owned(),
                labels.clone().unwrap_or_default(),
            ])?;
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.0.flush().map_err(Error::Write)
    }

    fn row(&mut self, cells: [String; COLUMNS.len()]) -> Result<()> {
        self.0.write_record(cells.map(|cell| defuse(&cell))).map_err(|error| Error::Write(error.into()))
    }
}

/// Puts an apostrophe before whatever a spreadsheet could take for a formula. Depending on its locale it may begin
/// a cell after a semicolon, a tab or a line break too.
#[doc(hidden)]
pub fn defuse(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for part in text.split_inclusive([';', '\t', '\n', '\r']) {
        let start = part.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
        if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            safe.push('\'');
        }
        safe.push_str(part);
    }
    safe
}
