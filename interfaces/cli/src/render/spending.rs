//! A report of spending, as a table with bars or as CSV.

use std::cmp::Reverse;

use anyhow::Result;
use turnledger::prelude::*;
use turnledger::wording::{amount, amounts, count, number};

use super::chart::{self, Bar};
use super::section;
use crate::output::{self, FAINT, Page, bare, shorten, unit_heading};

/// How many rows a table has, unless all are asked for.
const ROWS_SHOWN: usize = 40;
const LONGEST_VALUE: usize = 40;

pub(crate) struct Spending<'a> {
    pub(crate) breakdown: &'a [GroupBy],
    pub(crate) settlements: &'a Settlements,
    /// The only unit to show, if one was named.
    pub(crate) unit: Option<Unit>,
}

impl Spending<'_> {
    fn rows(&self) -> &[SettlementRow] {
        self.settlements.rows.as_deref().unwrap_or_default()
    }

    /// The units, with the one that people most want to know of first.
    fn units(&self) -> Vec<Unit> {
        if let Some(unit) = &self.unit {
            return vec![unit.clone()];
        }
        let mut units: Vec<Unit> = self.settlements.totals.iter().map(|(unit, _)| unit.clone()).collect();
        let rank = |unit: &Unit| match unit.as_str() {
            "usd_micros" => 0,
            "usd" => 1,
            "tokens" => 2,
            "turns" => 4,
            _ => 3,
        };
        units.sort_by_key(rank);
        units
    }

    /// A label goes by its bare name.
    fn dimensions(&self) -> Vec<String> {
        let name = |word: &GroupBy| if let GroupBy::Label(name) = word { name.to_string() } else { word.to_string() };
        self.breakdown.iter().map(name).collect()
    }

    /// Every row, and no line of totals, so that a column can be summed.
    pub(crate) fn print_csv(&self) -> Result<()> {
        let mut units = self.units();
        // Dollars and a unit that is named `usd` would share a heading.
        let has_unit_usd = units.contains(&Unit::USD);
        if units.is_empty() {
            units.push(Unit::USD_MICROS);
        }
        let mut figures = vec!["count".to_owned()];
        for unit in &units {
            let heading = if has_unit_usd && *unit == Unit::USD_MICROS { "dollars" } else { unit_heading(unit) };
            figures.extend([heading.to_owned(), format!("{heading}_estimated")]);
        }
        let mut headings = self.dimensions();
        for (index, word) in self.breakdown.iter().enumerate() {
            if headings.iter().chain(&figures).filter(|other| **other == headings[index]).count() > 1 {
                headings[index] = word.to_string();
            }
        }
        headings.extend(figures);

        let mut lines = Vec::new();
        for row in self.rows() {
            let mut line = row.values.clone();
            line.push(row.count.to_string());
            for unit in &units {
                line.extend([bare(row.totals.of(unit), unit), bare(row.estimated.of(unit), unit)]);
            }
            lines.push(line);
        }
        output::print_csv(&headings, &lines)
    }

    pub(crate) fn describe(&self, page: &mut Page, shows_all: bool) {
        let Settlements { totals, estimated, count: settled, .. } = self.settlements;
        if *settled == 0 {
            page.line("No settled Turn matches.");
            return;
        }
        let units = self.units();
        let lead = &units.first().cloned().unwrap_or(Unit::TURNS);
        let (rows, rest) = self.chosen_rows(lead, if shows_all { usize::MAX } else { ROWS_SHOWN });
        self.chart(page, &rows, lead, &units);
        if !rest.is_empty() {
            let sum = amount(rest.iter().map(|row| row.totals.of(lead)).sum::<u128>(), lead);
            page.styled(FAINT, format!("and {} with {sum}. --all lists them.", count(rest.len(), "other row")));
        }
        let of_shown_units = |sums: &Totals| -> Totals {
            sums.iter().filter(|(unit, _)| units.contains(unit)).map(|(unit, sum)| (unit.clone(), *sum)).collect()
        };
        page.gap();
        section(page, "Total", |page| _ = page.line(amounts(&of_shown_units(totals))));
        section(page, "Estimated", |page| _ = page.line(amounts(&of_shown_units(estimated))));
    }

    /// The rows to show, and the rest. Those that tell of time are in order, and others are largest first.
    fn chosen_rows(&self, lead: &Unit, most: usize) -> (Vec<&SettlementRow>, Vec<&SettlementRow>) {
        let is_time = |word: &GroupBy| matches!(word, GroupBy::Day | GroupBy::Month);
        let mut rows: Vec<&SettlementRow> = self.rows().iter().collect();
        if self.breakdown.first().is_some_and(is_time) {
            rows.reverse();
        } else {
            rows.sort_by_key(|row| Reverse(row.totals.of(lead)));
        }
        let rest = rows.split_off(most.min(rows.len()));
        if self.breakdown.iter().any(is_time) {
            rows.sort_by_key(|row| &row.values);
        }
        (rows, rest)
    }

    /// The leading unit has the bars. The others have columns for as long as there is room.
    fn chart(&self, page: &mut Page, rows: &[&SettlementRow], lead: &Unit, units: &[Unit]) {
        let shown = |value: &String| if value.is_empty() { "(none)".into() } else { shorten(value, LONGEST_VALUE) };
        let bar = |row: &&SettlementRow| Bar {
            cells: row.values.iter().map(shown).chain([number(row.count)]).collect(),
            amount: row.totals.of(lead),
            estimated: row.estimated.of(lead),
        };
        let mut bars: Vec<Bar> = rows.iter().map(bar).collect();
        let mut headings = self.dimensions();
        headings.extend(["count".into(), unit_heading(lead).into()]);
        chart::add_column(&mut bars, rows.iter().map(|row| row.totals.of(lead)), lead);
        if bars.iter().any(|bar| bar.estimated > 0) {
            headings.push("estimated".into());
            chart::add_column(&mut bars, rows.iter().map(|row| row.estimated.of(lead)), lead);
        }
        let place = self.breakdown.len() + 1;
        for unit in units.iter().filter(|unit| *unit != lead && unit.is_metered()) {
            headings.insert(place, unit.to_string());
            for (bar, figure) in bars.iter_mut().zip(chart::column(rows.iter().map(|row| row.totals.of(unit)), unit)) {
                bar.cells.insert(place, figure);
            }
            if !chart::fits(page, &headings, &bars) {
                headings.remove(place);
                for bar in &mut bars {
                    bar.cells.remove(place);
                }
                break;
            }
        }
        chart::write(page, &headings, &bars, bars.iter().map(|bar| bar.amount).max().unwrap_or(0));
    }
}
