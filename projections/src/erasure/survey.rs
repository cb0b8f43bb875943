//! One reading of the journal, which finds all that an erasure takes.

use std::borrow::Cow;

use foldhash::HashSet;

use super::copies::Copies;
use super::erase::{ErasedCopy, Erasure, TextErase, findings_of, goals_of};
use crate::codec::Undecodable;
use crate::command::Command;
use crate::record::{Outcome, Record, Submission};
use crate::seal;
use crate::values::{GoalId, Role, Seq, Text};

/// Finds what an erasure takes. Show it every record before the erasure's own, in order.
pub struct Survey {
    goal: Option<GoalId>,
    records: HashSet<Seq>,
    copies: Copies,
    plan: Plan,
    erasure: Erasure,
}

/// Which texts go from which records.
#[derive(Debug, Default)]
pub struct Plan {
    /// The records that lose every text, in order.
    emptied: Vec<Seq>,
    /// In order too.
    copies: Vec<ErasedCopy>,
}

impl Submission {
    /// Whether it may erase text. If it is accepted, its record needs a [`Survey`] before it is stored.
    #[inline]
    pub fn may_erase(&self) -> bool {
        matches!(self.command, Command::TextErase(_)) && self.by.is(Role::Owner)
    }
}

impl Survey {
    /// The survey that a command needs, if it [may erase](Submission::may_erase).
    pub fn of(submission: &Submission) -> Option<Self> {
        let Command::TextErase(TextErase { goal, records, .. }) = &submission.command else { return None };
        submission.may_erase().then(|| Self {
            goal: goal.clone(),
            records: records.iter().flatten().copied().collect(),
            copies: Copies::default(),
            plan: Plan::default(),
            erasure: Erasure::default(),
        })
    }

    /// Takes in the next record, as it is stored. Most need not be decoded.
    pub fn visit(&mut self, seq: Seq, stored: &[u8]) -> Result<(), Undecodable> {
        if let Some(record) = self.if_named(seq, stored)? {
            self.take_all(&record, stored);
        } else if seal::texts(stored).any(|text| self.copies.may_be_copy(text)) {
            self.take_copies(&Record::from_bytes(stored)?, stored);
        } else {
            for text in seal::texts(stored) {
                self.copies.note_staying(text);
            }
        }
        Ok(())
    }

    /// Completes the outcome of the erasure, and gives its plan. A refusal has none.
    pub fn finish(self, outcome: &mut Outcome) -> Option<Plan> {
        let (copies, erasure) = findings_of(outcome)?;
        copies.clone_from(&self.plan.copies);
        *erasure = Erasure { copies: copies.len() as u64, ..self.erasure };
        Some(self.plan)
    }

    /// The record, if the erasure names it and it may have text.
    fn if_named(&self, seq: Seq, stored: &[u8]) -> Result<Option<Record>, Undecodable> {
        let Some(goal) = &self.goal else {
            return self.records.contains(&seq).then(|| Record::from_bytes(stored)).transpose();
        };
        let may_have_text = seal::texts(stored).next().is_some() || seal::is_of_format_1(stored);
        if !may_have_text || memchr::memmem::find(stored, goal.as_bytes()).is_none() {
            return Ok(None);
        }
        let record = Record::from_bytes(stored)?;
        Ok(goals_of(&record).contains(goal).then_some(record))
    }

    fn take_all(&mut self, record: &Record, stored: &[u8]) {
        let mut texts = record.texts();
        // Of a Goal's records, those in which nothing was sent have only copies and the ledger's own words.
        let is_counted = self.goal.is_none() || !texts.sent.is_empty();
        if texts.sent.is_empty() && texts.made.is_empty() {
            return;
        }
        // What it copied from a record that stays is that record's text, whose other copies stay too.
        texts.made.retain(|text| !self.copies.stays(text));
        self.copies.note_going(record, &texts.all());
        if seal::is_of_format_1(stored) {
            self.erasure.kept.push(record.seq);
        } else {
            self.plan.emptied.push(record.seq);
            self.erasure.erased += u64::from(is_counted);
        }
    }

    fn take_copies(&mut self, record: &Record, stored: &[u8]) {
        let going = self.copies.within(record);
        let mut texts = Vec::new();
        for (number, text) in seal::numbered_texts(stored) {
            if going.iter().any(|copy: &Text| copy == text) {
                texts.push(number);
            } else {
                self.copies.note_staying(text);
            }
        }
        if !texts.is_empty() {
            self.copies.note_going(record, &going);
            self.plan.copies.push(ErasedCopy { seq: record.seq, texts });
        }
    }
}

impl Plan {
    /// The first record from `from` on that loses anything.
    pub fn next_changed(&self, from: Seq) -> Option<Seq> {
        let emptied = self.emptied.get(self.emptied.partition_point(|seq| *seq < from));
        let copy = self.copies.get(self.copies.partition_point(|copy| copy.seq < from));
        emptied.copied().into_iter().chain(copy.map(|copy| copy.seq)).min()
    }

    /// A stored record as the erasure leaves it.
    pub fn apply<'a>(&self, seq: Seq, stored: &'a [u8]) -> Cow<'a, [u8]> {
        let erased = if self.emptied.binary_search(&seq).is_ok() {
            seal::erase(stored, |_, _| true)
        } else if let Ok(index) = self.copies.binary_search_by_key(&seq, |copy| copy.seq) {
            seal::erase(stored, |number, _| self.copies[index].texts.contains(&number))
        } else {
            None
        };
        erased.map_or(Cow::Borrowed(stored), Cow::Owned)
    }
}
