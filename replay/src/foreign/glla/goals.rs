//! Follows the goal slot, and judges each change in it.
//!
//! A snapshot mostly repeats the one before: finished goals linger in the slot, and `pauseKind`
//! lingers on active ones. So only a change of goal, of status or of audits means anything.

use jiff::{SignedDuration, Timestamp};

use super::audits::{Audits, check_rewrite};
use super::recent::Recent;
use super::snapshot::{AuditorError, Goal, Prose, Status, Unfinished};
use super::summary::GllaSummary;
use super::verdicts::Verdict;
use crate::foreign::observations::{Observations, Place};
use crate::foreign::outcomes::{GoalStatus, OutcomeKey};
use crate::timeline::Happening;

const WAKE_TOLERANCE: SignedDuration = SignedDuration::from_secs(90);

/// A goal is created a moment before the line that records it is stamped.
const CREATION_TOLERANCE: SignedDuration = SignedDuration::from_secs(5);

#[derive(Default)]
pub(super) struct Goals {
    slot: Option<(Goal, History)>,
    has_seen_slot: bool,
    /// Those of goals that have left the slot, and may come back.
    histories: Recent<History>,
    summary: GllaSummary,
}

/// What is remembered of a goal between snapshots.
struct History {
    outcome: OutcomeKey,
    status: Option<Status>,
    audits: Audits,
    has_completed: bool,
    has_aborted: bool,
}

impl Goals {
    pub(super) fn summary(&self) -> GllaSummary {
        self.summary
    }

    pub(super) fn observe(
        &mut self,
        slot: Option<Goal>,
        journal_start: Option<Timestamp>,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        let is_first = !std::mem::replace(&mut self.has_seen_slot, true);
        let leaves = |(before, _): &mut (Goal, History)| slot.as_ref().is_none_or(|goal| goal.id != before.id);
        if let Some((before, mut history)) = self.slot.take_if(leaves) {
            history.depart(&before, slot.as_ref(), place, observations);
            self.histories.insert(&before.id, history);
        }
        let Some(goal) = slot else { return };
        if is_first {
            check_start(&goal, journal_start, place, observations);
        }
        let (before, mut history) = match self.slot.take() {
            Some((before, history)) => (Some(before), history),
            None => (None, self.recall(&goal, observations)),
        };
        history.follow(before.as_ref(), &goal, &mut self.summary, place, observations);
        self.slot = Some((goal, history));
    }

    pub(super) fn observe_error(&mut self, reported: &AuditorError) {
        if let Some((goal, history)) = &mut self.slot
            && goal.id == reported.goal_id
        {
            history.audits.report_error(&reported.error.0);
        }
    }

    /// The journal may end while a failing auditor is still being tried again.
    pub(super) fn finish(&mut self, last_line: Place<'_>, observations: &mut Observations) {
        if let Some((goal, history)) = &mut self.slot {
            history.audits.stop_waiting(&goal.id, None, last_line, observations);
        }
    }

    fn recall(&mut self, goal: &Goal, observations: &mut Observations) -> History {
        if let Some(history) = self.histories.remove(&goal.id) {
            return history;
        }
        self.summary.goals += 1;
        observations.timelines.describe(&goal.id, Prose::or_empty(&goal.objective));
        History {
            outcome: observations.outcomes.add(&goal.id),
            status: None,
            audits: Audits::default(),
            has_completed: false,
            has_aborted: false,
        }
    }
}

impl History {
    fn follow(
        &mut self,
        before: Option<&Goal>,
        goal: &Goal,
        summary: &mut GllaSummary,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        if let Some(before) = before {
            check_wake(before, goal, place, observations);
            // This comes before the snapshot's new audits, which are of the new terms.
            check_rewrite(before, goal, self.audits.last_verdict, place, observations);
        }
        self.audits.follow(before, goal, summary, place, observations);
        if self.status.replace(goal.status) != Some(goal.status) {
            self.enter_status(goal, summary, place, observations);
        }
        if let Some(outcome) = observations.outcomes.get_mut(self.outcome) {
            // Both reasons linger, so each is taken only with the status that it explains.
            let (status, reason) = match goal.status {
                Status::Active => (GoalStatus::Active, &None),
                Status::Auditing => (GoalStatus::Auditing, &None),
                Status::Paused => (GoalStatus::Paused, &goal.pause_reason),
                Status::Complete => (GoalStatus::Completed, &goal.stop_reason),
                Status::Aborted => (GoalStatus::Aborted, &goal.stop_reason),
                Status::Unknown => (GoalStatus::Unknown, &None),
            };
            outcome.describe(Prose::or_empty(&goal.objective), goal.tokens());
            outcome.set_status(status, Prose::or_empty(reason), place.at);
        }
    }

    fn enter_status(
        &mut self,
        goal: &Goal,
        summary: &mut GllaSummary,
        place: Place<'_>,
        observations: &mut Observations,
    ) {
        let id = &goal.id;
        match goal.status {
            Status::Active => observations.happened(id, place, Happening::Active, ""),
            Status::Auditing => observations.happened(id, place, Happening::Auditing, ""),
            Status::Paused => {
                summary.pauses += 1;
                observations.happened(id, place, Happening::Paused, goal.pause_kind.as_deref().unwrap_or_default());
            }
            Status::Complete => {
                summary.completed += u64::from(!self.has_completed);
                self.has_completed = true;
                observations.happened(id, place, Happening::Completed, "");
                self.check_completion(goal, place, observations);
            }
            Status::Aborted => {
                summary.aborted += u64::from(!self.has_aborted);
                self.has_aborted = true;
                observations.happened(id, place, Happening::Aborted, "");
            }
            Status::Unknown => {
                let message = format!("goal {id} has an unknown status, so the audit cannot decide whether it ended");
                observations.cannot_decide(place, message);
            }
        }
    }

    fn check_completion(&self, goal: &Goal, place: Place<'_>, observations: &mut Observations) {
        let id = &goal.id;
        if self.audits.last_verdict != Some(Verdict::Approved) {
            let message = format!("goal {id} was completed without a clean approval as its last verdict");
            observations.fault("completed_without_approval", place, message);
        }
        let Unfinished { open, under_completed } = goal.unfinished();
        if open > 0 {
            let message = format!("goal {id} was completed with {open} of its tasks and subtasks unfinished");
            observations.fault("completed_with_unfinished_work", place, message);
        }
        if under_completed > 0 {
            let message = format!("goal {id} left {under_completed} of its subtasks pending under completed tasks");
            observations.note("subtasks_left_pending", place, message);
        }
    }

    fn depart(&mut self, goal: &Goal, successor: Option<&Goal>, place: Place<'_>, observations: &mut Observations) {
        self.audits.stop_waiting(&goal.id, None, place, observations);
        if !matches!(goal.status, Status::Active | Status::Auditing | Status::Paused) {
            return;
        }
        let fate = successor.map_or("cleared".to_owned(), |successor| format!("replaced by {}", successor.id));
        observations.happened(&goal.id, place, Happening::Lost, &fate);
        observations.fault("goal_lost", place, format!("goal {} was {fate} while still unfinished", goal.id));
        if let Some(outcome) = observations.outcomes.get_mut(self.outcome) {
            let reason = format!("{fate} while {}", outcome.status);
            outcome.set_status(GoalStatus::Lost, &reason, place.at);
        }
    }
}

/// Notes a first snapshot whose goal already has a past.
fn check_start(goal: &Goal, journal_start: Option<Timestamp>, place: Place<'_>, observations: &mut Observations) {
    let is_older = elapsed(goal.created_at.as_deref(), journal_start).is_some_and(|age| age > CREATION_TOLERANCE);
    if is_older || goal.status != Status::Active || !goal.audits().is_empty() {
        let message = format!("goal {} began before this journal, so its earlier history is not audited", goal.id);
        observations.note("starts_mid_goal", place, message);
    }
}

fn check_wake(before: &Goal, goal: &Goal, place: Place<'_>, observations: &mut Observations) {
    let has_woken = before.status == Status::Paused && matches!(goal.status, Status::Active | Status::Auditing);
    if !has_woken || before.pause_resume_at.is_none() {
        return;
    }
    match elapsed(before.pause_resume_at.as_deref(), place.at) {
        Some(delay) if delay > WAKE_TOLERANCE => {
            let message = format!("goal {} woke {} s after it was due", goal.id, delay.as_secs());
            observations.note("late_wake", place, message);
        }
        Some(_) => {}
        None => {
            let message = format!("a time is unreadable, so the audit cannot decide whether {} woke late", goal.id);
            observations.cannot_decide(place, message);
        }
    }
}

/// The time between two instants, if both are known.
fn elapsed(from: Option<&str>, until: Option<Timestamp>) -> Option<SignedDuration> {
    Some(until?.duration_since(from?.parse().ok()?))
}
