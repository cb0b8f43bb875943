//! What must be true of any journal, checked by code that shares no logic with the rules.
//!
//! Deciding each command again shows that a journal agrees with the rules, and says nothing if the rules are wrong.
//! So this module keeps a second set of books from the records alone, with its own sums, calendar and policy table.
//! After a finding it takes the record at its word, so that one bad record is reported once.

mod account;
mod book;
mod budgets;
mod completion;
mod goals;
mod runs;
mod todos;
mod turns;

use turnledger::journal::Spill;
use turnledger::prelude::*;

use self::book::Book;
use crate::{Finding, Findings};

type Checked<T = ()> = Result<T, Error>;

/// The second set of books. Give it every record in order, and then finish it.
///
/// Only live work stays in memory. What is settled or closed goes to a temporary folder, which is the one source of
/// errors: a broken invariant is a finding.
pub(crate) struct Invariants {
    books: Books,
    spill: Spill,
    seq: Seq,
    now: Time,
}

#[derive(Default)]
struct Books {
    budgets: budgets::Budgets,
    goals: Book<goals::Goal>,
    proposals: Book<completion::Proposal>,
    turns: Book<turns::Turn>,
    todos: Book<todos::Todo>,
    runs: Book<runs::Run>,
    workspaces: Book<runs::Workspace>,
    default_merge_policy: Option<MergePolicy>,
    merge_policy: Option<MergePolicy>,
}

/// One record on its way through the books.
struct Step<'a> {
    record: &'a Record,
    now: Time,
    spill: &'a mut Spill,
    findings: &'a mut Findings,
}

impl<'a> Step<'a> {
    #[cold]
    fn fault(&mut self, code: &'static str, message: String) {
        self.findings.push(Finding::fault(code, message).at_seq(self.record.seq));
    }

    fn sender(&self) -> Option<&'a Actor> {
        self.record.submission.as_ref().map(|submission| &submission.by)
    }

    fn is_sent_by(&self, role: Role) -> bool {
        self.sender().is_some_and(|sender| sender.is(role))
    }
}

impl Invariants {
    /// Empty books, for the first record.
    pub(crate) fn new() -> Self {
        Self { books: Books::default(), spill: Spill::default(), seq: 0, now: Time::MIN }
    }

    /// Enters the next record, and reports each invariant that it breaks.
    pub(crate) fn check(&mut self, record: &Record, findings: &mut Findings) -> Result<(), Error> {
        (self.seq, self.now) = (record.seq, self.now.max(record.at));
        let mut step = Step { record, now: self.now, spill: &mut self.spill, findings };
        record.events().iter().try_for_each(|event| self.books.enter(event, &mut step))?;
        self.books.budgets.check_quoted_figures(&mut step);
        Ok(())
    }

    /// Reports each of the ledger's balances, as of the latest record, that is not the sum of its debits.
    pub(crate) fn check_balances(&mut self, balances: &[BudgetBalance], findings: &mut Findings) {
        let mismatches = balances.iter().filter_map(|balance| self.books.budgets.mismatch(balance, self.now));
        mismatches.for_each(|finding| findings.push(finding.at_seq(self.seq)));
    }

    /// Reports what only the journal's end shows: Turns that outlived their deadline with no settlement.
    pub(crate) fn finish(self, findings: &mut Findings) -> Result<(), Error> {
        self.books.stranded_turns(self.now).into_iter().for_each(|finding| findings.push(finding));
        Ok(())
    }
}

impl Books {
    fn enter(&mut self, event: &Event, step: &mut Step<'_>) -> Checked {
        match event {
            Event::TurnAdmitted(event) => self.admit(event, step),
            Event::TurnExtended(event) => self.extend(event, step),
            Event::TurnWrittenBack(event) => self.write_back(event, step),
            Event::TurnSettled(event) => self.settle(event, step),
            Event::DebitCorrected(event) => self.correct(&event.goal, &event.turn, Some(&event.debits), step),
            Event::DebitVoided(event) => self.correct(&event.goal, &event.turn, None, step),
            Event::BudgetDefined(event) => {
                self.budgets.define(event);
                Ok(())
            }
            _ => {
                self.enter_for_goal(event, step)?;
                self.enter_for_completion(event, step)?;
                self.enter_for_todo(event, step)?;
                self.enter_for_run(event, step)
            }
        }
    }
}
