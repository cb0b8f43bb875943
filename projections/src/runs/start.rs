//! Starting a Run. A Continue is a start with the old Run's terms, through the same code.

use super::note::{ActTally, ResumeNote, resume_note};
use super::state::{Run, RunKey, Stopped, is_spent, is_stale, latest_run};
use super::stop::{RunStopReason, RunStopped};
use super::workspaces::Workspace;
use crate::budgets::{Budget, BudgetSet};
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::policy;

const DEFAULT_STEPS: u32 = 10;

/// Starts a Run. Each Turn admitted on the Goal is then a step of it. Once only.
#[input]
pub struct RunStart {
    pub goal: GoalId,
    #[check(fresh)]
    pub run: RunId,
    /// Where it works. One Run goes there at a time.
    #[check(fresh)]
    pub workspace: WorkspaceId,
    /// How many Turns it may admit: 10 unless given, and no more than `max_steps`.
    #[check(at_least_one)]
    pub steps: Option<u32>,
    /// Fresh limits of its own, by unit.
    #[check(Amounts::in_range)]
    pub budgets: Option<Amounts>,
}

/// Starts a new Run where one stopped with no verdict, went stale or used all its steps. Once only.
#[input]
pub struct RunContinue {
    pub goal: GoalId,
    /// The Run to continue.
    pub from: RunId,
    /// The new Run's id.
    #[check(fresh)]
    pub run: RunId,
    /// How many Turns it may admit: as many as the old Run unless given, and no more than `max_steps`.
    #[check(at_least_one)]
    pub steps: Option<u32>,
    /// Fresh limits in place of all the old Run's. Without it, fresh ones of the old size.
    #[check(Amounts::in_range)]
    pub budgets: Option<Amounts>,
}

/// A Run that has just started.
#[stored]
pub struct RunOpening {
    pub run: RunId,
    pub workspace: WorkspaceId,
    /// How many Turns it may admit.
    pub steps: u32,
    /// Whether that is fewer than were asked for.
    pub clamped: bool,
    /// Its own limits.
    pub budgets: Amounts,
    /// What it should know of the Run that stopped last in the workspace.
    pub note: Option<Box<ResumeNote>>,
}

impl Rule for RunStart {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<RunOpening> {
        cx.once(cx.find::<Run>(&(self.goal.clone(), self.run.clone()))?.map(|run| run.seq))?;
        let goal = goals::require_open(cx, &self.goal)?;
        start_run(cx, &goal, self, None)
    }
}

impl Rule for RunContinue {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<RunOpening> {
        cx.once(cx.find::<Run>(&(self.goal.clone(), self.run.clone()))?.map(|run| run.seq))?;
        let goal = Goal::named(cx, &self.goal)?;
        let from = Run::named(cx, &goal, &self.from)?;
        goals::ensure_open(cx, &goal)?;
        ensure_continuable(cx, &goal, &from)?;
        let old_budgets =
            || from.budgets.iter().map(|budget| (budget.terms.unit.clone(), budget.terms.limit)).collect();
        let start = RunStart::new(&self.goal, &self.run, &from.workspace)
            .steps(self.steps.unwrap_or(from.steps))
            .budgets(self.budgets.clone().unwrap_or_else(old_budgets));
        start_run(cx, &goal, &start, Some(&from))
    }
}

fn ensure_continuable(cx: &Cx<'_>, goal: &Goal, from: &Run) -> Ruling {
    let run = from.id.clone();
    match &from.stop {
        None => refuse_if!(!is_spent(cx, goal, from) && !is_stale(cx, goal, from)?, Refusal::RunUnfinished { run }),
        Some(Stopped { reason, .. }) => {
            refuse_if!(!reason.is_resumable(), Refusal::NotResumable { run, reason: *reason })
        }
    }
    Ok(())
}

/// The guards of a start. It returns the Runs that would have to make way: stale ones, and one that is `spent`.
pub(crate) fn clear_the_way(
    cx: &Cx<'_>,
    goal: &Goal,
    workspace: &WorkspaceId,
    spent: Option<&RunId>,
) -> Ruling<Vec<RunKey>> {
    goals::ensure_not_queued(cx, goal)?;
    goal.holds.ensure_work_may_go_on()?;
    let mut stale = Vec::new();
    if let Some(own) = latest_run(cx, goal)?.filter(|run| run.stop.is_none()) {
        refuse_if!(
            spent != Some(&own.id) && !is_stale(cx, goal, &own)?,
            Refusal::RunUnfinished { run: own.id.clone() }
        );
        stale.push((goal.id.clone(), own.id.clone()));
    }
    let latest = cx.find::<Workspace>(workspace)?.and_then(|workspace| workspace.latest_run.clone());
    if let Some(key) = latest.filter(|(other, _)| *other != goal.id) {
        let other = cx.existing::<Run>(&key)?;
        if other.stop.is_none() {
            let is_stale = is_stale(cx, &*cx.existing(&key.0)?, &other)?;
            refuse_if!(!is_stale, Refusal::WorkspaceBusy { workspace: workspace.clone(), goal: key.0, run: key.1 });
            stale.push(key);
        }
    }
    Ok(stale)
}

/// The Continue of the Goal's latest Run, if that is stopped, stale or out of steps.
pub(crate) fn way_to_continue(cx: &Cx<'_>, goal: &Goal) -> Ruling<Option<RunContinue>> {
    let Some(from) = latest_run(cx, goal)? else { return Ok(None) };
    let spent = is_spent(cx, goal, &from).then_some(&from.id);
    if from.stop.is_none() && spent.is_none() && !is_stale(cx, goal, &from)? {
        return Ok(None);
    }
    ensure_continuable(cx, goal, &from)?;
    clear_the_way(cx, goal, &from.workspace, spent)?;
    Ok(Some(RunContinue::new(&goal.id, &from.id, next_run_id(cx, goal, &from.id)?)))
}

/// An unused id that follows on from another: `r2` after `r1`, and `night-2` after `night`.
pub(crate) fn next_run_id(cx: &Cx<'_>, goal: &Goal, after: &RunId) -> Result<RunId, Fault> {
    let stem = after.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (stem, mut number) = match after[stem.len()..].parse::<u32>() {
        _ if after.chars().count() > 100 => ("run-".to_owned(), 1),
        Ok(number) => (stem.to_owned(), u64::from(number)),
        Err(_) => (format!("{after}-"), 1),
    };
    loop {
        number += 1;
        let key = (goal.id.clone(), format!("{stem}{number}").into());
        if cx.find::<Run>(&key)?.is_none() {
            return Ok(key.1);
        }
    }
}

fn start_run(cx: &mut Decision<'_>, goal: &Goal, start: &RunStart, continues: Option<&Run>) -> Ruling<RunOpening> {
    let spent = continues.filter(|from| is_spent(cx, goal, from)).map(|from| &from.id);
    // A spent Run still has its workspace, so it is then the only one to make way.
    let reason = if spent.is_some() { RunStopReason::MaxIterations } else { RunStopReason::Interrupted };
    for (goal, run) in clear_the_way(cx, goal, &start.workspace, spent)? {
        cx.emit(RunStopped { goal, run, reason, by: None });
    }
    let policy = policy::for_goal(cx, goal);
    let lookback = if continues.is_some() { policy.continue_lookback() } else { policy.note_lookback() };
    let note = resume_note(cx, &start.workspace, *lookback, reason)?.map(Box::new);
    let asked = start.steps.unwrap_or(DEFAULT_STEPS);
    let steps = asked.min(*policy.max_steps());
    let budgets = start.budgets.clone().unwrap_or_default();
    let run = start.run.clone();
    let workspace = start.workspace.clone();
    cx.emit(RunStarted {
        goal: goal.id.clone(),
        run: run.clone(),
        workspace: workspace.clone(),
        steps,
        budgets: budgets.clone(),
        continues: continues.map(|from| from.id.clone()),
        note: note.clone(),
    });
    Ok(RunOpening { run, workspace, steps, clamped: steps < asked, budgets, note })
}

/// A Run started.
#[stored]
pub struct RunStarted {
    pub goal: GoalId,
    pub run: RunId,
    pub workspace: WorkspaceId,
    /// How many Turns it may admit.
    pub steps: u32,
    /// Its own limits.
    pub budgets: Amounts,
    /// The Run that it continues.
    pub continues: Option<RunId>,
    /// What it was told of the Run before it.
    pub note: Option<Box<ResumeNote>>,
}

impl Apply for RunStarted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let Self { goal, run: id, workspace, steps, budgets, continues, note } = self.clone();
        let budget = |(unit, limit): (&Unit, &u64)| {
            Budget::new(seq, BudgetSet::new(format!("{id}/{unit}"), unit, *limit).terms())
        };
        let budgets = budgets.iter().map(budget).collect();
        let key = (goal, id.clone());
        Goal::edit(fold, &key.0)?.run = Some(id.clone());
        Workspace::edit(fold, &workspace)?.latest_run = Some(key.clone());
        let acts = ActTally::default();
        fold.put(key, Run { id, seq, workspace, steps, steps_used: 0, budgets, continues, note, stop: None, acts });
        Ok(())
    }
}
