//! Completing and cancelling a Todo. Either releases its lease.

use super::approvals::TodoQuestion;
use super::links::tell_dependents;
use super::prerequisites::ensure_prerequisites_done;
use super::state::{
    Change, ChangeKind, Closing, Todo, TodoClass, TodoRevision, TodoStatus, begin_change, change, ensure_role, revise,
};
use crate::budgets;
use crate::holds::{self, HoldKind};
use crate::kit::*;
use crate::turns::Turn;

/// Completes a Todo. For a gate, that approves it.
#[input]
pub struct TodoComplete {
    pub goal: GoalId,
    pub todo: TodoId,
    /// What shows that it is done.
    #[check(not_empty)]
    pub evidence: Vec<Text>,
    /// How its validator ran, if it has one.
    pub validation: Option<Validation>,
    /// The epoch of the sender's lease.
    pub epoch: Option<u64>,
    /// Refuse unless the Todo is at this revision.
    pub expect_revision: Option<u64>,
}

/// One run of a Todo's validator.
#[input]
pub struct Validation {
    /// The command that was run.
    pub validator: Text,
    /// Its exit code.
    pub exit_code: i32,
}

impl Rule for TodoComplete {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let (goal, todo) = begin_change(cx, change!(self, Ordinary))?;
        if todo.class == TodoClass::Work && cx.by.is(Agent) && budgets::has_quota(cx, &goal)? {
            refuse_if!(!is_paid_for(cx, &todo)?, Refusal::TurnRequired { todo: self.todo.clone() });
        }
        if let Some(validator) = &todo.terms.validator {
            let passed = self.validation.as_ref().is_some_and(|run| run.validator == *validator && run.exit_code == 0);
            refuse_if!(!passed, Refusal::ValidationFailed { todo: self.todo.clone(), validator: validator.clone() });
        }
        ensure_prerequisites_done(cx, &todo)?;
        let question = todo.question_for_record(cx);
        cx.emit(TodoCompleted {
            goal: self.goal.clone(),
            todo: self.todo.clone(),
            evidence: self.evidence.clone(),
            question,
        });
        Ok(todo.revised(TodoStatus::Done))
    }
}

/// Otherwise an agent could close a Turn as blocked, and deliver the work free of its quota.
fn is_paid_for(cx: &Decision<'_>, todo: &Todo) -> Ruling<bool> {
    let Some(turn) = todo.latest_turns.get(cx.by) else { return Ok(false) };
    let turn = Turn::named(cx, &todo.goal, turn)?;
    Ok(turn.charge.is_none() || turn.standing_debits().is_some_and(|debits| debits.of(&Unit::TURNS) > 0))
}

/// Cancels an open or deferred Todo. For a gate, that rejects it and places a `decision` hold.
#[input]
pub struct TodoCancel {
    pub goal: GoalId,
    pub todo: TodoId,
    /// Why.
    pub reason: Text,
    /// The epoch of the sender's lease.
    pub epoch: Option<u64>,
    /// Refuse unless the Todo is at this revision.
    pub expect_revision: Option<u64>,
}

impl Rule for TodoCancel {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let (_, todo) = begin_change(cx, change!(self, Cancel))?;
        let role = if todo.added_by_agent { Host } else { Owner };
        ensure_role(cx.by, role, todo.is_unfinished(), "unfinished work to cancelled")?;
        let question = todo.question_for_record(cx);
        cx.emit(TodoCancelled {
            goal: self.goal.clone(),
            todo: self.todo.clone(),
            reason: self.reason.clone(),
            question,
        });
        if todo.class == TodoClass::UserGate {
            let reason = format!("Gate {} was rejected: {}", self.todo, self.reason);
            holds::place_hold(
                cx,
                &self.goal,
                HoldKind::Decision,
                reason,
                "Decide how the work should go on without it.",
            );
        }
        Ok(todo.revised(TodoStatus::Cancelled))
    }
}

/// A Todo was completed.
#[stored]
pub struct TodoCompleted {
    pub goal: GoalId,
    pub todo: TodoId,
    /// What shows that it is done.
    pub evidence: Vec<Text>,
    /// What it asked, if it was the owner's.
    #[tag(1)]
    pub question: Option<Box<TodoQuestion>>,
}

/// A Todo was cancelled.
#[stored]
pub struct TodoCancelled {
    pub goal: GoalId,
    pub todo: TodoId,
    /// Why.
    pub reason: Text,
    /// What it asked, if it was the owner's.
    #[tag(1)]
    pub question: Option<Box<TodoQuestion>>,
}

impl Apply for TodoCompleted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        close(fold, &self.goal, &self.todo, TodoStatus::Done, &self.evidence)
    }
}

impl Apply for TodoCancelled {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        close(fold, &self.goal, &self.todo, TodoStatus::Cancelled, &[])
    }
}

fn close(fold: &mut Fold<'_>, goal: &GoalId, id: &TodoId, status: TodoStatus, evidence: &[Text]) -> Folded {
    let closing = Closing { seq: fold.seq, at: fold.at, by: fold.sender.cloned(), evidence: evidence.to_vec() };
    revise(fold, goal, id, |todo| {
        todo.status = status;
        todo.closing = Some(Box::new(closing));
    })?;
    tell_dependents(fold, goal, id)
}
