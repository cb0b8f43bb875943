//! Keeping the invariants' books again at the corrected times, after a record that sets the time back.

use turnledger::prelude::{Event, Outcome, Record, Seq, Time};

use super::recall::Recall;
use crate::error::Result;
use crate::finding::Findings;
use crate::invariants::Invariants;
use crate::source::Medium;

pub(super) struct Redating<'a> {
    recall: Recall<'a>,
    /// The corrections so far, each with the latest time that it leaves to the records before it. Both rise, since a
    /// correction makes needless any earlier one that went less far.
    ceilings: Vec<(Seq, Time)>,
    /// The books up to the first record that the latest correction redated. The next one can mostly go on from there.
    untouched: Invariants,
}

impl<'a> Redating<'a> {
    pub(super) fn of(medium: &'a Medium) -> Self {
        Self { recall: Recall::of(medium), ceilings: Vec::new(), untouched: Invariants::new() }
    }

    /// If the `next` record sets the time back, makes the books what it leaves them.
    pub(super) fn prepare(&mut self, books: &mut Invariants, next: &Record) -> Result<()> {
        if next.at < books.now && matches!(next.events(), [Event::ClockCorrected(_)]) {
            *books = self.go_back(next)?;
        }
        self.recall.note(next)
    }

    /// Each record was judged at the time that it was given, and is not judged again.
    fn go_back(&mut self, correction: &Record) -> Result<Invariants> {
        if self.untouched.now > correction.at {
            self.untouched = Invariants::new();
        }
        let mut corrected = None;
        for record in self.recall.records(self.untouched.seq + 1..correction.seq)? {
            let mut record = record?;
            if let Some((_, ceiling)) = self.ceilings.get(self.ceilings.partition_point(|(seq, _)| *seq <= record.seq))
            {
                redate(&mut record, *ceiling);
            }
            if corrected.is_none() && record.at > correction.at {
                corrected = Some(self.untouched.fork()?);
            }
            redate(&mut record, correction.at);
            corrected.as_mut().unwrap_or(&mut self.untouched).check(&record, &mut Findings::default())?;
        }
        self.ceilings.retain(|(_, time)| *time < correction.at);
        self.ceilings.push((correction.seq, correction.at));
        match corrected {
            Some(corrected) => Ok(corrected),
            None => Ok(self.untouched.fork()?),
        }
    }
}

/// Dates a record no later than `ceiling`, with the deadlines that the books keep.
fn redate(record: &mut Record, ceiling: Time) {
    let lead_ms = record.at.millis().saturating_sub(ceiling.millis());
    if lead_ms <= 0 {
        return;
    }
    record.at = ceiling;
    let Outcome::Accepted { events, .. } = &mut record.outcome else { return };
    for event in events {
        let deadline = match event {
            Event::TurnAdmitted(admitted) => &mut admitted.deadline,
            Event::TurnExtended(extended) => &mut extended.deadline,
            Event::LeaseGranted(granted) => &mut granted.deadline,
            _ => continue,
        };
        *deadline = Time::from_millis(deadline.millis().saturating_sub(lead_ms));
    }
}
