//! Noticing that the ledger's time and the clock's have parted.

use crate::command::Command;
use crate::kit::*;
use crate::scheduler::{OwnerItem, OwnerNeed};
use crate::state::State;
use crate::view::Answer;

/// A clock that is this far past the latest record is more likely wrong than the ledger idle.
pub const CLOCK_JUMP: Span = Span::days(300);
/// A ledger that is no further ahead of the clock soon has its time again.
const TOLERATED_LEAD: Span = Span::minutes(5);

impl Command {
    /// Whether it is heard although the clock has jumped: it mends that, or reports what has already happened.
    pub(crate) fn passes_clock_jump(&self) -> bool {
        matches!(
            self,
            Self::ClockCorrect(_)
                | Self::TurnWriteback(_)
                | Self::TurnSpend(_)
                | Self::TurnAbandon(_)
                | Self::DebitCorrect(_)
                | Self::DebitVoid(_)
                | Self::MonitorPoll(_)
                | Self::MonitorCancel(_)
                | Self::ActRecord(_)
        )
    }
}

impl State {
    /// Whether the clock's time is too far past the latest record to be believed.
    #[inline]
    pub(crate) fn has_jumped(&self, machine_time: Time) -> bool {
        machine_time.since(self.time()) >= CLOCK_JUMP && !self.has_manual_clock()
    }

    /// Puts a wrong clock first among what needs the owner, if this is the agenda of the present.
    pub fn warn_of_clock(&self, answer: &mut Answer, machine_time: Time) {
        if let Answer::Agenda(agenda) = answer
            && let Some(need) = self.clock_need(machine_time)
        {
            agenda.needs_owner.insert(0, need);
        }
    }

    /// Its words leave out the clock's time, or whoever waits for the agenda to change would never rest.
    fn clock_need(&self, machine_time: Time) -> Option<OwnerItem> {
        let latest = self.time();
        let (id, title, text) = if self.has_manual_clock() {
            return None;
        } else if latest.since(machine_time) > TOLERATED_LEAD {
            let text = format!(
                "The ledger's time, {latest}, is ahead of the clock, so no deadline passes and no budget renews. \
                 If the clock is right, send clock.correct."
            );
            ("ahead", "ledger ahead of the clock", text)
        } else if self.has_jumped(machine_time) {
            let text = format!(
                "The clock is 300 days or more past the latest record, of {latest}, so no new work is taken. \
                 If the clock is right, send clock.correct."
            );
            ("jump", "clock jump", text)
        } else {
            return None;
        };
        Some(OwnerItem { goal: None, kind: OwnerNeed::Clock, id: id.into(), title: title.into(), text })
    }
}
