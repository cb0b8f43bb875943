//! Runs: one at a time in a workspace, within their step caps, and halted by any act that policy forbids.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::account::{Account, Terms};
use super::check::{Check, Result};
use super::goals::Goals;
use super::table::{Row, Table};

/// The reasons for a stop that carry no verdict.
const RESUMABLE: [&str; 4] = ["interrupted", "max_iterations", "engine_limit", "provider_credit"];

/// Each kind of act that some merge policy forbids, with those policies.
const FORBIDDEN_BY: [(&str, &[&str]); 6] = [
    ("pr.open", &["direct", "none"]),
    ("pr.merge", &["pr", "none"]),
    ("push.trunk", &["pr", "none"]),
    ("push", &["none"]),
    ("push.force", &["none"]),
    ("branch.delete", &["none"]),
];

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Run {
    /// None until it starts.
    workspace: Option<WorkspaceId>,
    steps_left: u32,
    stopped: Option<RunStopReason>,
    /// Its own budgets: the unit, the limit and the sums of each.
    accounts: Vec<(Unit, u64, Account)>,
}

impl Row for Run {
    type Key = (GoalId, RunId);
    const TAG: u8 = b'r';

    fn is_live(&self) -> bool {
        self.workspace.is_some() && self.stopped.is_none()
    }
}

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Workspace {
    running: u64,
    merge_policy: Option<MergePolicy>,
}

impl Row for Workspace {
    type Key = WorkspaceId;
    const TAG: u8 = b'w';

    fn is_live(&self) -> bool {
        self.running > 0
    }
}

#[derive(Clone, Default)]
pub(super) struct Runs {
    runs: Table<Run>,
    workspaces: Table<Workspace>,
    /// The merge policy that the ledger was created with, which a cleared setting falls back on.
    default_merge_policy: Option<MergePolicy>,
    merge_policy: Option<MergePolicy>,
}

impl Runs {
    pub(super) fn set_defaults(&mut self, event: &LedgerCreated) {
        self.default_merge_policy = Some(event.policy.merge_policy);
    }

    pub(super) fn change_policy(&mut self, change: &PolicySet, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        match &change.goal {
            Some(goal) => goals.with(goal.clone(), check, |goal| apply(change, &mut goal.merge_policy))?,
            None => apply(change, &mut self.merge_policy),
        }
        Ok(())
    }

    pub(super) fn configure(&mut self, event: &WorkspaceConfigured, check: &mut Check<'_>) -> Result {
        self.workspaces.with(event.workspace.clone(), check, |workspace| workspace.merge_policy = event.merge_policy)
    }

    pub(super) fn take_step(&mut self, id: &RunId, event: &TurnAdmitted, check: &mut Check<'_>) -> Result {
        self.runs.checked((event.goal.clone(), id.clone()), check, |run, check| {
            if run.steps_left == 0 {
                let message = format!("Turn {} was admitted, and Run {id} had no step left.", event.turn);
                check.fault("step_past_cap", message);
            }
            run.steps_left = run.steps_left.saturating_sub(1);
        })
    }

    /// A call is no step. One within a Turn needs that Turn's Run to be going, and one by itself joins a Run that is.
    pub(super) fn join(&mut self, id: RunId, call: &TurnAdmitted, check: &mut Check<'_>) -> Result<Option<RunId>> {
        let is_going = self.runs.with((call.goal.clone(), id.clone()), check, |run| run.is_live())?;
        if !is_going && call.within.is_some() {
            check.fault("step_past_cap", format!("Call {} was admitted, and Run {id} had stopped.", call.turn));
        }
        Ok(Some(id).filter(|_| is_going || call.within.is_some()))
    }

    /// Visits the accounts of a Run's own budgets.
    pub(super) fn visit_accounts(
        &mut self,
        goal: &GoalId,
        id: &RunId,
        check: &mut Check<'_>,
        mut visit: impl FnMut(&Terms, &mut Account, &mut Check<'_>),
    ) -> Result {
        self.runs.checked((goal.clone(), id.clone()), check, |run, check| {
            for (unit, limit, account) in &mut run.accounts {
                visit(&Terms::for_ever(unit.clone(), *limit), account, check);
            }
        })
    }

    pub(super) fn allow_act(&mut self, event: &ActRequested, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let ActRequested { goal, run, act, kind, .. } = event;
        if let Some(policy) = self.policy_against(*kind, goal, run, goals, check)? {
            check.fault("forbidden_act_allowed", format!("Act {act}, a {kind}, was allowed under {policy}."));
        }
        Ok(())
    }

    pub(super) fn start(&mut self, event: &RunStarted, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let RunStarted { goal, run: id, workspace, steps, budgets, continues, .. } = event;
        if let Some(from) = continues {
            let stopped = self.runs.with((goal.clone(), from.clone()), check, |run| run.stopped)?;
            if !stopped.is_some_and(|reason| RESUMABLE.contains(&reason.word())) {
                let state = stopped.map_or("not stopped", RunStopReason::word);
                check.fault("continue_after_verdict", format!("Run {id} continues Run {from}, which is {state}."));
            }
        }
        let running = self.workspaces.with(workspace.clone(), check, |workspace| {
            workspace.running += 1;
            workspace.running
        })?;
        if running > 1 {
            check.fault("workspace_shared", format!("Run {id} started while another was going in {workspace}."));
        }
        let accounts = budgets.iter().map(|(unit, limit)| (unit.clone(), *limit, Account::default()));
        let started =
            Run { workspace: Some(workspace.clone()), steps_left: *steps, stopped: None, accounts: accounts.collect() };
        self.runs.with((goal.clone(), id.clone()), check, |run| *run = started)?;
        goals.with(goal.clone(), check, |goal| goal.run = Some(id.clone()))
    }

    /// The first reason stands, so a second stop cannot make a Run resumable.
    pub(super) fn stop(&mut self, event: &RunStopped, check: &mut Check<'_>) -> Result {
        let freed = self.runs.with((event.goal.clone(), event.run.clone()), check, |run| {
            let freed = run.workspace.clone().filter(|_| run.is_live());
            run.steps_left = 0;
            run.stopped.get_or_insert(event.reason);
            freed
        })?;
        let Some(workspace) = freed else { return Ok(()) };
        self.workspaces.with(workspace, check, |workspace| workspace.running -= 1)
    }

    /// The halt is in the act's own record: a stop for a Run that is going, and a hold for a Goal that is open.
    pub(super) fn record_act(
        &mut self,
        event: &ActRecorded,
        lacks_approval: bool,
        goals: &mut Goals,
        check: &mut Check<'_>,
    ) -> Result {
        let ActRecorded { goal, run, act, kind, .. } = event;
        let fault = match self.policy_against(*kind, goal, run, goals, check)? {
            Some(policy) => format!("{policy} forbids"),
            None if lacks_approval => "nobody approved".into(),
            None => return Ok(()),
        };
        let mut goes_on = self.runs.with((goal.clone(), run.clone()), check, |run| run.is_live())?;
        let mut is_unheld = goals.with(goal.clone(), check, |goal| goal.is_open)?;
        for event in check.record.events().iter().filter(|event| event.goal() == Some(goal)) {
            match event {
                Event::RunStopped(stop) if stop.run == *run => goes_on &= stop.reason != RunStopReason::Unauthorized,
                Event::HoldPlaced(hold) => is_unheld &= hold.kind != HoldKind::Decision,
                _ => {}
            }
        }
        if goes_on || is_unheld {
            let message = format!("Act {act} was a {kind}, which {fault}, and the work was not halted.");
            check.fault("forbidden_act_without_halt", message);
        }
        Ok(())
    }

    /// The merge policy in force for a Run, if it forbids this kind of act.
    fn policy_against(
        &mut self,
        kind: ActKind,
        goal: &GoalId,
        run: &RunId,
        goals: &mut Goals,
        check: &mut Check<'_>,
    ) -> Result<Option<MergePolicy>> {
        let of_workspace = match self.runs.with((goal.clone(), run.clone()), check, |run| run.workspace.clone())? {
            Some(workspace) => self.workspaces.with(workspace, check, |workspace| workspace.merge_policy)?,
            None => None,
        };
        let of_goal = goals.with(goal.clone(), check, |goal| goal.merge_policy)?;
        let policy = of_workspace.or(of_goal).or(self.merge_policy).or(self.default_merge_policy);
        Ok(policy.filter(|policy| {
            FORBIDDEN_BY.iter().any(|(act, policies)| *act == kind.word() && policies.contains(&policy.word()))
        }))
    }
}

fn apply(change: &PolicySet, merge_policy: &mut Option<MergePolicy>) {
    let is_cleared = change.clear.iter().flatten().any(|setting| *setting == Setting::MergePolicy);
    *merge_policy = change.merge_policy.or(merge_policy.filter(|_| !is_cleared));
}
