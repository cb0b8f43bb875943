//! Follows the goal slot, and judges each change in it.
//!
//! A snapshot mostly repeats the one before: finished goals linger in the slot, and `pauseKind`
//! lingers on active ones. So only a change of goal, of status or of audits means anything.

use jiff::{SignedDuration, Timestamp};

use super::recent::Recent;
use super::snapshot::{Goal, Prose, Status};
use super::summary::GllaSummary;
use super::verdicts::{SeenAudits, Verdict};
use crate::foreign::observations::{Observations, Place};
use crate::timeline::Happening;

const WAKE_TOLERANCE: SignedDuration = SignedDuration::from_secs(90);
const STREAK_LENGTH: u64 = 5;

/// A goal is created a moment before the line that records it is stamped.
const CREATION_TOLERANCE: SignedDuration = SignedDuration::from_secs(5);

#[derive(Default)]
pub(super) struct Goals {
    slot: Option<Goal>,
    has_seen_slot: bool,
    histories: Recent<History>,
    summary: GllaSummary,
}

/// What is remembered of a goal between snapshots.
#[derive(Default)]
struct History {
    status: Option<Status>,
    audits: SeenAudits,
    last_verdict: Option<Verdict>,
    audits_since_approval: u64,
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
        match (self.slot.take(), &slot) {
            (Some(before), Some(goal)) if before.id == goal.id => check_wake(&before, goal, place, observations),
            (Some(before), successor) => check_departure(&before, successor.as_ref(), place, observations),
            (None, Some(goal)) if !self.has_seen_slot => check_start(goal, journal_start, place, observations),
            (None, _) => {}
        }
        if let Some(goal) = &slot {
            self.follow(goal, place, observations);
        }
        self.slot = slot;
        self.has_seen_slot = true;
    }

    fn follow(&mut self, goal: &Goal, place: Place<'_>, observations: &mut Observations) {
        let mut history = self.histories.remove(&goal.id).unwrap_or_else(|| {
            self.summary.goals += 1;
            observations.timelines.describe(&goal.id, Prose::or_empty(&goal.objective));
            History::default()
        });
        let mut step = Importer { goal, history: &mut history, summary: &mut self.summary, place, observations };
        for verdict in step.history.audits.take_new(goal.audits()) {
            step.count_verdict(verdict);
        }
        if step.history.status.replace(goal.status) != Some(goal.status) {
            step.enter_status();
        }
        self.histories.insert(&goal.id, history);
    }
}

/// One snapshot of one goal, being added to its history.
struct Importer<'a> {
    goal: &'a Goal,
    history: &'a mut History,
    summary: &'a mut GllaSummary,
    place: Place<'a>,
    observations: &'a mut Observations,
}

impl Importer<'_> {
    fn count_verdict(&mut self, verdict: Verdict) {
        let (count, what) = match verdict {
            Verdict::Approved => (Some(&mut self.summary.approved), Happening::Approved),
            Verdict::Rejected => (Some(&mut self.summary.rejected), Happening::Rejected),
            Verdict::Vetoed => (Some(&mut self.summary.vetoed), Happening::Vetoed),
            Verdict::Absent => (None, Happening::NoVerdict),
        };
        if let Some(count) = count {
            *count += 1;
            self.history.last_verdict = Some(verdict);
        }
        self.record(what, "");

        let streak = if verdict == Verdict::Approved { 0 } else { self.history.audits_since_approval + 1 };
        self.history.audits_since_approval = streak;
        if streak == STREAK_LENGTH {
            let message = format!("goal {} had {streak} audits in a row without a clean approval", self.goal.id);
            self.observations.note("audit_streak", self.place, message);
        }
    }

    fn enter_status(&mut self) {
        match self.goal.status {
            Status::Active => self.record(Happening::Active, ""),
            Status::Auditing => self.record(Happening::Auditing, ""),
            Status::Paused => {
                self.summary.pauses += 1;
                self.record(Happening::Paused, self.goal.pause_kind.as_deref().unwrap_or_default());
            }
            Status::Complete => {
                self.summary.completed += u64::from(!self.history.has_completed);
                self.history.has_completed = true;
                self.record(Happening::Completed, "");
                self.check_completion();
            }
            Status::Aborted => {
                self.summary.aborted += u64::from(!self.history.has_aborted);
                self.history.has_aborted = true;
                self.record(Happening::Aborted, "");
            }
            Status::Unknown => {
                let id = &self.goal.id;
                let message = format!("goal {id} has an unknown status, so the audit cannot decide whether it ended");
                self.observations.cannot_decide(self.place, message);
            }
        }
    }

    fn check_completion(&mut self) {
        let id = &self.goal.id;
        if self.history.last_verdict != Some(Verdict::Approved) {
            let message = format!("goal {id} was completed without a clean approval as its last verdict");
            self.observations.fault("completed_without_approval", self.place, message);
        }
        let unfinished = self.goal.unfinished_tasks();
        if unfinished > 0 {
            let message = format!("goal {id} was completed with {unfinished} of its tasks and subtasks unfinished");
            self.observations.fault("completed_with_unfinished_work", self.place, message);
        }
    }

    fn record(&mut self, what: Happening, detail: &str) {
        self.observations.happened(&self.goal.id, self.place, what, detail);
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

fn check_departure(goal: &Goal, successor: Option<&Goal>, place: Place<'_>, observations: &mut Observations) {
    if !matches!(goal.status, Status::Active | Status::Auditing | Status::Paused) {
        return;
    }
    let fate = successor.map_or("cleared".to_owned(), |successor| format!("replaced by {}", successor.id));
    observations.happened(&goal.id, place, Happening::Lost, &fate);
    observations.fault("goal_lost", place, format!("goal {} was {fate} while still unfinished", goal.id));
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
