//! The guards of admission, in the order in which they refuse.

use crate::budgets::{Bound, Spender};
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::todos::{self, Obligation, Todo};
use crate::turns::{Binding, OpenTurn, Turn};
use crate::{policy, runs, waits};

/// Who asks for a Turn. A view may leave a part open, and then that part is no obstacle.
pub(crate) struct Applicant<'a> {
    pub(crate) actor: Option<&'a Actor>,
    pub(crate) capabilities: Option<&'a [Capability]>,
    /// Left open, a metered budget has room while any is available.
    pub(crate) reserve: Option<&'a Amounts>,
    pub(crate) free: &'a [Unit],
    pub(crate) labels: Option<&'a Labels>,
    /// The Turn that would be charged, which only an admission knows. Without it, an account that cannot be told has room.
    pub(crate) turn: Option<&'a TurnId>,
    pub(crate) lease: LeaseProof,
}

#[derive(Clone, Copy)]
pub(crate) enum LeaseProof {
    /// The command shows this epoch, or none.
    Epoch(Option<u64>),
    /// The applicant's own lease, or one that it could take, is no obstacle.
    Obtainable,
}

impl<'a> Applicant<'a> {
    /// That agent, or any, with whatever it takes.
    pub(crate) fn hopeful(actor: Option<&'a Actor>) -> Self {
        Self {
            actor,
            capabilities: None,
            reserve: None,
            free: &[],
            labels: None,
            turn: None,
            lease: LeaseProof::Obtainable,
        }
    }

    pub(crate) fn spender(&self) -> Spender<'a> {
        Spender { actor: self.actor, turn: self.turn, labels: self.labels.unwrap_or(Spender::ANYONE.labels) }
    }
}

/// The check on `free`.
pub(crate) fn check_free(free: Option<&[Unit]>, reserve: Option<&Amounts>) -> Result<(), Invalid> {
    for unit in free.unwrap_or_default() {
        if !unit.is_metered() {
            return Err(Invalid::at("free", "may name only metered units, and not turns"));
        }
        if reserve.is_some_and(|reserve| reserve.get(unit).is_some()) {
            return Err(Invalid::at("free", format_args!("names {unit}, which is reserved")));
        }
    }
    Ok(())
}

/// What a Turn would be bound to.
#[derive(Clone, Copy)]
pub(crate) enum Target<'a> {
    Nothing,
    Todo(&'a Todo),
    Obligation(&'a Obligation),
}

impl Target<'_> {
    pub(super) fn binding(self) -> Binding {
        match self {
            Self::Nothing => Binding::Nothing,
            Self::Todo(todo) if todo.monitor.is_some() => Binding::Monitor(todo.id.clone()),
            Self::Todo(todo) => Binding::Work(todo.id.clone()),
            Self::Obligation(obligation) => Binding::Obligation(obligation.id.clone()),
        }
    }
}

/// Every guard, for a Turn on a target that the command names.
pub(crate) fn admits(
    cx: &Cx<'_>,
    goal: &Goal,
    bound: &Bound<'_>,
    who: &Applicant<'_>,
    target: Target<'_>,
) -> Ruling<Binding> {
    let binding = target.binding();
    ensure_goal_admits(cx, goal, who, binding.is_monitor())?;
    ensure_target_admits(cx, goal, target, who)?;
    ensure_budgets_admit(cx, bound, who, !binding.is_monitor())?;
    Ok(binding)
}

/// The guards on the Goal, the actor's other Turns and the Run.
pub(crate) fn ensure_goal_admits(cx: &Cx<'_>, goal: &Goal, who: &Applicant<'_>, for_monitor: bool) -> Ruling {
    goals::ensure_not_queued(cx, goal)?;
    goal.holds.ensure_admission()?;
    goal.audits.ensure_none_pending()?;
    waits::ensure_no_wait(cx, goal)?;
    goal.work.ensure_not_gated(who.actor)?;
    let unsettled = who.actor.filter(|_| !for_monitor).and_then(|actor| turn_to_settle(cx, goal, actor));
    refuse_if!(let Some(open) = unsettled, Refusal::UnsettledTurn { turn: open.turn.clone() });
    runs::ensure_run_admits(cx, goal)
}

/// An agent's oldest unsettled Turn, if it has its fill of them. Monitor Turns do not count.
pub(super) fn turn_to_settle<'g>(cx: &Cx<'_>, goal: &'g Goal, actor: &'g Actor) -> Option<&'g OpenTurn> {
    let mut open = goal.turns.of(actor).filter(|open| !open.is_monitor);
    let allowed = *policy::for_goal(cx, goal).open_turns() as usize;
    if !actor.is(Agent) || open.clone().take(allowed).count() < allowed {
        return None;
    }
    for open in open.clone() {
        cx.watch(open.deadline);
    }
    open.next()
}

pub(super) fn ensure_target_admits(cx: &Cx<'_>, goal: &Goal, target: Target<'_>, who: &Applicant<'_>) -> Ruling {
    match target {
        Target::Nothing => goal.work.retries.ensure_none_pending(cx, who.actor),
        Target::Todo(todo) => ensure_todo_admits(cx, goal, todo, who),
        Target::Obligation(obligation) => {
            obligation.ensure_open()?;
            ensure_not_busy(cx, goal, obligation.busy.as_ref())
        }
    }
}

pub(crate) fn ensure_todo_admits(cx: &Cx<'_>, goal: &Goal, todo: &Todo, who: &Applicant<'_>) -> Ruling {
    refuse_if!(todo.class.is_owners(), todo.wrong_class());
    todos::ensure_todo_open(cx, todo, who.actor)?;
    if let Some(actor) = who.actor {
        todo.ensure_assignee(actor)?;
    }
    match (who.actor, who.lease) {
        (Some(actor), LeaseProof::Epoch(epoch)) => todos::ensure_lease(cx, todo, actor, epoch, goal.leases)?,
        (actor, _) => todos::ensure_not_leased(cx, todo, actor)?,
    }
    refuse_if!(
        let Some(need) = who.capabilities.and_then(|has| todo.terms.needs.iter().find(|need| !has.contains(need))),
        Refusal::CapabilityMissing { todo: todo.id.clone(), capability: need.clone() }
    );
    ensure_not_busy(cx, goal, todo.busy.as_ref())?;
    todos::ensure_not_waiting(cx, todo)?;
    refuse_if!(
        let Some(monitor) = todo.monitor.as_ref().filter(|monitor| !cx.reached(monitor.next_due_at)),
        Refusal::MonitorNotDue { todo: todo.id.clone(), retry_at: monitor.next_due_at }
    );
    todo.retries.ensure_none_pending(cx, who.actor)
}

fn ensure_not_busy(cx: &Cx<'_>, goal: &Goal, busy: Option<&TurnId>) -> Ruling {
    let Some(turn) = busy else { return Ok(()) };
    cx.watch(cx.existing::<Turn>(&(goal.id.clone(), turn.clone()))?.deadline);
    Err(Refusal::TodoBusy { turn: turn.clone() }.into())
}

/// The guards of the budgets. Only work that `delivers` needs room in a delivery quota.
pub(crate) fn ensure_budgets_admit(cx: &Cx<'_>, bound: &Bound<'_>, who: &Applicant<'_>, delivers: bool) -> Ruling {
    if who.turn.is_some() {
        bound.ensure_labelled(who.free)?;
    }
    if let Some(reserve) = who.reserve {
        bound.ensure_reserved(reserve, who.free)?;
    }
    bound.ensure_room(cx, |unit| match who.reserve.and_then(|reserve| reserve.get(unit)) {
        _ if !delivers && !unit.is_metered() => 0,
        Some(amount) => *amount,
        None => u64::from(!who.free.contains(unit)),
    })
}
