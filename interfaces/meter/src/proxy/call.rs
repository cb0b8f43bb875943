//! An admitted call, and what it is charged.

use std::time::{Duration, Instant};

use turnledger::prelude::{Amounts, Error, TurnGuard, TurnSpend, Unit};

use super::access::{Access, Notice};
use super::payer::Payer;
use crate::bill::{Bill, CACHE_READ, CACHE_WRITE, Counts, INPUT, MONEY, OUTPUT};
use crate::bound::Ceiling;

/// The label that holds an output cap which the meter set.
pub const CAP_LABEL: &str = "output_cap";

/// How long storage may go on failing before a call is left to expire.
const PATIENCE: Duration = Duration::from_secs(30);
const TRY_EVERY: Duration = Duration::from_millis(500);

/// What is known of a request's bill.
#[derive(Debug, Default)]
pub(super) struct Reading {
    /// The provider's id for the answer.
    pub(super) id: Option<String>,
    pub(super) bill: Option<Bill>,
    /// Whether the bill is the last word. Otherwise only its input is.
    pub(super) is_final: bool,
}

impl Reading {
    /// Of a request that was never sent, or was rejected.
    pub(super) fn nothing() -> Self {
        Self { id: None, bill: None, is_final: true }
    }
}

pub(super) struct Call {
    payer: Payer,
    /// Keeps the call alive for as long as its answer takes.
    guard: TurnGuard,
    reserve: Amounts,
    pub(super) cap: u64,
}

impl Call {
    pub(super) fn new(payer: &Payer, guard: TurnGuard, reserve: Amounts, cap: u64) -> Self {
        Self { payer: payer.clone(), guard, reserve, cap }
    }

    pub(super) async fn settle(self, ceiling: &Ceiling<'_>, reading: &Reading, access: &dyn Access) {
        let (usage, estimated) = self.charge(ceiling, reading);
        if let Some((unit, _)) = self.reserve.iter().find(|(unit, reserved)| usage.of(*unit) > **reserved) {
            access.notice(Notice::Overran { model: &ceiling.demand.model, unit });
        }
        let mut spend = TurnSpend::new(self.guard.goal(), self.guard.id()).usage(usage);
        spend.r#ref = reading.id.as_deref().map(Into::into);
        spend.estimated = Some(estimated).filter(|units| !units.is_empty());
        if let Err(error) = self.insist(spend).await {
            access.notice(Notice::Unsettled(&error));
        }
        self.guard.leave();
        self.payer.gate.settled.notify_waiters();
    }

    /// The amounts, and the units in which they are estimates.
    fn charge(&self, ceiling: &Ceiling<'_>, reading: &Reading) -> (Amounts, Vec<Unit>) {
        match (&reading.bill, reading.is_final) {
            (None, true) => (self.reserve.iter().map(|(unit, _)| (unit.clone(), 0)).collect(), Vec::new()),
            (Some(Bill { counts, terms }), true) => {
                let mut usage = counts.amounts(ceiling.tariff.picos(counts, terms));
                let is_unpriced = usage.get(MONEY).is_none() && self.reserve.get(MONEY).is_some();
                if !is_unpriced {
                    return (usage, Vec::new());
                }
                usage.insert(MONEY.into(), self.reserve.of(MONEY));
                (usage, vec![MONEY.into()])
            }
            (bill, false) => self.estimate(ceiling, bill.as_ref().map(|bill| bill.counts)),
        }
    }

    /// The reservation, with the input exact if it was reported and no later round could add to it.
    fn estimate(&self, ceiling: &Ceiling<'_>, reported: Option<Counts>) -> (Amounts, Vec<Unit>) {
        let exact = reported.filter(|_| ceiling.demand.extra_rounds == 0).map(|counts| Counts { output: 0, ..counts });
        let input =
            exact.unwrap_or(Counts { input: ceiling.input.unwrap_or(ceiling.demand.text), ..Counts::default() });
        let output = ceiling.line(OUTPUT).map_or(0, |line| line.at(self.cap));
        let mut usage = Counts { output, ..input }.amounts(None);
        if let Some(line) = exact.and_then(|input| ceiling.price(&[input])) {
            usage.insert(MONEY.into(), line.at(self.cap));
        }
        for (unit, reserved) in self.reserve.iter() {
            if exact.is_none() || usage.get(unit).is_none() {
                usage.insert(unit.clone(), *reserved);
            }
        }
        let is_exact = |unit: &Unit| exact.is_some() && [INPUT, CACHE_READ, CACHE_WRITE].contains(&unit.as_str());
        let guessed = usage.iter().filter(|(unit, amount)| **amount > 0 && !is_exact(unit));
        let estimated = guessed.map(|(unit, _)| unit.clone()).collect();
        (usage, estimated)
    }

    /// A spend that is sent again returns its first receipt, so trying again is safe.
    async fn insist(&self, spend: TurnSpend) -> Result<(), Error> {
        let since = Instant::now();
        loop {
            match self.payer.ledger.send_async(spend.clone()).await {
                Ok(receipt) => return Ok(receipt.accepted().map(drop)?),
                Err(error) if error.is_storage() && since.elapsed() < PATIENCE => tokio::time::sleep(TRY_EVERY).await,
                Err(error) => return Err(error),
            }
        }
    }
}
