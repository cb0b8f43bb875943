//! The middle of the card: what the records show. A section with nothing to say is left out.

use turnledger::prelude::*;

use super::time::{distance, moment};
use super::{amount, amounts, section, spoken};
use crate::output::{FAINT, PLAIN, Page, count, number, shorten};

pub(super) fn write(page: &mut Page, card: &Card) {
    section(page, "Activity", |page| activity(page, card));
    section(page, "Criteria", |page| criteria(page, card));
    section(page, "Audit", |page| card.audit.iter().for_each(|it| audit(page, it, card.now)));
    section(page, "Metric", |page| card.r#loop.iter().for_each(|it| metric(page, it, card.now)));
    section(page, "Provider", |page| provider(page, card));
    section(page, "Run", |page| card.run.iter().for_each(|it| run(page, it)));
    section(page, "Todos", |page| todos(page, card));
    section(page, "Judged", |page| card.judgments.iter().for_each(|it| judgment(page, it)));
    section(page, "Spent", |page| {
        if !card.totals.is_empty() || card.delivered > 0 {
            page.line(format!("{}; {} made progress", amounts(&card.totals), count(card.delivered, "Turn")));
        }
    });
    section(page, "Budgets", |page| {
        let row = |it: &BudgetBalance| vec![it.budget.to_string(), balance(it, card.now)];
        page.table(&[], &card.budgets.iter().map(row).collect::<Vec<_>>());
    });
}

fn activity(page: &mut Page, card: &Card) {
    page.line(match card.execution {
        Execution::Running => "Running: there are recent signs of work.",
        Execution::Waiting => "Waiting, with a live host to wake it.",
        Execution::Unconfirmed if card.turns.is_empty() => "Unconfirmed: no live host is there to wake it.",
        Execution::Unconfirmed => "Unconfirmed: a Turn is open, with no recent sign of work.",
        Execution::Idle => "Idle: nothing is running.",
    });
    for UnsettledTurn { turn, agent, active_at, deadline, .. } in &card.turns {
        let (seen, expires) = (distance(*active_at, card.now), distance(*deadline, card.now));
        page.line(format!("Turn {turn} of {agent} was last active {seen}, and expires {expires}."));
    }
    for Retry { turn, agent, due_at, .. } in card.retries.iter().filter(|retry| retry.todo.is_none()) {
        page.line(format!("Turn {turn} was blocked, and {agent} may retry at {}.", moment(*due_at, card.now)));
    }
}

fn criteria(page: &mut Page, card: &Card) {
    for (number, criterion) in (1..).zip(&card.criteria) {
        let state = card.requirements.as_ref().and_then(|states| states.get(number as usize - 1));
        let state = state.map(|state| format!("[{state}] ")).unwrap_or_default();
        page.beside(PLAIN, &format!("{number}."), format!("{number}. ").len(), |page| {
            page.line(format!("{state}{criterion}"));
            for Blocker { report, .. } in card.blockers.iter().filter(|blocker| blocker.criterion == number) {
                page.labelled(FAINT, "In the way:", &**report.summary.as_ref().unwrap_or(&report.reason));
                let who = report.owner.as_ref().map_or("To do:".into(), |owner| format!("For {owner}:"));
                page.line(format!("{who} {}", report.next_action));
            }
        });
    }
    if card.revision > 1 {
        page.styled(FAINT, format!("The contract is at revision {}.", card.revision));
    }
}

fn audit(page: &mut Page, audit: &AuditSummary, now: Time) {
    let (auditor, attempt) = (audit.auditor.as_deref().unwrap_or("an auditor"), audit.attempt);
    let state = match (audit.state, &audit.tool, audit.retry_at) {
        (AuditState::AwaitingDispatch, ..) => "awaits an auditor".into(),
        (AuditState::WaitingOnTool, Some(tool), _) => format!("is with {auditor}, who waits for a tool ({tool})"),
        (AuditState::Running | AuditState::WaitingOnTool, ..) => format!("is with {auditor} (attempt {attempt})"),
        (AuditState::RetryScheduled, _, Some(time)) => format!("has no verdict. The retry is at {}", moment(time, now)),
        (AuditState::RetryScheduled, ..) => "has no verdict, and will be retried".into(),
        (AuditState::Held, ..) => "cannot be audited while a hold stands".into(),
        (AuditState::Stopped, ..) => "got no verdict before the Goal stopped".into(),
        (AuditState::Approved, ..) if audit.saved => "was approved. That takes effect when the holds end".into(),
        (AuditState::Approved, ..) => "was approved".into(),
        (AuditState::Rejected, ..) => "was rejected".into(),
    };
    page.line(format!("Claim {} {state}.", audit.claim));
    if let (Some(class), Some(cause)) = (audit.class, &audit.cause) {
        page.line(format!("The audit failed {} ({}): {cause}", times(audit.failures), spoken(class)));
    }
    audit.fixes.iter().for_each(|fix| _ = page.labelled(FAINT, "Fix:", &**fix));
}

fn times(how_many: u32) -> String {
    if how_many == 1 { "once".into() } else { count(how_many, "time") }
}

fn metric(page: &mut Page, LoopSummary { terms, progress, .. }: &LoopSummary, now: Time) {
    let reading = |value: Option<f64>| value.map_or("none".into(), |value| value.to_string());
    let way = if terms.direction == Direction::Min { "lower" } else { "higher" };
    page.line(format!("Best {}, last {}; {way} is better.", reading(progress.best), reading(progress.last)));
    let cap = if terms.max_iterations == 0 { String::new() } else { format!(" of {}", terms.max_iterations) };
    let (iteration, stalls) = (progress.iteration, count(progress.stalls, "reading"));
    page.line(format!("Iteration {iteration}{cap}; {stalls} without a gain (it stops at {}).", terms.plateau));
    if let Some(deadline) = terms.deadline {
        page.line(format!("Its deadline is {}.", moment(deadline, now)));
    }
    if progress.failures > 0 {
        page.line(format!("The measurement has failed {} since the last reading.", times(progress.failures)));
    }
}

fn provider(page: &mut Page, card: &Card) {
    if let Some(model) = &card.model {
        page.line(format!("The model is {model}."));
    }
    if let Some(RecoverySummary { steps, started_at, cause, .. }) = &card.recovery {
        page.line(format!("It has failed {}, first {}.", times(*steps), distance(*started_at, card.now)));
        if card.wait.as_ref().is_none_or(|wait| wait.kind != WaitKind::Recovery) {
            page.labelled(FAINT, "Latest:", &**cause);
        }
    }
    match card.compaction {
        CompactionState::Requested => _ = page.line("The host was told to compact the context."),
        CompactionState::Failed => _ = page.line("Compacting the context failed."),
        CompactionState::Armed | CompactionState::Cooling => {}
    }
}

fn run(page: &mut Page, run: &RunDetail) {
    let state = match run.reason {
        Some(reason) => format!("stopped ({})", spoken(reason)),
        None if run.stale => "has gone stale".into(),
        None => "is going".into(),
    };
    let steps = count(run.steps, "step");
    page.line(format!("{} in {} {state}, with {} of {steps} used.", run.run, run.workspace, run.steps_used));
    if run.merge_policy != MergePolicy::Merge {
        let forbidden: Vec<_> = run.merge_policy.forbids().iter().map(|kind| kind.word()).collect();
        page.line(format!("The merge policy ({}) forbids {}.", run.merge_policy, forbidden.join(", ")));
    }
}

fn todos(page: &mut Page, card: &Card) {
    let describe = |todo: &TodoDetail| {
        let text = shorten(&todo.text, 120);
        let standing = standing(todo, card.now).map(|standing| format!("\n↳ {standing}")).unwrap_or_default();
        vec![todo.todo.to_string(), format!("{text}{}{standing}", if todo.optional { " (optional)" } else { "" })]
    };
    page.table(&[], &card.todos.iter().map(describe).collect::<Vec<_>>());
    if card.todos_more > 0 {
        page.styled(FAINT, format!("and {} more", number(card.todos_more)));
    }
}

/// Why a Todo cannot run, and until when.
fn standing(todo: &TodoDetail, now: Time) -> Option<String> {
    let until = todo.obstacle.as_ref().and_then(|it| it.until).map(|time| format!(" until {}", moment(time, now)));
    let until = until.unwrap_or_default();
    let awaited = todo.resume_when.as_ref().map(awaited).unwrap_or_default();
    Some(match (todo.class, todo.obstacle.as_ref().map(|obstacle| obstacle.code), todo.wait) {
        (TodoClass::UserGate, ..) => "a gate: work stops until you approve or reject it".into(),
        (TodoClass::UserAction, ..) => "for you to do; work goes on meanwhile".into(),
        (_, _, Some(WaitState::Broken)) => format!("waits for {awaited}, which can no longer happen"),
        (_, Some(Code::TodoNotOpen), Some(WaitState::Satisfied)) => "deferred, but its wait is over".into(),
        (_, Some(Code::TodoNotOpen | Code::TodoWaiting), _) => {
            let verb = if todo.status == TodoStatus::Deferred { "deferred, and waits" } else { "waits" };
            match &todo.resume_when {
                Some(ResumeWhen::ResumeAt(time)) => format!("{verb} until {}", moment(*time, now)),
                _ => format!("{verb} for {awaited}"),
            }
        }
        (_, Some(Code::Leased), _) => format!("leased to {}{until}", todo.lease.as_ref()?.holder),
        (_, Some(Code::TodoBusy), _) => format!("Turn {} has it{until}", todo.turn.as_ref()?),
        (_, Some(Code::NotDue), _) => format!("a monitor, not due{until}"),
        (_, Some(_), _) => format!("{}{until}", todo.obstacle.as_ref()?.message.trim_end_matches('.')),
        (_, None, _) => match (&todo.retry, &todo.lease) {
            (Some(retry), _) => format!("blocked for {} until {}", retry.agent, moment(retry.due_at, now)),
            (_, Some(lease)) => format!("leased to {} until {}", lease.holder, moment(lease.deadline, now)),
            _ => format!("only for {}", todo.assignee.as_ref()?),
        },
    })
}

fn awaited(resume_when: &ResumeWhen) -> String {
    match resume_when {
        ResumeWhen::TodoDone(todo) => format!("Todo {todo} to be done"),
        ResumeWhen::MonitorChanged(todo) => format!("monitor {todo} to change"),
        ResumeWhen::ResumeAt(time) => time.to_string(),
        signal => format!("the signal {signal}"),
    }
}

fn judgment(page: &mut Page, judgment: &Judgment) {
    let choice = if judgment.choice == JudgmentChoice::Fix { "chose to make" } else { "put off" };
    page.line(format!("{} {choice} this fix (#{}): {}", judgment.by, judgment.seq, judgment.durable_fix));
}

fn balance(budget: &BudgetBalance, now: Time) -> String {
    let mut text = format!("{} of {} left", number(budget.available), amount(budget.limit, &budget.unit));
    if budget.reserved > 0 {
        text += &format!(", {} reserved", number(budget.reserved));
    }
    if budget.overrun > 0 {
        text += &format!(", {} over the limit", number(budget.overrun));
    }
    match (budget.window, budget.resets_at) {
        (Some(window), _) => format!("{text}; a rolling {window}"),
        (_, Some(time)) => format!("{text}; resets {}", distance(time, now)),
        _ => text,
    }
}
