//! The ledger's promises, as a caller can test them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use turnledger::internal::Rebuild;
use turnledger::prelude::*;
use turnledger::record::alike;

/// Every receipt that a caller has been given, and a replay of the journal as far as it was last checked.
pub(crate) struct Witness {
    receipts: BTreeMap<Seq, Receipt>,
    rebuild: Rebuild,
    rebuilt: Seq,
}

/// A receipt less the two fields that tell how it was come by.
pub(crate) fn frozen(receipt: Receipt) -> Receipt {
    Receipt { replayed: false, live: None, ..receipt }
}

impl Witness {
    pub(crate) fn new() -> Self {
        Self { receipts: BTreeMap::new(), rebuild: Rebuild::detached(), rebuilt: 0 }
    }

    /// Keeps a new receipt, and holds a replayed one against the first.
    pub(crate) fn acknowledge(&mut self, receipt: Receipt) -> Result<()> {
        if receipt.replayed {
            let first = self.receipts.get(&receipt.seq);
            let again = frozen(receipt);
            ensure!(
                first.is_some_and(|first| alike(first, &again)),
                "a receipt was {first:?}, and is replayed as {again:?}"
            );
        } else {
            let earlier = self.receipts.insert(receipt.seq, receipt);
            ensure!(earlier.is_none(), "a second receipt has the seq of {earlier:?}");
        }
        Ok(())
    }

    /// Checks a ledger that has just been opened.
    pub(crate) fn examine(&mut self, ledger: &Ledger, views: impl Iterator<Item = View>) -> Result<()> {
        if check_erasures(ledger)? > self.rebuilt {
            // The replay so far has text that is gone now.
            self.rebuild = Rebuild::detached();
            self.rebuilt = 0;
        }
        self.check_receipts(ledger)?;
        for view in views {
            let live = ledger.view(view.clone().as_of(self.rebuilt));
            let replayed = self.rebuild.answer(&view)?;
            ensure!(live == replayed.clone().map_err(Error::from), "{view:?} is {live:?}, and on replay {replayed:?}");
        }
        check_periods(ledger, self.rebuilt)?;
        let report = turnledger_replay::replay(ledger)?;
        let findings: Vec<_> =
            report.findings.listed().iter().filter(|it| it.code != "text_erased").map(ToString::to_string).collect();
        ensure!(findings.is_empty(), "replay finds:\n{}", findings.join("\n"));
        Ok(())
    }

    /// Reads the whole journal again, and takes the replay to its end.
    fn check_receipts(&mut self, ledger: &Ledger) -> Result<()> {
        let mut receipts = self.receipts.values().peekable();
        for entry in ledger.journal().entries(1) {
            let Entry { hash, record } = entry?;
            if record.seq > self.rebuilt {
                self.rebuild.replay(&record)?.context("a record cannot be folded")?;
                self.rebuilt = record.seq;
            }
            if let Some(given) = receipts.next_if(|receipt| receipt.seq == record.seq) {
                let lacks_text = record.lacks_text();
                let stored = Receipt::of(record, hash);
                ensure!(
                    *given == stored || (lacks_text && alike(given, &stored)),
                    "the receipt {given:?} now reads {stored:?}"
                );
            }
        }
        if let Some(lost) = receipts.next() {
            bail!("an acknowledged record is lost: {lost:?}");
        }
        Ok(())
    }
}

/// Checks that no record which an erasure named has any text left. Gives the latest erasure, or 0.
fn check_erasures(ledger: &Ledger) -> Result<Seq> {
    let mut with_text: Vec<(Seq, Option<GoalId>)> = Vec::new();
    let mut latest = 0;
    for entry in ledger.journal().entries(1) {
        let record = entry?.record;
        if let Some(TextErased { goal, records, .. }) = record.erasure() {
            let missed =
                with_text.iter().find(|(seq, named)| records.contains(seq) || (goal.is_some() && named == goal));
            ensure!(missed.is_none(), "erasure {} has left the text of {missed:?}", record.seq);
            latest = record.seq;
        }
        if !record.texts().all().is_empty() {
            with_text.push((record.seq, record.command().and_then(Command::goal).cloned()));
        }
    }
    Ok(latest)
}

/// The past periods of each budget, or of its fullest accounts, are the sums of the Turns that were admitted in them.
fn check_periods(ledger: &Ledger, seq: Seq) -> Result<()> {
    for whole in ledger.view(BudgetsView::all().as_of(seq))?.budgets {
        let (budget, unit) = (&whole.budget, &whole.unit);
        let accounts = match (whole.resets, &whole.each) {
            (None, _) => continue,
            (_, None) => vec![whole.clone()],
            (_, Some(_)) => ledger.view(AccountsView::new(budget).limit(2).as_of(seq))?.accounts,
        };
        for BudgetBalance { of, .. } in accounts {
            let mut periods = PeriodsView::new(budget);
            periods.of.clone_from(&of);
            let mut all = SettlementsView::new().budget(budget).limit(1);
            all.of = of;
            let mut spent = 0;
            for period in ledger.view(periods.as_of(seq))?.periods {
                let turns = ledger.view(all.clone().since(period.start).until(period.end).as_of(seq))?;
                let summed = (turns.totals.of(unit), turns.estimated.of(unit));
                ensure!(summed == (period.spent, period.estimated), "{all:?} sums to {summed:?} in {period:?}");
                spent += period.spent;
            }
            let total = ledger.view(all.clone().as_of(seq))?.totals.of(unit);
            ensure!(spent == total, "{all:?} sums to {total}, and its periods to {spent}");
        }
    }
    Ok(())
}

/// The views that show the most of a ledger with these Goals.
pub(crate) fn overview<'a>(goals: impl Iterator<Item = &'a GoalId>) -> impl Iterator<Item = View> {
    let of_ledger = [
        GoalsView::new().closed(true).into(),
        BudgetsView::new().into(),
        AgendaView::new().into(),
        SettlementsView::new().into(),
    ];
    let of_goal = |goal: &GoalId| -> [View; 4] {
        let todos = TodosView::new(goal).closed(true);
        [CardView::new(goal).into(), todos.into(), BriefingView::new(goal).into(), HistoryView::new(goal).into()]
    };
    of_ledger.into_iter().chain(goals.flat_map(of_goal))
}
