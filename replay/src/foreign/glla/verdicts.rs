//! Picks out the audits that are new in a snapshot.
//!
//! Every snapshot repeats the goal's last 20 audits, so the length of that list stops growing and
//! says nothing. An audit is known by its time and outcome instead.

use std::collections::{HashMap, HashSet, VecDeque};

use super::recent::fingerprint;
use super::snapshot::Audit;

/// More than a snapshot holds, so that one written from stale state brings back nothing forgotten.
const AUDITS_REMEMBERED: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Approved,
    Rejected,
    Vetoed,
    /// The goal cannot be met as stated.
    Impossible,
    /// The auditor failed, or gave no answer either way.
    Absent,
}

impl Verdict {
    pub(super) fn of(audit: &Audit) -> Self {
        match audit {
            Audit { regression_shield_passed: Some(false), .. } => Self::Vetoed,
            Audit { disapproved: Some(true), .. } => Self::Rejected,
            Audit { approved: Some(true), .. } => Self::Approved,
            Audit { impossible: Some(true), .. } => Self::Impossible,
            _ => Self::Absent,
        }
    }
}

/// The audits of one goal that have been counted.
#[derive(Default)]
pub(super) struct SeenAudits(VecDeque<u64>);

impl SeenAudits {
    /// Returns the audits in `history` that have not been returned before, oldest first.
    pub(super) fn take_new<'a>(&mut self, history: &'a [Audit]) -> Vec<&'a Audit> {
        // Audits that look alike are told apart by their rank among their likes.
        let mut likes = HashMap::<u64, usize>::new();
        let mut keys = Vec::with_capacity(history.len());
        for audit in history {
            let likeness = fingerprint((&audit.at, audit.approved, audit.disapproved, audit.regression_shield_passed));
            let rank = likes.entry(likeness).or_default();
            keys.push(fingerprint((likeness, *rank)));
            *rank += 1;
        }

        let seen: HashSet<u64> = self.0.iter().copied().collect();
        let mut new = Vec::new();
        for (key, audit) in keys.into_iter().zip(history).filter(|(key, _)| !seen.contains(key)) {
            self.0.push_back(key);
            new.push(audit);
        }
        self.0.drain(..self.0.len().saturating_sub(AUDITS_REMEMBERED.max(history.len())));
        new
    }
}
