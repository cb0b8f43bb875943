//! What the views tell an owner to do can be done, and leads somewhere.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail, ensure};
use turnledger::prelude::*;

use crate::walk::{OWNER, Walk, for_states, for_walks};

/// Someone in that role who has no past: the Goal's own host, or an auditor who claimed nothing.
fn someone(walk: &Walk, role: Role, command: &Command) -> Result<Actor> {
    let host = match command.goal() {
        Some(goal) if role == Role::Host => walk.view(CardView::new(goal))?.host,
        _ => None,
    };
    Ok(host.unwrap_or_else(|| format!("{role}:new-{role}").into()))
}

/// Whether an account lacks room that the card cannot tell, as it goes by who asks or with what labels.
fn is_unforeseeable(walk: &Walk, refusal: &Refusal) -> Result<bool> {
    let Refusal::BudgetExhausted { budget, .. } = refusal else { return Ok(false) };
    Ok(walk.view(BudgetView::new(budget))?.each.is_some_and(|each| each != [Dimension::Goal]))
}

#[test]
fn the_command_that_resume_names_is_accepted_and_otherwise_refused_with_its_code() -> Result<()> {
    let mut ways = BTreeSet::new();
    let mut codes = BTreeSet::new();
    for_states(60, |walk, goal| {
        let eligibility = walk.view(ResumeView::new(goal))?;
        ways.extend(eligibility.how);
        codes.extend(eligibility.code);
        if eligibility.eligible {
            return Ok(walk.attempt(OWNER, eligibility.command.context("no command is named")?)?.map(drop)?);
        }
        let mut refusal = walk.attempt(OWNER, GoalResume::new(goal).broad(true))?.err();
        if let Some(Refusal::NothingToResume { .. }) = refusal
            && let Some(run) =
                walk.view(CardView::new(goal))?.run.filter(|run| run.reason.is_some() || run.can_continue)
        {
            refusal = walk.attempt(OWNER, RunContinue::new(goal, run.run, "unused"))?.err();
        }
        let code = refusal.context("an ineligible Goal was resumed")?.code();
        ensure!(Some(code) == eligibility.code, "refused with {code}, after {eligibility:?}");
        Ok(())
    })?;
    ensure!(ways.len() == ResumeHow::ALL.len() && codes.len() >= 4, "too few cases: {ways:?}, {codes:?}");
    Ok(())
}

#[test]
fn the_cards_next_step_names_a_role_and_a_command_that_is_accepted() -> Result<()> {
    let mut ops = BTreeSet::new();
    for_states(60, |walk, goal| {
        let card = walk.view(CardView::new(goal))?;
        let is_final = matches!(card.stop_reason, Some(StopReason::Owner | StopReason::Finished));
        let is_over = (is_final || card.status == Status::Completed) && card.turns.is_empty();
        match (card.next.role, &card.next.command) {
            (None, None) if is_over => Ok(()),
            (Some(role), Some(command)) if !is_over => {
                ops.insert(command.op());
                match walk.attempt(someone(walk, role, command)?, command.clone())? {
                    Err(refusal) if is_unforeseeable(walk, &refusal)? => Ok(()),
                    answer => answer.map(drop).with_context(|| format!("{:?}", card.next)),
                }
            }
            _ => bail!("a Goal that is {} has {:?}", card.status, card.next),
        }
    })?;
    ensure!(ops.len() >= 15, "too few cases: {ops:?}");
    Ok(())
}

/// Does as the card says until a Turn is admitted or the Goal closes, and returns how many steps that took.
///
/// A queued Goal's card speaks of the Goal ahead, so an admission there counts. A loop may run out on the way.
fn follow(walk: &mut Walk, goal: &GoalId) -> Result<usize> {
    let mut steps = Vec::new();
    while steps.len() < 60 {
        let Card { status, next, .. } = walk.view(CardView::new(goal))?;
        if matches!(status, Status::Completed | Status::Stopped) {
            return Ok(steps.len());
        }
        let (role, mut command) = next.role.zip(next.command).context("an unclosed Goal has no next step")?;
        match &mut command {
            Command::GoalStop(_) => bail!("the card gives up: {}", next.text),
            Command::Tick(_) => walk.now = next.until.context("a wait has no end")?.max(walk.now),
            Command::LoopMeasure(measure) => measure.stdout = Some("1".into()),
            _ => {}
        }
        let sender = someone(walk, role, &command)?;
        let result = match walk.ledger.send(command.by(sender).at(walk.now))?.result {
            Err(refusal) if is_unforeseeable(walk, &refusal)? => return Ok(steps.len()),
            result => result.context(next.text.clone())?,
        };
        steps.push(next.text);
        if let Output::TurnAdmit(_) = result {
            return Ok(steps.len());
        }
    }
    bail!("the card leads nowhere: {steps:#?}")
}

#[test]
fn following_the_card_reaches_an_admission_or_a_completion() -> Result<()> {
    let mut long_ways = 0;
    for_walks(100, |walk| {
        for _ in 0..4 {
            for _ in 0..walk.dice.below(80) {
                walk.step()?;
            }
            for goal in walk.generator.goals().cloned().collect::<Vec<_>>() {
                long_ways += u32::from(follow(walk, &goal).context(goal)? > 2);
            }
        }
        Ok(())
    })?;
    ensure!(long_ways > 50, "too few cases: {long_ways} took more than two steps");
    Ok(())
}
