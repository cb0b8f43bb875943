//! The command that erases, and its record.

use std::collections::BTreeSet;

use crate::command::Output;
use crate::event::Event;
use crate::goals::Goal;
use crate::kit::*;
use crate::record::{Outcome, Record};

/// Erases for good the free text of a Goal's records so far, or of some records, and the copies that the ledger made of it.
/// Ids, labels, amounts, times and hashes stay.
#[input]
pub struct TextErase {
    /// The Goal whose records lose their text.
    pub goal: Option<GoalId>,
    /// The `seq` of each record that loses its text, in place of `goal`. There may be 100,000.
    #[check(not_empty)]
    pub records: Option<Vec<Seq>>,
    /// Why. It is stored, so it should not repeat what is erased.
    pub reason: Text,
}

/// What an erasure came to.
#[stored]
#[derive(Default)]
pub struct Erasure {
    /// How many records lost text of their own.
    pub erased: u64,
    /// How many others lost a copy of it.
    pub copies: u64,
    /// The Goal's records that keep their text, since format 1 hashed it.
    pub kept: Vec<Seq>,
}

impl TextErase {
    /// How many records one may name.
    pub const MAX_RECORDS: usize = Seq::MAX_ITEMS;
}

impl Rule for TextErase {
    const ROLES: &[Role] = &[];

    fn coherent(&self) -> Result<(), Invalid> {
        required("goal", &self.goal, self.records.is_none(), "unless there are records")?;
        only_if("records", &self.records, self.goal.is_none(), "without a goal")
    }

    /// What it finds in the journal is left for the [survey](super::Survey) to fill in.
    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Erasure> {
        if let Some(goal) = &self.goal {
            Goal::named(cx, goal)?;
        }
        let records: BTreeSet<Seq> = self.records.iter().flatten().copied().collect();
        let unwritten = records.iter().find(|seq| !(1..cx.seq()).contains(seq));
        refuse_if!(let Some(&seq) = unwritten, Refusal::no_record(seq));
        for &seq in records.range(..=cx.state.header.last_of_format_1) {
            refuse_if!(!cx.record(seq)?.texts().all().is_empty(), Refusal::NotErasable { seq });
        }
        let records = records.into_iter().collect();
        cx.emit(TextErased { goal: self.goal.clone(), records, copies: Vec::new(), reason: self.reason.clone() });
        Ok(Erasure::default())
    }
}

/// Text was erased from earlier records. A projection of your own should drop what it took from them.
#[stored]
pub struct TextErased {
    /// The Goal whose records lost all their text.
    pub goal: Option<GoalId>,
    /// Or else the records that did.
    pub records: Vec<Seq>,
    /// The other records that lost a copy.
    pub copies: Vec<ErasedCopy>,
    /// Why.
    pub reason: Text,
}

/// What one record lost because the ledger had copied it there.
#[stored]
pub struct ErasedCopy {
    /// That record.
    pub seq: Seq,
    /// The numbers of its texts that went, from 0.
    pub texts: Vec<u32>,
}

/// The text leaves the state when the journal is folded again.
impl Apply for TextErased {
    fn apply(&self, _: &mut Fold<'_>) -> Folded {
        Ok(())
    }
}

impl<S> Record<S> {
    /// What it erased, if it is an erasure.
    #[inline]
    pub fn erasure(&self) -> Option<&TextErased> {
        if let [Event::TextErased(erased)] = self.events() { Some(erased) } else { None }
    }
}

/// The parts of an accepted erasure that the survey fills in.
pub(super) fn findings_of(outcome: &mut Outcome) -> Option<(&mut Vec<ErasedCopy>, &mut Erasure)> {
    let Outcome::Accepted { events, result: Some(Output::TextErase(erasure)) } = outcome else { return None };
    let [Event::TextErased(erased)] = &mut events[..] else { return None };
    Some((&mut erased.copies, erasure))
}

/// Gives an erasure that was decided again the findings of its record, as there is no text left to survey.
pub(crate) fn take_findings(outcome: &mut Outcome, record: &Record) {
    let Some((copies, erasure)) = findings_of(outcome) else { return };
    if let (Some(erased), Outcome::Accepted { result: Some(Output::TextErase(told)), .. }) =
        (record.erasure(), &record.outcome)
    {
        copies.clone_from(&erased.copies);
        erasure.clone_from(told);
    }
}

/// The Goals whose text a record's is: the one that its command names, or else those of its events.
pub(super) fn goals_of(record: &Record) -> BTreeSet<&GoalId> {
    match record.command().and_then(|command| command.goal()) {
        Some(goal) => BTreeSet::from([goal]),
        None => record.events().iter().filter_map(Event::goal).collect(),
    }
}
