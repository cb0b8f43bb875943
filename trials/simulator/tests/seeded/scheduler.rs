//! The view `next` keeps its promises.

use anyhow::{Context, Result, ensure};
use turnledger::prelude::*;
use turnledger_simulator::AGENTS;

use crate::walk::{Walk, for_states};

fn question(walk: &Walk, goal: &GoalId) -> NextView {
    let dice = &walk.dice;
    let amounts = || Amounts::from([("tokens", 1 + dice.below(60)), ("usd_micros", 10), ("turns", 1 + dice.below(2))]);
    let capabilities = dice.maybe(50, || vec!["gpu".into()]);
    let reserve = dice.maybe(50, amounts);
    let mut question = NextView::new(goal, dice.pick(&AGENTS));
    question.capabilities = capabilities;
    question.reserve = reserve;
    question.labels = Some([("customer", "acme"), ("user", "ada"), ("model", dice.pick(&["large", "small"]))].into());
    question
}

/// The admission that goes with a question. One that names no amounts asks whether there is room for the least.
fn admission(NextView { goal, capabilities, reserve, labels, .. }: NextView) -> TurnAdmit {
    let reserve = reserve.unwrap_or_else(|| [("tokens", 1), ("usd_micros", 1)].into());
    let mut admit = TurnAdmit::new(goal).reserve(reserve);
    admit.capabilities = capabilities;
    admit.labels = labels;
    admit
}

fn is_by_turn(walk: &Walk, budget: &BudgetId) -> Result<bool> {
    Ok(walk.view(BudgetView::new(budget))?.each.is_some_and(|each| each.contains(&Dimension::Turn)))
}

/// The epoch of the agent's lease on the Todo, which it takes if need be.
fn lease(walk: &Walk, question: &NextView, todo: &TodoId) -> Result<u64> {
    if let Some(lease) = walk.view(TodoView::new(&question.goal, todo))?.lease {
        return Ok(lease.epoch);
    }
    let acquire = LeaseAcquire::new(&question.goal, todo).ttl(Span::seconds(1));
    Ok(walk.ledger.send(acquire.by(&question.agent).at(walk.now))?.accepted()?.epoch)
}

#[test]
fn whenever_next_says_run_that_admission_is_accepted() -> Result<()> {
    let mut runs = 0;
    let mut leased = 0;
    for_states(60, |walk, goal| {
        let question = question(walk, goal);
        let Advice { action: Action::Run, todo, obligation, .. } = walk.view(question.clone())? else { return Ok(()) };
        let picked = match walk.attempt(&question.agent, admission(question.clone()).pick(true))? {
            // `next` cannot tell the account of a Turn that has no id yet.
            Err(Refusal::BudgetExhausted { budget, .. }) if is_by_turn(walk, &budget)? => return Ok(()),
            picked => picked?,
        };
        let picked: Admission = picked.downcast().context("an admission's result")?;
        ensure!((&picked.todo, &picked.obligation) == (&todo, &obligation), "a pick chose otherwise: {picked:?}");

        let mut named = admission(question.clone());
        named.todo = todo;
        named.obligation = obligation;
        if let Err(Refusal::LeaseRequired { todo }) = walk.attempt(&question.agent, named.clone())? {
            named.epoch = Some(lease(walk, &question, &todo)?);
            leased += 1;
        }
        walk.attempt(&question.agent, named)??;
        runs += 1;
        Ok(())
    })?;
    ensure!(runs > 500 && leased > 50, "too few cases: {runs} runs, {leased} with a lease");
    Ok(())
}

#[test]
fn nothing_becomes_runnable_before_wake_at() -> Result<()> {
    let mut waits = 0;
    let mut woken = 0;
    for_states(60, |walk, goal| {
        let question = question(walk, goal);
        let Some(wake_at) = walk.view(question.clone())?.wake_at else { return Ok(()) };
        if walk.view(PolicyView::new().goal(goal))?.cadence_floor != Span::ZERO {
            return Ok(());
        }
        ensure!(wake_at > walk.now, "wake_at {wake_at} is not after {}", walk.now);
        let action_at = |time| walk.ledger.view(question.clone().now(time)).map(|advice| advice.action);
        let length = wake_at.since(walk.now).millis();
        for passed in [length - 1, walk.dice.below(length)] {
            let time = walk.now + Span::from_millis(passed);
            let action = action_at(time)?;
            ensure!(action == Action::Wait, "wake_at is {wake_at}, and at {time} {question:?} says {action}");
        }
        waits += 1;
        woken += u32::from(action_at(wake_at)? == Action::Run);
        Ok(())
    })?;
    ensure!(waits > 500 && woken > 50, "too few cases: {waits} waits, {woken} that ended in work");
    Ok(())
}
