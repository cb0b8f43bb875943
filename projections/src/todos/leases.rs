//! Leases with fencing. Each new lease has a higher epoch, so a holder that slept through its own can write nothing.

use super::state::{Todo, ensure_todo_open, todo_status};
use crate::goals::{self, Goal};
use crate::kit::*;

const LEASE_TTL: Span = Span::minutes(45);

/// Whether agents need a lease to work on a Todo.
#[stored]
pub enum LeaseMode {
    /// A lease keeps others out, and none is needed.
    Soft,
    /// An agent must hold the lease.
    Hard,
}

impl Todo {
    pub(crate) fn ensure_assignee(&self, actor: &Actor) -> Ruling {
        let is_barred =
            self.terms.excluded.contains(actor) || self.terms.assignee.as_ref().is_some_and(|it| it != actor);
        refuse_if!(is_barred && actor.is(Agent), Refusal::NotAssignee { todo: self.id.clone() });
        Ok(())
    }
}

/// The holder and deadline of the Todo's lease, while it lasts.
pub(crate) fn live_lease<'t>(cx: &Cx<'_>, todo: &'t Todo) -> Option<&'t (Actor, Time)> {
    todo.lease.as_ref().filter(|(_, deadline)| !cx.reached(*deadline) && !todo_status(cx, todo).is_closed())
}

pub(crate) fn ensure_not_leased(cx: &Cx<'_>, todo: &Todo, unless_by: Option<&Actor>) -> Ruling {
    refuse_if!(
        let Some((holder, until)) = live_lease(cx, todo).filter(|(holder, _)| Some(holder) != unless_by),
        Refusal::Leased { todo: todo.id.clone(), holder: holder.clone(), until: *until }
    );
    Ok(())
}

fn ensure_epoch(cx: &Cx<'_>, todo: &Todo, epoch: u64) -> Ruling {
    refuse_if!(epoch != todo.epoch || live_lease(cx, todo).is_none(), Refusal::StaleLease { todo: todo.id.clone() });
    Ok(())
}

/// Whether `actor`, showing `epoch`, may touch the Todo.
pub(crate) fn ensure_lease(cx: &Cx<'_>, todo: &Todo, actor: &Actor, epoch: Option<u64>, mode: LeaseMode) -> Ruling {
    if let Some(epoch) = epoch {
        ensure_epoch(cx, todo, epoch)?;
    }
    ensure_not_leased(cx, todo, Some(actor))?;
    let needs_one = live_lease(cx, todo).is_some() || (mode == LeaseMode::Hard && actor.is(Agent));
    refuse_if!(needs_one && epoch.is_none(), Refusal::LeaseRequired { todo: todo.id.clone() });
    Ok(())
}

fn leased_todo<'a>(cx: &Decision<'a>, goal: &GoalId, todo: &TodoId) -> Ruling<Found<'a, Todo>> {
    let goal = Goal::named(cx, goal)?;
    let todo = Todo::named(cx, &goal, todo)?;
    goals::ensure_open(cx, &goal)?;
    Ok(todo)
}

fn grant(cx: &mut Decision<'_>, todo: &Todo, holder: &Actor, epoch: u64, deadline: Time) -> LeaseTerm {
    cx.emit(LeaseGranted { goal: todo.goal.clone(), todo: todo.id.clone(), holder: holder.clone(), epoch, deadline });
    LeaseTerm { todo: todo.id.clone(), epoch, deadline }
}

/// The epoch under which a picked Turn works, with a new lease for an agent that lacks one.
pub(crate) fn lease_for_pick(
    cx: &mut Decision<'_>,
    goal: &Goal,
    todo: &TodoId,
    actor: &Actor,
    until: Time,
) -> Ruling<Option<u64>> {
    let todo = Todo::named(cx, goal, todo)?;
    Ok(match live_lease(cx, &todo) {
        Some(_) => Some(todo.epoch),
        None if actor.is(Agent) => Some(grant(cx, &todo, actor, todo.epoch + 1, until).epoch),
        None => None,
    })
}

/// A lease that the sender holds.
#[stored]
pub struct LeaseTerm {
    pub todo: TodoId,
    /// What the holder shows in each command on the Todo.
    pub epoch: u64,
    /// When the lease ends by itself.
    pub deadline: Time,
}

/// Takes the lease on a Todo, which keeps everyone else from changing it or working on it.
#[input]
pub struct LeaseAcquire {
    pub goal: GoalId,
    pub todo: TodoId,
    /// How long it lasts, up to 24h. 45m unless given.
    #[check(ttl)]
    pub ttl: Option<Span>,
}

impl Rule for LeaseAcquire {
    const ROLES: &[Role] = &[Agent];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<LeaseTerm> {
        let todo = leased_todo(cx, &self.goal, &self.todo)?;
        refuse_if!(todo.class.is_owners(), todo.wrong_class());
        ensure_todo_open(cx, &todo, Some(cx.by))?;
        todo.ensure_assignee(cx.by)?;
        ensure_not_leased(cx, &todo, None)?;
        Ok(grant(cx, &todo, cx.by, todo.epoch + 1, cx.now + self.ttl.unwrap_or(LEASE_TTL)))
    }
}

/// Moves the deadline of the sender's lease. The epoch stays.
#[input]
pub struct LeaseRenew {
    pub goal: GoalId,
    pub todo: TodoId,
    /// The lease's epoch.
    pub epoch: u64,
    /// How long from now it lasts, up to 24h. 45m unless given.
    #[check(ttl)]
    pub ttl: Option<Span>,
}

impl Rule for LeaseRenew {
    const ROLES: &[Role] = &[Agent];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<LeaseTerm> {
        let todo = leased_todo(cx, &self.goal, &self.todo)?;
        todo.ensure_assignee(cx.by)?;
        ensure_lease(cx, &todo, cx.by, Some(self.epoch), LeaseMode::Soft)?;
        Ok(grant(cx, &todo, cx.by, self.epoch, cx.now + self.ttl.unwrap_or(LEASE_TTL)))
    }
}

/// Ends a lease. A host or owner may end anyone's.
#[input]
pub struct LeaseRelease {
    pub goal: GoalId,
    pub todo: TodoId,
    /// The lease's epoch, which an agent must give.
    pub epoch: Option<u64>,
}

impl Rule for LeaseRelease {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let todo = leased_todo(cx, &self.goal, &self.todo)?;
        ensure_epoch(cx, &todo, self.epoch.unwrap_or(todo.epoch))?;
        if cx.by.is(Agent) {
            ensure_lease(cx, &todo, cx.by, self.epoch, LeaseMode::Soft)?;
        }
        cx.emit(LeaseReleased { goal: self.goal.clone(), todo: self.todo.clone() });
        Ok(Done {})
    }
}

/// A lease was taken, or renewed with the same epoch.
#[stored]
pub struct LeaseGranted {
    pub goal: GoalId,
    pub todo: TodoId,
    /// Who holds it.
    pub holder: Actor,
    /// Its epoch.
    pub epoch: u64,
    /// When it ends by itself.
    pub deadline: Time,
}

impl Apply for LeaseGranted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let todo = Todo::edit(fold, &self.goal, &self.todo)?;
        todo.epoch = self.epoch;
        todo.lease = Some((self.holder.clone(), self.deadline));
        Ok(())
    }
}

/// A lease was ended before its deadline.
#[stored]
pub struct LeaseReleased {
    pub goal: GoalId,
    pub todo: TodoId,
}

impl Apply for LeaseReleased {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Todo::edit(fold, &self.goal, &self.todo)?.lease = None;
        Ok(())
    }
}
