//! Opening a Goal, and changing its budgets.

use super::state::{Goal, GoalStanding, ensure_open};
use crate::audits::AuditTally;
use crate::budgets::Budget;
use crate::contracts::{Contract, JudgmentTally};
use crate::engine::Timer;
use crate::holds::Holds;
use crate::kit::*;
use crate::loops::{LoopProgress, LoopSettings, LoopTerms};
use crate::projects::Requirement;
use crate::recovery::{Compaction, Provider};
use crate::todos::{LeaseMode, WorkTally};
use crate::turns::TurnTally;
use crate::waits::Hosting;

/// Opens a Goal. Once only.
#[input]
pub struct GoalOpen {
    #[check(fresh)]
    pub goal: GoalId,
    /// What the Goal is for.
    pub objective: Text,
    /// What must be true for it to be complete, numbered from 1.
    pub criteria: Option<Vec<Text>>,
    /// The budgets that its Turns are charged to.
    #[check(distinct)]
    pub budgets: Option<Vec<BudgetId>>,
    /// `task` unless given.
    pub kind: Option<GoalKind>,
    /// A queue, in which only the oldest open Goal is live.
    #[check(fresh)]
    pub queue: Option<QueueId>,
    /// Whether agents need a lease to work on a Todo. `soft` unless given.
    pub leases: Option<LeaseMode>,
    /// The terms of a Goal of kind `loop`.
    pub r#loop: Option<LoopSettings>,
}

/// What kind of work a Goal is.
#[stored]
pub enum GoalKind {
    /// One piece of work, claimed and audited whole.
    Task,
    /// Requirements that are blocked and verified one by one.
    Project,
    /// A metric, improved until it stops improving.
    Loop,
}

impl Rule for GoalOpen {
    const ROLES: &[Role] = &[Host];

    fn coherent(&self) -> Result<(), Invalid> {
        let is_loop = self.kind == Some(GoalKind::Loop);
        let is_project = self.kind == Some(GoalKind::Project);
        required("criteria", &self.criteria.as_ref().filter(|list| !list.is_empty()), is_project, "for a project")?;
        required("loop", &self.r#loop, is_loop, "for a loop")?;
        only_if("loop", &self.r#loop, is_loop, "for a Goal of kind loop")?;
        if let Some(settings) = &self.r#loop {
            settings.complete().map_err(|invalid| invalid.inside("loop"))?;
        }
        Ok(())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<GoalStanding> {
        cx.once(cx.find::<Goal>(&self.goal)?.map(|goal| goal.seq))?;
        let budgets = self.budgets.clone().unwrap_or_default();
        for budget in &budgets {
            Budget::named(cx, budget)?;
        }
        cx.emit(GoalOpened {
            goal: self.goal.clone(),
            kind: self.kind.unwrap_or(GoalKind::Task),
            contract: Contract {
                objective: self.objective.clone(),
                criteria: self.criteria.clone().unwrap_or_default(),
                r#loop: self.r#loop.as_ref().map(|settings| settings.over(&LoopTerms::DEFAULT)),
            },
            budgets,
            queue: self.queue.clone(),
            leases: self.leases.unwrap_or(LeaseMode::Soft),
        });
        Ok(GoalStanding::of(&self.goal))
    }
}

/// A Goal was opened.
#[stored]
pub struct GoalOpened {
    pub goal: GoalId,
    /// What kind of work it is.
    pub kind: GoalKind,
    /// Revision 1 of its contract.
    pub contract: Contract,
    /// Its own budgets.
    pub budgets: Vec<BudgetId>,
    pub queue: Option<QueueId>,
    /// Whether agents need a lease to work on a Todo.
    pub leases: LeaseMode,
}

impl Apply for GoalOpened {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let requirements = if self.kind == GoalKind::Project { self.contract.criteria.len() } else { 0 };
        let goal = Goal {
            id: self.goal.clone(),
            seq: fold.seq,
            kind: self.kind,
            contract: self.contract.clone().into(),
            revision: 1,
            budgets: self.budgets.clone(),
            queue: self.queue.clone().map(|queue| (queue, fold.seq)),
            leases: self.leases,
            policy: None,
            ending: None,
            last_command_at: fold.at,
            records: 0,
            recent_records: Vec::new(),
            turns: TurnTally::default(),
            work: WorkTally::default(),
            holds: Holds::default(),
            hosting: Hosting::default(),
            wait: None,
            proposals: Vec::new(),
            judgments: JudgmentTally::default(),
            audits: AuditTally::default(),
            requirements: vec![Requirement::default(); requirements],
            progress: self.contract.r#loop.as_ref().map(|terms| Box::new(LoopProgress::starting_from(terms.baseline))),
            measured: 0,
            provider: Provider::default(),
            compaction: Compaction::default(),
            run: None,
        };
        fold.put(self.goal.clone(), goal);
        enlist(fold, &self.goal)
    }
}

/// Makes a new or restarted Goal live: last in its queue, and due to stop at its loop's deadline.
pub(crate) fn enlist(fold: &mut Fold<'_>, id: &GoalId) -> Folded {
    let joined = fold.seq;
    let goal = Goal::edit(fold, id)?;
    goal.ending = None;
    if let Some((_, place)) = &mut goal.queue {
        *place = joined;
    }
    let seq = goal.seq;
    let queue = goal.queue.clone();
    let deadline = goal.loop_deadline();
    fold.state.live_goals.insert(seq, id.clone());
    if let Some(place) = queue {
        fold.state.queues.insert(place, id.clone());
    }
    if let Some(due) = deadline {
        fold.state.timers.insert(due, Timer::LoopStop(id.clone()));
    }
    Ok(())
}

/// Changes which budgets a Goal's later Turns are charged to.
#[input]
pub struct GoalBudgets {
    pub goal: GoalId,
    /// Budgets to put last in its list.
    #[check(distinct)]
    pub add: Option<Vec<BudgetId>>,
    /// Budgets to take out of it.
    #[check(distinct)]
    pub remove: Option<Vec<BudgetId>>,
}

impl Rule for GoalBudgets {
    const ROLES: &[Role] = &[];

    fn coherent(&self) -> Result<(), Invalid> {
        let both: Vec<_> = self.add.iter().chain(&self.remove).flatten().collect();
        distinct(&both).map_err(|invalid| invalid.inside("remove"))
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<GoalBudgetsChanged> {
        let goal = Goal::named(cx, &self.goal)?;
        for budget in self.add.iter().chain(&self.remove).flatten() {
            Budget::named(cx, budget)?;
        }
        ensure_open(cx, &goal)?;
        let kept = goal.budgets.iter().filter(|budget| !self.remove.iter().flatten().any(|gone| gone == *budget));
        let added = self.add.iter().flatten().filter(|budget| !goal.budgets.contains(budget));
        let changed = GoalBudgetsChanged { goal: self.goal.clone(), budgets: kept.chain(added).cloned().collect() };
        cx.emit(changed.clone());
        Ok(changed)
    }
}

/// A Goal's budgets were changed.
#[stored]
pub struct GoalBudgetsChanged {
    pub goal: GoalId,
    /// Its own budgets from now on.
    pub budgets: Vec<BudgetId>,
}

impl Apply for GoalBudgetsChanged {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Goal::edit(fold, &self.goal)?.budgets.clone_from(&self.budgets);
        Ok(())
    }
}
