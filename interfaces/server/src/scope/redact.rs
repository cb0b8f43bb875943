//! Taking other Goals out of receipts and records.

use turnledger::prelude::{Entry, Event, GoalId, Outcome, Output, Refusal, Reply, ResumeNote};

use super::reach::Scope;

/// Stands for the id of a Goal or Run outside the scope.
const HIDDEN: &str = "(hidden)";

impl Scope {
    pub(crate) fn redact_reply(&self, reply: &mut Reply) {
        if self.is_all() {
            return;
        }
        match reply {
            Reply::Receipt(receipt) => {
                self.redact_events(&mut receipt.events);
                match &mut receipt.result {
                    Ok(result) => self.redact_result(result),
                    Err(refusal) => self.redact_refusal(refusal),
                }
            }
            Reply::Preview { outcome, .. } => self.redact_outcome(outcome),
            Reply::View(_) | Reply::Invalid(_) | Reply::Unrecorded(_) => {}
        }
    }

    /// What may be seen of a record, if it concerns one of the scope's Goals.
    pub(crate) fn redact_entry(&self, mut entry: Entry) -> Option<Entry> {
        if self.is_all() {
            return Some(entry);
        }
        let record = &mut entry.record;
        let is_own = |goal: Option<&GoalId>| goal.is_some_and(|goal| self.has(goal));
        if record.command().is_some_and(|command| is_own(command.goal())) {
            self.redact_outcome(&mut record.outcome);
            return Some(entry);
        }
        // The ledger's own record, or another Goal's command that reached one of these, as by stopping a stale Run.
        let mut events: Vec<Event> = record.events().iter().filter(|event| is_own(event.goal())).cloned().collect();
        if events.is_empty() {
            return None;
        }
        self.redact_events(&mut events);
        record.submission = None;
        record.outcome = Outcome::Accepted { events, result: None };
        Some(entry)
    }

    fn redact_outcome(&self, outcome: &mut Outcome) {
        match outcome {
            Outcome::Accepted { events, result } => {
                self.redact_events(events);
                if let Some(result) = result {
                    self.redact_result(result);
                }
            }
            Outcome::Refused(refusal) => self.redact_refusal(refusal),
        }
    }

    fn redact_events(&self, events: &mut Vec<Event>) {
        events.retain(|event| event.goal().is_none_or(|goal| self.has(goal)));
        for event in events {
            if let Event::RunStarted(started) = event {
                started.note.take_if(|note| self.hides(note));
            }
        }
    }

    fn redact_result(&self, result: &mut Output) {
        if let Output::RunStart(opening) | Output::RunContinue(opening) = result {
            opening.note.take_if(|note| self.hides(note));
        }
    }

    fn redact_refusal(&self, refusal: &mut Refusal) {
        match refusal {
            Refusal::Queued { ahead } if !self.has(ahead) => *ahead = HIDDEN.into(),
            Refusal::WorkspaceBusy { goal, run, .. } if !self.has(goal) => {
                *goal = HIDDEN.into();
                *run = HIDDEN.into();
            }
            _ => {}
        }
    }

    /// A Run's note tells of the last Run in its workspace, which may be another Goal's.
    pub(super) fn hides(&self, note: &ResumeNote) -> bool {
        !self.has(&note.goal)
    }
}
