//! The auditor's books: every settled Turn as it finally stands.
//!
//! A later record may correct or void any Turn, so a bill paid twice or an estimate never corrected can be told
//! only at the end. Until then the Turns wait in a [`Spill`], in the order of their admission.

use std::io::Write;

use serde::Serialize;
use turnledger::internal::Spill;
use turnledger::internal::codec;
use turnledger::prelude::*;
use turnledger::wording::{amount, amounts, count, figure};

use super::moments::record_moments;
use super::periods::{Overruns, Periods, account_in};
use super::sheet::Sheet;
use super::spending::Spending;
use super::standings::{Standings, add_up};
use crate::error::Result;
use crate::finding::{Finding, Findings};
use crate::rerun::{Observer, Views};
use crate::text::AccountName;
use crate::timeline::Timelines;

const RECORDS_NAMED: usize = 10;

/// What the replayed records of a journal add up to.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// Goals opened.
    pub goals: u64,
    /// Turns admitted.
    pub turns: u64,
    /// Turns settled, voided or not.
    pub settled: u64,
    /// Settled Turns whose debits were voided.
    pub voided: u64,
    /// Settled Turns whose debits are still an estimate.
    pub estimated: u64,
    /// Commands refused.
    pub refusals: u64,
    /// The debits by unit, as corrected and net of voids.
    pub totals: Totals,
    #[serde(skip)]
    pub(super) estimated_totals: Totals,
    #[serde(skip)]
    pub(super) voided_totals: Totals,
}

/// A Turn, and the record that last changed its bill.
type Bill = (Seq, TurnDetail);

pub(super) struct Books<'a> {
    pub(super) figures: Figures,
    pub(super) timelines: Timelines,
    pub(super) spending: Spending,
    pub(super) standings: Standings,
    pub(super) overruns: Overruns,
    periods: Periods,
    goals: Spill,
    bills: Spill,
    /// Whether the time was ever set back, so that a bill may have another date than when it was entered.
    is_redated: bool,
    sheet: Option<Sheet<'a>>,
}

impl Observer for Books<'_> {
    fn observe(&mut self, entry: &Entry, views: &mut Views<'_>, findings: &mut Findings) -> Result<()> {
        let record = &entry.record;
        record_moments(record, &mut self.timelines);
        self.figures.refusals += u64::from(!record.is_accepted());
        for event in record.events() {
            match event {
                Event::GoalOpened(opened) => {
                    self.figures.goals += 1;
                    self.goals.put(record.seq.to_be_bytes(), codec::encode(&opened.goal))?;
                }
                Event::TurnAdmitted(_) => self.figures.turns += 1,
                Event::BudgetDefined(defined) => {
                    self.periods.define(defined);
                    if defined.each.is_empty() {
                        self.sample(record.at, &defined.budget, views)?;
                    } else {
                        self.spending.omits_accounts = true;
                    }
                }
                Event::BudgetGranted(BudgetGranted { budget, of: None, .. }) => {
                    self.sample(record.at, budget, views)?
                }
                Event::DebitVoided(DebitVoided { turn, goal, reason, .. }) => {
                    let message = format!("the debits of Turn {turn} of Goal {goal} were voided: {reason}");
                    findings.push(Finding::note("void", message).at_seq(record.seq));
                }
                Event::ClockCorrected(corrected) => self.correct_clock(record.seq, corrected, views, findings)?,
                Event::TextErased(erased) => findings.push(erasure_note(record, erased)),
                _ => {}
            }
        }
        let Some(view) = record.events().iter().find_map(billed_turn) else { return Ok(()) };
        match views.ask(view)? {
            Some(turn) if turn.settlement.is_some() => self.enter(record, turn, views, findings),
            _ => Ok(()),
        }
    }

    fn finish(&mut self, views: &mut Views<'_>, findings: &mut Findings) -> Result<()> {
        self.standings = Standings::of(std::mem::take(&mut self.goals), views)?;
        let mut paid = Spill::default();
        for row in std::mem::take(&mut self.bills).entries() {
            let (seq, mut turn): Bill = codec::decode(&row?.1)?;
            if self.is_redated {
                turn = views.ask(TurnView::new(&turn.goal, &turn.turn))?.unwrap_or(turn);
            }
            self.figures.count(&turn);
            self.periods.charge(seq, &turn)?;
            if let Some(sheet) = &mut self.sheet {
                sheet.write(&turn)?;
            }
            if turn.estimated && !turn.voided {
                let message =
                    format!("{} was charged an estimate of {}, never corrected", name(&turn), amounts(&guesses(&turn)));
                findings.push(Finding::note("estimate_stands", message).at_seq(seq));
            }
            check_ref(seq, &turn, &mut paid, findings)?;
        }
        if let Some(sheet) = &mut self.sheet {
            sheet.flush()?;
        }
        self.overruns = std::mem::take(&mut self.periods).finish(views, findings)?;
        Ok(())
    }
}

impl<'a> Books<'a> {
    pub(super) fn new(csv: Option<&'a mut dyn Write>) -> Result<Self> {
        Ok(Self {
            figures: Figures::default(),
            timelines: Timelines::default(),
            spending: Spending::default(),
            standings: Standings::default(),
            overruns: Overruns::default(),
            periods: Periods::default(),
            goals: Spill::default(),
            bills: Spill::default(),
            is_redated: false,
            sheet: csv.map(Sheet::new).transpose()?,
        })
    }

    fn sample(&mut self, at: Time, budget: &BudgetId, views: &mut Views<'_>) -> Result<()> {
        if let Some(balance) = views.ask(BudgetView::new(budget))? {
            self.spending.sample(at, &balance);
        }
        Ok(())
    }

    fn correct_clock(
        &mut self,
        seq: Seq,
        corrected: &ClockCorrected,
        views: &mut Views<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let ClockCorrected { from, to, first_redated, reason, .. } = corrected;
        let redated = first_redated.map(|first| format!(", with the records from {first} on")).unwrap_or_default();
        let message = format!("the time was set from {from} to {to}{redated}: {reason}");
        findings.push(Finding::note("clock_corrected", message).at_seq(seq));
        if first_redated.is_none() {
            return Ok(());
        }
        self.is_redated = true;
        self.spending.go_back(*to);
        for balance in views.ask(BudgetsView::all())?.into_iter().flat_map(|list| list.budgets) {
            self.spending.sample(*to, &balance);
            if balance.overrun > 0 && balance.resets.is_none() {
                let overrun = amount(balance.overrun, &balance.unit);
                let message = format!("at the corrected time, budget {} is {overrun} over its limit", balance.budget);
                findings.push(Finding::note("overrun", message).at_seq(seq));
            }
        }
        Ok(())
    }

    fn enter(
        &mut self,
        record: &Record,
        turn: TurnDetail,
        views: &mut Views<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let key = turn.seq.to_be_bytes();
        let is_first = matches!(record.events().iter().find_map(settlement), Some(TurnSettled { late: false, .. }));
        let before = if is_first { None } else { self.bills.get(&key)? };
        let before = before.map(|bytes| codec::decode::<Bill>(&bytes)).transpose()?;
        let raised =
            |unit: &str| turn.debits.of(unit) > before.as_ref().map_or(0, |(_, before)| before.debits.of(unit));

        let mut balances = Vec::new();
        for budget in &turn.budgets {
            let mut view = BudgetView::new(budget);
            view.of = account_in(&turn, budget).map(<[_]>::to_vec);
            balances.extend(views.ask(view)?);
        }
        for balance in &balances {
            self.spending.sample(record.at, balance);
        }
        if let Some(run) = &turn.run {
            balances.extend(views.ask(RunView::new(&turn.goal, run))?.into_iter().flat_map(|run| run.budgets));
        }
        for BudgetBalance { budget, of, overrun, unit, limit, granted, resets, .. } in balances {
            // A budget that resets is judged by how each period ends up.
            if overrun > 0 && resets.is_none() && raised(&unit) {
                let overrun = amount(overrun, &unit);
                let limit = figure(u128::from(limit) + granted.unwrap_or(0), &unit);
                let account = AccountName { budget: &budget, of: of.as_deref().unwrap_or_default() };
                let message = format!("{} left budget {account} {overrun} over its limit of {limit}", name(&turn));
                findings.push(Finding::note("overrun", message).at_seq(record.seq));
            }
        }
        Ok(self.bills.put(key, codec::encode(&(record.seq, turn)))?)
    }
}

impl Figures {
    fn count(&mut self, turn: &TurnDetail) {
        self.settled += 1;
        if turn.voided {
            self.voided += 1;
            add_up(&mut self.voided_totals, &turn.debits);
            return;
        }
        add_up(&mut self.totals, &turn.debits);
        if turn.estimated {
            self.estimated += 1;
            add_up(&mut self.estimated_totals, &guesses(turn));
        }
    }
}

/// The Turn whose bill an event may have changed. A late writeback can give an expired Turn its `ref`.
pub(crate) fn billed_turn(event: &Event) -> Option<TurnView> {
    match event {
        Event::TurnWrittenBack(TurnWrittenBack { goal, turn, .. })
        | Event::TurnSettled(TurnSettled { goal, turn, .. })
        | Event::DebitCorrected(DebitCorrected { goal, turn, .. })
        | Event::DebitVoided(DebitVoided { goal, turn, .. }) => Some(TurnView::new(goal, turn)),
        _ => None,
    }
}

/// The debits that are an estimate.
fn guesses(turn: &TurnDetail) -> Amounts {
    let marked = turn.debits.iter().filter(|(unit, _)| turn.estimated_units.contains(unit));
    marked.map(|(unit, amount)| (unit.clone(), *amount)).collect()
}

fn settlement(event: &Event) -> Option<&TurnSettled> {
    if let Event::TurnSettled(settled) = event { Some(settled) } else { None }
}

fn erasure_note(record: &Record, erased: &TextErased) -> Finding {
    let records = match &erased.goal {
        Some(goal) => format!("the records of Goal {goal}"),
        None => {
            let mut named: Vec<String> = erased.records.iter().take(RECORDS_NAMED).map(Seq::to_string).collect();
            if erased.records.len() > RECORDS_NAMED {
                named.push(format!("and {} more", erased.records.len() - RECORDS_NAMED));
            }
            format!("{} {}", if named.len() == 1 { "record" } else { "records" }, named.join(", "))
        }
    };
    let copies = match erased.copies.len() {
        0 => String::new(),
        copies => format!(", with its copies in {}", count(copies, "other record")),
    };
    let message = format!("{} erased the text of {records}{copies}: {}", record.author(), erased.reason);
    Finding::note("erasure", message).at_seq(record.seq)
}

/// A bill that was paid twice is mended by voiding one of its Turns, or by correcting that Turn's usage to nothing.
fn check_ref(seq: Seq, turn: &TurnDetail, paid: &mut Spill, findings: &mut Findings) -> Result<()> {
    let stands = !turn.voided && turn.debits.iter().any(|(unit, _)| unit.is_metered() || !turn.corrected);
    let Some(reference) = turn.r#ref.as_ref().filter(|reference| stands && !reference.is_erased()) else {
        return Ok(());
    };
    let key = turnledger::journal::chain(&Hash::default(), reference.as_bytes()).0;
    let Some(first) = paid.get(&key)? else { return Ok(paid.put(key, codec::encode(&(seq, name(turn))))?) };
    let (first_seq, first): (Seq, String) = codec::decode(&first)?;
    let message = format!("{first} and {} are both charged for the provider's ref {reference}", name(turn));
    findings.push(Finding::fault("ref_billed_twice", message).at_seq(seq.max(first_seq)).after_seq(seq.min(first_seq)));
    Ok(())
}

fn name(turn: &TurnDetail) -> String {
    format!("Turn {} of Goal {}", turn.turn, turn.goal)
}
