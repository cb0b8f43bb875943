//! The call helper, for a program that makes its own requests.

use serde_json::Value;
use turnledger::prelude::{Amounts, Labels, Ledger, TurnAdmit, TurnDetail, TurnGuard, TurnOutcome, TurnWriteback};

use crate::bill::{INPUT, MONEY, OUTPUT, TOKENS, id_of, is_rejection};
use crate::bound::{Ceiling, Demand, Protocol};
use crate::error::{Error, Result};
use crate::prices::Prices;

/// Who admits calls, in the journal. Only a host may say that work is free.
pub const METER: &str = "host:meter";
/// The label that holds a call's model.
pub const MODEL_LABEL: &str = "model";

/// What is known of a call before it is admitted.
#[derive(Debug, Clone)]
pub struct CallTerms {
    prices: Prices,
    model: String,
    reserve: Amounts,
}

impl CallTerms {
    /// For this body of a request to OpenAI Chat, OpenAI Responses or Anthropic Messages. It reserves the most that the
    /// request can cost.
    pub fn of(prices: &Prices, request: &Value) -> Result<Self> {
        let model = request["model"].as_str().unwrap_or_default();
        let protocol = match request.get("input").or(request.get("max_output_tokens")) {
            Some(_) => Protocol::Responses,
            None if model.starts_with("claude") => Protocol::Messages,
            None => Protocol::Chat,
        };
        let demand = Demand::read(protocol, request, &request["betas"].to_string())?;
        let ceiling = Ceiling::new(protocol, &demand, prices.tariff(model, None));
        if !ceiling.is_cap_kept {
            return Err(Error::Unbounded("its lack of an output cap".into()));
        }
        let mut reserve = Amounts::new();
        for unit in [MONEY, TOKENS, INPUT, OUTPUT] {
            reserve.insert(unit.into(), ceiling.line(unit)?.at(ceiling.cap));
        }
        Ok(Self { prices: prices.clone(), model: model.into(), reserve })
    }

    /// For a request to this model, with a reservation of one's own.
    pub fn reserving(prices: &Prices, model: &str, reserve: impl Into<Amounts>) -> Result<Self> {
        prices.quote(model)?;
        Ok(Self { prices: prices.clone(), model: model.into(), reserve: reserve.into() })
    }

    /// The admission of the call within a Turn, for [`METER`] to send.
    pub fn admission(&self, turn: &TurnGuard, mut labels: Labels) -> TurnAdmit {
        let (reserved, free): (Vec<_>, Vec<_>) = self.reserve.iter().partition(|(_, amount)| **amount > 0);
        let reserve: Amounts = reserved.into_iter().map(|(unit, amount)| (unit.clone(), *amount)).collect();
        let mut admit = TurnAdmit::new(turn.goal()).within(turn.id()).reserve(reserve);
        admit.free =
            Some(free.into_iter().map(|(unit, _)| unit.clone()).collect()).filter(|free: &Vec<_>| !free.is_empty());
        admit.ttl = turn.extension().ttl;
        labels.insert(MODEL_LABEL.into(), self.model.as_str().into());
        admit.labels(labels)
    }

    /// What settles the admitted call, given the provider's answer or its usage object.
    pub fn settlement(&self, call: &TurnGuard, answer: &Value) -> Result<TurnWriteback> {
        // The last event of a stream of Responses holds the answer.
        let answer = answer.get("response").unwrap_or(answer);
        let mut writeback = call.writeback(TurnOutcome::Progress).usage(self.prices.usage(answer, Some(&self.model))?);
        writeback.r#ref = id_of(answer).map(Into::into);
        Ok(writeback)
    }

    /// Admits the call within a Turn. A refusal is [`Error::Ledger`].
    pub fn admit(self, ledger: &Ledger, turn: &TurnGuard) -> Result<CallGuard> {
        Ok(CallGuard { guard: ledger.acting_as(METER).turn(self.admission(turn, Labels::new()))?, terms: self })
    }
}

/// An admitted call, which stays alive while this exists. If it is dropped, its reservation is charged as an estimate.
#[derive(Debug)]
#[must_use = "dropping the guard charges the call its reservation"]
pub struct CallGuard {
    guard: TurnGuard,
    terms: CallTerms,
}

impl CallGuard {
    /// Charges what the provider's answer, or its usage object, says.
    pub fn settle(self, answer: &Value) -> Result<TurnDetail> {
        Ok(self.guard.settle_with(self.terms.settlement(&self.guard, answer)?)?.accepted()?)
    }

    /// Settles a call that failed with this HTTP status: a rejection costs nothing, and anything else the reservation.
    pub fn fail(self, status: u16) -> Result<TurnDetail> {
        if is_rejection(status) {
            self.guard.report_unstarted();
        }
        Ok(self.guard.settle(TurnOutcome::NoProgress)?)
    }
}
