//! Settlement: freeing a Turn's reservation and debiting what it used, exactly once.

use std::borrow::Cow;

use super::calls;
use super::proofs::FrozenProof;
use super::state::{Binding, Charge, Turn, TurnKey, TurnState};
use crate::budgets::{self, Accounts, Posting};
use crate::engine::Stop;
use crate::event::Event;
use crate::goals::Goal;
use crate::kit::*;
use crate::record::Record;
use crate::todos::{Obligation, Todo};

/// How a Turn was settled.
#[stored]
pub enum Settlement {
    /// It worked, and was debited its `turns` and its usage.
    Paid,
    /// It proved a blocker, and was debited only its usage.
    Blocked,
    /// It polled a monitor, and was debited only its usage.
    Polled,
    /// It did no work, and was debited only its usage.
    Abandoned,
    /// Its deadline came, and its whole reservation was debited as an estimate.
    Expired,
}

/// The result of a command that settles a Turn, or of a writeback that leaves that to `turn.spend`.
#[stored]
pub struct TurnReport {
    pub turn: TurnId,
    /// How far the Turn has come.
    pub state: TurnState,
    /// How this command settled it.
    pub settlement: Option<Settlement>,
    /// What was debited, without zeros.
    pub debits: Amounts,
    /// Whether some of the debits are an estimate: the reservation for want of a report, or marked as guesses.
    pub estimated: bool,
    /// Whether the Turn had expired.
    pub late: bool,
    /// For a blocked Turn, what the ledger saw.
    pub proof: Option<Box<FrozenProof>>,
    /// For a poll, the monitor's generation.
    pub generation: Option<u64>,
}

impl TurnReport {
    pub(super) fn unsettled(turn: &Turn) -> Self {
        let late = turn.charge.is_some();
        let state = if late { TurnState::Settled } else { TurnState::WrittenBack };
        let turn = turn.id.clone();
        let debits = Amounts::new();
        Self { turn, state, settlement: None, debits, estimated: false, late, proof: None, generation: None }
    }
}

impl Turn {
    /// The debits for `usage` and that many `turns`.
    pub(super) fn debits_for(&self, usage: Option<&Usage>, turns: u64) -> Ruling<Amounts> {
        let metered = match usage {
            Some(Usage::Unknown) => Cow::Borrowed(&self.reserve),
            Some(Usage::Known(amounts)) => Cow::Borrowed(amounts),
            None => Cow::Owned(Amounts::new()),
        };
        let unreported = self.reserve.metered().find(|(unit, _)| metered.get(*unit).is_none());
        refuse_if!(let Some((unit, _)) = unreported, Refusal::UsageRequired { unit: unit.clone() });
        let metered = metered.iter().map(|(unit, amount)| (unit.clone(), *amount));
        let mut debits: Amounts = metered.chain([(Unit::TURNS, turns)]).collect();
        debits.retain(|_, amount| *amount > 0);
        Ok(debits)
    }

    /// `guessed` is the command's `estimated`.
    pub(crate) fn settle(
        &self,
        settlement: Settlement,
        usage: Option<&Usage>,
        guessed: Option<&[Unit]>,
    ) -> Ruling<TurnSettled> {
        let turns = if settlement == Settlement::Paid { self.reserve.of(&Unit::TURNS) } else { 0 };
        let estimated_units = guessed.unwrap_or_default().to_vec();
        let estimated = usage == Some(&Usage::Unknown) || !estimated_units.is_empty();
        Ok(TurnSettled { estimated_units, ..self.settled(settlement, self.debits_for(usage, turns)?, estimated) })
    }

    fn settled(&self, settlement: Settlement, debits: Amounts, estimated: bool) -> TurnSettled {
        let (goal, turn) = self.key();
        let late = self.charge.is_some();
        let estimated_units = Vec::new();
        TurnSettled { goal, turn, settlement, debits, estimated, estimated_units, late, labels: None, r#ref: None }
    }
}

/// The check on a command's `estimated`.
pub(crate) fn check_estimated(estimated: Option<&[Unit]>, usage: Option<&Usage>) -> Result<(), Invalid> {
    let is_given = |unit: &Unit| matches!(usage, Some(Usage::Known(amounts)) if amounts.get(unit).is_some());
    match estimated.unwrap_or_default().iter().find(|unit| !is_given(unit)) {
        Some(unit) => Err(Invalid::at("estimated", format_args!("names {unit}, for which usage gives no amount"))),
        None => Ok(()),
    }
}

/// Emits a settlement, and gives the result that tells of it.
pub(crate) fn settle_and_report(cx: &mut Decision<'_>, settled: TurnSettled) -> TurnReport {
    let report = TurnReport {
        turn: settled.turn.clone(),
        state: TurnState::Settled,
        settlement: Some(settled.settlement),
        debits: settled.debits.clone(),
        estimated: settled.estimated,
        late: settled.late,
        proof: None,
        generation: None,
    };
    cx.emit(settled);
    report
}

/// Charging the whole reservation means that a crash never strands or hides money.
pub(crate) fn expire_turn(cx: &mut Decision<'_>, key: &TurnKey) -> Folded {
    let turn = cx.existing::<Turn>(key)?;
    cx.emit(turn.settled(Settlement::Expired, turn.reserve.clone(), true));
    Ok(())
}

/// Pays for a call, or for a Turn that is written back. On a settled Turn it returns the receipt that settled it.
#[input]
pub struct TurnSpend {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What the provider billed. It is debited in full, even above the reservation or the limit.
    pub usage: Option<Usage>,
    /// The units of `usage` whose amounts are guesses.
    #[tag(1)]
    #[check(distinct)]
    pub estimated: Option<Vec<Unit>>,
    /// Labels to merge over the Turn's.
    #[check(Labels::few)]
    pub labels: Option<Labels>,
    /// The provider's id for the bill.
    pub r#ref: Option<Text>,
}

impl Rule for TurnSpend {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        check_estimated(self.estimated.as_deref(), self.usage.as_ref())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TurnReport> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        turn.ensure_sender(cx.by)?;
        if let Some(charge) = turn.charge.as_ref().filter(|charge| charge.settlement != Settlement::Expired) {
            let differs = charge.settlement == Settlement::Paid && self.differs_from(&cx.record(charge.seq)?);
            refuse_if!(differs, Refusal::OtherUsage { turn: self.turn.clone(), seq: charge.seq });
            return Err(Stop::Replay(charge.seq));
        }
        turn.ensure_settleable()?;
        refuse_if!(
            turn.writeback.is_none() && turn.call.is_none(),
            Refusal::WritebackRequired { turn: self.turn.clone() }
        );
        let settled = turn.settle(Settlement::Paid, self.usage.as_ref(), self.estimated.as_deref())?;
        Ok(settle_and_report(cx, TurnSettled { labels: self.labels.clone(), r#ref: self.r#ref.clone(), ..settled }))
    }
}

impl TurnSpend {
    /// Whether this names other usage than the record that paid. Later corrections and marks of guesses do not count.
    fn differs_from(&self, paid: &Record) -> bool {
        paid.events().iter().any(|event| match (event, &self.usage) {
            (Event::TurnSettled(settled), Some(Usage::Unknown)) => !settled.charges_reservation(),
            (Event::TurnSettled(settled), Some(Usage::Known(usage))) => {
                settled.charges_reservation()
                    || !usage.iter().filter(|(_, amount)| **amount > 0).eq(settled.debits.metered())
            }
            _ => false,
        })
    }
}

/// Closes a Turn that did no work, with no `turns` debit. Once only.
#[input]
pub struct TurnAbandon {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What the provider billed all the same.
    pub usage: Option<Usage>,
    /// The units of `usage` whose amounts are guesses.
    #[tag(1)]
    #[check(distinct)]
    pub estimated: Option<Vec<Unit>>,
}

impl Rule for TurnAbandon {
    const ROLES: &[Role] = &[Host];

    fn coherent(&self) -> Result<(), Invalid> {
        check_estimated(self.estimated.as_deref(), self.usage.as_ref())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TurnReport> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        cx.once(turn.settled_as(Settlement::Abandoned))?;
        turn.ensure_settleable()?;
        refuse_if!(turn.writeback.is_some(), Refusal::SpendRequired { turn: self.turn.clone() });
        let settled = turn.settle(Settlement::Abandoned, self.usage.as_ref(), self.estimated.as_deref())?;
        turn.ensure_no_poll_pending()?;
        Ok(settle_and_report(cx, settled))
    }
}

/// A Turn was settled. A late settlement replaces the debits of its expiry.
#[stored]
pub struct TurnSettled {
    pub goal: GoalId,
    pub turn: TurnId,
    /// How.
    pub settlement: Settlement,
    /// What it is debited.
    pub debits: Amounts,
    /// Whether that is an estimate: in `estimated_units` if there are any, and else its reservation for want of a report.
    pub estimated: bool,
    /// The units that the report marked as guesses.
    #[tag(1)]
    pub estimated_units: Vec<Unit>,
    /// Whether it had expired.
    pub late: bool,
    /// Labels merged over the Turn's.
    pub labels: Option<Labels>,
    /// The provider's id for the bill.
    pub r#ref: Option<Text>,
}

impl TurnSettled {
    fn charges_reservation(&self) -> bool {
        self.estimated && self.estimated_units.is_empty()
    }

    /// The units whose debits are estimates. Only an expiry guesses at `turns`.
    pub fn guessed(&self) -> Vec<Unit> {
        if !self.charges_reservation() {
            return self.estimated_units.clone();
        }
        let units = self.debits.iter().map(|(unit, _)| unit);
        units.filter(|unit| unit.is_metered() || self.settlement == Settlement::Expired).cloned().collect()
    }
}

impl Apply for TurnSettled {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let Self { settlement, estimated, late, .. } = *self;
        let (seq, at, rules) = (fold.seq, fold.at, fold.state.rules());
        let turn = Turn::edit(fold, &self.goal, &self.turn)?;
        turn.annotate(self.labels.as_ref(), self.r#ref.as_ref());
        turn.poll_pending &= settlement != Settlement::Polled;
        let charge = Charge {
            seq,
            settlement,
            debits: self.debits.clone(),
            estimated,
            guessed: self.guessed(),
            // In version 1 a window counted from the admission, so a Turn that outlasted it escaped it.
            counts_from: if rules < 2 { turn.admitted_at } else { at },
            late,
            corrected: false,
            voided: None,
        };
        if turn.charge.is_some() {
            return Recharge::of(turn, charge).post(fold, &self.goal);
        }
        let expiry = turn.expiry();
        let admitted = turn.seq;
        let actor = turn.actor.clone();
        let binding = turn.binding.clone();
        let call_active_at = turn.call.as_ref().map(|call| call.active_at);
        Recharge::of(turn, charge).post(fold, &self.goal)?;
        fold.state.timers.remove(&expiry);
        if call_active_at.is_some() {
            return calls::note_activity(fold, &self.goal, admitted, call_active_at, None);
        }
        free_binding(fold, &self.goal, &binding)?;
        note_settled(fold, &self.goal, &actor, admitted)
    }
}

/// A change to a Turn's charge, on its way to all that sums such charges.
pub(super) struct Recharge {
    accounts: Accounts,
    admitted: Seq,
    admitted_at: Time,
    is_call: bool,
    within: Option<TurnId>,
    /// The reservation, at the first settlement.
    release: Amounts,
    before: Option<Charge>,
    after: Charge,
}

impl Recharge {
    /// Puts `after` in place of any charge that the Turn has.
    pub(super) fn of(turn: &mut Turn, after: Charge) -> Self {
        let before = turn.charge.replace(after.clone());
        Self {
            accounts: turn.accounts.clone(),
            admitted: turn.seq,
            admitted_at: turn.admitted_at,
            is_call: turn.call.is_some(),
            within: turn.call.as_ref().and_then(|call| call.within.clone()),
            release: if before.is_none() { turn.reserve.clone() } else { Amounts::new() },
            before,
            after,
        }
    }

    /// Posts it to the budgets, to the ledger's and the Goal's totals, and to those of the Turn that a call is within.
    pub(super) fn post(&self, fold: &mut Fold<'_>, goal: &GoalId) -> Folded {
        let debit = self.after.debit();
        let refund = self.before.as_ref().and_then(Charge::debit);
        let change = |totals: &mut Totals| {
            if let Some(debit) = debit {
                totals.add(debit.amounts.iter());
            }
            if let Some(refund) = refund {
                totals.subtract(refund.amounts);
            }
        };
        let books = &mut fold.state.header.books;
        change(&mut books.totals);
        books.settled.note(self.admitted, self.before.as_ref(), &self.after);
        let turns = &mut Goal::edit(fold, goal)?.turns;
        change(&mut turns.totals);
        turns.settled.note(self.admitted, self.before.as_ref(), &self.after);
        if let Some(within) = &self.within {
            change(&mut Turn::edit(fold, goal, within)?.calls.get_or_insert_default().debits);
        }
        let posting = Posting::to(goal, &self.accounts, self.admitted_at, self.is_call);
        budgets::post(fold, &Posting { release: &self.release, debit, refund, ..posting })
    }
}

fn free_binding(fold: &mut Fold<'_>, goal: &GoalId, binding: &Binding) -> Folded {
    match binding {
        Binding::Nothing => {}
        Binding::Work(todo) | Binding::Monitor(todo) => Todo::edit(fold, goal, todo)?.busy = None,
        Binding::Obligation(obligation) => Obligation::edit(fold, goal, obligation)?.busy = None,
    }
    Ok(())
}

fn note_settled(fold: &mut Fold<'_>, goal: &GoalId, actor: &Actor, admitted: Seq) -> Folded {
    let goal = Goal::edit(fold, goal)?;
    if let Ok(place) = goal.turns.place(actor, admitted) {
        goal.turns.unsettled.remove(place);
    }
    goal.holds.note_settlement(admitted);
    goal.compaction.note_settlement();
    if !goal.is_live() {
        let seq = goal.seq;
        fold.state.live_goals.remove(&seq);
    }
    Ok(())
}
