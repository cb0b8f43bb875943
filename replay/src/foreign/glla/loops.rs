//! Follows the loop slot. A loop has no id, so the time at which it started stands for one.

use super::recent::Recent;
use super::snapshot::{Loop, Prose, Tokens};
use crate::foreign::observations::{Observations, Place};
use crate::foreign::outcomes::{GoalStatus, OutcomeKey};
use crate::timeline::Happening;

#[derive(Default)]
pub(super) struct Loops {
    /// The start of the loop that is in the slot, if it is active.
    running: Option<(String, OutcomeKey)>,
    histories: Recent<History>,
    count: u64,
}

struct History {
    outcome: OutcomeKey,
    was_active: Option<bool>,
}

impl Loops {
    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn observe(&mut self, slot: Option<Loop>, place: Place<'_>, observations: &mut Observations) {
        if let Some((started_at, key)) = self.running.take()
            && slot.as_ref().is_none_or(|current| current.started_at != started_at)
            && let Some(outcome) = observations.outcomes.get_mut(key)
        {
            let reason = if slot.is_some() { "replaced by another loop while active" } else { "cleared while active" };
            outcome.set_status(GoalStatus::Lost, reason, place.at);
        }
        if let Some(current) = slot {
            self.follow(current, place, observations);
        }
    }

    fn follow(&mut self, current: Loop, place: Place<'_>, observations: &mut Observations) {
        let id = format!("loop {}", current.started_at);
        let target = Prose::or_empty(&current.target);
        let mut history = self.histories.remove(&id).unwrap_or_else(|| {
            self.count += 1;
            observations.timelines.describe(&id, target);
            History { outcome: observations.outcomes.add(&id), was_active: None }
        });
        let is_active = current.active == Some(true);
        let (what, status, reason) = if is_active {
            (Happening::Active, GoalStatus::Active, "")
        } else {
            (Happening::Stopped, GoalStatus::Stopped, Prose::or_empty(&current.stop_reason))
        };
        if history.was_active.replace(is_active) != Some(is_active) {
            observations.happened(&id, place, what, reason);
        }
        if let Some(outcome) = observations.outcomes.get_mut(history.outcome) {
            outcome.describe(target, current.tokens_used.as_ref().and_then(Tokens::whole));
            outcome.set_status(status, reason, place.at);
        }
        if is_active {
            self.running = Some((current.started_at, history.outcome));
        }
        self.histories.insert(&id, history);
    }
}
