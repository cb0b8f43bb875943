//! One Turn: the agent runs, its Todo is validated and completed, and the Turn is paid for.
//!
//! Only what the agent itself got wrong is written back as `no_progress`, and so counts as an attempt. A Turn that
//! failed through its provider, a budget, a hold or Ctrl-C is abandoned, and charged what it used.

use anyhow::{Context, Result};
use turnledger::prelude::*;

use super::opening;
use super::shift::{Halt, Shift, digest};
use crate::exec::{self, Cut, Ran, Trouble, note};
use crate::output::shorten;
use crate::render;

/// The status with which an agent says that its provider failed: `EX_TEMPFAIL`.
const PROVIDER_FAILED: i32 = 75;

enum End {
    Progress(String),
    NoProgress(String),
    /// It is no attempt.
    Excused(String),
}

pub(super) fn run(shift: &Shift<'_>, turn: TurnGuard, agent: &Actor) -> Result<Option<Halt>> {
    let is_metered = shift.reserve.is_none();
    let halt;
    let end = match shift.runner.agent(&shift.ledger, &turn, agent, &shift.flags.command, is_metered) {
        Ok(mut ran) => {
            if ran.status.code() == Some(PROVIDER_FAILED) && ran.trouble.is_none() {
                let cause = ran.described("The agent");
                ran.trouble = Some(Trouble::Provider { class: ProviderFailure::Transient, cause, retry_after: None });
            }
            halt = halt_after(shift, &ran)?;
            report_on_provider(shift, &turn, agent, &ran)?;
            conclude(shift, &turn, agent, &ran)?
        }
        Err(error) => {
            halt = Some(Halt::because(format!("{error:#}")));
            End::Excused("The agent could not be run.".into())
        }
    };
    settle(shift, turn, end)?;
    Ok(halt)
}

/// What would only happen again in the next Turn, and that the ledger does not stop by itself.
fn halt_after(shift: &Shift<'_>, ran: &Ran) -> Result<Option<Halt>> {
    Ok(match &ran.trouble {
        Some(Trouble::Setup(why)) => Some(Halt::because(why)),
        Some(Trouble::Budget(refusal)) => match &**refusal {
            Refusal::BudgetExhausted { budget, of, .. } => {
                let stops_the_goal = of.is_none() && shift.ledger.view(BudgetView::new(budget))?.only.is_none();
                (!stops_the_goal).then(|| Halt::of_refusal(refusal))
            }
            _ => None,
        },
        None if ran.passed_its_budgets() && shift.card()?.budgets.iter().any(opening::is_for_each_turn) => {
            Some(Halt::because(ran.described("The agent")))
        }
        None if ran.went_round_the_meter && ran.status.success() && !shift.flags.uncapped => Some(Halt::because(
            "The agent made no call through the meter, so nothing caps what it spends. \
             Have it use OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or give --reserve or --uncapped.",
        )),
        _ => None,
    })
}

fn report_on_provider(shift: &Shift<'_>, turn: &TurnGuard, agent: &Actor, ran: &Ran) -> Result<()> {
    let card = shift.card()?;
    let model = turn.admission().model.clone().or(ran.model.clone()).unwrap_or_else(|| agent.name().into());
    let report: Command = match &ran.trouble {
        Some(Trouble::Provider { class, cause, retry_after }) => {
            let mut fail = ProviderFail::new(shift.goal, model, *class, cause.as_str()).turn(turn.id());
            fail.reset_at = retry_after.map(|wait| card.now + wait);
            fail.into()
        }
        None if card.recovery.is_some() && ran.cut.is_none() => {
            ProviderOk::new(shift.goal, model).turn(turn.id()).into()
        }
        _ => return Ok(()),
    };
    // It is refused if the Goal has closed or moved to another model, and is then of no use.
    if let Err(refusal) = shift.ledger.send(report)?.result {
        tracing::debug!(code = %refusal.code(), "a report on the provider came too late");
    }
    Ok(())
}

fn conclude(shift: &Shift<'_>, turn: &TurnGuard, agent: &Actor, ran: &Ran) -> Result<End> {
    let todo = shift.todo(turn.admission().todo.as_ref().context("a Turn has no Todo")?)?;
    let told = ran.described("The agent");
    if todo.status == TodoStatus::Done {
        return Ok(End::Progress(told));
    }
    match (&ran.cut, &ran.trouble) {
        (Some(Cut::Stopped(why)), _) | (_, Some(Trouble::Setup(why))) => return Ok(End::Excused(why.clone())),
        (_, Some(Trouble::Budget(refusal))) => return Ok(End::Excused(refusal.in_words().to_string())),
        (_, Some(Trouble::Provider { cause, .. })) => return Ok(End::Excused(format!("The provider failed. {cause}"))),
        _ => {}
    }
    // An agent that asks the owner something places a hold and ends, perhaps before that is noticed.
    if let Err(Error::Refused(refusal)) = turn.check()
        && refusal.code() != Code::TurnClosed
    {
        return Ok(End::Excused(refusal.message()));
    }
    if todo.class == TodoClass::Monitor {
        return poll(shift, turn, ran);
    }
    if !ran.succeeded() {
        return Ok(End::NoProgress(told));
    }
    let own_outcome = shift.ledger.view(TurnView::new(shift.goal, turn.id()))?.outcome;
    if own_outcome.is_some_and(|outcome| outcome != TurnOutcome::Progress) {
        return Ok(End::NoProgress("The agent wrote its Turn back itself.".into()));
    }
    let is_waiting = todo.wait.is_some_and(|wait| wait != WaitState::Satisfied) || !todo.waiting_for.is_empty();
    if todo.status != TodoStatus::Open || is_waiting {
        return Ok(End::Excused(format!("Todo {} was put aside.", todo.todo)));
    }
    complete(shift, turn, agent, &todo, told)
}

fn complete(shift: &Shift<'_>, turn: &TurnGuard, agent: &Actor, todo: &TodoDetail, told: String) -> Result<End> {
    let mut complete = TodoComplete::new(shift.goal, &todo.todo, [told.as_str()]);
    let lease = todo.lease.as_ref().filter(|lease| lease.holder == *agent);
    complete.epoch = lease.map(|lease| lease.epoch);
    if let Some(validator) = &todo.validator {
        if !shift.may_run(validator) {
            return Ok(End::Excused("The Todo's validator is not one that --validator gave.".into()));
        }
        let ran = shift.runner.check(&shift.ledger, Some(turn), "validator", validator)?;
        match &ran.cut {
            Some(Cut::Stopped(why)) => return Ok(End::Excused(why.clone())),
            _ if !ran.succeeded() => return Ok(End::NoProgress(ran.described("The validator"))),
            _ => complete = complete.validation(Validation::new(validator, 0)),
        }
        complete.evidence.push("The validator passed.".into());
    }
    if let Err(refusal) = shift.ledger.preview(complete.clone().by(agent))? {
        return Ok(End::NoProgress(format!("The Todo could not be completed. {}", refusal.message())));
    }
    // One commit, so that a Run's note lists just the Todos that are done.
    let mut commands = vec![Command::from(complete).by(agent)];
    if let Some(run) = &turn.admission().run
        && !shift
            .ledger
            .view(PolicyView::new().goal(shift.goal))?
            .approval_for
            .is_some_and(|it| it.contains(&ActKind::Other))
    {
        let summary = format!("Todo {}: {}", todo.todo, shorten(&todo.text, 200));
        let act = ActRecord::new(
            shift.goal,
            run,
            format!("done{}", turn.id()),
            ActKind::Other,
            summary,
            ActOutcome::Succeeded,
        );
        commands.push(Command::from(act).by(agent));
    }
    Ok(match shift.ledger.batch::<Command>(commands)?.swap_remove(0).result {
        Ok(_) => End::Progress(told),
        Err(refusal) => End::NoProgress(format!("The Todo could not be completed. {}", refusal.message())),
    })
}

/// A monitor that its agent did not poll would stay due. So what the agent printed is taken for what it saw.
fn poll(shift: &Shift<'_>, turn: &TurnGuard, ran: &Ran) -> Result<End> {
    let Bill { usage, estimated } = turn.bill()?;
    let mut poll = MonitorPoll::new(shift.goal, turn.id(), digest(&ran.stdout), ran.succeeded()).usage(usage);
    poll.estimated = estimated;
    if shift.ledger.preview(poll.clone())?.is_ok() {
        shift.ledger.execute(poll)?;
    }
    Ok(End::Progress("The monitor was polled.".into()))
}

fn settle(shift: &Shift<'_>, turn: TurnGuard, end: End) -> Result<()> {
    let (outcome, summary, what) = match &end {
        End::Progress(summary) => (TurnOutcome::Progress, summary, "made progress"),
        End::NoProgress(summary) => (TurnOutcome::NoProgress, summary, "made no progress"),
        End::Excused(summary) => (TurnOutcome::NoProgress, summary, "was no attempt"),
    };
    if let End::Excused(_) = end {
        let Bill { usage, estimated } = turn.bill()?;
        let mut abandon = TurnAbandon::new(shift.goal, turn.id()).usage(usage);
        abandon.estimated = estimated;
        // If the agent has written the Turn back, it is paid for below instead.
        if shift.ledger.preview(abandon.clone())?.is_ok() {
            shift.ledger.execute(abandon)?;
        }
    }
    let writeback = turn.writeback(outcome).summary(summary.as_str());
    let settled = exec::insist(&turn, &writeback, &format!("settling Turn {}", turn.id()));
    let lease = turn.admission().todo.clone().zip(turn.admission().epoch);
    turn.leave();
    let turn = settled?.turn;
    if let Some((todo, epoch)) = lease
        && shift.todo(&todo)?.lease.is_some_and(|lease| lease.epoch == epoch)
    {
        shift.ledger.execute(LeaseRelease::new(shift.goal, todo).epoch(epoch))?;
    }

    let mut cost = turn.call_debits.clone().unwrap_or_default();
    for (unit, debit) in turn.debits.iter() {
        cost.insert(unit.clone(), cost.get(unit).copied().unwrap_or(0) + u128::from(*debit));
    }
    let why = if outcome == TurnOutcome::Progress { String::new() } else { format!(" {}", shorten(summary, 200)) };
    note(format!("Turn {} {what}, for {}.{why}", turn.turn, render::spent(&cost)));
    Ok(())
}
