//! Todos: which are unfinished, who may write to each, and the counters that never go back.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::book::Row;
use super::{Books, Checked, Step};

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Todo {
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
    fn fence(&self, id: &TodoId, writer: Option<&Actor>, step: &mut Step<'_>) {
        let (Some(command), Some(writer)) = (step.record.command(), writer) else { return };
        let holder = self.lease.as_ref().filter(|(_, deadline)| step.now < *deadline).map(|(holder, _)| holder);
        let (shown, is_agent) = (epoch_shown(command), writer.is(Role::Agent));
        let may_write = match (command, holder) {
            (Command::LeaseRelease(_), Some(_)) if !is_agent => shown.is_none_or(|epoch| epoch == self.epoch),
            (Command::TurnAdmit(TurnAdmit { pick: Some(true), .. }), _) => holder.is_none_or(|it| it == writer),
            (_, Some(holder)) => holder == writer && shown == Some(self.epoch),
            (Command::TodoReopen(_) | Command::LeaseAcquire(_), None) => shown.is_none(),
            (_, None) => shown.is_none() && !(self.needs_lease && is_agent),
        };
        if !may_write {
            step.fault("stale_lease", format!("{writer} wrote to Todo {id} without its live lease."));
        }
    }

    fn lease(&mut self, event: &LeaseGranted, step: &mut Step<'_>) {
        let LeaseGranted { todo, holder, epoch, deadline, .. } = event;
        self.fence(todo, Some(holder), step);
        let renews = matches!(step.record.command(), Some(Command::LeaseRenew(_)));
        if *epoch < self.epoch || (*epoch == self.epoch && !renews) {
            step.fault("epoch_went_back", format!("Todo {todo} was leased at epoch {epoch} after {}.", self.epoch));
        }
        (self.epoch, self.lease) = (*epoch, Some((holder.clone(), *deadline)));
    }

    fn poll(&mut self, MonitorPolled { todo, generation, .. }: &MonitorPolled, step: &mut Step<'_>) {
        if *generation < self.generation {
            let message = format!("Monitor {todo} went from generation {} to {generation}.", self.generation);
            step.fault("generation_went_back", message);
        }
        self.generation = *generation;
    }
}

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

impl Books {
    pub(super) fn work_on(&mut self, id: &TodoId, event: &TurnAdmitted, step: &mut Step<'_>) -> Checked {
        self.update_todo(&event.goal, id, step, |todo, step| todo.fence(id, Some(&event.actor), step))
    }

    pub(super) fn enter_for_todo(&mut self, event: &Event, step: &mut Step<'_>) -> Checked {
        match event {
            Event::TodoAdded(TodoAdded { goal, todo, class, terms, .. }) => {
                let needs_lease = self.goals.with(goal.clone(), step, |goal| goal.needs_leases)?;
                self.update_todo(goal, todo, step, |todo, _| {
                    (todo.class, todo.optional, todo.needs_lease) = (Some(*class), terms.optional, needs_lease);
                })
            }
            Event::TodoEdited(TodoEdited { goal, todo, terms }) => {
                self.write(goal, todo, step, |todo| todo.optional = terms.optional)
            }
            Event::TodoCompleted(TodoCompleted { goal, todo, .. })
            | Event::TodoCancelled(TodoCancelled { goal, todo, .. }) => {
                self.write(goal, todo, step, |todo| (todo.class, todo.lease) = (None, None))
            }
            Event::TodoWaiting(TodoWaiting { goal, todo, deferred_because: Some(_), .. })
            | Event::LeaseReleased(LeaseReleased { goal, todo }) => {
                self.write(goal, todo, step, |todo| todo.lease = None)
            }
            Event::TodoWaiting(TodoWaiting { goal, todo, .. }) | Event::TodoReopened(TodoReopened { goal, todo }) => {
                self.write(goal, todo, step, |_| ())
            }
            Event::LeaseGranted(event) => {
                self.update_todo(&event.goal, &event.todo, step, |todo, step| todo.lease(event, step))
            }
            Event::MonitorPolled(event) => {
                self.update_todo(&event.goal, &event.todo, step, |todo, step| todo.poll(event, step))
            }
            _ => Ok(()),
        }
    }

    /// A change that the Todo's lease guards.
    fn write(&mut self, goal: &GoalId, id: &TodoId, step: &mut Step<'_>, change: impl FnOnce(&mut Todo)) -> Checked {
        self.update_todo(goal, id, step, |todo, step| {
            todo.fence(id, step.sender(), step);
            change(todo);
        })
    }

    /// Changes a Todo, and keeps its Goal's count of the unfinished.
    fn update_todo(
        &mut self,
        goal: &GoalId,
        id: &TodoId,
        step: &mut Step<'_>,
        change: impl FnOnce(&mut Todo, &mut Step<'_>),
    ) -> Checked {
        let more_unfinished = self.todos.update((goal.clone(), id.clone()), step, |todo, step| {
            let before = todo.is_unfinished();
            change(todo, step);
            Ok(i64::from(todo.is_unfinished()) - i64::from(before))
        })?;
        self.goals.with(goal.clone(), step, |goal| goal.unfinished += more_unfinished)
    }
}
