//! Choosing among a Goal's Todos and obligations.

use super::guards::{Applicant, Target, ensure_budgets_admit, ensure_goal_admits, ensure_target_admits};
use crate::budgets::Bound;
use crate::goals::{self, Goal, GoalKind, Status};
use crate::kit::*;
use crate::todos::{self, TodoStatus};
use crate::turns::Binding;

/// What an applicant should do on a Goal.
pub(crate) enum Choice {
    /// Admission would accept a Turn bound to this.
    Run(Binding),
    /// The work is done, and completion should be claimed.
    Claim,
    Stuck(Box<Stuck>),
}

pub(crate) struct Stuck {
    /// What the first Todo in order would be told.
    pub(crate) reason: Refusal,
    /// That Todo, if the refusal is its own.
    pub(crate) todo: Option<TodoId>,
    /// The refusal of something that only a budget stops.
    pub(crate) by_budget: Option<Refusal>,
}

/// One pass over the candidates, best first.
struct Search<'s, 'a> {
    cx: &'s Cx<'a>,
    goal: &'s Goal,
    bound: &'s Bound<'a>,
    who: &'s Applicant<'s>,
    /// What the budgets say to work and to a monitor, once asked.
    budgets: [Option<Option<Refusal>>; 2],
    stuck: Option<Box<Stuck>>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(cx: &'s Cx<'a>, goal: &'s Goal, bound: &'s Bound<'a>, who: &'s Applicant<'s>) -> Self {
        Self { cx, goal, bound, who, budgets: [None, None], stuck: None }
    }

    /// Whether the target can run. If not, and it `explains`, its refusal may become the reason.
    fn accepts(&mut self, target: Target<'_>, explains: bool) -> Result<bool, Fault> {
        let (refusal, by_budget) = match refusal_of(ensure_target_admits(self.cx, self.goal, target, self.who))? {
            Some(refusal) => (refusal, false),
            None => match self.budget_refusal(target.binding().is_monitor())? {
                Some(refusal) => (refusal, true),
                None => return Ok(true),
            },
        };
        if explains && self.stuck.is_none() {
            let todo = target.binding().todo().filter(|_| !by_budget).cloned();
            self.stuck = Some(Box::new(Stuck { reason: refusal.clone(), todo, by_budget: None }));
        }
        Ok(false)
    }

    fn budget_refusal(&mut self, for_monitor: bool) -> Result<Option<Refusal>, Fault> {
        let known = &mut self.budgets[usize::from(for_monitor)];
        if known.is_none() {
            *known = Some(refusal_of(ensure_budgets_admit(self.cx, self.bound, self.who, !for_monitor))?);
        }
        Ok(known.clone().flatten())
    }

    fn run(&mut self) -> Result<Choice, Fault> {
        let cx = self.cx;
        let goal = self.goal;
        let mut unavailable = Vec::new();
        let mut deferred = None;
        for todo in todos::candidates(cx, goal) {
            let todo = todo?;
            if todo.class.is_owners() {
                continue;
            } else if todo.status == TodoStatus::Deferred {
                deferred.get_or_insert(todo);
            } else if todo.monitor.as_ref().is_some_and(|monitor| monitor.unavailable) {
                unavailable.push(todo);
            } else if self.accepts(Target::Todo(&todo), true)? {
                return Ok(Choice::Run(Target::Todo(&todo).binding()));
            }
        }
        for todo in unavailable.iter().chain(&deferred) {
            if self.accepts(Target::Todo(todo), true)? {
                return Ok(Choice::Run(Target::Todo(todo).binding()));
            }
        }
        for id in &goal.work.obligations {
            if self.accepts(Target::Obligation(&*cx.existing(&(goal.id.clone(), id.clone()))?), false)? {
                return Ok(Choice::Run(Binding::Obligation(id.clone())));
            }
        }
        if is_claimable(cx, goal)? {
            return Ok(Choice::Claim);
        }
        if self.stuck.is_none() {
            self.accepts(Target::Nothing, true)?;
        }
        let Some(stuck) = self.stuck.take() else { return Ok(Choice::Run(Binding::Nothing)) };
        Ok(Choice::Stuck(Box::new(Stuck { by_budget: self.stopped_by_budget(), ..*stuck })))
    }

    /// The refusal of something that only a budget stopped.
    fn stopped_by_budget(&self) -> Option<Refusal> {
        self.budgets.iter().flatten().flatten().next().cloned()
    }
}

/// What the applicant should do on a Goal that is not closed.
pub(crate) fn choose(cx: &Cx<'_>, goal: &Goal, who: &Applicant<'_>) -> Result<Choice, Fault> {
    match refusal_of(ensure_goal_admits(cx, goal, who, false))? {
        None => Search::new(cx, goal, &Bound::now(cx, goal, goal.run.as_ref(), &who.spender())?, who).run(),
        Some(_) if is_claimable(cx, goal)? => Ok(Choice::Claim),
        Some(reason) => Ok(Choice::Stuck(Box::new(Stuck { reason, todo: None, by_budget: None }))),
    }
}

/// Every guard, for a Turn on whatever [`choose`] would choose.
pub(crate) fn pick<'a>(cx: &Cx<'a>, goal: &Goal, bound: &Bound<'a>, who: &Applicant<'_>) -> Ruling<Binding> {
    ensure_goal_admits(cx, goal, who, false)?;
    let mut search = Search::new(cx, goal, bound, who);
    let reason = match search.run()? {
        Choice::Run(binding) => return Ok(binding),
        // Version 1 did not name the budget on a Goal that could be claimed.
        Choice::Claim if cx.rules < 2 => return Err(Refusal::NothingToRun { reason: None }.into()),
        Choice::Claim => None,
        Choice::Stuck(stuck) => Some(stuck.reason.code()),
    };
    Err(search.stopped_by_budget().unwrap_or(Refusal::NothingToRun { reason }).into())
}

fn is_claimable(cx: &Cx<'_>, goal: &Goal) -> Result<bool, Fault> {
    let is_done = goal.kind != GoalKind::Loop && goal.work.unfinished == 0 && goal.work.has_news;
    Ok(is_done && goals::status_of(cx, goal)? == Status::Active)
}
