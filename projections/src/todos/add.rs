//! Adding a Todo.

use super::monitors::Monitor;
use super::state::{Todo, TodoClass, TodoRevision, TodoStatus, TodoTerms};
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::turns::Retries;

/// Adds a Todo to a Goal. Once only.
#[input]
pub struct TodoAdd {
    pub goal: GoalId,
    #[check(fresh)]
    pub todo: TodoId,
    /// What is to be done.
    pub text: Text,
    /// `work` unless given.
    pub class: Option<TodoClass>,
    /// Lower goes first. 2 unless given.
    pub priority: Option<u32>,
    /// Whether the Goal can be completed without it.
    pub optional: Option<bool>,
    /// A command that must pass before it is done. The ledger never runs it.
    pub validator: Option<Text>,
    /// The only agent that may work on it.
    pub assignee: Option<Actor>,
    /// Agents that may not.
    pub excluded: Option<Vec<Actor>>,
    /// The capabilities that it needs.
    pub needs: Option<Vec<Capability>>,
    /// For a monitor, how long after each poll the next is due.
    #[check(positive)]
    pub cadence: Option<Span>,
    /// For a monitor, when it ends.
    pub expires_at: Option<Time>,
    /// For a gate, the one agent that it stops. Without it, it stops all.
    #[check(Actor::agent)]
    pub blocks: Option<Actor>,
}

impl Rule for TodoAdd {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        let is_monitor = self.class == Some(TodoClass::Monitor);
        required("cadence", &self.cadence, is_monitor, "for a monitor")?;
        only_if("cadence", &self.cadence, is_monitor, "for a monitor")?;
        only_if("expires_at", &self.expires_at, is_monitor, "for a monitor")?;
        only_if("blocks", &self.blocks, self.class == Some(TodoClass::UserGate), "for a user_gate")
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let goal = Goal::named(cx, &self.goal)?;
        cx.once(cx.find::<Todo>(&(self.goal.clone(), self.todo.clone()))?.map(|todo| todo.seq))?;
        goals::ensure_open(cx, &goal)?;
        cx.emit(TodoAdded {
            goal: self.goal.clone(),
            todo: self.todo.clone(),
            by: cx.by.clone(),
            class: self.class.unwrap_or(TodoClass::Work),
            terms: Box::new(TodoTerms {
                text: self.text.clone(),
                priority: self.priority.unwrap_or(2),
                optional: self.optional.unwrap_or(false),
                validator: self.validator.clone(),
                assignee: self.assignee.clone(),
                excluded: self.excluded.clone().unwrap_or_default(),
                needs: self.needs.clone().unwrap_or_default(),
                note: None,
            }),
            cadence: self.cadence,
            expires_at: self.expires_at,
            blocks: self.blocks.clone(),
        });
        let status =
            if self.expires_at.is_some_and(|time| cx.reached(time)) { TodoStatus::Expired } else { TodoStatus::Open };
        Ok(TodoRevision { todo: self.todo.clone(), status, revision: 1 })
    }
}

/// A Todo was added.
#[stored]
pub struct TodoAdded {
    pub goal: GoalId,
    pub todo: TodoId,
    /// Who added it.
    pub by: Actor,
    /// What kind of piece it is.
    pub class: TodoClass,
    /// Its text, priority and the like.
    pub terms: Box<TodoTerms>,
    /// A monitor's time between polls.
    pub cadence: Option<Span>,
    /// When a monitor ends.
    #[fixed]
    pub expires_at: Option<Time>,
    /// The one agent that a gate stops.
    pub blocks: Option<Actor>,
}

impl Apply for TodoAdded {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let todo = Todo {
            goal: self.goal.clone(),
            id: self.todo.clone(),
            seq: fold.seq,
            added_by_agent: self.by.is(Agent),
            class: self.class,
            status: TodoStatus::Open,
            revision: 1,
            terms: TodoTerms::clone(&self.terms),
            wait: None,
            awaited: false,
            epoch: 0,
            lease: None,
            monitor: self.cadence.map(|cadence| Box::new(Monitor::new(cadence, self.expires_at, fold.at))),
            busy: None,
            latest_turns: Map::new(),
            retries: Retries::default(),
            retired: false,
        };
        let key = (self.goal.clone(), self.todo.clone());
        let goal = Goal::edit(fold, &self.goal)?;
        goal.work.unfinished += u64::from(todo.is_unfinished());
        if self.class == TodoClass::UserGate {
            goal.work.gates.push((self.todo.clone(), self.blocks.clone()));
        }
        let place = todo.place(goal.seq);
        fold.state.backlog.insert(place, self.todo.clone());
        if let Some(expiry) = todo.expiry() {
            fold.state.expiries.insert(expiry, key.clone());
        }
        fold.put(key, todo);
        Ok(())
    }
}
