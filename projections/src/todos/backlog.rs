//! The backlog: a Goal's open and deferred Todos, filed so that a question reads only those that could answer it.
//!
//! In a long plan nearly every Todo sleeps behind another, and nothing about it can change until that one closes. So
//! each Todo is in one [`Lane`], and every event that could move it ends in [`refile`]. Lanes only save work: whatever
//! is read from one is still put to the guards.

use std::iter::Peekable;

use super::state::{Gate, Todo, TodoClass, TodoStatus, todo_status};
use crate::goals::Goal;
use crate::kit::*;

/// Where a Todo is filed.
#[row]
#[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lane {
    /// It may have something to tell, such as a retry, a broken wait or a notice.
    Watched,
    /// Other open work that waits for no Todo.
    Ready,
    /// Other open work, which cannot run before another Todo is done.
    Asleep,
    /// Other deferred work.
    Deferred,
    /// Other gates and actions.
    Owners,
}

impl Todo {
    fn lane(&self) -> Lane {
        let has_news = self.monitor.is_some() || !self.retries.is_empty();
        if has_news || self.links.iter().any(|link| link.is_in_doubt) {
            return Lane::Watched;
        }
        match (self.class, self.status) {
            (TodoClass::UserAction, _) if self.links.is_empty() => Lane::Watched,
            (TodoClass::UserAction | TodoClass::UserGate, _) => Lane::Owners,
            (_, TodoStatus::Deferred) if self.links.iter().any(|link| !link.is_prerequisite) => Lane::Deferred,
            (_, TodoStatus::Deferred) => Lane::Watched,
            _ if self.links.is_empty() => Lane::Ready,
            _ => Lane::Asleep,
        }
    }
}

/// Files a Todo where it now belongs, and keeps its Goal's list of the gates that stop work.
pub(super) fn refile(fold: &mut Fold<'_>, goal: &GoalId, id: &TodoId) -> Folded {
    let todo = Todo::edit(fold, goal, id)?;
    let new = todo.is_live().then(|| (todo.lane(), todo.terms.priority));
    let old = std::mem::replace(&mut todo.filed, new);
    let goal_seq = todo.goal_seq;
    let seq = todo.seq;
    if todo.class == TodoClass::UserGate {
        let stops_work = todo.is_live() && todo.links.is_empty();
        let gate = Gate { seq, blocks: todo.blocks.clone() };
        let gates = &mut Goal::edit(fold, goal)?.work.gates;
        match (gates.binary_search_by_key(&seq, |(_, gate)| gate.seq), stops_work) {
            (Err(place), true) => gates.insert(place, (id.clone(), gate)),
            (Ok(place), false) => drop(gates.remove(place)),
            _ => {}
        }
    }
    if old == new {
        return Ok(());
    }
    if let Some((lane, priority)) = old {
        fold.state.backlog.remove(&(goal_seq, lane, priority, seq));
    }
    if let Some((lane, priority)) = new {
        fold.state.backlog.insert((goal_seq, lane, priority, seq), id.clone());
    }
    let work = &mut Goal::edit(fold, goal)?.work;
    work.filed = (work.filed + u64::from(new.is_some())).saturating_sub(old.is_some().into());
    Ok(())
}

/// A Todo's priority and age, and its id.
type Entry<'a> = ((u32, Seq), &'a TodoId);

fn entries<'a>(cx: &Cx<'a>, goal: Seq, lane: Lane) -> impl Iterator<Item = Entry<'a>> + use<'a> {
    let filed = cx.state.backlog.range((goal, lane, 0, 0)..=(goal, lane, u32::MAX, Seq::MAX));
    filed.map(|((_, _, priority, seq), todo)| ((*priority, *seq), todo))
}

/// Up to so many Todos of each of these lanes, merged by priority and then by age.
fn read<'a, 'c, const LANES: usize>(
    cx: &'c Cx<'a>,
    goal: &'c Goal,
    lanes: [(Lane, usize); LANES],
) -> impl Iterator<Item = Result<Found<'a, Todo>, Fault>> + 'c {
    let mut lanes: [Peekable<_>; LANES] = lanes.map(|(lane, most)| entries(cx, goal.seq, lane).take(most).peekable());
    let ids = std::iter::from_fn(move || {
        let heads = lanes.iter_mut().filter_map(|lane| Some((lane.peek()?.0, lane)));
        heads.min_by_key(|(order, _)| *order)?.1.next()
    });
    let todos = ids.map(|(_, todo)| cx.existing::<Todo>(&(goal.id.clone(), todo.clone())));
    todos.filter(|todo| !todo.as_ref().is_ok_and(|todo| todo_status(cx, todo).is_closed()))
}

const ALL: usize = usize::MAX;

/// All of a Goal's open and deferred Todos, by priority and then by age.
pub(crate) fn backlog<'a, 'c>(
    cx: &'c Cx<'a>,
    goal: &'c Goal,
) -> impl Iterator<Item = Result<Found<'a, Todo>, Fault>> + 'c {
    read(cx, goal, [Lane::Watched, Lane::Ready, Lane::Asleep, Lane::Deferred, Lane::Owners].map(|lane| (lane, ALL)))
}

/// Of the [`backlog`], all that could run, and the first of those that cannot, whose refusal may be the reason to wait.
pub(crate) fn candidates<'a, 'c>(
    cx: &'c Cx<'a>,
    goal: &'c Goal,
) -> impl Iterator<Item = Result<Found<'a, Todo>, Fault>> + 'c {
    read(cx, goal, [(Lane::Watched, ALL), (Lane::Ready, ALL), (Lane::Asleep, 1), (Lane::Deferred, 1)])
}

/// Of the [`backlog`], all that could be a notice, be reopenable, or have a retry or a broken wait.
pub(crate) fn watched<'a, 'c>(
    cx: &'c Cx<'a>,
    goal: &'c Goal,
) -> impl Iterator<Item = Result<Found<'a, Todo>, Fault>> + 'c {
    read(cx, goal, [(Lane::Watched, ALL)])
}

/// How many Todos the [`backlog`] has. A monitor that has expired stays filed until the next record.
pub(crate) fn backlog_size(cx: &Cx<'_>, goal: &Goal) -> Result<u64, Fault> {
    let mut size = goal.work.filed;
    for (_, todo) in entries(cx, goal.seq, Lane::Watched) {
        let todo = cx.existing::<Todo>(&(goal.id.clone(), todo.clone()))?;
        size -= u64::from(todo_status(cx, &todo).is_closed());
    }
    Ok(size)
}
