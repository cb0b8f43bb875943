//! Follows the loop slot. A loop has no id, so the time at which it started stands for one.

use super::recent::Recent;
use super::snapshot::{Loop, Prose};
use crate::foreign::observations::{Observations, Place};
use crate::timeline::Happening;

#[derive(Default)]
pub(super) struct Loops {
    was_active: Recent<bool>,
    count: u64,
}

impl Loops {
    pub(super) fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn observe(&mut self, current: &Loop, place: Place<'_>, observations: &mut Observations) {
        let is_active = current.active == Some(true);
        let was_active = self.was_active.remove(&current.started_at);
        self.was_active.insert(&current.started_at, is_active);
        if was_active == Some(is_active) {
            return;
        }
        let id = format!("loop {}", current.started_at);
        if was_active.is_none() {
            self.count += 1;
            observations.timelines.describe(&id, Prose::or_empty(&current.target));
        }
        if is_active {
            observations.happened(&id, place, Happening::Active, "");
        } else {
            observations.happened(&id, place, Happening::Stopped, Prose::or_empty(&current.stop_reason));
        }
    }
}
