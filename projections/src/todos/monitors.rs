//! Monitors: Todos that are polled on a cadence, and whose generation rises only on a material change.

use super::backlog::refile;
use super::state::{Todo, TodoStatus, todo_status};
use crate::goals;
use crate::kit::*;
use crate::turns::{self, Binding, Settlement, Turn, TurnReport};

#[row]
pub(crate) struct Monitor {
    pub(crate) cadence: Span,
    pub(crate) expires_at: Option<Time>,
    pub(crate) next_due_at: Time,
    pub(crate) last_checked_at: Option<Time>,
    pub(crate) generation: u64,
    pub(crate) hash: Option<Text>,
    material_hash: Option<Text>,
    /// The `seq` that admitted the latest Turn to have polled.
    latest_poll: Seq,
    /// The `seq` that admitted its latest Turn.
    pub(crate) latest_turn: Seq,
    /// Whether that Turn could not observe it.
    pub(crate) unavailable: bool,
}

impl Monitor {
    pub(super) fn new(cadence: Span, expires_at: Option<Time>, now: Time) -> Self {
        Self {
            cadence,
            expires_at,
            next_due_at: now,
            last_checked_at: None,
            generation: 0,
            hash: None,
            material_hash: None,
            latest_poll: 0,
            latest_turn: 0,
            unavailable: false,
        }
    }
}

impl Todo {
    pub(crate) fn generation(&self) -> Option<u64> {
        self.monitor.as_ref().map(|monitor| monitor.generation)
    }

    pub(crate) fn note_unavailable(&mut self, admitted: Seq) {
        if let Some(monitor) = &mut self.monitor {
            monitor.unavailable |= monitor.latest_turn == admitted;
        }
    }

    pub(super) fn expiry(&self) -> Option<(Time, Seq)> {
        Some((self.monitor.as_ref()?.expires_at?, self.seq))
    }
}

/// Takes monitors whose time is up out of the backlog. They already read as expired; this lets them leave memory.
pub(crate) fn expire_monitors(fold: &mut Fold<'_>) -> Folded {
    while let Some((expiry, (goal, todo))) = fold.state.expiries.first().filter(|((time, _), _)| *time <= fold.at) {
        let expiry = *expiry;
        let goal = goal.clone();
        let todo = todo.clone();
        fold.state.expiries.remove(&expiry);
        Todo::edit(fold, &goal, &todo)?.status = TodoStatus::Expired;
        refile(fold, &goal, &todo)?;
    }
    Ok(())
}

/// The guards of a command on a monitor's Turn.
fn monitor_of<'a>(cx: &Decision<'a>, turn: &Turn) -> Ruling<Found<'a, Todo>> {
    turn.ensure_sender(cx.by)?;
    turn.ensure_settleable()?;
    let Binding::Monitor(todo) = &turn.binding else { return Err(turn.bound_elsewhere("a monitor")) };
    Ok(cx.existing(&(turn.goal.clone(), todo.clone()))?)
}

/// Says that a provider call may take effect. Until it is polled or cancelled, the Turn cannot claim that none did.
#[input]
pub struct MonitorBegin {
    pub goal: GoalId,
    pub turn: TurnId,
}

impl Rule for MonitorBegin {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        goals::require_open(cx, &self.goal)?;
        monitor_of(cx, &turn)?;
        cx.emit(MonitorBegun { goal: self.goal.clone(), turn: self.turn.clone() });
        Ok(Done {})
    }
}

/// Clears a pending poll, on evidence that the call took no effect.
#[input]
pub struct MonitorCancel {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What shows that it took none.
    #[check(not_empty)]
    pub evidence: Vec<Text>,
}

impl Rule for MonitorCancel {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        monitor_of(cx, &*Turn::named(cx, &self.goal, &self.turn)?)?;
        cx.emit(MonitorCancelled { goal: self.goal.clone(), turn: self.turn.clone(), evidence: self.evidence.clone() });
        Ok(Done {})
    }
}

/// Reports what a monitor's Turn saw, and settles it with no `turns` debit. Once only.
#[input]
pub struct MonitorPoll {
    pub goal: GoalId,
    pub turn: TurnId,
    /// A digest of what was seen.
    pub hash: Text,
    /// Whether a change in it should wake those who wait.
    pub material: bool,
    /// What the provider billed.
    pub usage: Option<Usage>,
    /// The units of `usage` whose amounts are guesses.
    #[tag(1)]
    #[check(distinct)]
    pub estimated: Option<Vec<Unit>>,
}

impl Rule for MonitorPoll {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        turns::check_estimated(self.estimated.as_deref(), self.usage.as_ref())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TurnReport> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        cx.once(turn.settled_as(Settlement::Polled))?;
        let todo = monitor_of(cx, &turn)?;
        let settled = turn.settle(Settlement::Polled, self.usage.as_ref(), self.estimated.as_deref())?;

        // A closed monitor stays as it closed, so that a wait which it broke stays broken.
        let mut generation = todo.generation();
        let current = todo.monitor.as_ref().filter(|monitor| monitor.latest_poll < turn.seq);
        if let Some(monitor) = current.filter(|_| todo_status(cx, &todo) == TodoStatus::Open) {
            let changed = self.material && monitor.material_hash.as_ref() != Some(&self.hash);
            cx.emit(MonitorPolled {
                goal: self.goal.clone(),
                todo: todo.id.clone(),
                turn: self.turn.clone(),
                hash: self.hash.clone(),
                material: self.material,
                generation: *generation.insert(monitor.generation + u64::from(changed)),
            });
        }
        Ok(TurnReport { generation, ..turns::settle_and_report(cx, settled) })
    }
}

/// A poll may have taken effect.
#[stored]
pub struct MonitorBegun {
    pub goal: GoalId,
    pub turn: TurnId,
}

/// A pending poll took no effect.
#[stored]
pub struct MonitorCancelled {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What shows it.
    pub evidence: Vec<Text>,
}

/// A monitor was observed.
#[stored]
pub struct MonitorPolled {
    pub goal: GoalId,
    pub todo: TodoId,
    pub turn: TurnId,
    /// A digest of what was seen.
    pub hash: Text,
    /// Whether a change in it matters.
    pub material: bool,
    /// Its generation from now on.
    pub generation: u64,
}

impl Apply for MonitorBegun {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Turn::edit(fold, &self.goal, &self.turn).map(|turn| turn.poll_pending = true)
    }
}

impl Apply for MonitorCancelled {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Turn::edit(fold, &self.goal, &self.turn).map(|turn| turn.poll_pending = false)
    }
}

impl Apply for MonitorPolled {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let at = fold.at;
        let admitted = Turn::edit(fold, &self.goal, &self.turn)?.seq;
        let monitor = Todo::edit(fold, &self.goal, &self.todo)?.monitor.as_mut().ok_or_else(dangling::<Monitor>)?;
        monitor.latest_poll = admitted;
        monitor.generation = self.generation;
        monitor.hash = Some(self.hash.clone());
        monitor.last_checked_at = Some(at);
        monitor.next_due_at = at + monitor.cadence;
        if self.material {
            monitor.material_hash = Some(self.hash.clone());
        }
        Ok(())
    }
}
