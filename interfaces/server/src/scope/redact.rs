//! Taking other Goals, and the Turns of other labels, out of receipts and records.

use turnledger::prelude::{Entry, Error, Event, GoalId, Ledger, Outcome, Output, Refusal, Reply, ResumeNote};

use super::reach::Scope;
use super::turns::subject_of;

/// Stands for the id of a Goal, Run or Turn outside the scope.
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

    /// What may be seen of a record, if it concerns the scope. This may block.
    pub(crate) fn redact_entry(&self, ledger: &Ledger, entry: Entry) -> Result<Option<Entry>, Error> {
        if self.is_all() {
            Ok(Some(entry))
        } else if self.has_labels() {
            self.keep_own_turns(ledger, entry)
        } else {
            Ok(self.keep_own_goals(entry))
        }
    }

    fn keep_own_turns(&self, ledger: &Ledger, mut entry: Entry) -> Result<Option<Entry>, Error> {
        let reader = self.present(ledger);
        let record = &mut entry.record;
        let events = reader.own_events(record)?;
        let is_refused = matches!(record.outcome, Outcome::Refused(_));
        if events.is_empty() && !is_refused {
            return Ok(None);
        }
        if record.command().map(|command| reader.is_own_command(command)).transpose()? == Some(true) {
            self.redact_outcome(&mut record.outcome);
            return Ok(Some(entry));
        }
        record.submission = None;
        record.outcome = Outcome::Accepted { events, result: None };
        Ok((!is_refused).then_some(entry))
    }

    fn keep_own_goals(&self, mut entry: Entry) -> Option<Entry> {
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
        if self.has_labels() {
            events.retain(|event| subject_of(event).is_some());
        }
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
            // Tokens of several labels may share an actor.
            Refusal::UnsettledTurn { turn } | Refusal::RetryPending { turn, .. } | Refusal::TodoBusy { turn }
                if self.has_labels() =>
            {
                *turn = HIDDEN.into();
            }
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
