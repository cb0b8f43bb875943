//! Reading a record as if it had been written at the time that a later correction gave.

use std::borrow::Borrow;

use crate::event::Event;
use crate::kit::*;
use crate::record::{Outcome, Record, Submission};
use crate::state::State;

/// Which records count as written earlier than they are dated.
#[row]
#[derive(Default)]
pub struct Corrections(Vec<Stretch>);

/// The records from `first` to just before `correction`. Stretches are kept in order, and never overlap.
#[row]
struct Stretch {
    first: Seq,
    correction: Seq,
    to: Time,
}

impl Corrections {
    /// The latest record that set the time back, or 0.
    pub fn latest(&self) -> Seq {
        self.0.last().map_or(0, |stretch| stretch.correction)
    }

    /// The first record that the latest redates, or 0.
    pub fn latest_reach(&self) -> Seq {
        self.0.last().map_or(0, |stretch| stretch.first)
    }

    /// Whether a state can go on with these, if it is at record `seq` and its own [latest](Self::latest) is `known`.
    /// It can if it is not past the latest of these, and none that it lacks redates a record that it has folded.
    pub fn spare(&self, seq: Seq, known: Seq) -> bool {
        seq.max(known) <= self.latest()
            && self.0.iter().all(|stretch| stretch.correction <= known || seq < stretch.first)
    }

    /// Whether the latest is this very record.
    pub fn end_with(&self, record: &Record) -> bool {
        let Some(last) = self.0.last().filter(|last| last.correction == record.seq) else { return false };
        matches!(record.events(), [Event::ClockCorrected(it)] if it.to == last.to && it.first_redated == Some(last.first))
    }

    pub(super) fn add(&mut self, first: Seq, correction: Seq, to: Time) {
        // The records of a stretch share one time, so a further correction takes in all of them or none.
        self.0.retain(|stretch| stretch.correction <= first);
        self.0.push(Stretch { first, correction, to });
    }

    /// The time at which a record counts as written, if that is not its own.
    #[inline]
    pub(crate) fn time_of<S>(&self, record: &Record<S>) -> Option<Time> {
        let stretch = self.0.get(self.0.partition_point(|stretch| stretch.correction <= record.seq))?;
        Some(stretch.to).filter(|to| stretch.first <= record.seq && *to < record.at)
    }
}

impl<S: Borrow<Submission>> Record<S> {
    /// The record as if it had been written at an earlier time. Only its date and its events differ.
    pub(crate) fn redated(&self, to: Time) -> Record {
        let mut outcome = self.outcome.clone();
        if let Outcome::Accepted { events, .. } = &mut outcome {
            for event in events {
                event.move_back(self.at.since(to));
            }
        }
        let submission = self.submission.as_ref().map(|submission| submission.borrow().clone());
        Record { seq: self.seq, at: to, rules: self.rules, submission, outcome, seal: self.seal.clone() }
    }
}

impl State {
    /// Whether its latest record set the time back. It can then answer nothing and fold nothing more: an earlier state
    /// that the corrections [spare](Corrections::spare) must [take them](State::take_corrections), and fold on.
    pub fn is_stale(&self) -> bool {
        self.header.is_stale
    }

    /// The corrections through which it reads records.
    pub fn corrections(&self) -> &Corrections {
        &self.header.corrections
    }

    /// Reads the records to come through a later state's corrections.
    pub fn take_corrections(&mut self, corrections: Corrections) {
        self.header.corrections = corrections;
    }
}
