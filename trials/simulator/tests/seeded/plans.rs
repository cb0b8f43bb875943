//! The backlog's lanes and links are only shortcuts, so what they lead to must follow from the Todos alone.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use turnledger::prelude::*;

use crate::walk::{OWNER, Walk, for_states};

fn all_todos(walk: &Walk, goal: &GoalId) -> Result<BTreeMap<TodoId, TodoDetail>> {
    let todos = walk.view(TodosView::new(goal).closed(true).limit(10_000))?.todos;
    Ok(todos.into_iter().map(|todo| (todo.todo.clone(), todo)).collect())
}

fn is_unclosed(todo: &TodoDetail) -> bool {
    matches!(todo.status, TodoStatus::Open | TodoStatus::Deferred)
}

#[test]
fn the_card_lists_what_a_look_at_every_todo_finds() -> Result<()> {
    let mut sleepers = 0;
    for_states(40, |walk, goal| {
        let card = walk.view(CardView::new(goal).words(true))?;
        if card.is_closed() {
            return Ok(());
        }
        let todos = all_todos(walk, goal)?;
        let having = |test: &dyn Fn(&TodoDetail) -> bool| -> BTreeSet<String> {
            todos.values().filter(|todo| is_unclosed(todo) && test(todo)).map(|it| it.todo.to_string()).collect()
        };
        let set = |ids: &[TodoId]| ids.iter().map(TodoId::to_string).collect::<BTreeSet<_>>();
        let is_awake = |todo: &TodoDetail| todo.after.iter().all(|id| todos[id].status == TodoStatus::Done);
        let is_lost = |id| matches!(todos[id].status, TodoStatus::Cancelled | TodoStatus::Expired);
        let lost: BTreeSet<&TodoId> = todos.keys().filter(|id| is_lost(*id)).collect();
        let is_broken =
            |it: &TodoDetail| it.wait == Some(WaitState::Broken) || it.after.iter().any(|id| lost.contains(id));
        let is_reopenable =
            |it: &TodoDetail| it.status == TodoStatus::Deferred && it.wait == Some(WaitState::Satisfied);
        let needs = card.needs_owner.iter().flatten();
        let gates: BTreeSet<_> =
            needs.filter(|need| need.kind == OwnerNeed::Gate).map(|need| need.id.clone()).collect();

        ensure!(gates == having(&|todo| todo.class == TodoClass::UserGate && is_awake(todo)));
        ensure!(set(&card.notices) == having(&|todo| todo.class == TodoClass::UserAction && is_awake(todo)));
        ensure!(set(&card.broken_waits) == having(&is_broken));
        ensure!(set(&card.reopenable) == having(&is_reopenable));
        ensure!(card.todos.len() + card.todos_more as usize == having(&|_| true).len());
        ensure!(having(&|todo| todo.waiting_for.is_empty()) == having(&is_awake));
        sleepers += having(&|todo| !is_awake(todo)).len();
        Ok(())
    })?;
    ensure!(sleepers > 100, "too few cases: {sleepers}");
    Ok(())
}

fn leads_to(todos: &BTreeMap<TodoId, TodoDetail>, from: &TodoId, end: &TodoId) -> bool {
    let todo = &todos[from];
    let mut awaited = todo.after.iter().chain(todo.resume_when.iter().filter_map(ResumeWhen::todo));
    is_unclosed(todo) && awaited.any(|next| next == end || leads_to(todos, next, end))
}

#[test]
fn a_cycle_is_refused_exactly_where_a_full_search_finds_one() -> Result<()> {
    let mut cycles = 0;
    for_states(20, |walk, goal| {
        let todos = all_todos(walk, goal)?;
        let open: Vec<&TodoId> = todos.keys().filter(|id| is_unclosed(&todos[*id])).collect();
        for (todo, other) in open.iter().flat_map(|todo| open.iter().map(move |other| (*todo, *other))).take(60) {
            let is_cycle = match walk.attempt(OWNER, TodoEdit::new(goal, todo).after([other]))? {
                Ok(_) => false,
                Err(Refusal::DependencyInvalid { reason: BadDependency::Cycle, .. }) => true,
                Err(_) => continue,
            };
            ensure!(is_cycle == leads_to(&todos, other, todo), "{todo} after {other}");
            cycles += u32::from(is_cycle);
        }
        Ok(())
    })?;
    ensure!(cycles > 10, "too few cases: {cycles}");
    Ok(())
}
