//! Stopping a Run, and the one table of what each reason allows.

use super::state::{Run, Stopped, latest_run};
use crate::goals::{self, Goal};
use crate::kit::*;

/// Why a Run stopped.
#[stored]
pub enum RunStopReason {
    /// Its host went away. Resumable.
    Interrupted,
    /// It reached its step cap. Resumable.
    MaxIterations,
    /// The agent's engine reached a limit of its own. Resumable.
    EngineLimit,
    /// The provider's credit ran out. Resumable.
    ProviderCredit,
    /// It did what it set out to do.
    Done,
    /// It could not.
    Failed,
    /// Someone called it off.
    Cancelled,
    /// It needs a person.
    Escalated,
    /// It was getting nowhere.
    NoProgress,
    /// It used up its budget.
    Budget,
    /// It did what the merge policy forbids, or what lacked its approval. Only the ledger gives this reason.
    Unauthorized,
}

impl RunStopReason {
    /// Whether a Run that stopped so can be continued, as it carries no verdict.
    pub(crate) fn is_resumable(self) -> bool {
        matches!(self, Self::Interrupted | Self::MaxIterations | Self::EngineLimit | Self::ProviderCredit)
    }

    /// What to do after it. Refusals quote this, so it never changes.
    pub(crate) fn advice(self) -> &'static str {
        match self {
            Self::Interrupted | Self::MaxIterations | Self::EngineLimit | Self::ProviderCredit => {
                "The owner can go on with run.continue, or a host with run.start."
            }
            Self::Done => "Its work is done: claim completion, or use run.start for new work.",
            Self::Failed => "Mend what made it fail, then use run.start.",
            Self::Cancelled => "It was called off on purpose: use run.start only if that has changed.",
            Self::Escalated => "Answer what it escalated, then use run.start.",
            Self::NoProgress => "Change the approach or the contract, then use run.start.",
            Self::Budget => "Decide whether to spend more, then use run.start with a new budget.",
            Self::Unauthorized => "Review the forbidden act and release the hold, then use run.start.",
        }
    }
}

/// Stops a Run. Its Goal then admits nothing until another starts. Once only.
#[input]
pub struct RunStop {
    pub goal: GoalId,
    pub run: RunId,
    /// Why.
    pub reason: RunStopReason,
}

/// How a Run ended.
#[stored]
pub struct RunEnding {
    pub run: RunId,
    /// Why.
    pub reason: RunStopReason,
    /// Whether that reason is resumable.
    pub can_continue: bool,
}

impl Rule for RunStop {
    const ROLES: &[Role] = &[Host];

    fn coherent(&self) -> Result<(), Invalid> {
        match self.reason {
            RunStopReason::Unauthorized => Err(Invalid::at("reason", "is one that only the ledger gives")),
            _ => Ok(()),
        }
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<RunEnding> {
        let goal = Goal::named(cx, &self.goal)?;
        let run = Run::named(cx, &goal, &self.run)?;
        cx.once(run.stop.as_ref().and_then(|stop| stop.command))?;
        goals::ensure_open(cx, &goal)?;
        run.ensure_running()?;
        let Self { goal, run, reason } = self.clone();
        cx.emit(RunStopped { goal, run: run.clone(), reason, by: Some(cx.by.clone()) });
        Ok(RunEnding { run, reason, can_continue: reason.is_resumable() })
    }
}

pub(crate) fn stop_latest_run(cx: &mut Decision<'_>, goal: &Goal, reason: RunStopReason) -> Folded {
    if let Some(run) = latest_run(cx, goal)?.filter(|run| run.stop.is_none()) {
        cx.emit(RunStopped { goal: goal.id.clone(), run: run.id.clone(), reason, by: None });
    }
    Ok(())
}

/// A Run stopped.
#[stored]
pub struct RunStopped {
    pub goal: GoalId,
    pub run: RunId,
    /// Why.
    pub reason: RunStopReason,
    /// Who stopped it, unless the ledger did.
    pub by: Option<Actor>,
}

impl Apply for RunStopped {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let stop = Stopped { reason: self.reason, at: fold.at, command: self.by.as_ref().map(|_| fold.seq) };
        Run::edit(fold, &self.goal, &self.run).map(|run| run.stop = Some(stop))
    }
}
