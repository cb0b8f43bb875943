//! What an orchestrator still has to send when a Turn's work is over, however far the agent got by itself.

use crate::internal::*;

impl TurnDetail {
    /// The command that settles the Turn with what `writeback` reports, unless it is settled for good.
    ///
    /// A Turn that is already written back gets `turn.spend`. One that was to poll a monitor, which only a poll or a
    /// proof can settle, is written back as blocked.
    pub fn closing(&self, writeback: TurnWriteback, is_on_monitor: bool) -> Option<Command> {
        if self.settlement.is_some_and(|settlement| settlement != Settlement::Expired) {
            return None;
        }
        if self.outcome.is_some() {
            let TurnWriteback { goal, turn, usage, labels, r#ref, .. } = writeback;
            return Some(TurnSpend { goal, turn, usage, labels, r#ref }.into());
        }
        if !is_on_monitor || writeback.proof.is_some() {
            return Some(writeback.into());
        }
        let unpolled = TurnWriteback { outcome: TurnOutcome::Blocked, ..writeback };
        let proof = Proof::new(ProofKind::MonitorUnavailable);
        Some(unpolled.blocker("no-poll").evidence(["The Turn sent no monitor.poll."]).proof(proof).into())
    }

    /// The usage of work that never began: 0 of each metered unit that was reserved.
    pub fn nothing_used(&self) -> Usage {
        Usage::Known(self.reserve.metered().map(|(unit, _)| (unit.clone(), 0)).collect())
    }
}
