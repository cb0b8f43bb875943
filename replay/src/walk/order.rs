//! Tells missing records from repeated and misplaced ones, by their numbers alone.
//!
//! A jump forward opens a gap. Whether its records are missing or only misplaced shows later, when they turn up or
//! the file ends. Records that are wrong in the same way one after another make one finding.

use std::collections::BTreeMap;

use turnledger::prelude::Seq;

use crate::finding::{Finding, Findings};

/// How many gaps wait to be filled. Beyond that, the oldest is taken for missing.
const OPEN_GAPS: usize = 10_000;

#[derive(Default)]
pub(super) struct Order {
    /// The highest `seq` so far.
    pub(super) highest: Seq,
    /// By their first `seq`.
    gaps: BTreeMap<Seq, Gap>,
    /// The stray record just before, if there was one.
    stray: Option<(Stray, Seq)>,
}

#[derive(Clone, Copy)]
struct Gap {
    last: Seq,
    /// Where its records should have been.
    line: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stray {
    Misplaced,
    Repeated,
}

impl Order {
    /// Moves on to a record beyond the highest. Those before `first_absent` are accounted for.
    pub(super) fn advance(&mut self, seq: Seq, first_absent: Seq, line: u64, findings: &mut Findings) {
        if first_absent < seq {
            self.gaps.insert(first_absent, Gap { last: seq - 1, line });
        }
        while self.gaps.len() > OPEN_GAPS
            && let Some((first, gap)) = self.gaps.pop_first()
        {
            findings.push(missing(first, gap.last, gap.line));
        }
        self.highest = seq;
        self.stray = None;
    }

    /// Accounts for a record at or below the highest.
    pub(super) fn step_back(&mut self, seq: Seq, line: u64, findings: &mut Findings) {
        let stray = if self.fill(seq) { Stray::Misplaced } else { Stray::Repeated };
        if self.stray.replace((stray, seq)) == Some((stray, seq.wrapping_sub(1))) {
            return;
        }
        let finding = match stray {
            Stray::Misplaced => Finding::fault("out_of_order", format!("it comes after record {}", self.highest)),
            Stray::Repeated => Finding::fault("repeated_record", "a record with this seq came before"),
        };
        findings.push(finding.at_seq(seq).at_line(line));
    }

    pub(super) fn finish(self, findings: &mut Findings) {
        for (first, gap) in self.gaps {
            findings.push(missing(first, gap.last, gap.line));
        }
    }

    /// Takes `seq` out of its gap, and tells whether it was in one.
    fn fill(&mut self, seq: Seq) -> bool {
        let Some((&first, &gap)) = self.gaps.range(..=seq).next_back().filter(|(_, gap)| seq <= gap.last) else {
            return false;
        };
        self.gaps.remove(&first);
        if first < seq {
            self.gaps.insert(first, Gap { last: seq - 1, ..gap });
        }
        if seq < gap.last {
            self.gaps.insert(seq + 1, gap);
        }
        true
    }
}

pub(super) fn missing(first: Seq, last: Seq, line: u64) -> Finding {
    let message = if first == last {
        format!("record {first} is missing")
    } else {
        format!("records {first} to {last} are missing")
    };
    Finding::fault("missing_record", message).at_seq(first).at_line(line)
}
