//! Todos: which are unfinished, who may write to each, and the counters that never go back.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::check::{Check, Result};
use super::goals::Goals;
use super::table::{Row, Table};

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Todo {
    /// None once it is done or cancelled.
    class: Option<TodoClass>,
    optional: bool,
    needs_lease: bool,
    lease: Option<(Actor, Time)>,
    epoch: u64,
    generation: u64,
}

/// A Goal may close over open Todos, and nothing would then take them out of memory. So they all live in the spill.
impl Row for Todo {
    type Key = (GoalId, TodoId);
    const TAG: u8 = b'd';

    fn is_live(&self) -> bool {
        false
    }
}

impl Todo {
    fn is_unfinished(&self) -> bool {
        self.class == Some(TodoClass::UserGate) || (self.class == Some(TodoClass::Work) && !self.optional)
    }

    /// Checks that the record's command may write to the Todo for `writer`.
    fn fence(&self, id: &TodoId, writer: Option<&Actor>, check: &mut Check<'_>) {
        let Some(command) = check.record.command() else { return };
        let Some(writer) = writer else { return };
        let holder = self.lease.as_ref().filter(|(_, deadline)| check.now < *deadline).map(|(holder, _)| holder);
        let shown = epoch_shown(command);
        let is_agent = writer.is(Role::Agent);
        let may_write = match (command, holder) {
            // Owners and hosts may break a lease that is not theirs.
            (Command::LeaseRelease(_), Some(_)) if !is_agent => shown.is_none_or(|epoch| epoch == self.epoch),
            // Whoever lets the ledger pick cannot know the epoch beforehand.
            (Command::TurnAdmit(TurnAdmit { pick: Some(true), .. }), _) => holder.is_none_or(|it| it == writer),
            (_, Some(holder)) => holder == writer && shown == Some(self.epoch),
            (Command::TodoReopen(_) | Command::LeaseAcquire(_), None) => shown.is_none(),
            (_, None) => shown.is_none() && !(self.needs_lease && is_agent),
        };
        if !may_write {
            check.fault("stale_lease", format!("{writer} wrote to Todo {id} without its live lease."));
        }
    }

    fn lease(&mut self, event: &LeaseGranted, check: &mut Check<'_>) {
        let LeaseGranted { todo, holder, epoch, deadline, .. } = event;
        self.fence(todo, Some(holder), check);
        let renews = matches!(check.record.command(), Some(Command::LeaseRenew(_)));
        if *epoch < self.epoch || (*epoch == self.epoch && !renews) {
            check.fault("epoch_went_back", format!("Todo {todo} was leased at epoch {epoch} after {}.", self.epoch));
        }
        self.epoch = *epoch;
        self.lease = Some((holder.clone(), *deadline));
    }

    fn poll(&mut self, MonitorPolled { todo, generation, .. }: &MonitorPolled, check: &mut Check<'_>) {
        if *generation < self.generation {
            let message = format!("Monitor {todo} went from generation {} to {generation}.", self.generation);
            check.fault("generation_went_back", message);
        }
        self.generation = *generation;
    }
}

/// A command that is missing here shows no epoch, so its first write under a lease is a finding.
fn epoch_shown(command: &Command) -> Option<u64> {
    match command {
        Command::LeaseRenew(renew) => Some(renew.epoch),
        Command::TurnAdmit(TurnAdmit { epoch, .. })
        | Command::TodoEdit(TodoEdit { epoch, .. })
        | Command::TodoComplete(TodoComplete { epoch, .. })
        | Command::TodoCancel(TodoCancel { epoch, .. })
        | Command::TodoWait(TodoWait { epoch, .. })
        | Command::TodoDefer(TodoDefer { epoch, .. })
        | Command::TodoReopen(TodoReopen { epoch, .. })
        | Command::LeaseRelease(LeaseRelease { epoch, .. }) => *epoch,
        _ => None,
    }
}

#[derive(Clone, Default)]
pub(super) struct Todos(Table<Todo>);

impl Todos {
    pub(super) fn add(&mut self, event: &TodoAdded, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let needs_lease = goals.with(event.goal.clone(), check, |goal| goal.needs_leases)?;
        self.update(&event.goal, &event.todo, goals, check, |todo, _| {
            todo.class = Some(event.class);
            todo.optional = event.terms.optional;
            todo.needs_lease = needs_lease;
        })
    }

    pub(super) fn edit(&mut self, event: &TodoEdited, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.write(&event.goal, &event.todo, goals, check, |todo| todo.optional = event.terms.optional)
    }

    pub(super) fn close(&mut self, goal: &GoalId, id: &TodoId, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.write(goal, id, goals, check, |todo| {
            todo.class = None;
            todo.lease = None;
        })
    }

    pub(super) fn wait(&mut self, event: &TodoWaiting, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.write(&event.goal, &event.todo, goals, check, |todo| {
            if event.deferred_because.is_some() {
                todo.lease = None;
            }
        })
    }

    pub(super) fn reopen(&mut self, event: &TodoReopened, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.write(&event.goal, &event.todo, goals, check, |_| ())
    }

    pub(super) fn lease(&mut self, event: &LeaseGranted, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.update(&event.goal, &event.todo, goals, check, |todo, check| todo.lease(event, check))
    }

    pub(super) fn release(&mut self, event: &LeaseReleased, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.write(&event.goal, &event.todo, goals, check, |todo| todo.lease = None)
    }

    pub(super) fn poll(&mut self, event: &MonitorPolled, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        self.update(&event.goal, &event.todo, goals, check, |todo, check| todo.poll(event, check))
    }

    /// A Turn that is admitted for a Todo needs its lease as a write does.
    pub(super) fn admit(&mut self, event: &TurnAdmitted, check: &mut Check<'_>) -> Result {
        let Some(id) = &event.todo else { return Ok(()) };
        self.0.checked((event.goal.clone(), id.clone()), check, |todo, check| todo.fence(id, Some(&event.actor), check))
    }

    /// A change that the Todo's lease guards.
    fn write(
        &mut self,
        goal: &GoalId,
        id: &TodoId,
        goals: &mut Goals,
        check: &mut Check<'_>,
        change: impl FnOnce(&mut Todo),
    ) -> Result {
        self.update(goal, id, goals, check, |todo, check| {
            todo.fence(id, check.sender(), check);
            change(todo);
        })
    }

    /// Changes a Todo, and keeps its Goal's count of the unfinished.
    fn update(
        &mut self,
        goal: &GoalId,
        id: &TodoId,
        goals: &mut Goals,
        check: &mut Check<'_>,
        change: impl FnOnce(&mut Todo, &mut Check<'_>),
    ) -> Result {
        let more_unfinished = self.0.checked((goal.clone(), id.clone()), check, |todo, check| {
            let before = todo.is_unfinished();
            change(todo, check);
            i64::from(todo.is_unfinished()) - i64::from(before)
        })?;
        goals.with(goal.clone(), check, |goal| goal.unfinished += more_unfinished)
    }
}
