//! Reserving the most that a request can cost: at once, after a wait, or with a lower output cap.
//!
//! The ledger records every refusal, so each admission is previewed, and only one that is final is sent.

use std::pin::pin;
use std::time::{Duration, Instant};

use turnledger::prelude::*;

use super::call::{CAP_LABEL, Call};
use super::denial::Denial;
use super::payer::{Gate, Payer};
use crate::bill::{MONEY, TOKENS, UNITS};
use crate::bound::Ceiling;
use crate::call::{METER, MODEL_LABEL};

/// The longest that a request waits for calls in flight.
const PATIENCE: Duration = Duration::from_secs(300);
/// Another process does not say when it settles a call.
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Admits a call, or gives `None` if the caller is `gone` while it waits.
pub(super) async fn admit(
    payer: &Payer,
    ceiling: &Ceiling<'_>,
    gone: impl Future<Output = ()>,
) -> Result<Option<Call>, Denial> {
    let bid = Bid { payer, ceiling, since: Instant::now() };
    if let Some(call) = bid.try_beside_others().await? {
        return Ok(Some(call));
    }
    let mut gone = pin!(gone);
    loop {
        // Made before the look, so that no settlement after it is missed.
        let settled = payer.gate.settled.notified();
        if let Some(call) = bid.bargain().await? {
            return Ok(Some(call));
        }
        tokio::select! {
            biased;
            () = &mut gone => return Ok(None),
            () = settled => {}
            () = tokio::time::sleep(LOOK_EVERY) => {}
        }
    }
}

struct Bid<'a> {
    payer: &'a Payer,
    ceiling: &'a Ceiling<'a>,
    since: Instant,
}

impl Bid<'_> {
    /// Admits the call if it fits together with all that are on their way to the ledger, which so can share a commit.
    async fn try_beside_others(&self) -> Result<Option<Call>, Denial> {
        let gate = &*self.payer.gate;
        let admit = self.admission(self.ceiling.cap);
        let _shared = gate.turnstile.read().await;
        let (_pending, together) = Pending::add(gate, admit.reserve.clone().unwrap_or_default());
        if self.preview(admit.clone().reserve(together)).await?.is_some() {
            return Ok(None);
        }
        match self.send(admit, self.ceiling.cap).await {
            // Another process took the room since the preview.
            Err(Denial::Refused(refusal, _)) if refusal.code() == Code::BudgetExhausted => Ok(None),
            sent => sent.map(Some),
        }
    }

    /// Finds a cap that fits, or has the call refused. `None` means that it should wait.
    async fn bargain(&self) -> Result<Option<Call>, Denial> {
        let gate = &*self.payer.gate;
        let _alone = gate.turnstile.write().await;
        let least = self.ceiling.least_cap();
        let mut cap = self.ceiling.cap;
        loop {
            let admit = self.admission(cap);
            let Some(refusal) = self.preview(admit.clone()).await? else {
                match self.send(admit, cap).await {
                    Err(Denial::Refused(refusal, _)) if refusal.code() == Code::BudgetExhausted => return Ok(None),
                    sent => return sent.map(Some),
                }
            };
            match &refusal {
                Refusal::ReserveRequired { unit, .. } if self.learn(unit, &admit)? => {}
                Refusal::BudgetExhausted { unit, available, available_without_calls, .. }
                | Refusal::RunBudgetExhausted { unit, available, available_without_calls, .. } => {
                    let line = self.ceiling.line(unit)?;
                    let could_fit_later = available_without_calls.is_some_and(|room| line.at(least) <= room);
                    if could_fit_later && self.since.elapsed() < PATIENCE {
                        return Ok(None);
                    }
                    match line.cap_within(*available).filter(|lower| (least..cap).contains(lower)) {
                        Some(lower) => cap = lower,
                        None => return self.send(self.admission(least), least).await.map(Some),
                    }
                }
                _ => return self.send(admit, cap).await.map(Some),
            }
        }
    }

    /// Notes that a budget is in this unit, and says whether the next admission will differ from `admit`.
    fn learn(&self, unit: &Unit, admit: &TurnAdmit) -> Result<bool, Denial> {
        if UNITS.contains(&unit.as_str()) {
            self.ceiling.line(unit)?;
        } else if admit.within.is_none() {
            // No Turn answers for this unit, so to call it free would leave its budget capping nothing.
            return Ok(false);
        }
        let mut units = self.payer.gate.units.lock();
        if !units.contains(unit) {
            units.push(unit.clone());
        }
        Ok(!admit.free.iter().flatten().any(|free| free == unit))
    }

    /// Money and tokens are reserved wherever they can be, so that a call that expires is charged in them too. A unit
    /// that has no bound is left out, and the ledger says if a budget misses it.
    fn admission(&self, cap: u64) -> TurnAdmit {
        let mut reserve = Amounts::new();
        let mut free = Vec::new();
        let learnt = self.payer.gate.units.lock().clone();
        for unit in [MONEY.into(), TOKENS.into()].into_iter().chain(learnt) {
            // The Turn answers for a unit that is not the meter's.
            let most =
                if UNITS.contains(&unit.as_str()) { self.ceiling.line(&unit).map(|it| it.at(cap)) } else { Ok(0) };
            match most {
                Ok(0) if !free.contains(&unit) => free.push(unit),
                Ok(most @ 1..) => reserve.insert(unit, most),
                _ => {}
            }
        }
        let mut labels = self.payer.admit.labels.clone().unwrap_or_default();
        labels.insert(MODEL_LABEL.into(), self.ceiling.demand.model.as_str().into());
        if cap < self.ceiling.cap || !self.ceiling.is_cap_kept {
            labels.insert(CAP_LABEL.into(), cap.to_string().into());
        }
        let mut admit = self.payer.admit.clone().reserve(reserve).labels(labels);
        admit.free = Some(free).filter(|free| !free.is_empty());
        admit
    }

    /// The refusal that it would get.
    async fn preview(&self, admit: TurnAdmit) -> Result<Option<Refusal>, Error> {
        let request = Addressed::<TurnAdmit>::from(admit).preview().into_request(Some(&METER.into()))?;
        match self.payer.ledger.apply_async(vec![request]).await?.pop() {
            Some(Reply::Invalid(invalid)) => Err(invalid.into()),
            reply => Ok(reply.as_ref().and_then(Reply::refusal).cloned()),
        }
    }

    async fn send(&self, admit: TurnAdmit, cap: u64) -> Result<Call, Denial> {
        let reserve = admit.reserve.clone().unwrap_or_default();
        let receipt = self.payer.ledger.send_async(admit).await?;
        if let Err(refusal) = &receipt.result {
            let wait = refusal.retry_at().map(|time| time.since(receipt.at));
            return Err(Denial::Refused(Box::new(refusal.clone()), wait));
        }
        Ok(Call::new(self.payer, TurnGuard::adopt(&self.payer.ledger, receipt)?, reserve, cap))
    }
}

/// A reservation on its way to the ledger.
struct Pending<'a>(&'a Gate, Amounts);

impl<'a> Pending<'a> {
    /// Also gives all that is pending in its units.
    fn add(gate: &'a Gate, reserve: Amounts) -> (Self, Amounts) {
        let mut pending = gate.pending.lock();
        let mut together = Amounts::new();
        for (unit, amount) in reserve.iter() {
            // Wrapping, so that taking it off again is exact however much is asked for.
            let sum = pending.of(unit).wrapping_add(*amount);
            pending.insert(unit.clone(), sum);
            together.insert(unit.clone(), sum.clamp(*amount, MAX_AMOUNT));
        }
        (Self(gate, reserve), together)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        let mut pending = self.0.pending.lock();
        for (unit, amount) in self.1.iter() {
            let rest = pending.of(unit).wrapping_sub(*amount);
            pending.insert(unit.clone(), rest);
        }
    }
}
