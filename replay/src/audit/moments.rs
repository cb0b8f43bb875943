//! A ledger's records as moments on their Goals' timelines.

use jiff::Timestamp;
use turnledger::prelude::*;

use crate::timeline::{Happening, Moment, Position, Timelines};

pub(super) fn timestamp(time: Time) -> Timestamp {
    let nearest_end = if time < Time::EPOCH { Timestamp::MIN } else { Timestamp::MAX };
    Timestamp::from_millisecond(time.millis()).unwrap_or(nearest_end)
}

pub(super) fn record_moments(record: &Record, timelines: &mut Timelines) {
    let at = Some(timestamp(record.at));
    // A manual clock has no time yet when its ledger is created.
    timelines.cover(at.filter(|_| record.seq > 1 || record.at != Time::EPOCH));
    let moment = |what, told: &Sentence| {
        let detail = format!("{}: {told}", record.author());
        Moment { at, position: Position::Seq(record.seq), what, detail }
    };
    if !record.is_accepted()
        && let Some(goal) = record.command().and_then(Command::goal)
    {
        timelines.record(goal, || moment(Happening::Refused, &record.in_words()[0]));
    }
    for event in record.events() {
        let Some(goal) = event.goal() else { continue };
        if let Event::GoalOpened(GoalOpened { contract, .. })
        | Event::ContractConfirmed(ContractConfirmed { contract, .. }) = event
        {
            timelines.describe(goal, &contract.objective);
        }
        timelines.record(goal, || moment(Happening::Event(event.name()), &event.in_words()));
    }
}
