//! Turns: each is admitted once, within what is available, and has at most one standing settlement.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::account::Account;
use super::book::{Book, Row};
use super::budgets::Budgets;
use super::runs::Run;
use super::{Books, Checked, Step};
use crate::Finding;

#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Turn {
    /// The record that admitted it, and the date of its debits.
    admitted: Option<(Seq, Time)>,
    /// Its deadline and what it reserves, until it is settled.
    open: Option<(Time, Amounts)>,
    budgets: Vec<usize>,
    run: Option<RunId>,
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

/// Every account that a Turn of one Goal could be charged to.
struct Accounts<'a> {
    goal: &'a GoalId,
    budgets: &'a mut Budgets,
    runs: &'a mut Book<Run>,
}

impl Accounts<'_> {
    /// Visits the Turn's own, each with the name of its budget or Run.
    fn each(
        &mut self,
        turn: &Turn,
        step: &mut Step<'_>,
        mut visit: impl FnMut(&str, &mut Account, &mut Step<'_>),
    ) -> Checked {
        for place in &turn.budgets {
            let (budget, account) = &mut self.budgets.accounts[*place];
            visit(budget, account, step);
        }
        let Some(id) = &turn.run else { return Ok(()) };
        self.runs.update((self.goal.clone(), id.clone()), step, |run, step| {
            run.accounts.iter_mut().for_each(|account| visit(id, account, step));
            Ok(())
        })
    }

    fn reserve(&mut self, id: &TurnId, turn: &Turn, amounts: &Amounts, step: &mut Step<'_>) -> Checked {
        self.each(turn, step, |name, account, step| {
            let (wanted, available) = (i128::from(amounts.of(&account.unit)), account.available(step.now));
            if wanted > available {
                let unit = &account.unit;
                step.fault("over_reserved", format!("Turn {id} reserves {wanted} {unit}, and {name} has {available}."));
            }
            account.reserved += wanted;
        })
    }

    /// Frees what the Turn reserves, and puts `debits` in place of any that it has.
    fn charge(&mut self, id: &TurnId, turn: &mut Turn, debits: Amounts, step: &mut Step<'_>) -> Checked {
        if (turn.blocked || turn.polled) && debits.of("turns") > 0 {
            step.fault("quota_debited", format!("Turn {id} was blocked or polled, and is debited turns."));
        }
        let reserve = turn.open.take().map(|(_, reserve)| reserve).unwrap_or_default();
        let dated = turn.admitted.map_or(step.now, |(_, at)| at);
        self.each(turn, step, |_, account, _| {
            let [freed, new, old] = [&reserve, &debits, &turn.debits].map(|it| i128::from(it.of(&account.unit)));
            account.reserved -= freed;
            account.debit(new - old, dated);
        })?;
        turn.debits = debits;
        Ok(())
    }
}

impl Turn {
    fn check_admitted(&self, id: &TurnId, step: &mut Step<'_>) {
        if self.admitted.is_none() {
            step.fault("debit_without_admission", format!("Turn {id} is charged, and was never admitted."));
        }
    }

    fn check_observation(&self, id: &TurnId, step: &mut Step<'_>) {
        if self.polled && self.unavailable {
            step.fault("polled_and_unavailable", format!("Turn {id} both polled its monitor and could not see it."));
        }
    }
}

impl Books {
    fn update_turn(
        &mut self,
        goal: &GoalId,
        turn: &TurnId,
        step: &mut Step<'_>,
        change: impl FnOnce(&mut Turn, &mut Accounts<'_>, &mut Step<'_>) -> Checked,
    ) -> Checked {
        let mut accounts = Accounts { goal, budgets: &mut self.budgets, runs: &mut self.runs };
        self.turns.update((goal.clone(), turn.clone()), step, |turn, step| change(turn, &mut accounts, step))
    }

    pub(super) fn admit(&mut self, event: &TurnAdmitted, step: &mut Step<'_>) -> Checked {
        let (budgets, run) = self.goals.update(event.goal.clone(), step, |goal, step| {
            goal.holds.admit(event, step);
            Ok((self.budgets.binding(&goal.budgets), goal.run.clone()))
        })?;
        event.todo.iter().try_for_each(|todo| self.work_on(todo, event, step))?;
        run.iter().try_for_each(|run| self.take_step(run, event, step))?;

        let id = &event.turn;
        self.update_turn(&event.goal, id, step, |turn, accounts, step| {
            if let Some((first, _)) = turn.admitted {
                step.fault("double_admission", format!("Turn {id} was already admitted at seq {first}."));
                return Ok(());
            }
            (turn.admitted, turn.budgets, turn.run) = (Some((step.record.seq, step.now)), budgets, run);
            turn.open = Some((event.deadline, event.reserve.clone()));
            accounts.reserve(id, turn, &event.reserve, step)
        })
    }

    pub(super) fn extend(&mut self, event: &TurnExtended, step: &mut Step<'_>) -> Checked {
        self.update_turn(&event.goal, &event.turn, step, |turn, accounts, step| {
            let Some((deadline, reserve)) = &mut turn.open else { return Ok(()) };
            *deadline = event.deadline;
            for (unit, added) in event.added.iter() {
                reserve.insert(unit.clone(), reserve.of(unit).saturating_add(*added));
            }
            accounts.reserve(&event.turn, turn, &event.added, step)
        })
    }

    pub(super) fn write_back(&mut self, event: &TurnWrittenBack, step: &mut Step<'_>) -> Checked {
        if event.outcome != TurnOutcome::Blocked {
            return Ok(());
        }
        self.update_turn(&event.goal, &event.turn, step, |turn, _, step| {
            turn.blocked = true;
            turn.unavailable |= event.proof.as_ref().is_some_and(|proof| proof.kind == ProofKind::MonitorUnavailable);
            turn.check_observation(&event.turn, step);
            Ok(())
        })
    }

    pub(super) fn settle(&mut self, event: &TurnSettled, step: &mut Step<'_>) -> Checked {
        let (id, expires) = (&event.turn, event.settlement == Settlement::Expired);
        self.update_turn(&event.goal, id, step, |turn, accounts, step| {
            turn.check_admitted(id, step);
            if let Some(first) = turn.settled_by {
                step.fault("double_settlement", format!("Turn {id} was already settled at seq {first}."));
            } else if expires && turn.admitted.is_some() && turn.open.is_none() {
                step.fault("double_settlement", format!("Turn {id} had already expired."));
            }
            turn.settled_by = turn.settled_by.or((!expires).then_some(step.record.seq));
            turn.blocked |= event.settlement == Settlement::Blocked;
            if event.settlement == Settlement::Polled {
                turn.polled = true;
                turn.check_observation(id, step);
            }
            accounts.charge(id, turn, event.debits.clone(), step)
        })
    }

    /// Replaces a Turn's debits, or voids them if there are none to put in their place.
    pub(super) fn correct(
        &mut self,
        goal: &GoalId,
        id: &TurnId,
        debits: Option<&Amounts>,
        step: &mut Step<'_>,
    ) -> Checked {
        self.update_turn(goal, id, step, |turn, accounts, step| {
            turn.check_admitted(id, step);
            if turn.open.is_some() || turn.voided {
                step.fault("nothing_to_correct", format!("Turn {id} has no standing settlement to correct or void."));
                return Ok(());
            }
            turn.settled_by.get_or_insert(step.record.seq);
            turn.voided = debits.is_none();
            accounts.charge(id, turn, debits.cloned().unwrap_or_default(), step)
        })
    }

    /// A deadline that is just `now` is no finding, as a journal may end between two expiries of one moment.
    pub(super) fn stranded_turns(&self, now: Time) -> Vec<Finding> {
        let stranded = self.turns.live().filter_map(|((_, id), turn)| {
            let ((seq, _), (deadline, _)) = turn.admitted.zip(turn.open.as_ref())?;
            let message = || format!("Turn {id} has no settlement, and its deadline passed at {deadline}.");
            (*deadline < now).then(|| Finding::fault("stranded_turn", message()).at_seq(seq))
        });
        let mut findings: Vec<Finding> = stranded.collect();
        findings.sort_by_key(|finding| finding.seq);
        findings
    }
}
