//! When to compact a context. Advice disarms it, so a compaction that fails is not tried again on every Turn.

use super::models::serving_model;
use super::reports::{ProviderFailed, ProviderFailure, fail_provider};
use crate::goals::{self, Goal, Status};
use crate::holds::{self, HoldKind};
use crate::kit::*;
use crate::policy;

const COOLING: Span = Span::minutes(3);

/// Whether compaction would be advised for a large enough context.
#[stored]
#[derive(Default)]
pub enum CompactionState {
    /// It would.
    #[default]
    Armed,
    /// It was advised, and no answer has come. A report under half the target rearms it.
    Requested,
    /// It worked. It rearms once 3m have passed and a Turn has settled.
    Cooling,
    /// It failed. A report under half the target rearms it.
    Failed,
}

#[row]
#[derive(Default)]
pub(crate) struct Compaction {
    state: CompactionState,
    since: Time,
    has_settled_since: bool,
}

impl Compaction {
    pub(crate) fn note_settlement(&mut self) {
        self.has_settled_since = true;
    }

    pub(crate) fn state(&self, cx: &Cx<'_>) -> CompactionState {
        let has_cooled =
            self.state == CompactionState::Cooling && self.has_settled_since && cx.reached(self.since + COOLING);
        if has_cooled { CompactionState::Armed } else { self.state }
    }
}

/// Reports the size of an agent's context, and asks whether to compact it now.
#[input]
pub struct ContextReport {
    pub goal: GoalId,
    /// Its size.
    #[check(amount)]
    pub tokens: u64,
}

/// Whether to compact now.
#[stored]
pub struct CompactionAdvice {
    /// If so, answer with `context.compacted`.
    pub compact: bool,
}

impl Rule for ContextReport {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<CompactionAdvice> {
        use CompactionState::{Armed, Failed, Requested};
        let goal = goals::require_open(cx, &self.goal)?;
        let target = *policy::for_goal(cx, &goal).compaction_tokens();
        let is_idle = goals::status_of(cx, &goal)? == Status::Active && goal.turns.unsettled.is_empty();
        let state = match goal.compaction.state(cx) {
            Armed if is_idle && self.tokens >= target => Requested,
            Requested | Failed if self.tokens * 2 < target => Armed,
            _ => return Ok(CompactionAdvice { compact: false }),
        };
        cx.emit(CompactionChanged { goal: self.goal.clone(), state });
        Ok(CompactionAdvice { compact: state == Requested })
    }
}

/// Reports how an advised compaction went.
#[input]
pub struct ContextCompacted {
    pub goal: GoalId,
    /// How.
    pub outcome: CompactionOutcome,
    /// The error.
    #[check(not_blank)]
    pub cause: Option<Diagnostic>,
}

/// How a compaction went.
#[stored]
pub enum CompactionOutcome {
    /// It worked.
    Ok,
    /// It did not.
    Failed,
    /// It did not, and counts as a transient failure of the provider too.
    Timeout,
    /// It did not, and a person must step in: a `manual_action` hold is placed.
    Fatal,
}

impl Rule for ContextCompacted {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let goal = goals::require_open(cx, &self.goal)?;
        refuse_if!(goal.compaction.state != CompactionState::Requested, Refusal::NoCompaction {});
        let state =
            if self.outcome == CompactionOutcome::Ok { CompactionState::Cooling } else { CompactionState::Failed };
        cx.emit(CompactionChanged { goal: self.goal.clone(), state });
        let cause = self.cause.clone().unwrap_or_else(|| "No cause was given.".into());
        if self.outcome == CompactionOutcome::Timeout {
            let model = serving_model(cx, &goal).cloned();
            let class = ProviderFailure::Transient;
            let model = model.or_else(|| goal.provider.recovery.as_ref()?.model.clone());
            fail_provider(
                cx,
                &goal,
                ProviderFailed {
                    goal: self.goal.clone(),
                    model,
                    class,
                    cause,
                    reset_at: None,
                    announced_reset: None,
                    retry_at: None,
                },
            );
        } else if self.outcome == CompactionOutcome::Fatal {
            let reason = format!("Compaction failed: {cause}");
            let next = "Shrink or replace the agent's context by hand.";
            holds::place_hold(cx, &self.goal, HoldKind::ManualAction, reason, next);
        }
        Ok(Done {})
    }
}

/// Compaction was advised, answered or rearmed.
#[stored]
pub struct CompactionChanged {
    pub goal: GoalId,
    /// How it now stands.
    pub state: CompactionState,
}

impl Apply for CompactionChanged {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let compaction = Compaction { state: self.state, since: fold.at, has_settled_since: false };
        Goal::edit(fold, &self.goal).map(|goal| goal.compaction = compaction)
    }
}
