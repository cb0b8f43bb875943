//! Paying for a Turn, whatever became of its body.

use serde::Deserialize;
use turnledger::prelude::*;

use super::{Running, answered, request, view};
use crate::failure::Result;
use crate::plan::Plan;
use crate::{Answer, Failure, answer};

/// What became of the body.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Ending {
    /// Why it did not finish, as a summary.
    pub(super) failure: Option<String>,
    /// Whether it never began, and so used nothing.
    pub(super) unstarted: bool,
}

/// If the ledger refuses the outcome that the body gave, the Turn is settled as `no_progress` and the refusal raised.
pub(super) fn plan(ledger: &Ledger, running: Running, ending: Ending) -> Result<Plan<'_>> {
    let requests = owed(ledger, &running, &ending, writeback(&running, &ending))?;
    Ok(Plan::new(requests, move |mut replies| {
        let detail = replies.next_back();
        let Some(Err(refused)) = replies.next().map(|paid| answer::Receipt::of(Some(paid))) else {
            return Answer::of_result("turn", detail);
        };
        let plain = TurnWriteback::new(&running.held.goal, &running.held.admission.turn, TurnOutcome::NoProgress);
        let detail = ledger.apply(owed(ledger, &running, &ending, plain)?)?.pop();
        match answered::<TurnDetail>(detail) {
            Some(detail) if detail.settlement.is_some() && !running.report.has_outcome() => Answer::of("turn", &detail),
            _ => Err(refused),
        }
    }))
}

fn writeback(Running { held, report, .. }: &Running, ending: &Ending) -> TurnWriteback {
    let usual = || TurnWriteback::new(&held.goal, &held.admission.turn, TurnOutcome::Progress);
    let mut writeback = report.writeback.clone().unwrap_or_else(usual);
    if let Some(failure) = &ending.failure {
        writeback.summary.get_or_insert_with(|| failure.as_str().into());
        if !report.has_outcome() {
            writeback.outcome = TurnOutcome::NoProgress;
        }
    }
    writeback
}

/// What the Turn still needs, if anything, and then its view. The body may have written it back or settled it.
fn owed(
    ledger: &Ledger,
    running: &Running,
    ending: &Ending,
    writeback: TurnWriteback,
) -> Result<Vec<Request>, Failure> {
    let (held, report) = (&running.held, &running.report);
    let look = TurnView::new(&held.goal, &held.admission.turn);
    let detail = ledger.view(look.clone())?;
    let usage = if ending.unstarted { detail.nothing_used() } else { report.usage(&detail) };
    let todo = detail.todo.as_ref().map(|todo| ledger.view(TodoView::new(&held.goal, todo))).transpose()?;
    let closing = detail.closing(writeback.usage(usage), todo.is_some_and(|todo| todo.class == TodoClass::Monitor));
    Ok(closing.map(|command| request(&held.by, command, false)).into_iter().chain([view(look)]).collect())
}
