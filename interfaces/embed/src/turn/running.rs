//! A Turn whose body is running, and what the body has said of it so far.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};
use turnledger::money::decimal;
use turnledger::prelude::{
    Actor, Command, Decimal, Invalid, Order, Reply, Request, TurnGuard, TurnOutcome, TurnWriteback, Unit, Usage,
};
use turnledger_meter::{CallTerms, is_rejection};

use super::calls;
use super::claim::Claim;
use crate::answer::Answer;
use crate::failure::{Failure, Result};
use crate::plan::{Plan, order, prepared};

pub(super) struct Running {
    pub(super) guard: Arc<TurnGuard>,
    by: Actor,
    /// The writeback's fields other than usage. A later value replaces an earlier one.
    fields: Map<String, Value>,
    /// Those fields as a command. Each report is checked when it is made, so this is always valid.
    writeback: TurnWriteback,
    /// For a call, what prices its answer.
    terms: Option<CallTerms>,
    /// Last, so that it is given up only once the guard has settled the Turn.
    _claim: Option<Claim>,
}

/// What became of the body.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Ending {
    /// Why it did not finish, as a summary.
    pub(super) failure: Option<String>,
    /// Whether it never began, and so used nothing.
    pub(super) unstarted: bool,
    /// Whether it was cancelled or interrupted, and so may not have reported all.
    pub(super) killed: bool,
    /// For a call, the HTTP status with which it failed.
    pub(super) status: Option<u16>,
}

impl Running {
    pub(super) fn new(guard: TurnGuard, by: Actor, terms: Option<CallTerms>, claim: Option<Claim>) -> Self {
        let writeback = guard.writeback(TurnOutcome::Progress);
        Self { guard: Arc::new(guard), by, fields: Map::new(), writeback, terms, _claim: claim }
    }

    pub(super) fn report(&mut self, mut given: Map<String, Value>) -> Result<()> {
        if let (Some(terms), Some(Value::String(answer))) = (&self.terms, given.get("answer")) {
            self.writeback = terms.settlement(&self.guard, &calls::parsed(answer)?)?;
            return Ok(());
        }
        given.retain(|_, value| !value.is_null());
        // The ledger would take a null amount for none, and here it means that a provider did not say.
        if given.get("usage").and_then(Value::as_object).is_some_and(|usage| usage.values().any(Value::is_null)) {
            self.guard.report(Usage::Unknown)?;
        }
        let dollars = take_dollars(&mut given)?;
        let guesses = given.remove("estimated").map(serde_json::from_value::<Vec<Unit>>).transpose();
        let guesses = guesses.map_err(|_| Invalid::at("estimated", "must be a list of units"))?;
        let mut fields = self.fields.clone();
        fields.extend(given);
        let mut whole = fields.clone();
        whole.entry("outcome").or_insert("progress".into());
        let command = prepared(self.order_of("turn.writeback", whole)?)?.submission.command;
        let Command::TurnWriteback(mut writeback) = command else {
            return Err(Failure::internal("that is no writeback"));
        };
        if let Some(usage) = writeback.usage.take() {
            self.guard.report(usage)?;
        }
        if let Some(dollars) = dollars {
            self.guard.report_decimals([(Unit::USD, dollars)])?;
        }
        self.guard.report_estimated(guesses.unwrap_or_default());
        fields.remove("usage");
        self.fields = fields;
        self.writeback = writeback;
        Ok(())
    }

    pub(super) fn extension(&self, mut fields: Map<String, Value>) -> Result<Request> {
        if let Some(ttl) = self.guard.extension().ttl {
            fields.insert("ttl".into(), ttl.to_string().into());
        }
        Ok(Request::Command(self.order_of("turn.extend", fields)?))
    }

    /// If the ledger refuses the outcome that the body gave, the Turn is settled as `no_progress` and the refusal raised.
    pub(super) fn end(self, ending: &Ending) -> Result<Plan<'static>> {
        let has_outcome = self.fields.contains_key("outcome");
        let mut writeback = self.writeback.clone();
        if let Some(failure) = &ending.failure {
            writeback.summary.get_or_insert_with(|| failure.as_str().into());
            if !has_outcome {
                writeback.outcome = TurnOutcome::NoProgress;
            }
        }
        if ending.unstarted || ending.status.is_some_and(is_rejection) {
            self.guard.report_unstarted();
        }
        if ending.killed {
            self.guard.report_killed();
        }
        let requests = self.guard.begin_settling(writeback)?;
        Ok(Plan::new(requests, move |replies| self.answer(replies.collect(), has_outcome)))
    }

    fn answer(&self, replies: Vec<Reply>, has_outcome: bool) -> Result<Answer> {
        let settled = self.guard.finish_settling(replies)?;
        if let Some(receipt) = settled.receipt
            && let Err(refusal) = receipt.result
            && (has_outcome || settled.turn.settlement.is_none())
        {
            return Err(Failure::from(refusal).recorded_at(receipt.seq));
        }
        Answer::of("turn", &settled.turn)
    }

    /// The command `op` on this Turn, with the caller's fields.
    fn order_of(&self, op: &str, mut fields: Map<String, Value>) -> Result<Order, Invalid> {
        let own = [("op", op), ("goal", self.guard.goal()), ("turn", self.guard.id())];
        fields.extend(own.map(|(name, value)| (name.into(), value.into())));
        order(&Value::Object(fields).to_string(), Some(&self.by))
    }
}

/// Takes `usd` out of a report's usage. It may have a fraction, which the guard keeps until the Turn is settled.
fn take_dollars(report: &mut Map<String, Value>) -> Result<Option<Decimal>, Invalid> {
    let usage = report.get_mut("usage").and_then(Value::as_object_mut);
    let dollars = usage.and_then(|usage| usage.shift_remove(Unit::USD.as_str())).filter(|dollars| !dollars.is_null());
    dollars.map(|dollars| decimal("usage.usd", &dollars)).transpose()
}
