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

    /// What to charge, given the usage that was `reported`, the units of it that are `guesses`, and whether there may
    /// have been more.
    ///
    /// The reservation fills a gap in the report. Where there may have been more, each unit is charged the greater of
    /// the two. Whatever is not a plain report is marked as an estimate.
    pub fn bill(&self, reported: &Amounts, guesses: &[Unit], is_unsure: bool) -> Bill {
        if reported.is_empty() && (is_unsure || self.reserve.metered().next().is_some()) {
            return Bill { usage: Usage::Unknown, estimated: None };
        }
        let mut amounts = reported.clone();
        for (unit, reserved) in self.reserve.metered() {
            if is_unsure || reported.get(unit).is_none() {
                amounts.insert(unit.clone(), reported.of(unit).max(*reserved));
            }
        }
        let is_guess = |unit: &&Unit| is_unsure || reported.get(*unit).is_none() || guesses.contains(unit);
        let estimated: Vec<Unit> = amounts.iter().map(|(unit, _)| unit).filter(is_guess).cloned().collect();
        Bill { usage: Usage::Known(amounts), estimated: Some(estimated).filter(|units| !units.is_empty()) }
    }

    /// The bill of work that never began: 0 of each metered unit that was reserved.
    pub fn nothing_used(&self) -> Bill {
        let usage = Usage::Known(self.reserve.metered().map(|(unit, _)| (unit.clone(), 0)).collect());
        Bill { usage, estimated: None }
    }
}

/// The fields with which a settlement says what was used.
#[derive(Debug, Clone, PartialEq)]
pub struct Bill {
    /// The amounts.
    pub usage: Usage,
    /// The units whose amounts are guesses.
    pub estimated: Option<Vec<Unit>>,
}
