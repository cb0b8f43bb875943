//! How Todos stand, and what keeps each from running.

use super::backlog::backlog;
use super::dependencies::{ResumeWhen, WaitState, wait_state};
use super::leases::live_lease;
use super::prerequisites::{lost_prerequisites, waiting_for};
use super::state::{Todo, TodoClass, TodoStatus, TodoTerms, todo_status};
use crate::goals::{Goal, Page, page_size};
use crate::kit::*;
use crate::runs::NamedAct;
use crate::scheduler::{self, Applicant};
use crate::turns::{Retry, Turn};
use crate::wording::Sentence;

/// One Todo.
#[input]
pub struct TodoView {
    pub goal: GoalId,
    pub todo: TodoId,
    /// The agent whose retry and obstacle to show. Without it, the earliest retry and what stops every agent.
    pub agent: Option<Actor>,
}

/// All about a Todo.
#[shown]
pub struct TodoDetail {
    pub todo: TodoId,
    /// What kind of piece it is.
    pub class: TodoClass,
    /// Where it stands.
    pub status: TodoStatus,
    /// 1 at first, and higher with each change.
    pub revision: u64,
    /// What is to be done.
    pub text: Text,
    /// Lower goes first.
    pub priority: u32,
    /// Whether the Goal can be completed without it.
    pub optional: bool,
    /// The command that must pass before it is done.
    pub validator: Option<Text>,
    /// The only agent that may work on it.
    pub assignee: Option<Actor>,
    /// Agents that may not.
    pub excluded: Vec<Actor>,
    /// The capabilities that it needs.
    pub needs: Vec<Capability>,
    /// A note for whoever works on it.
    pub note: Option<Text>,
    /// The Todos that must be done first.
    pub after: Vec<TodoId>,
    /// Those of them that are not done, in order.
    pub waiting_for: Vec<TodoId>,
    /// Those of them that never will be, while it is open or deferred.
    pub lost: Vec<TodoId>,
    /// The one act that completing it approves.
    pub act: Option<NamedAct>,
    /// The request that used that approval.
    pub served: Option<ActId>,
    /// Its `no_progress` writebacks since its last `progress`, edit or reopening.
    pub attempts: u64,
    /// The summaries of the last three, oldest first.
    pub attempt_summaries: Vec<Text>,
    /// Who completed or cancelled it.
    pub closed_by: Option<Actor>,
    /// When.
    pub closed_at: Option<Time>,
    /// What showed that it was done.
    pub evidence: Option<Vec<Text>>,
    /// What it waits for.
    pub resume_when: Option<ResumeWhen>,
    /// How that wait stands.
    pub wait: Option<WaitState>,
    /// Its live lease.
    pub lease: Option<LeaseDetail>,
    /// Its unsettled Turn.
    pub turn: Option<TurnId>,
    /// How many material changes a monitor has seen.
    pub generation: Option<u64>,
    /// What a monitor's latest poll saw.
    pub hash: Option<Text>,
    /// When a monitor was last polled.
    pub last_checked_at: Option<Time>,
    /// When a monitor is next due.
    pub next_due_at: Option<Time>,
    /// A retry that is not yet due.
    pub retry: Option<Retry>,
    /// What about the Todo itself keeps it from running.
    pub obstacle: Option<Obstacle>,
    /// How it stands, as a phrase, if `words` was asked for and there is something to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<Sentence>,
}

/// A live lease.
#[shown]
pub struct LeaseDetail {
    /// Who holds it.
    pub holder: Actor,
    /// Its epoch.
    pub epoch: u64,
    /// When it ends by itself.
    pub deadline: Time,
}

/// Why admission would be refused.
#[shown]
pub struct Obstacle {
    /// The refusal's code.
    pub code: Code,
    /// Its message.
    pub message: String,
    /// When it ends by itself, if it does.
    pub until: Option<Time>,
}

pub(crate) fn todo_detail(cx: &Cx<'_>, goal: &Goal, todo: &Todo, agent: Option<&Actor>) -> Result<TodoDetail, Fault> {
    let TodoTerms { text, priority, optional, validator, assignee, excluded, needs, note, after } = todo.terms.clone();
    let status = todo_status(cx, todo);
    let monitor = todo.monitor.as_deref();
    let lease = live_lease(cx, todo).cloned();
    let closing = todo.closing.as_deref();
    let can_run = !status.is_closed() && !todo.class.is_owners();
    Ok(TodoDetail {
        todo: todo.id.clone(),
        class: todo.class,
        status,
        revision: todo.revision,
        text,
        priority,
        optional,
        validator,
        assignee,
        excluded,
        needs,
        note,
        after,
        waiting_for: waiting_for(cx, todo)?,
        lost: lost_prerequisites(cx, todo)?,
        act: todo.act.as_deref().cloned(),
        served: todo.served.clone(),
        attempts: todo.attempts.count,
        attempt_summaries: todo.attempts.summaries().cloned().collect(),
        closed_by: closing.and_then(|closing| closing.by.clone()),
        closed_at: closing.map(|closing| closing.at),
        evidence: closing.filter(|_| status == TodoStatus::Done).map(|closing| closing.evidence.clone()),
        resume_when: todo.wait.as_ref().map(|wait| wait.resume_when.clone()),
        wait: todo.wait.as_ref().map(|wait| wait_state(cx, &todo.goal, wait)).transpose()?,
        lease: lease.map(|(holder, deadline)| LeaseDetail { holder, epoch: todo.epoch, deadline }),
        turn: todo.busy.clone(),
        generation: todo.generation(),
        hash: monitor.and_then(|monitor| monitor.hash.clone()),
        last_checked_at: monitor.and_then(|monitor| monitor.last_checked_at),
        next_due_at: monitor.map(|monitor| monitor.next_due_at),
        retry: todo.retries.pending(cx, agent).min_by_key(|retry| retry.due_at).cloned(),
        obstacle: if can_run { obstacle_to(cx, goal, todo, agent)? } else { None },
        words: None,
    })
}

fn obstacle_to(cx: &Cx<'_>, goal: &Goal, todo: &Todo, agent: Option<&Actor>) -> Result<Option<Obstacle>, Fault> {
    let Some(refusal) = refusal_of(scheduler::ensure_todo_admits(cx, goal, todo, &Applicant::hopeful(agent)))? else {
        return Ok(None);
    };
    let until = match &refusal {
        Refusal::Leased { until, .. } => Some(*until),
        Refusal::TodoBusy { turn } => Some(cx.existing::<Turn>(&(goal.id.clone(), turn.clone()))?.deadline),
        other => other.retry_at(),
    };
    Ok(Some(Obstacle { code: refusal.code(), message: refusal.message(), until }))
}

impl Projection for TodoView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<TodoDetail> {
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        Ok(todo_detail(cx, &goal, &*Todo::named(cx, &goal, &self.todo)?, self.agent.as_ref())?)
    }
}

/// A Goal's Todos, oldest first.
#[input]
pub struct TodosView {
    pub goal: GoalId,
    /// List closed Todos too.
    pub closed: Option<bool>,
    /// The `next_after` of the page before.
    pub after: Option<Seq>,
    /// How many to list, up to 10,000. 100 unless given.
    #[check(page_size)]
    pub limit: Option<u32>,
    /// Add each Todo's `words`, for showing it to a person.
    pub words: Option<bool>,
}

/// A page of Todos.
#[shown]
pub struct TodoList {
    /// The Todos.
    pub todos: Vec<TodoDetail>,
    /// The `after` that gives the next page, if there is one.
    pub next_after: Option<Seq>,
}

impl Projection for TodosView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<TodoList> {
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        let mut page = Page::new(self.after, self.limit);
        let closed = self.closed == Some(true);
        let mut offer = |todo: &Todo| {
            if closed || !todo_status(cx, todo).is_closed() {
                page.offer(todo.seq, || todo.clone());
            }
        };
        if closed || goal.ending.is_some() {
            cx.scan(&self.goal, offer)?;
        } else {
            for todo in backlog(cx, &goal) {
                offer(&*todo?);
            }
        }
        let (todos, next_after) = page.finish();
        let mut todos: Vec<_> =
            todos.iter().map(|todo| todo_detail(cx, &goal, todo, None)).collect::<Result<_, _>>()?;
        if self.words == Some(true) {
            for todo in &mut todos {
                todo.words = todo.in_words(goal.ending.is_some());
            }
        }
        Ok(TodoList { todos, next_after })
    }
}
