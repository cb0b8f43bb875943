//! Keeps the cost of a trace in step with its journal.
//!
//! A card looks at all of its Goal's open Todos and unsettled Turns. Asking for it after each of the records that
//! added them would take quadratic time. So a crowded Goal rests for some of its records, in proportion to the
//! crowd, and what they changed shows in its next step.

use std::collections::BTreeMap;

use turnledger::prelude::{Event, GoalId, TurnSettled};

/// For this many open Todos and unsettled Turns, a Goal rests for one record.
const CROWD_PER_REST: u64 = 200;

/// It holds only Goals that have unsettled Turns or are crowded.
#[derive(Default)]
pub(super) struct Pacing {
    unsettled: BTreeMap<GoalId, u64>,
    resting: BTreeMap<GoalId, u64>,
}

impl Pacing {
    pub(super) fn note(&mut self, event: &Event) {
        match event {
            Event::TurnAdmitted(admitted) => *self.unsettled.entry(admitted.goal.clone()).or_default() += 1,
            Event::TurnSettled(TurnSettled { goal, late: false, .. }) => match self.unsettled.get_mut(goal) {
                Some(count @ 2..) => *count -= 1,
                _ => {
                    self.unsettled.remove(goal);
                }
            },
            _ => {}
        }
    }

    /// Counts one of the Goal's records, and tells whether it rests for that one.
    pub(super) fn rests(&mut self, goal: &GoalId) -> bool {
        let Some(left @ 1..) = self.resting.get_mut(goal) else { return false };
        *left -= 1;
        true
    }

    /// Sets the rest that follows a card with this many Todos beyond those that it lists.
    pub(super) fn asked(&mut self, goal: &GoalId, todos: u64) {
        match (todos + self.unsettled.get(goal).unwrap_or(&0)) / CROWD_PER_REST {
            0 => self.resting.remove(goal),
            records => self.resting.insert(goal.clone(), records),
        };
    }

    /// The Goals whose last records may not have been seen.
    pub(super) fn crowded(&self) -> Vec<GoalId> {
        self.resting.keys().cloned().collect()
    }
}
