//! What an orchestrator still has to send when a Turn's work is over, however far the agent got by itself.

use super::proofs::{Proof, ProofKind};
use super::settle::{Settlement, TurnSpend};
use super::state::TurnDetail;
use super::writeback::{TurnOutcome, TurnWriteback};
use crate::command::Command;
use crate::kit::*;

impl TurnDetail {
    /// The command that settles the Turn with what `writeback` reports, unless it is settled for good.
    ///
    /// A call, or a Turn that is written back, gets `turn.spend`. One that was to poll a monitor, which only a poll or a
    /// proof can settle, is written back as blocked.
    pub fn closing(&self, writeback: TurnWriteback, is_on_monitor: bool) -> Option<Command> {
        if self.settlement.is_some_and(|settlement| settlement != Settlement::Expired) {
            return None;
        }
        if self.outcome.is_some() || self.call {
            let TurnWriteback { goal, turn, usage, estimated, labels, r#ref, .. } = writeback;
            return Some(TurnSpend { goal, turn, usage, estimated, labels, r#ref }.into());
        }
        if !is_on_monitor || writeback.proof.is_some() {
            return Some(writeback.into());
        }
        let unpolled = TurnWriteback { outcome: TurnOutcome::Blocked, ..writeback };
        let proof = Proof::new(ProofKind::MonitorUnavailable);
        Some(unpolled.blocker("no-poll").evidence(["The Turn sent no monitor.poll."]).proof(proof).into())
    }

    /// What to charge, given the usage that was `reported` and whether there may have been more.
    ///
    /// Where the report has a gap, the reservation is charged as an estimate. But usage above the reservation is never
    /// lost: then each unit that is in doubt is charged the greater of the two.
    pub fn usage_to_charge(&self, reported: &Amounts, is_unsure: bool) -> Usage {
        if !is_unsure && self.reserve.metered().all(|(unit, _)| reported.get(unit).is_some()) {
            return Usage::Known(reported.clone());
        }
        if reported.iter().all(|(unit, amount)| *amount <= self.reserve.of(unit)) {
            return Usage::Unknown;
        }
        let units = reported.iter().chain(self.reserve.metered()).map(|(unit, _)| unit);
        let least = |unit| if is_unsure || reported.get(unit).is_none() { self.reserve.of(unit) } else { 0 };
        Usage::Known(units.map(|unit| (unit.clone(), reported.of(unit).max(least(unit)))).collect())
    }

    /// The usage of work that never began: 0 of each metered unit that was reserved.
    pub fn nothing_used(&self) -> Usage {
        Usage::Known(self.reserve.metered().map(|(unit, _)| (unit.clone(), 0)).collect())
    }
}
