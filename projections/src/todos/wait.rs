//! Making a Todo wait, deferring it, and reopening it.

use super::attempts::Attempts;
use super::dependencies::{Dependency, ResumeWhen, WaitState, baseline_for, wait_state};
use super::state::{
    Change, ChangeKind, Todo, TodoClass, TodoRevision, TodoStatus, begin_change, change, ensure_role, revise,
};
use crate::goals::Goal;
use crate::kit::*;

/// Makes a work Todo wait. It stays open, and is admitted again as soon as the wait is satisfied.
#[input]
pub struct TodoWait {
    pub goal: GoalId,
    pub todo: TodoId,
    /// `todo_done:ID`, `monitor_changed:ID`, `resume_at:TIME`, `pr_merged:REF` or `capacity_available:NAME`.
    pub resume_when: ResumeWhen,
    /// The work to go on with meanwhile, which the ledger checks is runnable.
    pub successor: Option<TodoId>,
    /// The epoch of the sender's lease.
    pub epoch: Option<u64>,
    /// Refuse unless the Todo is at this revision.
    pub expect_revision: Option<u64>,
}

impl Rule for TodoWait {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let goal = Goal::named(cx, &self.goal)?;
        let successor = self.successor.as_ref().map(|successor| Todo::named(cx, &goal, successor)).transpose()?;
        let (_, todo) = begin_change(cx, change!(self, Ordinary))?;
        let waiting = set_wait(cx, &todo, &self.resume_when)?;
        if let Some(successor) = successor {
            let runnable = successor.id != todo.id && can_succeed(cx, &successor)?;
            refuse_if!(!runnable, Refusal::SuccessorNotRunnable { todo: successor.id.clone() });
        }
        cx.emit(TodoWaiting { successor: self.successor.clone(), ..waiting });
        Ok(todo.revised(TodoStatus::Open))
    }
}

fn can_succeed(cx: &Cx<'_>, todo: &Todo) -> Result<bool, Fault> {
    let unblocked = match &todo.wait {
        Some(wait) => wait.resume_when.todo().is_some() && wait_state(cx, &todo.goal, wait)? == WaitState::Satisfied,
        None => true,
    };
    Ok(todo.class == TodoClass::Work && todo.status == TodoStatus::Open && unblocked && todo.awaited().next().is_none())
}

/// Sets a work Todo's wait, puts it aside and releases its lease. Only `todo.reopen` brings it back.
#[input]
pub struct TodoDefer {
    pub goal: GoalId,
    pub todo: TodoId,
    /// `todo_done:ID`, `resume_at:TIME`, `pr_merged:REF` or `capacity_available:NAME`.
    pub resume_when: ResumeWhen,
    /// Why.
    pub reason: Text,
    /// The epoch of the sender's lease.
    pub epoch: Option<u64>,
    /// Refuse unless the Todo is at this revision.
    pub expect_revision: Option<u64>,
}

impl Rule for TodoDefer {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        match self.resume_when {
            ResumeWhen::MonitorChanged(_) => {
                Err(Invalid::at("resume_when", "may be monitor_changed only in todo.wait"))
            }
            _ => Ok(()),
        }
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let (_, todo) = begin_change(cx, change!(self, Ordinary))?;
        let waiting = set_wait(cx, &todo, &self.resume_when)?;
        cx.emit(TodoWaiting { deferred_because: Some(self.reason.clone()), ..waiting });
        Ok(todo.revised(TodoStatus::Deferred))
    }
}

/// Opens a deferred Todo, or an open one, and clears its wait.
#[input]
pub struct TodoReopen {
    pub goal: GoalId,
    pub todo: TodoId,
    /// The epoch of the sender's lease, if one is live.
    pub epoch: Option<u64>,
    /// Refuse unless the Todo is at this revision.
    pub expect_revision: Option<u64>,
}

impl Rule for TodoReopen {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let (_, todo) = begin_change(cx, change!(self, Reopen))?;
        ensure_may_clear_wait(cx, &todo, cx.by)?;
        cx.emit(TodoReopened { goal: self.goal.clone(), todo: self.todo.clone() });
        Ok(todo.revised(TodoStatus::Open))
    }
}

pub(super) fn ensure_may_clear_wait(cx: &Cx<'_>, todo: &Todo, by: &Actor) -> Ruling {
    let Some(wait) = todo.wait.as_ref().filter(|wait| wait.set_by_owner) else { return Ok(()) };
    ensure_role(by, Owner, wait_state(cx, &todo.goal, wait)? != WaitState::Satisfied, "a wait that an owner set")
}

fn set_wait(cx: &Decision<'_>, todo: &Todo, resume_when: &ResumeWhen) -> Ruling<TodoWaiting> {
    ensure_may_clear_wait(cx, todo, cx.by)?;
    refuse_if!(todo.class != TodoClass::Work, todo.wrong_class());
    Ok(TodoWaiting {
        goal: todo.goal.clone(),
        todo: todo.id.clone(),
        by: cx.by.clone(),
        resume_when: resume_when.clone(),
        baseline: baseline_for(cx, todo, resume_when)?,
        successor: None,
        deferred_because: None,
    })
}

/// A Todo began to wait.
#[stored]
pub struct TodoWaiting {
    pub goal: GoalId,
    pub todo: TodoId,
    /// Who set the wait.
    pub by: Actor,
    /// What it waits for.
    pub resume_when: ResumeWhen,
    /// The awaited monitor's generation, which it must pass.
    pub baseline: Option<u64>,
    /// The work to go on with meanwhile.
    pub successor: Option<TodoId>,
    /// Set if the Todo was also deferred, which releases its lease.
    pub deferred_because: Option<Text>,
}

impl Apply for TodoWaiting {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let resume_when = self.resume_when.clone();
        let set_by_owner = self.by.is(Owner);
        revise(fold, &self.goal, &self.todo, |todo| {
            todo.wait = Some(Box::new(Dependency { resume_when, baseline: self.baseline, set_by_owner }));
            todo.status = if self.deferred_because.is_some() { TodoStatus::Deferred } else { TodoStatus::Open };
        })
    }
}

/// A Todo was opened, and its wait cleared.
#[stored]
pub struct TodoReopened {
    pub goal: GoalId,
    pub todo: TodoId,
}

impl Apply for TodoReopened {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        revise(fold, &self.goal, &self.todo, |todo| {
            todo.status = TodoStatus::Open;
            todo.wait = None;
            todo.attempts = Attempts::default();
        })
    }
}
