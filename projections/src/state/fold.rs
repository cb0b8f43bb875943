//! The one fold from records to state, which writing, opening, `as_of` and replay all share.

use std::any::type_name;
use std::borrow::Borrow;

use super::Stored;
use super::{BackingStore, State};
use crate::event::Event;
use crate::kit::*;
use crate::record::{Outcome, Record, Submission};
use crate::{goals, recovery, todos, turns};

pub(crate) type Folded = Result<(), Fault>;

/// How an event changes the state. It judges nothing, so a journal opens whatever the rules have become.
pub(crate) trait Apply {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded;
}

/// The state, while one record is applied to it.
pub(crate) struct Fold<'a> {
    pub(crate) state: &'a mut State,
    pub(crate) backing: &'a dyn BackingStore,
    pub(crate) seq: Seq,
    pub(crate) at: Time,
    /// Who sent the command, unless this is one of the ledger's own records.
    pub(crate) sender: Option<&'a Actor>,
}

impl Fold<'_> {
    /// For reading rows, which leaves them where they are.
    pub(crate) fn cx(&self) -> Cx<'_> {
        Cx::new(self.state, self.backing, self.at, self.state.rules())
    }

    pub(crate) fn find<R: Stored>(&mut self, key: R::Key) -> Result<Option<&mut R>, Fault> {
        R::table_mut(self.state).edit(self.backing, key)
    }

    /// A row that an earlier event must have created.
    pub(crate) fn edit<R: Stored>(&mut self, key: R::Key) -> Result<&mut R, Fault> {
        self.find(key)?.ok_or_else(dangling::<R>)
    }

    pub(crate) fn put<R: Stored>(&mut self, key: R::Key, row: R) {
        R::table_mut(self.state).put(key, row);
    }
}

pub(crate) fn dangling<R>() -> Fault {
    Fault::Dangling(format!("a {}", type_name::<R>().rsplit("::").next().unwrap_or_default()))
}

impl State {
    /// Applies the next record. After a fault the state is partly changed, and is good only for finding more faults.
    pub fn fold<S: Borrow<Submission>>(&mut self, backing: &dyn BackingStore, record: &Record<S>) -> Result<(), Fault> {
        let Some(time) = self.header.corrections.time_of(record) else { return self.apply(backing, record) };
        let mut redated = record.redated(time);
        recovery::reschedule_probe(&Cx::new(self, backing, time, record.rules), &mut redated)?;
        self.apply(backing, &redated)
    }

    fn apply<S: Borrow<Submission>>(&mut self, backing: &dyn BackingStore, record: &Record<S>) -> Folded {
        self.header.seq = record.seq;
        self.header.time = self.header.time.max(record.at);
        self.header.rules = self.header.rules.max(record.rules);
        if record.rules < 2 {
            self.header.last_of_format_1 = record.seq;
        }
        let sender = record.submission.as_ref().map(|submission| &Borrow::<Submission>::borrow(submission).by);
        let mut fold = Fold { state: self, backing, seq: record.seq, at: record.at, sender };
        // A monitor expires with no record of its own, so that must show before this record's events do.
        todos::expire_monitors(&mut fold)?;
        let submission = record.submission.as_ref().map(Borrow::borrow);
        if let Some(submission) = submission {
            fold.note_key(submission)?;
            if let Outcome::Refused(refusal) = &record.outcome {
                turns::note_refusal(&mut fold, &submission.command, refusal)?;
            }
        }
        for event in record.events() {
            event.apply(&mut fold)?;
            fold.state.header.books.note_units(event);
        }

        let named = submission.and_then(|submission| submission.command.goal());
        if let Some(goal) = named {
            goals::note_record(&mut fold, goal, record.is_accepted())?;
        }
        // A record also belongs to the history of each other Goal that its events concern.
        for goal in record.events().iter().filter_map(Event::goal) {
            if Some(goal) != named {
                goals::note_record(&mut fold, goal, false)?;
            }
        }
        Ok(())
    }
}
