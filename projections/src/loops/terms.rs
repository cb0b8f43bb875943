//! A loop's terms, and what changing them does.

use super::measure::LoopProgress;
use crate::contracts::Contract;
use crate::engine::TimerKind;
use crate::goals::{self, Goal, GoalStopped, StopReason};
use crate::kit::*;
use crate::runs::{self, RunStopReason};

/// Which way is better.
#[stored]
pub enum Direction {
    /// Lower.
    Min,
    /// Higher.
    Max,
}

/// Terms for a loop. A new loop needs `direction`, and `baseline` or `force`.
#[input]
pub struct LoopSettings {
    /// Which way is better.
    pub direction: Option<Direction>,
    /// The value to beat.
    pub baseline: Option<f64>,
    /// Start with no baseline. The first reading then only sets the best.
    pub force: Option<bool>,
    /// How many readings in a row that are no better stop it. 5 unless given.
    #[check(at_least_one)]
    pub plateau: Option<u32>,
    /// How many readings stop it, with 0 for no cap. 50 unless given.
    pub max_iterations: Option<u32>,
    /// When it stops, with a reading or without.
    pub deadline: Option<Time>,
}

/// The terms of a loop.
#[stored]
pub struct LoopTerms {
    /// Which way is better.
    pub direction: Direction,
    /// The value to beat.
    pub baseline: Option<f64>,
    /// How many readings in a row that are no better stop it.
    pub plateau: u32,
    /// How many readings stop it, with 0 for no cap.
    pub max_iterations: u32,
    /// When it stops, with a reading or without.
    #[fixed]
    pub deadline: Option<Time>,
}

impl LoopTerms {
    pub(crate) const DEFAULT: Self =
        Self { direction: Direction::Min, baseline: None, plateau: 5, max_iterations: 50, deadline: None };
}

impl LoopSettings {
    pub(crate) fn coherent(&self) -> Result<(), Invalid> {
        only_if("force", &self.force.filter(|force| *force), self.baseline.is_none(), "without a baseline")
    }

    pub(crate) fn complete(&self) -> Result<(), Invalid> {
        required("direction", &self.direction, true, "for a new loop")?;
        required("baseline", &self.baseline, self.force != Some(true), "unless force is true")?;
        self.coherent()
    }

    pub(crate) fn over(&self, old: &LoopTerms) -> LoopTerms {
        LoopTerms {
            direction: self.direction.unwrap_or(old.direction),
            baseline: self.baseline.or(old.baseline),
            plateau: self.plateau.unwrap_or(old.plateau),
            max_iterations: self.max_iterations.unwrap_or(old.max_iterations),
            deadline: self.deadline.or(old.deadline),
        }
    }
}

impl Goal {
    pub(crate) fn loop_deadline(&self) -> Option<(Time, TimerKind, Seq)> {
        Some((self.contract.r#loop.as_ref()?.deadline?, TimerKind::LoopStop, self.seq))
    }
}

/// Notes that the answer may change when this Goal stops at its deadline.
pub(crate) fn watch_loop(cx: &Cx<'_>, goal: &Goal) {
    if goal.ending.is_none()
        && let Some((time, ..)) = goal.loop_deadline()
    {
        cx.watch(time);
    }
}

/// Stops a loop that has run out. It is never a completion, and it keeps the holds.
pub(crate) fn stop_loop(cx: &mut Decision<'_>, goal: &Goal, stop_reason: StopReason) -> Folded {
    let plateau = stop_reason == StopReason::Plateau;
    runs::stop_latest_run(cx, goal, if plateau { RunStopReason::NoProgress } else { RunStopReason::MaxIterations })?;
    cx.emit(GoalStopped { goal: goal.id.clone(), stop_reason, reason: None });
    Ok(())
}

/// What follows for the loop, if a confirmed contract changes its terms.
pub(crate) fn retune_loop(cx: &mut Decision<'_>, goal: &Goal, contract: &Contract) {
    let (Some(old), Some(new), Some(progress)) = (&goal.contract.r#loop, &contract.r#loop, &goal.progress) else {
        return;
    };
    if old != new {
        let starts_over = (old.direction, old.baseline) != (new.direction, new.baseline);
        let best = if starts_over { new.baseline } else { progress.best };
        cx.emit(LoopRetuned { goal: goal.id.clone(), best, restarted: goal.ending.is_some() });
    }
}

/// A loop's terms changed.
#[stored]
pub struct LoopRetuned {
    pub goal: GoalId,
    /// The value to beat from now on.
    pub best: Option<f64>,
    /// Whether it had stopped, and now goes on from the back of its queue with no stalls.
    pub restarted: bool,
}

impl Apply for LoopRetuned {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let progress = Goal::edit(fold, &self.goal)?.progress.as_mut().ok_or_else(dangling::<LoopProgress>)?;
        progress.best = self.best;
        if !self.restarted {
            return Ok(());
        }
        progress.stalls = 0;
        goals::enlist(fold, &self.goal)
    }
}
