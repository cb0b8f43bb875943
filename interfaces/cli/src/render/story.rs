//! Records as sentences, for `log` and `why`. An event with no sentence of its own reads as its name and facts.

use serde_json::Value;
use turnledger::prelude::*;

use super::time::stamp;
use super::{amounts, card, spoken, to_json, value};

/// Who is behind a record.
pub(crate) fn author(record: &Record) -> &str {
    record.submission.as_ref().map_or("ledger", |submission| &submission.by)
}

/// What a record says.
pub(crate) fn tell(record: &Record) -> String {
    let op = record.command().map_or("", Command::op);
    match &record.outcome {
        Outcome::Refused(refusal) => format!("Was refused {op}: {}", refusal.message()),
        Outcome::Accepted { events, .. } if events.is_empty() => format!("Sent {op}."),
        Outcome::Accepted { events, .. } => events.iter().map(sentence).collect::<Vec<_>>().join(" "),
    }
}

fn sentence(event: &Event) -> String {
    let text = work(event).or_else(|| supervision(event)).unwrap_or_else(|| {
        let Value::Object(mut fields) = to_json(event) else { return event.name().into() };
        fields.retain(|name, _| !["type", "goal", "by"].contains(&name.as_str()));
        format!("{} {}", event.name(), value::facts(&fields).join(", "))
    });
    let text = text.trim_end();
    if text.ends_with(['.', '?', '!']) { text.into() } else { format!("{text}.") }
}

fn because(reason: Option<&Text>) -> String {
    reason.map(|reason| format!(": {reason}")).unwrap_or_default()
}

fn work(event: &Event) -> Option<String> {
    Some(match event {
        Event::LedgerCreated(it) => format!("Began, on the {} clock", it.clock),
        Event::BudgetDefined(it) => format!("Set budget {} to {}", it.budget, super::amount(it.limit, &it.unit)),
        Event::GoalOpened(it) => format!("Opened the Goal: {}", it.contract.objective),
        Event::GoalStopped(it) => format!("{}{}", card::stopped(it.stop_reason), because(it.reason.as_ref())),
        Event::GoalCompleted(_) => "The Goal is completed".into(),
        Event::TurnAdmitted(it) => {
            let todo = it.todo.as_ref().map(|todo| format!(" on Todo {todo}")).unwrap_or_default();
            format!("Admitted Turn {}{todo}, reserving {}", it.turn, amounts(&it.reserve))
        }
        Event::TurnExtended(it) if it.added.is_empty() => {
            format!("Extended Turn {} to {}", it.turn, stamp(it.deadline))
        }
        Event::TurnWrittenBack(it) => {
            format!("Wrote Turn {} back as {}{}", it.turn, spoken(it.outcome), because(it.summary.as_ref()))
        }
        Event::TurnSettled(it) => {
            let estimate = if it.estimated { ", as an estimate" } else { "" };
            format!("Settled Turn {} as {}, for {}{estimate}", it.turn, it.settlement, amounts(&it.debits))
        }
        Event::TodoAdded(it) if it.class == TodoClass::UserGate => format!("Added gate {}: {}", it.todo, it.terms.text),
        Event::TodoAdded(it) => format!("Added Todo {}: {}", it.todo, it.terms.text),
        Event::TodoCompleted(it) => format!("Completed Todo {}", it.todo),
        Event::TodoCancelled(it) => format!("Cancelled Todo {}: {}", it.todo, it.reason),
        Event::TodoWaiting(it) => {
            format!("Set Todo {} to wait for {}{}", it.todo, it.resume_when, because(it.deferred_because.as_ref()))
        }
        Event::RunStarted(it) => match &it.continues {
            Some(old) => format!("Continued Run {old} as {}", it.run),
            None => format!("Started Run {} in {}", it.run, it.workspace),
        },
        Event::RunStopped(it) => format!("Stopped Run {} ({})", it.run, spoken(it.reason)),
        Event::ActRecorded(it) => {
            let warning = if it.unauthorized { ", which the merge policy forbids" } else { "" };
            format!("Reported {} ({}){warning}: {}", it.kind, it.outcome, it.summary)
        }
        _ => return None,
    })
}

fn supervision(event: &Event) -> Option<String> {
    Some(match event {
        Event::HoldPlaced(it) if it.by.is_none() => {
            format!("The ledger placed a {} hold: {}", spoken(it.kind), it.reason)
        }
        Event::HoldPlaced(it) => format!("Placed a {} hold: {}", spoken(it.kind), it.reason),
        Event::HoldReleased(it) => format!("Released the {} hold", spoken(it.kind)),
        Event::RecheckGranted(_) => "Let one Turn recheck the blockers".into(),
        Event::HostAttached(_) => "Became the Goal's host".into(),
        Event::WaitScheduled(it) => format!("Scheduled a wait until {}: {}", stamp(it.until), it.reason),
        Event::WaitBackgrounded(it) => format!("Began to wait for background workers: {}", it.reason),
        Event::WaitHastened(it) => format!("Ended the {} wait", it.kind),
        Event::ContractProposed(it) => format!("Proposed amendment {}", it.proposal),
        Event::ContractConfirmed(it) => format!("Confirmed amendment {}, as revision {}", it.proposal, it.revision),
        Event::ContractDeclined(it) => format!("Declined amendment {}", it.proposal),
        Event::ClaimMade(it) => format!("Made claim {}: {}", it.claim, it.summary),
        Event::ClaimVoided(it) => format!("Claim {} is void", it.claim),
        Event::ClaimSettled(it) => format!("The outcome of claim {} is: {}", it.claim, it.outcome),
        Event::AuditStarted(it) => format!("Began to audit claim {} (attempt {})", it.claim, it.attempt),
        Event::AuditFailed(it) => {
            format!("The audit of claim {} failed ({}): {}", it.claim, spoken(it.class), it.cause)
        }
        Event::AuditJudged(it) if it.verdict == Verdict::Approved => {
            format!("Approved claim {}: {}", it.claim, it.report)
        }
        Event::AuditJudged(it) => format!("Rejected claim {}: {}", it.claim, it.report),
        Event::RequirementReported(it) => format!("Requirement {} is held up: {}", it.criterion, it.report.reason),
        Event::LoopMeasured(it) => match (&it.progress.cause, it.progress.last) {
            (Some(cause), _) => format!("The measurement failed: {cause}"),
            (_, last) => format!("Measured {}; the best is {}", last?, it.progress.best?),
        },
        Event::ProviderFailed(it) => format!("The provider failed ({}): {}", spoken(it.class), it.cause),
        Event::ProviderRecovered(_) => "The provider works again".into(),
        _ => return None,
    })
}
