//! A ledger's records as moments on their Goals' timelines.

use std::fmt::Display;

use jiff::Timestamp;
use turnledger::prelude::*;

use crate::timeline::{Happening, Moment, Position, Timelines};

pub(super) fn record_moments(record: &Record, timelines: &mut Timelines) {
    let at = Timestamp::from_millisecond(record.at.millis()).ok();
    let moment = |what, detail| Moment { at, position: Position::Seq(record.seq), what, detail };
    if let (Outcome::Refused(refusal), Some(command)) = (&record.outcome, record.command())
        && let Some(goal) = command.goal()
    {
        timelines.record(goal, || moment(Happening::Refused, format!("{}: {}", command.op(), refusal.message())));
    }
    for event in record.events() {
        let Some(goal) = event.goal() else { continue };
        if let Event::GoalOpened(GoalOpened { contract, .. })
        | Event::ContractConfirmed(ContractConfirmed { contract, .. }) = event
        {
            timelines.describe(goal, &contract.objective);
        }
        timelines.record(goal, || moment(Happening::Event(event.name()), detail(event)));
    }
}

fn detail(event: &Event) -> String {
    match event {
        Event::GoalOpened(opened) => opened.kind.to_string(),
        Event::TurnAdmitted(it) => format!("{} for {}, reserving {}", it.turn, it.actor, amounts(&it.reserve)),
        Event::TurnWrittenBack(it) => {
            format!("{} {} {}", it.turn, it.outcome, it.summary.as_deref().unwrap_or_default())
        }
        Event::TurnSettled(it) => format!("{} {}: {}", it.turn, it.settlement, amounts(&it.debits)),
        Event::DebitCorrected(it) => format!("{} to {}: {}", it.turn, amounts(&it.debits), it.reason),
        other => plain_fields(other),
    }
}

/// An event's words and numbers, less the two that its timeline already shows.
fn plain_fields(event: &Event) -> String {
    let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(event) else { return String::new() };
    let shown = fields
        .iter()
        .filter(|(name, value)| !matches!(name.as_str(), "type" | "goal") && (value.is_string() || value.is_number()));
    let words = shown.map(|(name, value)| format!("{name} {}", value.as_str().map_or(value.to_string(), String::from)));
    words.collect::<Vec<_>>().join(", ")
}

/// Such as `8000 tokens, 1 turns`.
pub(super) fn amounts(amounts: &ByUnit<impl Display>) -> String {
    let each = amounts.iter().map(|(unit, amount)| format!("{amount} {unit}"));
    each.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "nothing".into())
}
