//! Plans: no work before its prerequisites, and no act without an approval of its own.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::check::{Check, Result};
use super::goals::Goals;
use super::table::{Row, Table};

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Todo {
    after: Vec<TodoId>,
    is_done: bool,
    /// The act that it names, until a request uses it.
    act: Option<(ActKind, Text)>,
    is_done_by_owner: bool,
}

impl Row for Todo {
    type Key = (GoalId, TodoId);
    const TAG: u8 = b'P';

    fn is_live(&self) -> bool {
        false
    }
}

/// What an act's accepted request was for.
#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Request(Option<(ActKind, Text)>);

impl Row for Request {
    type Key = (GoalId, ActId);
    const TAG: u8 = b'R';

    fn is_live(&self) -> bool {
        false
    }
}

#[derive(Clone, Default)]
pub(super) struct Plans {
    todos: Table<Todo>,
    requests: Table<Request>,
    approval_for: Option<Vec<ActKind>>,
}

impl Plans {
    pub(super) fn change_policy(&mut self, change: &PolicySet, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let is_cleared = change.clear.iter().flatten().any(|setting| *setting == Setting::ApprovalFor);
        let apply = |kinds: &mut Option<Vec<ActKind>>| {
            if is_cleared || change.approval_for.is_some() {
                kinds.clone_from(&change.approval_for);
            }
        };
        match &change.goal {
            Some(goal) => goals.with(goal.clone(), check, |goal| apply(&mut goal.approval_for))?,
            None => apply(&mut self.approval_for),
        }
        Ok(())
    }

    pub(super) fn add(&mut self, event: &TodoAdded, check: &mut Check<'_>) -> Result {
        self.todos.with((event.goal.clone(), event.todo.clone()), check, |todo| {
            todo.after.clone_from(&event.terms.after);
            todo.act = event.act.as_ref().map(|act| (act.kind, act.summary.clone()));
        })
    }

    pub(super) fn edit(&mut self, event: &TodoEdited, check: &mut Check<'_>) -> Result {
        self.todos
            .with((event.goal.clone(), event.todo.clone()), check, |todo| todo.after.clone_from(&event.terms.after))
    }

    pub(super) fn complete(&mut self, event: &TodoCompleted, check: &mut Check<'_>) -> Result {
        self.check_order(&event.goal, &event.todo, "completed", check)?;
        let is_by_owner = check.is_sent_by(Role::Owner);
        self.todos.with((event.goal.clone(), event.todo.clone()), check, |todo| {
            todo.is_done = true;
            todo.is_done_by_owner = is_by_owner;
        })
    }

    pub(super) fn admit(&mut self, event: &TurnAdmitted, check: &mut Check<'_>) -> Result {
        let Some(todo) = &event.todo else { return Ok(()) };
        self.check_order(&event.goal, todo, "worked on", check)
    }

    fn check_order(&mut self, goal: &GoalId, id: &TodoId, what: &str, check: &mut Check<'_>) -> Result {
        for other in self.todos.with((goal.clone(), id.clone()), check, |todo| todo.after.clone())? {
            if !self.todos.with((goal.clone(), other.clone()), check, |todo| todo.is_done)? {
                check.fault("work_before_prerequisite", format!("Todo {id} was {what} before Todo {other} was done."));
                break;
            }
        }
        Ok(())
    }

    pub(super) fn allow_act(&mut self, event: &ActRequested, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let ActRequested { goal, act, kind, summary, approval, .. } = event;
        let is_in_order = match approval {
            Some(todo) => self.todos.with((goal.clone(), todo.clone()), check, |todo| {
                let named = todo.act.take();
                todo.is_done_by_owner && is_same_act(named.as_ref(), *kind, summary)
            })?,
            None => !self.needs_approval(goal, *kind, goals, check)?,
        };
        if !is_in_order {
            check.fault(
                "act_without_approval",
                format!("Act {act}, a {kind}, was allowed with no approval of its own."),
            );
        }
        self.requests.with((goal.clone(), act.clone()), check, |request| request.0 = Some((*kind, summary.clone())))
    }

    /// Whether a reported act is of a kind that needs an approval, and is not what a request was accepted for.
    pub(super) fn lacks_approval(
        &mut self,
        event: &ActRecorded,
        goals: &mut Goals,
        check: &mut Check<'_>,
    ) -> Result<bool> {
        let ActRecorded { goal, act, kind, summary, .. } = event;
        if !self.needs_approval(goal, *kind, goals, check)? {
            return Ok(false);
        }
        self.requests
            .with((goal.clone(), act.clone()), check, |request| !is_same_act(request.0.as_ref(), *kind, summary))
    }

    fn needs_approval(&self, goal: &GoalId, kind: ActKind, goals: &mut Goals, check: &mut Check<'_>) -> Result<bool> {
        goals.with(goal.clone(), check, |goal| {
            goal.approval_for.as_ref().or(self.approval_for.as_ref()).is_some_and(|kinds| kinds.contains(&kind))
        })
    }
}

/// A summary that has since been erased may have been any.
fn is_same_act(named: Option<&(ActKind, Text)>, kind: ActKind, summary: &Text) -> bool {
    named.is_some_and(|(named_kind, named_summary)| {
        *named_kind == kind && (named_summary == summary || named_summary.is_erased() || summary.is_erased())
    })
}
