//! The next step of a Goal that no hold, audit or wait stops: work, or whatever removes the obstacle to it.

use super::next_step::{NextStep, settle_step};
use crate::audits::{Claim, CompletionClaim};
use crate::budgets::{self, AccountValue, BudgetBalance, BudgetSet, BudgetView, Dimension};
use crate::goals::{Goal, GoalBudgets};
use crate::kit::*;
use crate::runs::{self, Run, RunStart, RunStop, RunStopReason};
use crate::scheduler::{self, Applicant, Choice};
use crate::todos::{
    self, Dependency, LeaseRelease, Obligation, ResumeWhen, Signal, Todo, TodoClass, TodoComplete, TodoEdit,
    TodoReopen, TodoStatus, Validation, WaitState,
};
use crate::turns::{Binding, TurnAdmit};
use crate::wording;

/// How far down a chain of prerequisites the card looks for what holds it up.
const CHAIN_FOLLOWED: usize = 100;

pub(super) fn work_step(cx: &Cx<'_>, goal: &Goal) -> Ruling<NextStep> {
    if let Some((gate, _)) = goal.work.gates.first() {
        return Ok(owners_step(goal, &*Todo::named(cx, goal, gate)?));
    }
    let choice = scheduler::choose(cx, goal, &Applicant::hopeful(None))?;
    match (choice, goal.turns.oldest()) {
        (Choice::Run(Binding::Nothing) | Choice::Claim | Choice::Stuck(_), Some(open)) => settle_step(cx, goal, open),
        (Choice::Run(binding), _) => match shortfall(cx, goal, &binding)? {
            Some(reason) => obstacle_step(cx, goal, &reason, None),
            None => admit_step(cx, goal, &binding),
        },
        (Choice::Claim, _) => {
            let claim = CompletionClaim::new(&goal.id, unused_claim_id(cx, goal)?, "<summary>");
            Ok(NextStep::new("The work is done. Claim completion, so that it is audited.", Agent, claim))
        }
        (Choice::Stuck(stuck), _) => match (&stuck.reason, &stuck.by_budget) {
            (Refusal::PrerequisitePending { .. }, Some(lack)) => obstacle_step(cx, goal, lack, None),
            (reason, _) => obstacle_step(cx, goal, reason, stuck.todo.as_ref()),
        },
    }
}

fn owners_step(goal: &Goal, todo: &Todo) -> NextStep {
    let validation = todo.terms.validator.as_ref().map(|validator| Validation::new(validator, 0));
    let (what, evidence) = match todo.class {
        TodoClass::UserGate => ("Approve or reject gate", "Approved"),
        _ if todo.act.is_some() => ("Approve or decline action", "Approved"),
        _ => ("See to action", "Done"),
    };
    let complete = TodoComplete { validation, ..TodoComplete::new(&goal.id, &todo.id, [evidence]) };
    NextStep::new(format!("{what} {}: {}", todo.id, todo.question().in_words()), Owner, complete)
}

/// The refusal of the first budget that stops the Goal, and would stop this work.
fn shortfall(cx: &Cx<'_>, goal: &Goal, binding: &Binding) -> Ruling<Option<Refusal>> {
    let mut stoppages = budgets::stops(cx, goal)?.into_iter();
    Ok(stoppages.find(|stoppage| stoppage.unit.is_metered() || !binding.is_monitor()).map(|stoppage| stoppage.refusal))
}

fn admit_step(cx: &Cx<'_>, goal: &Goal, binding: &Binding) -> Ruling<NextStep> {
    if let Some(run) = runs::latest_run(cx, goal)?
        && runs::run_detail(cx, goal, &run)?.stale
        && let Ok(Some(command)) = split(runs::way_to_continue(cx, goal))?
    {
        return Ok(NextStep::new(format!("Run {} has gone stale. Continue it.", run.id), Owner, command));
    }
    if let Some(until) = hosts_retry(cx, goal, binding)? {
        return Ok(NextStep::wait("Wait. The host's own Turn was blocked, and its retry is not due.", until));
    }
    let mut admit = TurnAdmit::new(&goal.id);
    for budget in budgets::balances_of(cx, goal)?.into_iter().filter(|budget| budget.only.is_none()) {
        for dimension in budget.each.into_iter().flatten() {
            if let Dimension::Label(name) = dimension {
                admit.labels.get_or_insert_default().insert(name, "<value>".into());
            }
        }
        if budget.unit.is_metered() {
            admit.reserve.get_or_insert_default().insert(budget.unit, 1);
        }
    }
    let text = match binding {
        Binding::Nothing if !goal.audits.fixes.is_empty() => "Admit a Turn to make the audit's fixes.".into(),
        Binding::Nothing => "Admit a Turn.".into(),
        Binding::Obligation(id) => {
            admit.obligation = Some(id.clone());
            format!("Admit a Turn to make a new plan: {}", Obligation::named(cx, goal, id)?.reason)
        }
        Binding::Work(id) | Binding::Monitor(id) => {
            let terms = &Todo::named(cx, goal, id)?.terms;
            admit.todo = Some(id.clone());
            admit.capabilities = Some(terms.needs.clone()).filter(|needs| !needs.is_empty());
            format!("Admit a Turn for Todo {id}: {}", terms.text)
        }
    };
    Ok(NextStep::new(text, Host, admit))
}

/// When a host may again be admitted on this binding, if it was blocked there in a Turn of its own.
fn hosts_retry(cx: &Cx<'_>, goal: &Goal, binding: &Binding) -> Ruling<Option<Time>> {
    let todo = binding.todo().map(|todo| Todo::named(cx, goal, todo)).transpose()?;
    let retries = todo.as_ref().map_or(&goal.work.retries, |todo| &todo.retries);
    let is_host = |actor: &Actor| actor.is(Host) || goal.hosting.host.as_ref() == Some(actor);
    let of_hosts = retries.pending(cx, None).filter(|retry| is_host(&retry.agent));
    Ok(of_hosts.map(|retry| retry.due_at).max().filter(|_| binding.obligation().is_none()))
}

fn obstacle_step(cx: &Cx<'_>, goal: &Goal, reason: &Refusal, todo: Option<&TodoId>) -> Ruling<NextStep> {
    let stop = |run: &RunId, reason| RunStop::new(&goal.id, run, reason);
    let why = reason.message();
    if let Some(until) = reason.retry_at() {
        let text = match reason {
            Refusal::BudgetExhausted { budget, .. } => format!("Wait until budget {budget} has room again."),
            _ => format!("Wait. {why}"),
        };
        return Ok(NextStep::wait(text, until));
    }
    Ok(match (reason, todo, &goal.run) {
        (Refusal::BudgetExhausted { budget, of, wanted, .. }, ..) => {
            budget_step(cx, goal, budget, of.clone(), *wanted)?
        }
        (Refusal::RunBudgetExhausted { .. }, _, Some(run)) => NextStep::new(
            format!("Stop Run {run}, which has used up a budget."),
            Host,
            stop(run, RunStopReason::Budget),
        ),
        (Refusal::StepCapReached { run, .. }, ..) => match split(runs::way_to_continue(cx, goal))? {
            Ok(Some(command)) => {
                NextStep::new(format!("Continue Run {run}, which has used all its steps."), Owner, command)
            }
            _ => {
                let text = format!("Stop Run {run}, which has used all its steps, so that it can be continued.");
                NextStep::new(text, Host, stop(run, RunStopReason::MaxIterations))
            }
        },
        (Refusal::RunStopped { reason, .. }, ..) => run_step(cx, goal, *reason)?,
        (_, Some(todo), _) => todo_step(cx, goal, &*Todo::named(cx, goal, todo)?)?,
        _ => NextStep::wait(format!("Wait. {why}"), cx.horizon()),
    })
}

fn budget_step(
    cx: &Cx<'_>,
    goal: &Goal,
    id: &BudgetId,
    of: Option<Vec<AccountValue>>,
    wanted: u64,
) -> Ruling<NextStep> {
    let BudgetBalance { of, unit, limit, granted, spent, reserved, available, all_goals, .. } =
        BudgetView { budget: id.clone(), of }.balance(cx)?;
    if reserved > 0 && spent + u128::from(wanted) <= u128::from(limit) + granted.unwrap_or(0) {
        let until = cx.state.timers.first().map_or(cx.now, |((deadline, ..), _)| *deadline);
        return Ok(NextStep::wait(format!("Wait for the Turns that have reserved the rest of budget {id}."), until));
    }
    if spent + reserved >= MAX_AMOUNT.into() {
        let text = format!("Budget {id} has spent more than any limit. Correct its debits, or go on without it.");
        return Ok(match all_goals {
            true => NextStep::new(text, Owner, BudgetSet::new(id, unit, limit).all_goals(false)),
            false => NextStep::new(text, Owner, GoalBudgets::new(&goal.id).remove([id])),
        });
    }
    let raised = (spent + reserved + u128::from(limit.max(wanted))).min(MAX_AMOUNT.into()) as u64;
    let lack = match available {
        0 => "is used up".into(),
        _ => format!(
            "has {} left, and the last Turn asked for {}",
            wording::amount(available, &unit),
            wording::figure(wanted, &unit)
        ),
    };
    let text = format!("Budget {id} {lack}. Raise it if the work should go on.");
    Ok(NextStep::new(text, Owner, BudgetSet { of, ..BudgetSet::new(id, unit, raised) }))
}

fn run_step(cx: &Cx<'_>, goal: &Goal, reason: RunStopReason) -> Ruling<NextStep> {
    let run = runs::latest_run(cx, goal)?.ok_or_else(dangling::<Run>)?;
    if let Ok(Some(command)) = split(runs::way_to_continue(cx, goal))? {
        return Ok(NextStep::new(
            format!("Continue Run {}, which stopped with no verdict ({}).", run.id, wording::spoken(reason)),
            Owner,
            command,
        ));
    }
    let id = runs::next_run_id(cx, goal, &run.id)?;
    Ok(match refusal_of(runs::clear_the_way(cx, goal, &run.workspace, None))? {
        None => {
            let text =
                format!("Run {} ended with a verdict ({}). {}", run.id, wording::spoken(reason), reason.advice());
            NextStep::new(text, Host, RunStart::new(&goal.id, id, &run.workspace))
        }
        Some(busy) => {
            let text = format!("{} Wait for it, or start a Run elsewhere.", busy.message());
            NextStep::new(text, Host, RunStart::new(&goal.id, id, format!("<workspace-{}>", goal.seq)))
        }
    })
}

fn todo_step(cx: &Cx<'_>, goal: &Goal, todo: &Todo) -> Ruling<NextStep> {
    let id = &todo.id;
    if let Some((holder, until)) = todos::live_lease(cx, todo) {
        let text = format!("Let {holder} work on Todo {id}, or release its lease.");
        return Ok(NextStep::new(text, Host, LeaseRelease::new(&goal.id, id)).until(*until));
    }
    if todo.status == TodoStatus::Open && todo.awaited().next().is_some() {
        return prerequisite_step(cx, goal, todo);
    }
    let wait = todo.wait.as_ref().ok_or_else(dangling::<Dependency>)?;
    let (reopen, awaited) = (TodoReopen::new(&goal.id, id), &wait.resume_when);
    Ok(match (todos::wait_state(cx, &goal.id, wait)?, awaited) {
        (WaitState::Satisfied, _) => NextStep::new(format!("Reopen Todo {id}, whose wait is over."), Host, reopen),
        (WaitState::Broken, _) => {
            let text = format!("Todo {id} waits for {awaited}, which can no longer happen. Reopen or cancel it.");
            NextStep::new(text, Owner, reopen)
        }
        (_, ResumeWhen::ResumeAt(time)) => NextStep::wait(format!("Wait. Todo {id} is put off until then."), *time),
        (_, ResumeWhen::PrMerged(_) | ResumeWhen::CapacityAvailable(_)) => {
            let text = format!("Todo {id} waits for {awaited}. Say so once that has happened.");
            NextStep::new(text, Host, Signal::new(awaited.to_string()))
        }
        _ => NextStep::new(format!("Todo {id} waits for {awaited}. See to that, or clear the wait."), Owner, reopen),
    })
}

/// The step for an open Todo that has no lease and comes after others: whatever holds up the first of those.
fn prerequisite_step(cx: &Cx<'_>, goal: &Goal, sleeper: &Todo) -> Ruling<NextStep> {
    let without = |todo: &Todo, dropped: &[TodoId]| {
        let kept = todo.terms.after.iter().filter(|other| !dropped.contains(other));
        TodoEdit::new(&goal.id, &todo.id).after(kept)
    };
    let mut todo = Todo::named(cx, goal, &sleeper.id)?;
    for _ in 0..CHAIN_FOLLOWED {
        if todo.status == TodoStatus::Deferred || todos::live_lease(cx, &todo).is_some() {
            return todo_step(cx, goal, &todo);
        }
        let lost = todos::lost_prerequisites(cx, &todo)?;
        if let Some(first) = lost.first() {
            let text = format!(
                "Todo {} comes after {first}, which can no longer be done. Go on without that, or cancel it.",
                todo.id
            );
            return Ok(NextStep::new(text, Owner, without(&todo, &lost)));
        }
        let first = todo.awaited().next().cloned();
        match first {
            Some(first) => todo = Todo::named(cx, goal, &first)?,
            None if todo.class.is_owners() => return Ok(owners_step(goal, &todo)),
            None if todo.wait.is_some() => return todo_step(cx, goal, &todo),
            None => break,
        }
    }
    let awaited: Vec<TodoId> = sleeper.awaited().cloned().collect();
    let first = awaited.first().ok_or_else(dangling::<Todo>)?;
    let text = format!("Todo {} comes after {first}. See to that, or go on without its prerequisites.", sleeper.id);
    Ok(NextStep::new(text, Owner, without(sleeper, &awaited)))
}

fn unused_claim_id(cx: &Cx<'_>, goal: &Goal) -> Result<ClaimId, Fault> {
    let mut number = goal.recent_records.last().copied().unwrap_or_default();
    while cx.find::<Claim>(&(goal.id.clone(), format!("claim-{number}").into()))?.is_some() {
        number += 1;
    }
    Ok(format!("claim-{number}").into())
}
