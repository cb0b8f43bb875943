//! What must be true of any journal, checked by code that shares no logic with the rules.
//!
//! Deciding each command again shows that a journal agrees with the rules, and says nothing if the rules are wrong.
//! So this module keeps a second set of books from the records alone, with its own sums, calendar and policy table.
//! After a finding it takes the record at its word, so that one bad record is reported once.
//!
//! Each subject has a file with its tables and invariants. `books` hands every event to the subjects that it bears on.

mod account;
mod balances;
mod books;
mod budgets;
mod calendar;
mod check;
mod clock;
mod completion;
mod debits;
mod goals;
mod plans;
mod runs;
mod table;
mod todos;
mod turns;

use turnledger::internal::Spill;
use turnledger::prelude::{BudgetBalance, BudgetView, Record, Seq, Time};

use self::books::Books;
use self::check::{Check, Result};
use crate::finding::{Finding, Findings};

/// The second set of books. Give it every record in order, and then finish it.
///
/// Only live work stays in memory. What is settled or closed goes to a temporary folder, which is the one source of
/// errors: a broken invariant is a finding.
pub(crate) struct Invariants {
    books: Books,
    spill: Spill,
    pub(crate) seq: Seq,
    pub(crate) now: Time,
}

impl Invariants {
    /// Empty books, for the first record.
    pub(crate) fn new() -> Self {
        Self { books: Books::default(), spill: Spill::default(), seq: 0, now: Time::MIN }
    }

    /// Enters the next record, and reports each invariant that it breaks.
    pub(crate) fn check(&mut self, record: &Record, findings: &mut Findings) -> Result {
        self.seq = record.seq;
        self.now = self.now.max(record.at);
        let mut check = Check { record, now: self.now, spill: &mut self.spill, findings };
        for event in record.events() {
            self.books.enter(event, &mut check)?;
        }
        balances::check_quoted(&mut self.books.budgets, &mut check)
    }

    /// A copy that can go on by itself.
    pub(crate) fn fork(&self) -> Result<Self> {
        Ok(Self { books: self.books.clone(), spill: self.spill.fork()?, seq: self.seq, now: self.now })
    }

    /// Reports what only the journal's end shows: Turns that outlived their deadline with no settlement, and balances
    /// that do not follow from the records. `ask` gives the ledger's own, as of the latest record, where it can.
    pub(crate) fn finish(
        self,
        ask: impl FnMut(BudgetView) -> crate::error::Result<Option<BudgetBalance>>,
        findings: &mut Findings,
    ) -> crate::error::Result<()> {
        let report = |finding: Finding| findings.push(finding.at_seq(self.seq));
        balances::check_all(self.books.budgets, self.spill, self.now, ask, report)?;
        for finding in self.books.turns.stranded(self.now) {
            findings.push(finding);
        }
        Ok(())
    }
}
