//! What became of each of a Goal's Todos, and what it cost.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;
use turnledger::prelude::*;

use super::amounts;
use crate::output::{FAINT, Page, shorten};

const PAGE: usize = 10_000;

pub(crate) struct Outcomes {
    pub(crate) todos: Vec<TodoOutcome>,
    /// What was spent on no Todo, as by an auditor.
    rest: Totals,
    has_more: bool,
}

#[derive(Serialize)]
pub(crate) struct TodoOutcome {
    todo: TodoId,
    text: Text,
    class: TodoClass,
    status: TodoStatus,
    closed_by: Option<Actor>,
    waiting_for: Vec<TodoId>,
    /// The debits of its Turns and their calls.
    totals: Totals,
}

impl Outcomes {
    /// The oldest `most`, as things stood for that card.
    pub(crate) fn of(ledger: &Ledger, card: &Card, most: usize) -> Result<Self> {
        // A view of the past costs more, so it is asked only for a card of the past.
        let as_of = Some(card.seq).filter(|seq| ledger.head().is_ok_and(|head| head.seq != *seq));
        let by_todo = SettlementsView::new().goal(&card.goal).breakdown([GroupBy::Todo]).limit(1);
        let rows = ledger.view(asked(by_todo, as_of))?.rows.unwrap_or_default();
        let mut costs: HashMap<String, Totals> =
            rows.into_iter().map(|row| (row.values.concat(), row.totals)).collect();
        let mut todos = Vec::new();
        let mut next_page = Some(0);
        while let Some(after) = next_page.filter(|_| todos.len() < most) {
            let limit = (most - todos.len()).min(PAGE) as u32;
            let page = ledger.view(asked(TodosView::new(&card.goal).closed(true).after(after).limit(limit), as_of))?;
            next_page = page.next_after;
            for TodoDetail { todo, text, class, status, closed_by, waiting_for, .. } in page.todos {
                let totals = costs.remove(todo.as_str()).unwrap_or_default();
                todos.push(TodoOutcome { todo, text, class, status, closed_by, waiting_for, totals });
            }
        }
        Ok(Self { todos, rest: costs.remove("").unwrap_or_default(), has_more: next_page.is_some() })
    }

    pub(crate) fn write(&self, page: &mut Page) {
        if self.todos.is_empty() {
            return;
        }
        let mut rows: Vec<Vec<String>> = self.todos.iter().map(TodoOutcome::row).collect();
        if !self.rest.is_empty() {
            rows.push(vec![String::new(), String::new(), spent(&self.rest), "On no Todo".into()]);
        }
        page.table(&["todo", "outcome", "cost", "text"], &rows);
        if self.has_more {
            page.styled(FAINT, "and more, which report --breakdown todo lists");
        }
    }
}

impl TodoOutcome {
    fn row(&self) -> Vec<String> {
        let outcome = match (self.status, self.class) {
            (TodoStatus::Open, _) if !self.waiting_for.is_empty() => "waiting".into(),
            (TodoStatus::Open, TodoClass::UserGate | TodoClass::UserAction) => "for you".into(),
            (TodoStatus::Done, TodoClass::UserGate) => "approved".into(),
            (TodoStatus::Cancelled, TodoClass::UserGate) => "rejected".into(),
            (status, _) => status.to_string(),
        };
        let cost = if self.totals.is_empty() { String::new() } else { spent(&self.totals) };
        vec![self.todo.to_string(), outcome, cost, shorten(self.text.lines().next().unwrap_or_default(), 40)]
    }
}

fn asked<V: Question>(view: V, as_of: Option<Seq>) -> Asked<V> {
    let asked = Asked::from(view);
    match as_of {
        Some(seq) => asked.as_of(seq),
        None => asked,
    }
}

/// A cost in a few words: the money alone if there is any, and otherwise all but the kinds of tokens.
pub(crate) fn spent(totals: &Totals) -> String {
    let has_money = totals.get(&Unit::USD_MICROS).is_some();
    let is_shown = |unit: &Unit| if has_money { *unit == Unit::USD_MICROS } else { !unit.ends_with("_tokens") };
    amounts(
        &totals.iter().filter(|(unit, _)| is_shown(unit)).map(|(unit, sum)| (unit.clone(), *sum)).collect::<Totals>(),
    )
}
