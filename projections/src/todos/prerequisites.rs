//! Prerequisites: the Todos that must all be done before one can run, be completed or ask anything of the owner.

use super::dependencies::BadDependency;
use super::links::closes_cycle;
use super::state::{Todo, TodoStatus, ensure_role, todo_status};
use crate::goals::Goal;
use crate::kit::*;

impl Todo {
    /// Its prerequisites that are not done, in order, while it is open or deferred.
    pub(crate) fn awaited(&self) -> impl Iterator<Item = &TodoId> {
        self.links.iter().filter(|link| link.is_prerequisite).map(|link| &link.todo)
    }
}

/// The Todos that a command's `after` names. One that names `itself` is refused later, by [`ensure_can_follow`].
pub(super) fn named_in_after<'a>(
    cx: &Cx<'a>,
    goal: &Goal,
    after: &[TodoId],
    itself: &TodoId,
) -> Ruling<Vec<Found<'a, Todo>>> {
    after.iter().filter(|other| *other != itself).map(|other| Todo::named(cx, goal, other)).collect()
}

/// Refuses prerequisites that could never all be done.
pub(super) fn ensure_can_follow(cx: &Cx<'_>, id: &TodoId, after: &[TodoId], named: &[Found<'_, Todo>]) -> Ruling {
    refuse_if!(after.contains(id), Refusal::DependencyInvalid { todo: id.clone(), reason: BadDependency::Itself });
    refuse_if!(
        let Some(lost) = named.iter().find(|other| is_lost(cx, other)),
        Refusal::DependencyInvalid { todo: lost.id.clone(), reason: BadDependency::Broken }
    );
    Ok(())
}

pub(super) fn ensure_no_cycle(cx: &Cx<'_>, goal: &Goal, todo: &Todo, named: &[Found<'_, Todo>]) -> Ruling {
    // The links that it has already close none.
    let added: Vec<&Todo> = named.iter().map(|it| &**it).filter(|it| !todo.terms.after.contains(&it.id)).collect();
    refuse_if!(
        let Some(other) = closes_cycle(cx, goal, todo, &added)?,
        Refusal::DependencyInvalid { todo: other, reason: BadDependency::Cycle }
    );
    Ok(())
}

/// Otherwise a host could go ahead without an approval, by taking it off the list.
pub(super) fn ensure_may_drop(cx: &Decision<'_>, goal: &Goal, todo: &Todo, after: &[TodoId]) -> Ruling {
    for dropped in todo.awaited().filter(|other| !after.contains(other)) {
        let is_owners = Todo::named(cx, goal, dropped)?.class.is_owners();
        ensure_role(cx.by, Owner, is_owners, "a prerequisite that is the owner's Todo")?;
    }
    Ok(())
}

fn is_lost(cx: &Cx<'_>, todo: &Todo) -> bool {
    matches!(todo_status(cx, todo), TodoStatus::Cancelled | TodoStatus::Expired)
}

/// Its prerequisites that were cancelled or have expired.
pub(crate) fn lost_prerequisites(cx: &Cx<'_>, todo: &Todo) -> Result<Vec<TodoId>, Fault> {
    let mut lost = Vec::new();
    for link in todo.links.iter().filter(|link| link.is_prerequisite && link.is_in_doubt) {
        if is_lost(cx, &*cx.existing(&(todo.goal.clone(), link.todo.clone()))?) {
            lost.push(link.todo.clone());
        }
    }
    Ok(lost)
}

pub(super) fn ensure_prerequisites_done(cx: &Cx<'_>, todo: &Todo) -> Ruling {
    let Some(first) = todo.awaited().next() else { return Ok(()) };
    refuse_if!(
        let Some(prerequisite) = lost_prerequisites(cx, todo)?.into_iter().next(),
        Refusal::PrerequisiteLost { todo: todo.id.clone(), prerequisite }
    );
    Err(Refusal::PrerequisitePending { todo: todo.id.clone(), prerequisite: first.clone() }.into())
}

/// The prerequisites that are not done, of a Todo in any state.
pub(super) fn waiting_for(cx: &Cx<'_>, todo: &Todo) -> Result<Vec<TodoId>, Fault> {
    if todo.is_live() {
        return Ok(todo.awaited().cloned().collect());
    }
    let mut undone = Vec::new();
    for other in &todo.terms.after {
        if cx.existing::<Todo>(&(todo.goal.clone(), other.clone()))?.status != TodoStatus::Done {
            undone.push(other.clone());
        }
    }
    Ok(undone)
}
