//! The records that the ledger writes itself, dated at their deadlines, before it decides any later command.

use crate::audits;
use crate::goals::StopReason;
use crate::kit::*;
use crate::loops;
use crate::record::{RULES_VERSION, Record};
use crate::state::{BackingStore, State};
use crate::turns::{self, TurnKey};

/// The order of records that fall due together.
#[row]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TimerKind {
    TurnExpiry,
    AuditFailure,
    LoopStop,
}

/// What the ledger does by itself when a deadline comes.
#[row]
pub(crate) enum Timer {
    TurnExpiry(TurnKey),
    AuditFailure(GoalId),
    LoopStop(GoalId),
}

impl Cx<'_> {
    /// Notes that the answer may change when the next timer fires.
    pub(crate) fn watch_next_timer(&self) {
        if let Some(((deadline, ..), _)) = self.state.timers.first() {
            self.watch(*deadline);
        }
    }
}

impl State {
    /// The first record that is due by `until`.
    pub(super) fn next_due_record(
        &self,
        backing: &dyn BackingStore,
        until: Time,
        rules: u32,
    ) -> Result<Option<Record>, Fault> {
        let Some(((deadline, ..), timer)) = self.timers.first().filter(|((deadline, ..), _)| *deadline <= until) else {
            return Ok(None);
        };
        let at = self.time().max(*deadline);
        let mut cx = Decision::new(Cx::new(self, backing, at, rules), None);
        match timer {
            Timer::TurnExpiry(turn) => turns::expire_turn(&mut cx, turn)?,
            Timer::AuditFailure(goal) => audits::fail_silent_audit(&mut cx, goal)?,
            Timer::LoopStop(goal) => {
                let goal = cx.existing(goal)?;
                loops::stop_loop(&mut cx, &goal, StopReason::Bound)?;
            }
        }
        Ok(Some(Record::own(self.seq() + 1, at, cx.rules, cx.into_events())))
    }

    /// Folds every record that is due by `until`, under a mark, as what asked for them may yet write nothing.
    pub(super) fn fold_due_records(
        &mut self,
        backing: &dyn BackingStore,
        until: Time,
        mut written: impl FnMut(Record),
    ) -> Folded {
        while let Some(record) = self.next_due_record(backing, until, RULES_VERSION)? {
            let due = self.timers.first().map(|(due, _)| *due);
            self.mark();
            self.fold(backing, &record)?;
            // A record that left its own timer standing would be written for ever.
            if self.timers.first().map(|(due, _)| *due) == due {
                return Err(dangling::<Timer>());
            }
            written(record);
        }
        Ok(())
    }
}
