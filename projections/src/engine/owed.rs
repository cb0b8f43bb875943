//! The records that the ledger writes itself, dated at their deadlines, before it decides any later command.

use crate::internal::*;

/// The order of records that fall due together.
#[row]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OwedKind {
    TurnExpiry,
    AuditFailure,
    LoopStop,
}

/// What a deadline concerns.
#[row]
pub(crate) enum Owed {
    TurnExpiry(TurnKey),
    AuditFailure(GoalId),
    LoopStop(GoalId),
}

impl Cx<'_> {
    /// Notes that the answer may change with the next record that the ledger will owe.
    pub(crate) fn watch_next_owed(&self) {
        self.state.deadlines.first().into_iter().for_each(|((deadline, ..), _)| self.watch(*deadline));
    }
}

impl State {
    /// The first record that is owed by `until`.
    pub(super) fn next_owed(&self, backing: &dyn BackingStore, until: Time) -> Result<Option<Record>, Fault> {
        let Some(((deadline, ..), owed)) = self.deadlines.first().filter(|((deadline, ..), _)| *deadline <= until)
        else {
            return Ok(None);
        };
        let at = self.time().max(*deadline);
        let mut cx = Decision::new(Cx::new(self, backing, at), None);
        match owed {
            Owed::TurnExpiry(turn) => cx.expire_turn(turn)?,
            Owed::AuditFailure(goal) => cx.fail_silent_audit(goal)?,
            Owed::LoopStop(goal) => cx.stop_loop(&*cx.existing(goal)?, StopReason::Bound)?,
        }
        Ok(Some(Record::own(self.seq() + 1, at, cx.into_events())))
    }

    /// Folds every record that is owed by `until`, under a mark, as what asked for them may yet write nothing.
    pub(super) fn write_owed(
        &mut self,
        backing: &dyn BackingStore,
        until: Time,
        mut written: impl FnMut(Record),
    ) -> Folded {
        while let Some(record) = self.next_owed(backing, until)? {
            let due = self.deadlines.first().map(|(due, _)| *due);
            self.mark();
            self.fold(backing, &record)?;
            if self.deadlines.first().map(|(due, _)| *due) == due {
                return Err(dangling::<Owed>());
            }
            written(record);
        }
        Ok(())
    }
}
