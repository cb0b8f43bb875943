//! A Todo's row, and the guards that every change to it shares.

use super::attempts::Attempts;
use super::backlog::Lane;
use super::dependencies::Dependency;
use super::leases::{LeaseMode, ensure_lease};
use super::links::{Link, relink};
use super::monitors::Monitor;
use super::wait::ensure_may_clear_wait;
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::runs::NamedAct;
use crate::turns::{Binding, Retries};

/// What kind of piece a Todo is.
#[stored]
pub enum TodoClass {
    /// Something for an agent to do.
    Work,
    /// Something for an agent to look at, again and again.
    Monitor,
    /// A decision of the owner's that stops admission while it is open, once its prerequisites are done.
    UserGate,
    /// Something for the owner to do, which stops only what comes `after` it.
    UserAction,
}

impl TodoClass {
    pub(crate) fn is_owners(self) -> bool {
        matches!(self, Self::UserGate | Self::UserAction)
    }
}

/// Where a Todo stands.
#[stored]
pub enum TodoStatus {
    /// It can be worked on, once any wait is satisfied.
    Open,
    /// It is put aside until someone reopens it.
    Deferred,
    /// It was completed.
    Done,
    /// It was cancelled.
    Cancelled,
    /// It is a monitor whose time is up.
    Expired,
}

impl TodoStatus {
    pub(crate) fn is_closed(self) -> bool {
        !matches!(self, Self::Open | Self::Deferred)
    }
}

#[row]
pub(crate) struct Todo {
    pub(crate) goal: GoalId,
    pub(crate) id: TodoId,
    /// The record that added it.
    pub(crate) seq: Seq,
    /// The record that opened its Goal.
    pub(super) goal_seq: Seq,
    pub(crate) added_by_agent: bool,
    pub(crate) class: TodoClass,
    /// As last written. Read it through [`todo_status`], as a monitor expires with no write.
    pub(crate) status: TodoStatus,
    pub(crate) revision: u64,
    pub(crate) terms: TodoTerms,
    pub(crate) wait: Option<Box<Dependency>>,
    /// The Todos that it still waits for.
    pub(super) links: Vec<Link>,
    /// Its lane and priority in the backlog.
    pub(super) filed: Option<(Lane, u32)>,
    /// The one agent that a gate stops.
    pub(super) blocks: Option<Actor>,
    /// The act that completing it approves.
    pub(crate) act: Option<Box<NamedAct>>,
    /// The request that used that approval up.
    pub(crate) served: Option<ActId>,
    pub(crate) attempts: Attempts,
    pub(super) closing: Option<Box<Closing>>,
    pub(crate) epoch: u64,
    pub(crate) lease: Option<(Actor, Time)>,
    pub(crate) monitor: Option<Box<Monitor>>,
    /// Its unsettled Turn.
    pub(crate) busy: Option<TurnId>,
    /// Each agent's latest Turn on it.
    pub(crate) latest_turns: Map<Actor, TurnId>,
    pub(crate) retries: Retries,
    /// Whether its Goal has ended for good.
    pub(crate) retired: bool,
}

impl Row for Todo {
    type Key = (GoalId, TodoId);

    fn is_live(&self) -> bool {
        !self.status.is_closed() && !self.retired
    }
}

/// How a Todo was completed or cancelled.
#[row]
pub(super) struct Closing {
    pub(super) seq: Seq,
    pub(super) at: Time,
    pub(super) by: Option<Actor>,
    /// Empty for a cancellation.
    pub(super) evidence: Vec<Text>,
}

/// The fields of a Todo that can be edited.
#[stored]
pub struct TodoTerms {
    /// What is to be done.
    pub text: Text,
    /// Lower goes first.
    pub priority: u32,
    /// Whether the Goal can be completed without it.
    pub optional: bool,
    /// The command that must pass before it is done.
    pub validator: Option<Text>,
    /// The only agent that may work on it.
    pub assignee: Option<Actor>,
    /// Agents that may not.
    pub excluded: Vec<Actor>,
    /// The capabilities that it needs.
    pub needs: Vec<Capability>,
    /// A note for whoever works on it.
    pub note: Option<Text>,
    /// The Todos that must be done first.
    #[tag(1)]
    pub after: Vec<TodoId>,
}

/// A Goal's part in its Todos and obligations.
#[row]
#[derive(Default)]
pub(crate) struct WorkTally {
    pub(crate) unfinished: u64,
    /// How many Todos the backlog holds.
    pub(super) filed: u64,
    /// Whether any Todo has ever waited for one that was added after it.
    pub(super) has_link_to_younger: bool,
    /// The open gates whose prerequisites are done, oldest first.
    pub(crate) gates: Vec<(TodoId, Gate)>,
    /// Open obligations, oldest first.
    pub(crate) obligations: Vec<ObligationId>,
    /// The retries of Turns that were bound to nothing.
    pub(crate) retries: Retries,
    /// Whether work was completed since the latest rejection, or at all if there was none.
    pub(crate) has_news: bool,
}

#[row]
pub(crate) struct Gate {
    pub(super) seq: Seq,
    /// The one agent that it stops, if it does not stop all.
    pub(super) blocks: Option<Actor>,
}

impl WorkTally {
    /// Refuses if a gate stops this actor, or all.
    pub(crate) fn ensure_not_gated(&self, actor: Option<&Actor>) -> Ruling {
        let gate = self.gates.iter().find(|(_, gate)| gate.blocks.is_none() || gate.blocks.as_ref() == actor);
        refuse_if!(let Some((todo, _)) = gate, Refusal::Gated { todo: todo.clone() });
        Ok(())
    }
}

impl Todo {
    pub(crate) fn named<'a>(cx: &Cx<'a>, goal: &Goal, todo: &TodoId) -> Ruling<Found<'a, Self>> {
        cx.named(&(goal.id.clone(), todo.clone()), Noun::Todo, todo)
    }

    pub(crate) fn edit<'f>(fold: &'f mut Fold<'_>, goal: &GoalId, todo: &TodoId) -> Result<&'f mut Self, Fault> {
        fold.edit((goal.clone(), todo.clone()))
    }

    pub(crate) fn is_unfinished(&self) -> bool {
        let counts = self.class == TodoClass::UserGate || (self.class == TodoClass::Work && !self.terms.optional);
        counts && !self.status.is_closed()
    }

    pub(crate) fn take_turn(&mut self, turn: &TurnId, admitted: Seq, actor: &Actor) -> Binding {
        self.busy = Some(turn.clone());
        if let Some(monitor) = &mut self.monitor {
            monitor.latest_turn = admitted;
            monitor.unavailable = false;
            return Binding::Monitor(self.id.clone());
        }
        if actor.is(Agent) {
            self.latest_turns.insert(actor.clone(), turn.clone());
        }
        Binding::Work(self.id.clone())
    }

    pub(crate) fn wrong_class(&self) -> Refusal {
        Refusal::WrongClass { todo: self.id.clone(), class: self.class }
    }
}

/// The result of a change to a Todo.
#[stored]
pub struct TodoRevision {
    pub todo: TodoId,
    /// Where it now stands.
    pub status: TodoStatus,
    /// Its revision, which is 1 at first and goes up with each change.
    pub revision: u64,
}

/// The fields that every change to a Todo has.
pub(super) struct Change<'c> {
    pub(super) goal: &'c GoalId,
    pub(super) todo: &'c TodoId,
    pub(super) epoch: Option<u64>,
    pub(super) expect_revision: Option<u64>,
    pub(super) kind: ChangeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChangeKind {
    /// Only an open Todo takes it.
    Ordinary,
    /// A deferred Todo takes it too.
    Cancel,
    /// A deferred Todo takes it too, and it needs no lease where none is live.
    Reopen,
}

/// The [`Change`] of a command that has its fields.
macro_rules! change {
    ($command:expr, $kind:ident) => {{
        Change {
            goal: &$command.goal,
            todo: &$command.todo,
            epoch: $command.epoch,
            expect_revision: $command.expect_revision,
            kind: ChangeKind::$kind,
        }
    }};
}
pub(super) use change;

pub(crate) fn todo_status(cx: &Cx<'_>, todo: &Todo) -> TodoStatus {
    let expires_at = todo.monitor.as_ref().and_then(|monitor| monitor.expires_at);
    let expired = todo.status == TodoStatus::Open && expires_at.is_some_and(|time| cx.reached(time));
    if expired { TodoStatus::Expired } else { todo.status }
}

/// The refusal for a deferred Todo points to `todo.reopen` only if `sender` could use it.
pub(crate) fn ensure_todo_open(cx: &Cx<'_>, todo: &Todo, sender: Option<&Actor>) -> Ruling {
    let status = todo_status(cx, todo);
    if status == TodoStatus::Open {
        return Ok(());
    }
    if let Some(sender) = sender.filter(|_| status == TodoStatus::Deferred) {
        let reopening = todo.ensure_assignee(sender).and_then(|()| ensure_may_clear_wait(cx, todo, sender));
        refuse_if!(refusal_of(reopening)?.is_none(), Refusal::TodoDeferred { todo: todo.id.clone() });
    }
    Err(Refusal::TodoNotOpen { todo: todo.id.clone(), status }.into())
}

/// The guards of every change to a Todo, in their order.
pub(super) fn begin_change<'a>(cx: &Decision<'a>, change: Change<'_>) -> Ruling<(Found<'a, Goal>, Found<'a, Todo>)> {
    let goal = Goal::named(cx, change.goal)?;
    let todo = Todo::named(cx, &goal, change.todo)?;
    goals::ensure_open(cx, &goal)?;
    if change.kind == ChangeKind::Ordinary || todo.status != TodoStatus::Deferred {
        ensure_todo_open(cx, &todo, Some(cx.by))?;
    }
    let leases = if change.kind == ChangeKind::Reopen { LeaseMode::Soft } else { goal.leases };
    todo.ensure_assignee(cx.by)?;
    ensure_lease(cx, &todo, cx.by, change.epoch, leases)?;
    let is_stale = change.expect_revision.is_some_and(|revision| revision != todo.revision);
    refuse_if!(is_stale, Refusal::StaleRevision { todo: todo.id.clone(), revision: todo.revision });
    ensure_role(cx.by, Owner, todo.class.is_owners(), "an owner's Todo")?;
    Ok((goal, todo))
}

/// Refuses anyone but that role or an owner, where the rule `applies`.
pub(super) fn ensure_role(by: &Actor, role: Role, applies: bool, what: &str) -> Ruling {
    refuse_if!(applies && !by.is(role) && !by.is(Owner), Refusal::Reserved { what: what.into(), role });
    Ok(())
}

impl Todo {
    pub(super) fn revised(&self, status: TodoStatus) -> TodoRevision {
        TodoRevision { todo: self.id.clone(), status, revision: self.revision + 1 }
    }
}

/// Changes a Todo and raises its revision, keeping its Goal's tally and the backlog in step.
pub(super) fn revise(fold: &mut Fold<'_>, goal: &GoalId, id: &TodoId, change: impl FnOnce(&mut Todo)) -> Folded {
    let todo = Todo::edit(fold, goal, id)?;
    let was_unfinished = todo.is_unfinished();
    change(todo);
    todo.revision += 1;
    if todo.status != TodoStatus::Open {
        todo.lease = None;
    }
    let is_unfinished = todo.is_unfinished();
    let is_news = todo.class == TodoClass::Work && todo.status == TodoStatus::Done;
    if let Some(expiry) = todo.expiry().filter(|_| todo.status.is_closed()) {
        fold.state.expiries.remove(&expiry);
    }
    let work = &mut Goal::edit(fold, goal)?.work;
    work.unfinished = (work.unfinished + u64::from(is_unfinished)).saturating_sub(was_unfinished.into());
    work.has_news |= is_news;
    relink(fold, goal, id)
}
