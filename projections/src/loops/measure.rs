//! Measuring a loop.

use super::terms::{Direction, LoopTerms, stop_loop};
use crate::audits::infrastructure_delay;
use crate::goals::{self, Goal, GoalKind, StopReason};
use crate::kit::*;
use crate::waits::{StandingWait, WaitKind};

/// Reports one run of a loop's measurement.
///
/// A reading is exit code 0, no `error`, and a finite number as the last line of `stdout` that is not blank.
#[input]
pub struct LoopMeasure {
    pub goal: GoalId,
    /// The measurement's exit code.
    pub exit_code: Option<i32>,
    /// What it printed.
    pub stdout: Option<Printed>,
    /// What it complained of.
    pub stderr: Option<Diagnostic>,
    /// Why it could not be run.
    #[check(not_blank)]
    pub error: Option<Diagnostic>,
}

/// How far a loop has come.
#[stored]
pub struct LoopProgress {
    /// How many readings have counted.
    pub iteration: u32,
    /// The value to beat.
    pub best: Option<f64>,
    /// The latest reading.
    pub last: Option<f64>,
    /// How many readings in a row were no better.
    pub stalls: u32,
    /// How many measurements in a row have failed.
    pub failures: u32,
    /// Why the latest did.
    pub cause: Option<Diagnostic>,
    /// When to measure again. Until a reading arrives, no Turn is admitted.
    pub retry_at: Option<Time>,
}

impl LoopProgress {
    pub(crate) fn starting_from(best: Option<f64>) -> Self {
        Self { iteration: 0, best, last: None, stalls: 0, failures: 0, cause: None, retry_at: None }
    }

    fn after_reading(&self, reading: f64, direction: Direction) -> Self {
        let cleared = Self { last: Some(reading), failures: 0, cause: None, retry_at: None, ..*self };
        let Some(best) = self.best else { return Self { best: Some(reading), ..cleared } };
        let iteration = self.iteration.saturating_add(1);
        match if direction == Direction::Min { reading < best } else { reading > best } {
            true => Self { iteration, best: Some(reading), stalls: 0, ..cleared },
            false => Self { iteration, stalls: self.stalls.saturating_add(1), ..cleared },
        }
    }

    fn after_failure(&self, cause: Diagnostic, now: Time) -> Self {
        let failures = self.failures.saturating_add(1);
        Self { failures, cause: Some(cause), retry_at: Some(now + infrastructure_delay(failures)), ..*self }
    }
}

impl LoopMeasure {
    fn reading(&self) -> Result<f64, Diagnostic> {
        let last_line = self.stdout.iter().flat_map(|text| text.lines()).map(str::trim).rfind(|line| !line.is_empty());
        let number = last_line.and_then(|line| line.parse::<f64>().ok()).filter(|number| number.is_finite());
        let problem = match (self.exit_code, number) {
            (Some(0), Some(number)) if self.error.is_none() => return Ok(number),
            (Some(0), _) => "The last line of its output is not a number.".to_owned(),
            (Some(code), _) => format!("It exited with {code}."),
            (None, _) => "It gave no exit code.".to_owned(),
        };
        let said = self.error.as_ref().or(self.stderr.as_ref().filter(|stderr| !stderr.is_empty()));
        Err(said.cloned().unwrap_or_else(|| problem.into()))
    }
}

impl Rule for LoopMeasure {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<LoopProgress> {
        let goal = goals::require_open(cx, &self.goal)?;
        goal.ensure_kind(GoalKind::Loop)?;
        goals::ensure_not_queued(cx, &goal)?;
        goal.holds.ensure_none()?;
        let (terms, before) =
            goal.contract.r#loop.as_ref().zip(goal.progress.as_ref()).ok_or_else(dangling::<LoopTerms>)?;
        let progress = match self.reading() {
            Ok(reading) => before.after_reading(reading, terms.direction),
            Err(cause) => before.after_failure(cause, cx.now),
        };
        cx.emit(LoopMeasured { goal: self.goal.clone(), progress: progress.clone() });
        if progress.failures == 0 && progress.stalls >= terms.plateau {
            stop_loop(cx, &goal, StopReason::Plateau)?;
        } else if progress.failures == 0 && (1..=progress.iteration).contains(&terms.max_iterations) {
            stop_loop(cx, &goal, StopReason::Bound)?;
        }
        Ok(progress)
    }
}

/// A loop was measured, with a reading or without.
#[stored]
pub struct LoopMeasured {
    pub goal: GoalId,
    /// How far it has now come.
    pub progress: LoopProgress,
}

impl Apply for LoopMeasured {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let measured = (fold.seq, Some(Box::new(self.progress.clone())));
        Goal::edit(fold, &self.goal).map(|goal| (goal.measured, goal.progress) = measured)
    }
}

impl Goal {
    pub(crate) fn measurement_wait(&self) -> Option<StandingWait> {
        let LoopProgress { retry_at, cause, .. } = self.progress.as_deref()?;
        Some(StandingWait { kind: WaitKind::Measurement, due_at: (*retry_at)?, reason: cause.as_deref()?.into() })
    }
}

pub(crate) fn is_measurement_due(cx: &Cx<'_>, goal: &Goal) -> bool {
    !goal.holds.any() && goal.measurement_wait().is_some_and(|wait| cx.reached(wait.due_at))
}
