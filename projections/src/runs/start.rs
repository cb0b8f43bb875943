//! Starting a Run. A Continue is a start with the old Run's terms, through the same code.

use crate::internal::*;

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

/// Starts a new Run where one stopped with no verdict or went stale. Once only.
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
        let goal = cx.open_goal(&self.goal)?;
        cx.start_run(&goal, self, None)
    }
}

impl Rule for RunContinue {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<RunOpening> {
        cx.once(cx.find::<Run>(&(self.goal.clone(), self.run.clone()))?.map(|run| run.seq))?;
        let goal = cx.goal(&self.goal)?;
        let from = cx.run(&goal, &self.from)?;
        cx.ensure_open(&goal)?;
        cx.ensure_continuable(&goal, &from)?;
        let old_budgets =
            || from.budgets.iter().map(|budget| (budget.terms.unit.clone(), budget.terms.limit)).collect();
        let start = RunStart::new(&self.goal, &self.run, &from.workspace)
            .steps(self.steps.unwrap_or(from.steps))
            .budgets(self.budgets.clone().unwrap_or_else(old_budgets));
        cx.start_run(&goal, &start, Some(&self.from))
    }
}

impl Cx<'_> {
    fn ensure_continuable(&self, goal: &Goal, from: &Run) -> Ruling {
        let run = from.id.clone();
        match &from.stop {
            None => refuse_if!(!self.is_stale(goal, from)?, Refusal::RunUnfinished { run }),
            Some(Stopped { reason, .. }) => {
                refuse_if!(!reason.is_resumable(), Refusal::NotResumable { run, reason: *reason })
            }
        }
        Ok(())
    }

    /// The guards of a start. It returns the stale Runs that would have to make way.
    pub(crate) fn clear_the_way(&self, goal: &Goal, workspace: &WorkspaceId) -> Ruling<Vec<RunKey>> {
        self.ensure_not_queued(goal)?;
        goal.holds.ensure_work_may_go_on()?;
        let mut stale = Vec::new();
        if let Some(own) = self.latest_run(goal)?.filter(|run| run.stop.is_none()) {
            refuse_if!(!self.is_stale(goal, &own)?, Refusal::RunUnfinished { run: own.id.clone() });
            stale.push((goal.id.clone(), own.id.clone()));
        }
        let latest = self.find::<Workspace>(workspace)?.and_then(|workspace| workspace.latest_run.clone());
        if let Some(key) = latest.filter(|(other, _)| *other != goal.id) {
            let other = self.existing::<Run>(&key)?;
            if other.stop.is_none() {
                let is_stale = self.is_stale(&*self.existing(&key.0)?, &other)?;
                refuse_if!(!is_stale, Refusal::WorkspaceBusy { workspace: workspace.clone(), goal: key.0, run: key.1 });
                stale.push(key);
            }
        }
        Ok(stale)
    }

    /// The Continue of the Goal's latest Run, if that is stopped or stale.
    pub(crate) fn way_to_continue(&self, goal: &Goal) -> Ruling<Option<RunContinue>> {
        let Some(from) = self.latest_run(goal)? else { return Ok(None) };
        if from.stop.is_none() && !self.is_stale(goal, &from)? {
            return Ok(None);
        }
        self.ensure_continuable(goal, &from)?;
        self.clear_the_way(goal, &from.workspace)?;
        Ok(Some(RunContinue::new(&goal.id, &from.id, self.next_run_id(goal, &from.id)?)))
    }

    /// An unused id that follows on from another: `r2` after `r1`, and `night-2` after `night`.
    pub(crate) fn next_run_id(&self, goal: &Goal, after: &RunId) -> Result<RunId, Fault> {
        let stem = after.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let (stem, mut number) = match after[stem.len()..].parse::<u32>() {
            _ if after.chars().count() > 100 => ("run-".to_owned(), 1),
            Ok(number) => (stem.to_owned(), u64::from(number)),
            Err(_) => (format!("{after}-"), 1),
        };
        loop {
            number += 1;
            let key = (goal.id.clone(), format!("{stem}{number}").into());
            if self.find::<Run>(&key)?.is_none() {
                return Ok(key.1);
            }
        }
    }
}

impl Decision<'_> {
    fn start_run(&mut self, goal: &Goal, start: &RunStart, continues: Option<&RunId>) -> Ruling<RunOpening> {
        for (goal, run) in self.clear_the_way(goal, &start.workspace)? {
            self.emit(RunStopped { goal, run, reason: RunStopReason::Interrupted, by: None });
        }
        let policy = self.policy(goal);
        let lookback = if continues.is_some() { policy.continue_lookback() } else { policy.note_lookback() };
        let note = self.resume_note(&start.workspace, *lookback)?.map(Box::new);
        let asked = start.steps.unwrap_or(DEFAULT_STEPS);
        let (steps, budgets) = (asked.min(*policy.max_steps()), start.budgets.clone().unwrap_or_default());
        let (run, workspace) = (start.run.clone(), start.workspace.clone());
        self.emit(RunStarted {
            goal: goal.id.clone(),
            run: run.clone(),
            workspace: workspace.clone(),
            steps,
            budgets: budgets.clone(),
            continues: continues.cloned(),
            note: note.clone(),
        });
        Ok(RunOpening { run, workspace, steps, clamped: steps < asked, budgets, note })
    }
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
        let (seq, Self { goal, run: id, workspace, steps, budgets, continues, note }) = (fold.seq, self.clone());
        let budget = |(unit, limit): (&Unit, &u64)| {
            Budget::new(seq, BudgetSet::new(format!("{id}/{unit}"), unit, *limit).terms())
        };
        let budgets = budgets.iter().map(budget).collect();
        let key = (goal, id.clone());
        fold.goal(&key.0)?.run = Some(id.clone());
        fold.workspace(&workspace)?.latest_run = Some(key.clone());
        let acts = ActTally::default();
        fold.put(key, Run { id, seq, workspace, steps, steps_used: 0, budgets, continues, note, stop: None, acts });
        Ok(())
    }
}
