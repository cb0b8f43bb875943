//! Adding a Todo.

use super::attempts::Attempts;
use super::links::relink;
use super::monitors::Monitor;
use super::prerequisites::{ensure_can_follow, named_in_after};
use super::state::{Todo, TodoClass, TodoRevision, TodoStatus, TodoTerms};
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::runs::NamedAct;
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
    /// Other Todos that must all be done first. Until then it cannot run, and a gate stops nobody.
    #[tag(1)]
    #[check(distinct)]
    pub after: Option<Vec<TodoId>>,
    /// For a gate or an action, the one act that completing it approves.
    #[tag(2)]
    pub act: Option<NamedAct>,
}

impl Rule for TodoAdd {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        let is_monitor = self.class == Some(TodoClass::Monitor);
        required("cadence", &self.cadence, is_monitor, "for a monitor")?;
        only_if("cadence", &self.cadence, is_monitor, "for a monitor")?;
        only_if("expires_at", &self.expires_at, is_monitor, "for a monitor")?;
        only_if("after", &self.after, !is_monitor, "for other classes than monitor")?;
        only_if("act", &self.act, self.class.is_some_and(TodoClass::is_owners), "for a user_gate or user_action")?;
        only_if("blocks", &self.blocks, self.class == Some(TodoClass::UserGate), "for a user_gate")
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TodoRevision> {
        let goal = Goal::named(cx, &self.goal)?;
        cx.once(cx.find::<Todo>(&(self.goal.clone(), self.todo.clone()))?.map(|todo| todo.seq))?;
        let after = self.after.as_deref().unwrap_or_default();
        let prerequisites = named_in_after(cx, &goal, after, &self.todo)?;
        goals::ensure_open(cx, &goal)?;
        // Nothing waits for a new Todo, so it closes no cycle.
        ensure_can_follow(cx, &self.todo, after, &prerequisites)?;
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
                after: after.to_vec(),
            }),
            cadence: self.cadence,
            expires_at: self.expires_at,
            blocks: self.blocks.clone(),
            act: self.act.clone().map(Box::new),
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
    /// The one act that completing it approves.
    #[tag(1)]
    pub act: Option<Box<NamedAct>>,
}

impl Apply for TodoAdded {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let todo = Todo {
            goal: self.goal.clone(),
            id: self.todo.clone(),
            seq: fold.seq,
            goal_seq: Goal::edit(fold, &self.goal)?.seq,
            added_by_agent: self.by.is(Agent),
            class: self.class,
            status: TodoStatus::Open,
            revision: 1,
            terms: TodoTerms::clone(&self.terms),
            wait: None,
            links: Vec::new(),
            filed: None,
            blocks: self.blocks.clone(),
            act: self.act.clone(),
            served: None,
            attempts: Attempts::default(),
            closing: None,
            epoch: 0,
            lease: None,
            monitor: self.cadence.map(|cadence| Box::new(Monitor::new(cadence, self.expires_at, fold.at))),
            busy: None,
            latest_turns: Map::new(),
            retries: Retries::default(),
            retired: false,
        };
        let key = (self.goal.clone(), self.todo.clone());
        Goal::edit(fold, &self.goal)?.work.unfinished += u64::from(todo.is_unfinished());
        if let Some(expiry) = todo.expiry() {
            fold.state.expiries.insert(expiry, key.clone());
        }
        fold.put(key, todo);
        relink(fold, &self.goal, &self.todo)
    }
}
