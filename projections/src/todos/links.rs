//! The graph of who waits for whom, through prerequisites and waits alike.
//!
//! An unclosed Todo has a [`Link`] to each Todo that it waits for and that is not done, and the index `dependents`
//! holds the same links the other way round. So closing a Todo touches only those that wait for it.

use std::collections::BTreeSet;

use super::backlog::{Lane, refile};
use super::state::{Todo, TodoStatus};
use crate::goals::Goal;
use crate::kit::*;

#[row]
pub(crate) struct Link {
    pub(crate) todo: TodoId,
    seq: Seq,
    /// Whether it comes from `after`, and not from the Todo's wait.
    pub(super) is_prerequisite: bool,
    /// Whether it is to a cancelled Todo, or to a monitor, which can change or expire at any time.
    pub(super) is_in_doubt: bool,
}

/// Makes a Todo's links anew, after its prerequisites, its wait or its status changed, and files it.
pub(super) fn relink(fold: &mut Fold<'_>, goal: &GoalId, id: &TodoId) -> Folded {
    let todo = Todo::edit(fold, goal, id)?;
    let seq = todo.seq;
    let mut awaited = Vec::new();
    if todo.is_live() {
        awaited.extend(todo.terms.after.iter().map(|other| (other.clone(), true)));
        awaited.extend(todo.wait.iter().filter_map(|wait| wait.resume_when.todo()).map(|other| (other.clone(), false)));
    }
    for link in std::mem::take(&mut todo.links) {
        fold.state.dependents.remove(&(link.seq, seq));
    }
    let mut links = Vec::new();
    for (other, is_prerequisite) in awaited {
        let target = Todo::edit(fold, goal, &other)?;
        // A monitor that is done may have broken a wait for its change, so that link stays.
        if target.status == TodoStatus::Done && (is_prerequisite || target.monitor.is_none()) {
            continue;
        }
        let is_in_doubt = target.monitor.is_some() || target.status.is_closed();
        let link = Link { todo: other, seq: target.seq, is_prerequisite, is_in_doubt };
        fold.state.dependents.insert((link.seq, seq), id.clone());
        links.push(link);
    }
    if links.iter().any(|link| link.seq > seq) {
        Goal::edit(fold, goal)?.work.has_link_to_younger = true;
    }
    Todo::edit(fold, goal, id)?.links = links;
    refile(fold, goal, id)
}

/// Tells the Todos that wait for this one that it was completed or cancelled.
pub(super) fn tell_dependents(fold: &mut Fold<'_>, goal: &GoalId, id: &TodoId) -> Folded {
    let closed = Todo::edit(fold, goal, id)?;
    let seq = closed.seq;
    let is_done = closed.status == TodoStatus::Done;
    let is_monitor = closed.monitor.is_some();
    let dependents = fold.state.dependents.range((seq, 0)..=(seq, Seq::MAX));
    for (edge, dependent) in dependents.map(|(edge, todo)| (*edge, todo.clone())).collect::<Vec<_>>() {
        fold.state.dependents.remove(&edge);
        let links = &mut Todo::edit(fold, goal, &dependent)?.links;
        links.retain_mut(|link| {
            if link.seq != seq {
                return true;
            }
            link.is_in_doubt = true;
            !is_done || (is_monitor && !link.is_prerequisite)
        });
        refile(fold, goal, &dependent)?;
    }
    Ok(())
}

/// Lets the Todos of a Goal that has ended for good leave memory. They keep their status.
pub(crate) fn retire_todos(fold: &mut Fold<'_>, goal: &GoalId, goal_seq: Seq) -> Folded {
    let filed = fold.state.backlog.range((goal_seq, Lane::Watched, 0, 0)..(goal_seq + 1, Lane::Watched, 0, 0));
    for todo in filed.map(|(_, todo)| todo.clone()).collect::<Vec<_>>() {
        Todo::edit(fold, goal, &todo)?.retired = true;
        relink(fold, goal, &todo)?;
    }
    Ok(())
}

/// One of `targets` that waits, through others perhaps, for `todo`. A link to it would close a cycle.
///
/// It searches from both ends in turn and stops when either runs out, so it costs no more than the smaller side.
/// Adding to either end of a chain is then as cheap as the first link was.
pub(super) fn closes_cycle(cx: &Cx<'_>, goal: &Goal, todo: &Todo, targets: &[&Todo]) -> Result<Option<TodoId>, Fault> {
    // A cycle has a link from an older Todo to a younger, and most plans have none.
    if !goal.work.has_link_to_younger && targets.iter().all(|target| target.seq < todo.seq) {
        return Ok(None);
    }
    let mut ahead: Vec<(TodoId, &TodoId)> = targets.iter().map(|target| (target.id.clone(), &target.id)).collect();
    let mut seen_ahead: BTreeSet<Seq> = targets.iter().map(|target| target.seq).collect();
    let mut behind = vec![todo.seq];
    let mut seen_behind = BTreeSet::from([todo.seq]);
    while let (Some((next, origin)), Some(seq)) = (ahead.pop(), behind.pop()) {
        for link in &cx.existing::<Todo>(&(goal.id.clone(), next))?.links {
            if link.seq == todo.seq {
                return Ok(Some(origin.clone()));
            }
            if seen_ahead.insert(link.seq) {
                ahead.push((link.todo.clone(), origin));
            }
        }
        for ((_, dependent), id) in cx.state.dependents.range((seq, 0)..=(seq, Seq::MAX)) {
            if targets.iter().any(|target| target.seq == *dependent) {
                return Ok(Some(id.clone()));
            }
            if seen_behind.insert(*dependent) {
                behind.push(*dependent);
            }
        }
    }
    Ok(None)
}
