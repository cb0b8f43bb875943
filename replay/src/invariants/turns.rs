//! Turns: each is admitted once, within what is available, and has at most one standing settlement.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::account::Account;
use super::budgets::Budgets;
use super::check::{Check, Result};
use super::runs::Runs;
use super::table::{Row, Table};
use crate::finding::Finding;

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Turn {
    /// The record that admitted it, and the date of its debits.
    admitted: Option<(Seq, Time)>,
    /// Its deadline and what it reserves, until it is settled.
    open: Option<(Time, Amounts)>,
    budgets: Vec<usize>,
    run: Option<(GoalId, RunId)>,
    debits: Amounts,
    /// The record that settled it for good. An expiry does not, until it is corrected or voided.
    settled_by: Option<Seq>,
    voided: bool,
    blocked: bool,
    polled: bool,
    unavailable: bool,
}

impl Row for Turn {
    type Key = (GoalId, TurnId);
    const TAG: u8 = b't';

    fn is_live(&self) -> bool {
        self.open.is_some()
    }
}

/// Every account that a Turn could be charged to.
pub(super) struct Accounts<'a> {
    pub(super) budgets: &'a mut Budgets,
    pub(super) runs: &'a mut Runs,
}

impl Accounts<'_> {
    /// Visits the Turn's own, each with the name of its budget or Run.
    fn each(
        &mut self,
        turn: &Turn,
        check: &mut Check<'_>,
        mut visit: impl FnMut(&str, &mut Account, &mut Check<'_>),
    ) -> Result {
        for place in &turn.budgets {
            let (budget, account) = &mut self.budgets.accounts[*place];
            visit(budget, account, check);
        }
        let Some((goal, run)) = &turn.run else { return Ok(()) };
        self.runs.visit_accounts(goal, run, check, |account, check| visit(run, account, check))
    }

    fn reserve(&mut self, id: &TurnId, turn: &Turn, amounts: &Amounts, check: &mut Check<'_>) -> Result {
        self.each(turn, check, |name, account, check| {
            let wanted = i128::from(amounts.of(&account.unit));
            let available = account.available(check.now);
            if wanted > available {
                let unit = &account.unit;
                check
                    .fault("over_reserved", format!("Turn {id} reserves {wanted} {unit}, and {name} has {available}."));
            }
            account.reserved += wanted;
        })
    }

    /// Frees what the Turn reserves, and puts `debits` in place of any that it has.
    fn charge(&mut self, id: &TurnId, turn: &mut Turn, debits: Amounts, check: &mut Check<'_>) -> Result {
        if (turn.blocked || turn.polled) && debits.of("turns") > 0 {
            check.fault("quota_debited", format!("Turn {id} was blocked or polled, and is debited turns."));
        }
        let reserve = turn.open.take().map(|(_, reserve)| reserve).unwrap_or_default();
        let dated = turn.admitted.map_or(check.now, |(_, at)| at);
        self.each(turn, check, |_, account, _| {
            let amount = |amounts: &Amounts| i128::from(amounts.of(&account.unit));
            let freed = amount(&reserve);
            let added = amount(&debits) - amount(&turn.debits);
            account.reserved -= freed;
            account.debit(added, dated);
        })?;
        turn.debits = debits;
        Ok(())
    }
}

impl Turn {
    fn check_admitted(&self, id: &TurnId, check: &mut Check<'_>) {
        if self.admitted.is_none() {
            check.fault("debit_without_admission", format!("Turn {id} is charged, and was never admitted."));
        }
    }

    fn check_observation(&self, id: &TurnId, check: &mut Check<'_>) {
        if self.polled && self.unavailable {
            check.fault("polled_and_unavailable", format!("Turn {id} both polled its monitor and could not see it."));
        }
    }
}

#[derive(Default)]
pub(super) struct Turns(Table<Turn>);

impl Turns {
    /// `budgets` and `run` are those of the Turn's Goal at this moment. The Turn stays bound to them.
    pub(super) fn admit(
        &mut self,
        event: &TurnAdmitted,
        budgets: Vec<usize>,
        run: Option<RunId>,
        mut accounts: Accounts<'_>,
        check: &mut Check<'_>,
    ) -> Result {
        let id = &event.turn;
        self.0.update((event.goal.clone(), id.clone()), check, |turn, check| {
            if let Some((first, _)) = turn.admitted {
                check.fault("double_admission", format!("Turn {id} was already admitted at seq {first}."));
                return Ok(());
            }
            turn.admitted = Some((check.record.seq, check.now));
            turn.budgets = budgets;
            turn.run = run.map(|run| (event.goal.clone(), run));
            turn.open = Some((event.deadline, event.reserve.clone()));
            accounts.reserve(id, turn, &event.reserve, check)
        })
    }

    pub(super) fn extend(&mut self, event: &TurnExtended, mut accounts: Accounts<'_>, check: &mut Check<'_>) -> Result {
        self.0.update((event.goal.clone(), event.turn.clone()), check, |turn, check| {
            let Some((deadline, reserve)) = &mut turn.open else { return Ok(()) };
            *deadline = event.deadline;
            for (unit, added) in event.added.iter() {
                reserve.insert(unit.clone(), reserve.of(unit).saturating_add(*added));
            }
            accounts.reserve(&event.turn, turn, &event.added, check)
        })
    }

    pub(super) fn write_back(&mut self, event: &TurnWrittenBack, check: &mut Check<'_>) -> Result {
        if event.outcome != TurnOutcome::Blocked {
            return Ok(());
        }
        self.0.update((event.goal.clone(), event.turn.clone()), check, |turn, check| {
            turn.blocked = true;
            turn.unavailable |= event.proof.as_ref().is_some_and(|proof| proof.kind == ProofKind::MonitorUnavailable);
            turn.check_observation(&event.turn, check);
            Ok(())
        })
    }

    pub(super) fn settle(&mut self, event: &TurnSettled, mut accounts: Accounts<'_>, check: &mut Check<'_>) -> Result {
        let id = &event.turn;
        let expires = event.settlement == Settlement::Expired;
        self.0.update((event.goal.clone(), id.clone()), check, |turn, check| {
            turn.check_admitted(id, check);
            if let Some(first) = turn.settled_by {
                check.fault("double_settlement", format!("Turn {id} was already settled at seq {first}."));
            } else if expires && turn.admitted.is_some() && turn.open.is_none() {
                check.fault("double_settlement", format!("Turn {id} had already expired."));
            }
            if !expires {
                turn.settled_by.get_or_insert(check.record.seq);
            }
            turn.blocked |= event.settlement == Settlement::Blocked;
            if event.settlement == Settlement::Polled {
                turn.polled = true;
                turn.check_observation(id, check);
            }
            accounts.charge(id, turn, event.debits.clone(), check)
        })
    }

    /// Replaces a Turn's debits, or voids them if there are none to put in their place.
    pub(super) fn correct(
        &mut self,
        goal: &GoalId,
        id: &TurnId,
        debits: Option<&Amounts>,
        mut accounts: Accounts<'_>,
        check: &mut Check<'_>,
    ) -> Result {
        self.0.update((goal.clone(), id.clone()), check, |turn, check| {
            turn.check_admitted(id, check);
            if turn.open.is_some() || turn.voided {
                check.fault("nothing_to_correct", format!("Turn {id} has no standing settlement to correct or void."));
                return Ok(());
            }
            turn.settled_by.get_or_insert(check.record.seq);
            turn.voided = debits.is_none();
            accounts.charge(id, turn, debits.cloned().unwrap_or_default(), check)
        })
    }

    /// A deadline that is just `now` is no finding, as a journal may end between two expiries of one moment.
    pub(super) fn stranded(&self, now: Time) -> Vec<Finding> {
        let mut findings = Vec::new();
        for ((_, id), turn) in self.0.live() {
            if let Some((seq, _)) = turn.admitted
                && let Some((deadline, _)) = turn.open
                && deadline < now
            {
                let message = format!("Turn {id} has no settlement, and its deadline passed at {deadline}.");
                findings.push(Finding::fault("stranded_turn", message).at_seq(seq));
            }
        }
        // The table's order differs from run to run.
        findings.sort_by_key(|finding| finding.seq);
        findings
    }
}
