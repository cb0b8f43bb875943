//! What every invariant is given: the record in hand, and somewhere to report.

use turnledger::internal::Spill;
use turnledger::prelude::{Actor, Error, Record, Role, Time};

use crate::finding::{Finding, Findings};

/// Only the spill can fail. A broken invariant is a finding.
pub(super) type Result<T = ()> = std::result::Result<T, Error>;

/// One record on its way through the books.
pub(super) struct Check<'a> {
    pub(super) record: &'a Record,
    /// The latest time so far, so that a forged date cannot bring back a debit that has lapsed.
    pub(super) now: Time,
    pub(super) spill: &'a mut Spill,
    pub(super) findings: &'a mut Findings,
}

impl<'a> Check<'a> {
    #[cold]
    pub(super) fn fault(&mut self, code: &'static str, message: String) {
        self.findings.push(Finding::fault(code, message).at_seq(self.record.seq));
    }

    pub(super) fn sender(&self) -> Option<&'a Actor> {
        self.record.submission.as_ref().map(|submission| &submission.by)
    }

    pub(super) fn is_sent_by(&self, role: Role) -> bool {
        self.sender().is_some_and(|sender| sender.is(role))
    }
}
