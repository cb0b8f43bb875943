//! The Turn helper, less the syntax that each language gives it: a [`TurnGuard`] that is driven with JSON.
//!
//! `begin` [claims](claim) the Turn and admits it, `report` notes what its body used and says, and `end` settles it.
//! The guard keeps it alive meanwhile, on a thread that needs neither the GIL nor an event loop. The language names
//! each Turn with an `id` before it begins, so that it can end one whose admission it was interrupted in hearing.

mod calls;
mod claim;
mod running;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use calls::{NewCall, PriceSource};
use claim::Claims;
pub(crate) use claim::Reach;
use running::{Ending, Running};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use turnledger::prelude::{Command, Ledger, Order, Reply, Request, Submission, TurnGuard};
use turnledger_meter::{CallTerms, METER};

use crate::answer::Answer;
use crate::failure::{Failure, Result};
use crate::locked;
use crate::plan::Plan;

/// A call about one Turn.
#[derive(Deserialize)]
pub(crate) struct TurnCall {
    pub(crate) id: u64,
    pub(crate) fields: Box<RawValue>,
}

/// The Turns whose bodies are running on one connection.
#[derive(Default)]
pub(crate) struct Turns {
    running: Mutex<HashMap<u64, Running>>,
    claims: OnceLock<Arc<Claims>>,
    pub(crate) prices: PriceSource,
}

impl Turns {
    pub(crate) fn reach(&self, reach: Reach) {
        self.claims.get_or_init(|| Claims::new(reach));
    }

    pub(crate) fn begin<'a>(&'a self, ledger: &'a Ledger, id: u64, order: Order) -> Result<Plan<'a>> {
        self.admit(ledger, id, order, None)
    }

    /// Begins a call within a running Turn. It then reports and ends as a Turn does.
    pub(crate) fn begin_call<'a>(&'a self, ledger: &'a Ledger, call: &TurnCall) -> Result<Plan<'a>> {
        let new: NewCall = serde_json::from_value(fields(call)?.into()).map_err(Failure::invalid)?;
        let turn = self.with(new.within, |running| Ok(running.guard.clone()))?;
        let (terms, admit) = new.terms(&self.prices, &turn)?;
        let submission = Submission { by: METER.into(), key: None, request: None, command: admit.into() };
        self.admit(ledger, call.id, Order { submission, at: None, preview: false }, Some(terms))
    }

    fn admit<'a>(&'a self, ledger: &'a Ledger, id: u64, order: Order, terms: Option<CallTerms>) -> Result<Plan<'a>> {
        let Submission { by, key, command, .. } = &order.submission;
        let (Command::TurnAdmit(admit), Some(claims)) = (command, self.claims.get()) else {
            return Err(Failure::invalid("a Turn begins with turn.admit"));
        };
        // It is claimed first, or another helper could run and settle it between our admission and our claim.
        let claim = claims.take(admit, by, key.as_ref())?;
        let by = by.clone();
        Ok(Plan::new(vec![Request::Command(order)], move |mut replies| {
            let reply = replies.next();
            let answer = Answer::of_result("Admission", reply.clone())?;
            let admitted = if let Some(Reply::Receipt(receipt)) = reply { receipt.typed() } else { None };
            let admitted = admitted.ok_or_else(|| Failure::internal("that is no admission"))?;
            if admitted.replayed {
                claims.ensure_replay_may_run()?;
            }
            let guard = TurnGuard::adopt(&ledger.acting_as(&by), admitted)?;
            locked(&self.running).insert(id, Running::new(guard, by, terms, claim));
            Ok(answer)
        }))
    }

    /// Notes fields of the writeback, and adds to its usage.
    pub(crate) fn report(&self, call: &TurnCall) -> Result<()> {
        self.with(call.id, |running| running.report(fields(call)?))
    }

    /// Adds to the reservation.
    pub(crate) fn extend(&self, call: &TurnCall) -> Result<Plan<'_>> {
        let extend = self.with(call.id, |running| running.extension(fields(call)?))?;
        Ok(Plan::new(vec![extend], |mut replies| Answer::of_result("turn.extend", replies.next())))
    }

    /// Fails if the work must stop. It looks once the calls that were made before it have been carried out.
    pub(crate) fn check(&self, id: u64) -> Result<Plan<'_>> {
        let guard = self.with(id, |running| Ok(running.guard.clone()))?;
        Ok(Plan::new(Vec::new(), move |_| {
            guard.check()?;
            Ok(Answer::Nothing)
        }))
    }

    /// Settles the Turn, and answers with its view. A Turn that never began gets nothing.
    pub(crate) fn end(&self, call: &TurnCall) -> Result<Plan<'static>> {
        let ending = serde_json::from_str(call.fields.get()).map_err(Failure::internal)?;
        let running = locked(&self.running).remove(&call.id);
        match running {
            Some(running) => running.end(&ending),
            None => Ok(Plan::new(Vec::new(), |_| Ok(Answer::Nothing))),
        }
    }

    /// Settles every Turn as if its body had thrown. One that cannot be settled expires.
    pub(crate) fn end_all(&self, ledger: &Ledger) {
        let failure = Some("The ledger was closed while the body ran.".into());
        let ending = Ending { failure, killed: true, ..Ending::default() };
        let all = std::mem::take(&mut *locked(&self.running));
        for running in all.into_values() {
            if running.end(&ending).and_then(|plan| plan.run(ledger)).is_err() {
                tracing::warn!("a Turn that was running when the ledger closed could not be settled as it asked");
            }
        }
    }

    fn with<T>(&self, id: u64, work: impl FnOnce(&mut Running) -> Result<T>) -> Result<T> {
        let over = || Failure::invalid("this Turn's helper has ended: use debit.correct to change what it was charged");
        work(locked(&self.running).get_mut(&id).ok_or_else(over)?)
    }
}

fn fields(call: &TurnCall) -> Result<Map<String, Value>> {
    serde_json::from_str(call.fields.get()).map_err(|_| Failure::invalid("must be an object of fields"))
}
