//! Accounting for text that is gone. No hash can show that it is, so a later erasure has to own up to each.

use std::collections::{BTreeMap, BTreeSet};

use super::erase::{TextErased, goals_of};
use crate::record::Record;
use crate::seal;
use crate::values::{GoalId, Seq};

/// The texts that records lack, and that no erasure has yet accounted for. Show it the records in order.
#[derive(Debug, Default)]
pub struct Missing {
    /// Each as its record and its number there.
    texts: BTreeSet<(Seq, u32)>,
    /// The records that have lacked any, by Goal.
    goals: BTreeMap<GoalId, Vec<Seq>>,
}

impl Missing {
    /// Whether this stored record must be decoded and noted. Any other may be passed over.
    #[inline]
    pub fn concerns(&self, stored: &[u8]) -> bool {
        // An erasure always has a text, which is its reason.
        seal::lacks_text(stored) || (!self.is_empty() && seal::texts(stored).next().is_some())
    }

    /// Takes in the next record.
    pub fn note(&mut self, record: &Record) {
        if let Some(erasure) = record.erasure() {
            self.account_for(erasure);
        }
        if record.lacks_text() {
            let numbers = record.seal.gaps.iter().filter_map(|gap| gap.text);
            self.texts.extend(numbers.map(|number| (record.seq, number as u32)));
            for goal in goals_of(record) {
                self.goals.entry(goal.clone()).or_default().push(record.seq);
            }
        }
    }

    /// Strikes off what an erasure took from the records so far.
    pub fn account_for(&mut self, erasure: &TextErased) {
        let of_goal = erasure.goal.as_ref().and_then(|goal| self.goals.remove(goal));
        for &seq in of_goal.iter().flatten().chain(&erasure.records) {
            while let Some(&text) = self.texts.range((seq, 0)..=(seq, u32::MAX)).next() {
                self.texts.remove(&text);
            }
        }
        for copy in &erasure.copies {
            for &number in &copy.texts {
                self.texts.remove(&(copy.seq, number));
            }
        }
    }

    /// Whether all is accounted for.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// The records that lack a text which no erasure took, in order.
    pub fn records(&self) -> Vec<Seq> {
        let mut records: Vec<Seq> = self.texts.iter().map(|(seq, _)| *seq).collect();
        records.dedup();
        records
    }
}
