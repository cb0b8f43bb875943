//! The books of all subjects, and the one place that says which event goes into which.

use turnledger::prelude::{Event, TurnAdmitted};

use super::budgets::Budgets;
use super::check::{Check, Result};
use super::clock;
use super::completion::{self, Proposals};
use super::goals::Goals;
use super::plans::Plans;
use super::runs::Runs;
use super::todos::Todos;
use super::turns::{Accounts, Turns};

#[derive(Clone, Default)]
pub(super) struct Books {
    pub(super) budgets: Budgets,
    pub(super) turns: Turns,
    goals: Goals,
    proposals: Proposals,
    todos: Todos,
    plans: Plans,
    runs: Runs,
}

impl Books {
    /// Every event is named here. Clippy fails on a new one until it is given an invariant, or listed as having none.
    #[deny(clippy::wildcard_enum_match_arm, clippy::match_wildcard_for_single_variants)]
    pub(super) fn enter(&mut self, event: &Event, check: &mut Check<'_>) -> Result {
        let Self { budgets, turns, goals, proposals, todos, plans, runs } = self;
        match event {
            Event::LedgerCreated(event) => runs.set_defaults(event),
            Event::ClockCorrected(_) => clock::correct(check),
            Event::PolicyChanged(event) => {
                plans.change_policy(&event.change, goals, check)?;
                runs.change_policy(&event.change, goals, check)?;
            }
            Event::BudgetDefined(event) => budgets.define(event, check),
            Event::AccountDefined(event) => budgets.define_account(event, check)?,
            Event::BudgetGranted(event) => budgets.grant(event, check)?,

            Event::GoalOpened(event) => goals.open(event, budgets, check)?,
            Event::GoalBudgetsChanged(event) => goals.bind(event, budgets, check)?,
            Event::GoalStopped(event) => goals.stop(event, check)?,
            Event::LoopRetuned(event) => goals.retune(event, check)?,
            Event::HoldPlaced(event) => goals.place_hold(event, check)?,
            Event::HoldReleased(event) => goals.release_hold(event, check)?,
            Event::RecheckGranted(event) => goals.grant_recheck(event, check)?,

            Event::TurnAdmitted(event) => self.admit(event, check)?,
            Event::TurnExtended(event) => turns.extend(event, Accounts { budgets, runs }, check)?,
            Event::TurnWrittenBack(event) => turns.write_back(event, check)?,
            Event::TurnSettled(event) => turns.settle(event, Accounts { budgets, runs }, check)?,
            Event::DebitCorrected(event) => {
                turns.correct(&event.goal, &event.turn, Some(event), Accounts { budgets, runs }, check)?
            }
            Event::DebitVoided(event) => {
                turns.correct(&event.goal, &event.turn, None, Accounts { budgets, runs }, check)?
            }

            Event::TodoAdded(event) => {
                plans.add(event, check)?;
                todos.add(event, goals, check)?;
            }
            Event::TodoEdited(event) => {
                plans.edit(event, check)?;
                todos.edit(event, goals, check)?;
            }
            Event::TodoCompleted(event) => {
                plans.complete(event, check)?;
                todos.close(&event.goal, &event.todo, goals, check)?;
            }
            Event::TodoCancelled(event) => todos.close(&event.goal, &event.todo, goals, check)?,
            Event::TodoWaiting(event) => todos.wait(event, goals, check)?,
            Event::TodoReopened(event) => todos.reopen(event, goals, check)?,
            Event::LeaseGranted(event) => todos.lease(event, goals, check)?,
            Event::LeaseReleased(event) => todos.release(event, goals, check)?,
            Event::MonitorPolled(event) => todos.poll(event, goals, check)?,

            Event::ContractProposed(event) => proposals.propose(event, goals, check)?,
            Event::ContractDeclined(event) => proposals.decline(event, check)?,
            Event::ContractConfirmed(event) => proposals.confirm(event, goals, check)?,
            Event::ClaimMade(event) => completion::claim(event, goals, check)?,
            Event::AuditJudged(event) => completion::judge(event, goals, check)?,
            Event::ClaimSettled(event) => completion::settle_claim(event, goals, check)?,
            Event::ClaimVoided(event) => completion::drop_claim(&event.goal, goals, check)?,
            Event::GoalCompleted(event) => completion::complete(event, goals, check)?,

            Event::WorkspaceConfigured(event) => runs.configure(event, check)?,
            Event::RunStarted(event) => runs.start(event, goals, check)?,
            Event::RunStopped(event) => runs.stop(event, check)?,
            Event::ActRequested(event) => {
                plans.allow_act(event, goals, check)?;
                runs.allow_act(event, goals, check)?;
            }
            Event::ActRecorded(event) => {
                let lacks_approval = plans.lacks_approval(event, goals, check)?;
                runs.record_act(event, lacks_approval, goals, check)?;
            }

            // The walk along the chain matches each missing text with its erasure.
            Event::TextErased(_) => {}

            // No invariant rests on these. Deciding their commands again is their only check.
            Event::SignalChanged(_)
            | Event::MonitorBegun(_)
            | Event::MonitorCancelled(_)
            | Event::ReplanRequired(_)
            | Event::ReplanReviewed(_)
            | Event::ReplanResolved(_)
            | Event::HoldAnswered(_)
            | Event::HostAttached(_)
            | Event::HostSeen(_)
            | Event::HostAborted(_)
            | Event::WaitScheduled(_)
            | Event::WaitBackgrounded(_)
            | Event::WaitHastened(_)
            | Event::WorkerStarted(_)
            | Event::WorkerActive(_)
            | Event::WorkerFinished(_)
            | Event::JudgmentRecorded(_)
            | Event::AuditStarted(_)
            | Event::AuditProgressed(_)
            | Event::AuditFailed(_)
            | Event::AuditHastened(_)
            | Event::RequirementReported(_)
            | Event::RequirementUnblocked(_)
            | Event::LoopMeasured(_)
            | Event::ProviderFailed(_)
            | Event::ProviderProbed(_)
            | Event::ProviderRecovered(_)
            | Event::ModelSelected(_)
            | Event::CompactionChanged(_) => {}

            // Reached only if this crate is built with a later `turnledger` than its own.
            _ => {
                let message = format!("This release of the checks does not know the event {}.", event.name());
                check.fault("unknown_event", message);
            }
        }
        Ok(())
    }

    /// An admission bears on its Goal's holds and its budgets. A Turn's also bears on its Todo and its Run's steps.
    fn admit(&mut self, event: &TurnAdmitted, check: &mut Check<'_>) -> Result {
        let (keys, mut run) = self.goals.checked(event.goal.clone(), check, |goal, check| {
            goal.holds.admit(event, check);
            (self.budgets.binding(&goal.budgets, event, check), goal.run.clone())
        })?;
        if event.call {
            if let Some(within) = &event.within {
                run = self.turns.enclose(event, within, check)?;
            }
            if let Some(id) = run {
                run = self.runs.join(id, event, check)?;
            }
        } else {
            self.todos.admit(event, check)?;
            self.plans.admit(event, check)?;
            if let Some(run) = &run {
                self.runs.take_step(run, event, check)?;
            }
        }
        let accounts = Accounts { budgets: &mut self.budgets, runs: &mut self.runs };
        self.turns.admit(event, keys, run, accounts, check)
    }
}
