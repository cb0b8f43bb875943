//! Runs: one at a time in a workspace, within their step caps, and halted by any act that policy forbids.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::account::{Account, Lifetime};
use super::book::Row;
use super::{Books, Checked, Step};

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

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Run {
    /// None until it starts.
    workspace: Option<WorkspaceId>,
    steps_left: u32,
    stopped: Option<RunStopReason>,
    pub(super) accounts: Vec<Account>,
}

impl Row for Run {
    type Key = (GoalId, RunId);
    const TAG: u8 = b'r';

    fn is_live(&self) -> bool {
        self.workspace.is_some() && self.stopped.is_none()
    }
}

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Workspace {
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

impl Books {
    pub(super) fn take_step(&mut self, id: &RunId, event: &TurnAdmitted, step: &mut Step<'_>) -> Checked {
        self.runs.update((event.goal.clone(), id.clone()), step, |run, step| {
            if run.steps_left == 0 {
                step.fault(
                    "step_past_cap",
                    format!("Turn {} was admitted, and Run {id} had no step left.", event.turn),
                );
            }
            run.steps_left = run.steps_left.saturating_sub(1);
            Ok(())
        })
    }

    pub(super) fn enter_for_run(&mut self, event: &Event, step: &mut Step<'_>) -> Checked {
        match event {
            Event::LedgerCreated(created) => self.default_merge_policy = Some(created.policy.merge_policy),
            Event::PolicyChanged(PolicyChanged { change }) => match &change.goal {
                Some(goal) => self.goals.with(goal.clone(), step, |goal| apply(change, &mut goal.merge_policy))?,
                None => apply(change, &mut self.merge_policy),
            },
            Event::WorkspaceConfigured(WorkspaceConfigured { workspace, merge_policy }) => {
                self.workspaces.with(workspace.clone(), step, |workspace| workspace.merge_policy = *merge_policy)?;
            }
            Event::RunStarted(event) => self.start(event, step)?,
            Event::RunStopped(event) => self.stop(event, step)?,
            Event::ActRequested(ActRequested { goal, run, act, kind, .. }) => {
                if let Some(policy) = self.policy_against(*kind, goal, run, step)? {
                    step.fault("forbidden_act_allowed", format!("Act {act}, a {kind}, was allowed under {policy}."));
                }
            }
            Event::ActRecorded(event) => self.check_halt(event, step)?,
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, event: &RunStarted, step: &mut Step<'_>) -> Checked {
        let RunStarted { goal, run: id, workspace, steps, budgets, continues, .. } = event;
        if let Some(from) = continues {
            let stopped = self.runs.with((goal.clone(), from.clone()), step, |run| run.stopped)?;
            if !stopped.is_some_and(|reason| RESUMABLE.contains(&reason.word())) {
                let state = stopped.map_or("not stopped", RunStopReason::word);
                step.fault("continue_after_verdict", format!("Run {id} continues Run {from}, which is {state}."));
            }
        }
        let running = self.workspaces.with(workspace.clone(), step, |workspace| {
            workspace.running += 1;
            workspace.running
        })?;
        if running > 1 {
            step.fault("workspace_shared", format!("Run {id} started while another was going in {workspace}."));
        }
        let accounts = budgets.iter().map(|(unit, limit)| Account::new(unit.clone(), *limit, Lifetime::Forever));
        let started =
            Run { workspace: Some(workspace.clone()), steps_left: *steps, stopped: None, accounts: accounts.collect() };
        self.runs.with((goal.clone(), id.clone()), step, |run| *run = started)?;
        self.goals.with(goal.clone(), step, |goal| goal.run = Some(id.clone()))
    }

    /// The first reason stands, so a second stop cannot make a Run resumable.
    fn stop(&mut self, event: &RunStopped, step: &mut Step<'_>) -> Checked {
        let freed = self.runs.with((event.goal.clone(), event.run.clone()), step, |run| {
            let freed = run.workspace.clone().filter(|_| run.is_live());
            (run.steps_left, run.stopped) = (0, run.stopped.or(Some(event.reason)));
            freed
        })?;
        freed.into_iter().try_for_each(|id| self.workspaces.with(id, step, |workspace| workspace.running -= 1))
    }

    /// The halt is in the act's own record: a stop for a Run that is going, and a hold for a Goal that is open.
    fn check_halt(&mut self, event: &ActRecorded, step: &mut Step<'_>) -> Checked {
        let ActRecorded { goal, run, act, kind, .. } = event;
        let Some(policy) = self.policy_against(*kind, goal, run, step)? else { return Ok(()) };
        let mut goes_on = self.runs.with((goal.clone(), run.clone()), step, |run| run.is_live())?;
        let mut is_unheld = self.goals.with(goal.clone(), step, |goal| goal.is_open)?;
        for event in step.record.events().iter().filter(|event| event.goal() == Some(goal)) {
            match event {
                Event::RunStopped(stop) if stop.run == *run => goes_on &= stop.reason != RunStopReason::Unauthorized,
                Event::HoldPlaced(hold) => is_unheld &= hold.kind != HoldKind::Decision,
                _ => {}
            }
        }
        if goes_on || is_unheld {
            let message = format!("Act {act} was a {kind}, which {policy} forbids, and the work was not halted.");
            step.fault("forbidden_act_without_halt", message);
        }
        Ok(())
    }

    /// The merge policy in force for a Run, if it forbids this kind of act.
    fn policy_against(
        &mut self,
        kind: ActKind,
        goal: &GoalId,
        run: &RunId,
        step: &mut Step<'_>,
    ) -> Checked<Option<MergePolicy>> {
        let of_workspace = match self.runs.with((goal.clone(), run.clone()), step, |run| run.workspace.clone())? {
            Some(workspace) => self.workspaces.with(workspace, step, |workspace| workspace.merge_policy)?,
            None => None,
        };
        let of_goal = self.goals.with(goal.clone(), step, |goal| goal.merge_policy)?;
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
