//! Turns and calls: each is admitted once, within what is available, and has at most one standing settlement.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::account::{Account, Dates, Sums, Terms};
use super::budgets::{AccountKey, Budgets};
use super::check::{Check, Result};
use super::debits;
use super::runs::Runs;
use super::table::{Row, Table};
use crate::finding::Finding;
use crate::text::AccountName;

#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Turn {
    /// The record that admitted it.
    admitted: Option<Seq>,
    /// None once it is settled.
    open: Option<Open>,
    /// What it reserves while it is open, and is guessed to have used after that.
    reserve: Amounts,
    accounts: Vec<AccountKey>,
    run: Option<(GoalId, RunId)>,
    debits: Amounts,
    /// The metered units in which those are guesses.
    guessed: Vec<Unit>,
    /// What they count from.
    dates: Option<Dates>,
    /// The record that settled it for good. An expiry does not, until it is corrected or voided.
    settled_by: Option<Seq>,
    is_call: bool,
    voided: bool,
    blocked: bool,
    polled: bool,
    unavailable: bool,
}

/// What matters only until a Turn is settled.
#[derive(Clone, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Open {
    deadline: Time,
    actor: Actor,
    labels: Labels,
    free: Vec<Unit>,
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
        mut visit: impl FnMut(AccountName<'_>, &Terms, &mut Account, &mut Check<'_>),
    ) -> Result {
        for key in &turn.accounts {
            self.budgets.visit(key, check, &mut visit)?;
        }
        let Some((goal, run)) = &turn.run else { return Ok(()) };
        let name = AccountName { budget: run, of: &[] };
        self.runs.visit_accounts(goal, run, check, |terms, account, check| visit(name, terms, account, check))
    }

    /// Reserves what has just been `added` to the Turn's reservation.
    fn reserve(&mut self, id: &TurnId, turn: &Turn, added: &Amounts, check: &mut Check<'_>) -> Result {
        let free = turn.open.as_ref().map_or(&[][..], |open| &open.free);
        if let Some(unit) = free.iter().find(|unit| added.of(*unit) > 0) {
            check.fault("free_work_misused", format!("Turn {id} is free of {unit}, and reserves some."));
        }
        let is_new = turn.admitted == Some(check.record.seq);
        self.each(turn, check, |name, terms, account, check| {
            let unit = &terms.unit;
            if is_new && unit != "turns" && added.get(unit).is_none() && !free.contains(unit) {
                check.fault("budget_evaded", format!("Turn {id} reserves no {unit}, and {name} binds it."));
            }
            let wanted = i128::from(added.of(unit));
            let available = account.figures(terms, check.now).available;
            if wanted > available {
                let message = format!("Turn {id} reserves {wanted} {unit}, and {name} has {available}.");
                check.fault("over_reserved", message);
            }
            account.reserved += wanted;
            account.is_used = true;
        })
    }

    /// Frees what the Turn reserves, and puts `debits` from `dates` in place of any that it has.
    fn charge(&mut self, id: &TurnId, turn: &mut Turn, debits: Amounts, dates: Dates, check: &mut Check<'_>) -> Result {
        if (turn.blocked || turn.polled || turn.is_call) && debits.of("turns") > 0 {
            check.fault("quota_debited", format!("Turn {id} was blocked, polled or a call, and is debited turns."));
        }
        let was_open = turn.open.take().is_some();
        self.each(turn, check, |_, terms, account, _| {
            let amount = |amounts: &Amounts| i128::from(amounts.of(&terms.unit));
            if was_open {
                account.reserved -= amount(&turn.reserve);
            }
            account.enter(terms, Sums { debited: -amount(&turn.debits), granted: 0 }, turn.dates.unwrap_or(dates));
            account.enter(terms, Sums { debited: amount(&debits), granted: 0 }, dates);
        })?;
        turn.debits = debits;
        turn.dates = Some(dates);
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

    /// What is wrong with a call that is admitted within this Turn.
    fn flaw_in(&self, call: &TurnAdmitted, check: &Check<'_>) -> Option<&'static str> {
        let Some(open) = self.open.as_ref().filter(|_| !self.is_call) else { return Some("which is no open Turn") };
        let is_trusted = is_sent_by_host(check);
        if call.actor != open.actor || !(is_trusted || check.sender() == Some(&open.actor)) {
            return Some("which is another's");
        }
        let is_kept = |(name, value)| match call.labels.as_ref().and_then(|labels| labels.get::<LabelName>(name)) {
            Some(own) => own == value || is_trusted,
            None => false,
        };
        if open.labels.iter().all(is_kept) { None } else { Some("and does not carry its labels") }
    }

    /// Its dates, or for a Turn that was never admitted the present.
    fn dates(&self, check: &Check<'_>) -> Dates {
        self.dates.unwrap_or(Dates::at(check.now))
    }
}

fn is_sent_by_host(check: &Check<'_>) -> bool {
    check.is_sent_by(Role::Host) || check.is_sent_by(Role::Owner)
}

#[derive(Clone, Default)]
pub(super) struct Turns(Table<Turn>);

impl Turns {
    /// The Turn stays bound to `keys` and `run`, whatever binds its Goal later.
    pub(super) fn admit(
        &mut self,
        event: &TurnAdmitted,
        keys: Vec<AccountKey>,
        run: Option<RunId>,
        mut accounts: Accounts<'_>,
        check: &mut Check<'_>,
    ) -> Result {
        let id = &event.turn;
        if !event.free.is_empty() && !is_sent_by_host(check) {
            check.fault("free_work_misused", format!("Turn {id} is free, and no host or owner said so."));
        }
        if event.call && event.within.is_none() && !is_sent_by_host(check) {
            check.fault("stray_call", format!("Call {id} is within no Turn, and no host or owner sent it."));
        }
        self.0.update((event.goal.clone(), id.clone()), check, |turn, check| {
            if let Some(first) = turn.admitted {
                check.fault("double_admission", format!("Turn {id} was already admitted at seq {first}."));
                return Ok(());
            }
            turn.admitted = Some(check.record.seq);
            turn.dates = Some(Dates::at(check.now));
            turn.is_call = event.call;
            turn.accounts = keys;
            turn.run = run.map(|run| (event.goal.clone(), run));
            turn.reserve = event.reserve.clone();
            turn.open = Some(Open {
                deadline: event.deadline,
                actor: event.actor.clone(),
                labels: event.labels.clone().unwrap_or_default(),
                free: event.free.clone(),
            });
            accounts.reserve(id, turn, &event.reserve, check)
        })
    }

    /// Checks a call against the Turn that it is `within`, and gives that Turn's Run.
    pub(super) fn enclose(
        &mut self,
        call: &TurnAdmitted,
        within: &TurnId,
        check: &mut Check<'_>,
    ) -> Result<Option<RunId>> {
        self.0.checked((call.goal.clone(), within.clone()), check, |turn, check| {
            if let Some(flaw) = turn.flaw_in(call, check) {
                check.fault("stray_call", format!("Call {} is within {within}, {flaw}.", call.turn));
            }
            turn.run.as_ref().map(|(_, run)| run.clone())
        })
    }

    pub(super) fn extend(&mut self, event: &TurnExtended, mut accounts: Accounts<'_>, check: &mut Check<'_>) -> Result {
        self.0.update((event.goal.clone(), event.turn.clone()), check, |turn, check| {
            let Some(open) = &mut turn.open else { return Ok(()) };
            open.deadline = event.deadline;
            for (unit, added) in event.added.iter() {
                turn.reserve.insert(unit.clone(), turn.reserve.of(unit).saturating_add(*added));
            }
            accounts.reserve(&event.turn, turn, &event.added, check)
        })
    }

    pub(super) fn write_back(&mut self, event: &TurnWrittenBack, check: &mut Check<'_>) -> Result {
        let is_blocked = event.outcome == TurnOutcome::Blocked;
        if !is_blocked && event.labels.is_none() {
            return Ok(());
        }
        self.0.checked((event.goal.clone(), event.turn.clone()), check, |turn, check| {
            if let (Some(open), Some(labels)) = (&mut turn.open, &event.labels) {
                for (name, value) in labels.iter() {
                    open.labels.insert(name.clone(), value.clone());
                }
            }
            if is_blocked {
                turn.blocked = true;
                turn.unavailable |= event.proof.as_ref().is_some_and(|it| it.kind == ProofKind::MonitorUnavailable);
                turn.check_observation(&event.turn, check);
            }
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
            turn.guessed = debits::check_settlement(event, &turn.reserve, check);
            if !expires {
                turn.settled_by.get_or_insert(check.record.seq);
            }
            turn.blocked |= event.settlement == Settlement::Blocked;
            if event.settlement == Settlement::Polled {
                turn.polled = true;
                turn.check_observation(id, check);
            }
            // Version 1 of the rules counts a window from the admission, and later ones from the settlement.
            let mut dates = turn.dates(check);
            if check.record.rules >= 2 {
                dates.for_window = check.now.millis();
            }
            accounts.charge(id, turn, event.debits.clone(), dates, check)
        })
    }

    /// Replaces a Turn's debits by those of a correction, or voids them if there is none. Their dates stay.
    pub(super) fn correct(
        &mut self,
        goal: &GoalId,
        id: &TurnId,
        correction: Option<&DebitCorrected>,
        mut accounts: Accounts<'_>,
        check: &mut Check<'_>,
    ) -> Result {
        self.0.update((goal.clone(), id.clone()), check, |turn, check| {
            turn.check_admitted(id, check);
            if turn.open.is_some() || turn.voided {
                check.fault("nothing_to_correct", format!("Turn {id} has no standing settlement to correct or void."));
                return Ok(());
            }
            if let Some(correction) = correction {
                debits::check_correction(correction, &turn.debits, &turn.reserve, &mut turn.guessed, check);
            }
            turn.settled_by.get_or_insert(check.record.seq);
            turn.voided = correction.is_none();
            let debits = correction.map(|correction| correction.debits.clone()).unwrap_or_default();
            accounts.charge(id, turn, debits, turn.dates(check), check)
        })
    }

    /// A deadline that is just `now` is no finding, as a journal may end between two expiries of one moment.
    pub(super) fn stranded(&self, now: Time) -> Vec<Finding> {
        let mut findings = Vec::new();
        for ((_, id), turn) in self.0.live() {
            if let Some(seq) = turn.admitted
                && let Some(Open { deadline, .. }) = turn.open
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
