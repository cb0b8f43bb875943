//! A Turn's row, the guards on it, and the view of it.

use super::books::Settled;
use super::calls::{Call, CallTally};
use super::proofs::FrozenProof;
use super::settle::Settlement;
use super::writeback::TurnOutcome;
use crate::budgets::{AccountValue, Accounts, Debit, Refused};
use crate::engine::{Stop, TimerKind};
use crate::goals::Goal;
use crate::kit::*;
use crate::todos::ReplanReviewed;

pub(crate) type TurnKey = (GoalId, TurnId);

#[row]
pub(crate) struct Turn {
    pub(crate) goal: GoalId,
    pub(crate) id: TurnId,
    /// The record that admitted it.
    pub(crate) seq: Seq,
    pub(crate) actor: Actor,
    pub(crate) admitted_at: Time,
    pub(crate) deadline: Time,
    pub(crate) binding: Binding,
    pub(crate) accounts: Accounts,
    pub(crate) reserve: Amounts,
    pub(crate) free: Vec<Unit>,
    pub(crate) labels: Labels,
    pub(crate) call: Option<Box<Call>>,
    pub(crate) calls: Option<Box<CallTally>>,
    pub(crate) r#ref: Option<Text>,
    pub(crate) writeback: Option<(Seq, TurnOutcome)>,
    pub(crate) charge: Option<Charge>,
    pub(crate) proof: Option<Box<FrozenProof>>,
    pub(crate) review: Option<Box<ReplanReviewed>>,
    pub(crate) poll_pending: bool,
    pub(crate) aborted: Option<Seq>,
}

impl Row for Turn {
    type Key = TurnKey;

    fn is_live(&self) -> bool {
        self.charge.is_none()
    }
}

/// What a Turn works on.
#[row]
#[derive(PartialEq)]
pub(crate) enum Binding {
    Nothing,
    Work(TodoId),
    Monitor(TodoId),
    Obligation(ObligationId),
}

impl Binding {
    pub(crate) fn todo(&self) -> Option<&TodoId> {
        if let Self::Work(todo) | Self::Monitor(todo) = self { Some(todo) } else { None }
    }

    pub(crate) fn obligation(&self) -> Option<&ObligationId> {
        if let Self::Obligation(obligation) = self { Some(obligation) } else { None }
    }

    pub(crate) fn is_monitor(&self) -> bool {
        matches!(self, Self::Monitor(_))
    }
}

/// A Turn's standing settlement.
#[row]
pub(crate) struct Charge {
    /// The record that settled it.
    pub(crate) seq: Seq,
    pub(crate) settlement: Settlement,
    /// As corrected.
    pub(crate) debits: Amounts,
    pub(crate) estimated: bool,
    /// The units whose debits are that estimate.
    pub(crate) guessed: Vec<Unit>,
    /// When a window begins to count its debits.
    pub(crate) counts_from: Time,
    pub(crate) late: bool,
    pub(crate) corrected: bool,
    pub(crate) voided: Option<Seq>,
}

impl Charge {
    /// What it puts on its accounts, unless it is voided.
    pub(super) fn debit(&self) -> Option<Debit<'_>> {
        let debit = Debit { amounts: &self.debits, guessed: &self.guessed, counts_from: self.counts_from };
        self.voided.is_none().then_some(debit)
    }
}

/// A Goal's part in its Turns.
#[row]
#[derive(Default)]
pub(crate) struct TurnTally {
    /// In the order of their actors, and oldest first for each.
    pub(crate) unsettled: Vec<OpenTurn>,
    /// With calls.
    pub(crate) admitted: u64,
    pub(crate) delivered: u64,
    pub(crate) refused: Refused,
    /// Its debits as corrected, net of voids.
    pub(crate) totals: Totals,
    pub(super) settled: Settled,
}

#[row]
pub(crate) struct OpenTurn {
    pub(crate) actor: Actor,
    pub(crate) seq: Seq,
    pub(crate) turn: TurnId,
    pub(crate) is_monitor: bool,
    pub(crate) deadline: Time,
    /// When it was last admitted, extended or written back.
    pub(crate) active_at: Time,
}

impl TurnTally {
    /// An actor's unsettled Turns, oldest first.
    pub(crate) fn of<'a>(&'a self, actor: &'a Actor) -> impl Iterator<Item = &'a OpenTurn> + Clone {
        let first = self.unsettled.partition_point(|open| open.actor < *actor);
        self.unsettled[first..].iter().take_while(move |open| open.actor == *actor)
    }

    pub(crate) fn oldest(&self) -> Option<&OpenTurn> {
        self.unsettled.iter().min_by_key(|open| open.seq)
    }

    /// Where a Turn is among the unsettled, or where it would go.
    pub(super) fn place(&self, actor: &Actor, seq: Seq) -> Result<usize, usize> {
        self.unsettled.binary_search_by(|open| (&open.actor, open.seq).cmp(&(actor, seq)))
    }
}

impl Turn {
    pub(crate) fn named<'a>(cx: &Cx<'a>, goal: &GoalId, turn: &TurnId) -> Ruling<Found<'a, Self>> {
        match cx.find(&(goal.clone(), turn.clone()))? {
            Some(turn) => Ok(turn),
            None => Goal::named(cx, goal).and_then(|_| Err(unknown(Noun::Turn, turn))),
        }
    }

    pub(crate) fn edit<'f>(fold: &'f mut Fold<'_>, goal: &GoalId, turn: &TurnId) -> Result<&'f mut Self, Fault> {
        fold.edit((goal.clone(), turn.clone()))
    }

    pub(crate) fn key(&self) -> TurnKey {
        (self.goal.clone(), self.id.clone())
    }

    /// The Todo that it is bound to, or for a call that of its Turn.
    pub(crate) fn todo(&self) -> Option<&TodoId> {
        self.call.as_ref().map_or(self.binding.todo(), |call| call.todo.as_ref())
    }

    pub(crate) fn state(&self) -> TurnState {
        match (&self.charge, self.writeback) {
            (Some(_), _) => TurnState::Settled,
            (None, Some(_)) => TurnState::WrittenBack,
            (None, None) => TurnState::Admitted,
        }
    }

    /// The record that settled it in this way.
    pub(crate) fn settled_as(&self, settlement: Settlement) -> Option<Seq> {
        self.charge.as_ref().filter(|charge| charge.settlement == settlement).map(|charge| charge.seq)
    }

    /// The debits that count: as corrected, and none once voided.
    pub(crate) fn standing_debits(&self) -> Option<&Amounts> {
        self.charge.as_ref().filter(|charge| charge.voided.is_none()).map(|charge| &charge.debits)
    }

    pub(crate) fn ensure_sender(&self, by: &Actor) -> Ruling {
        let may = *by == self.actor || by.is(Host) || by.is(Owner);
        refuse_if!(!may, Refusal::NotYourTurn { turn: self.id.clone(), actor: self.actor.clone() });
        Ok(())
    }

    pub(crate) fn ensure_no_call(&self) -> Ruling {
        refuse_if!(self.call.is_some(), Refusal::IsCall { turn: self.id.clone() });
        Ok(())
    }

    pub(crate) fn ensure_unsettled(&self) -> Ruling {
        refuse_if!(let Some(charge) = &self.charge, Refusal::TurnClosed { turn: self.id.clone(), settlement: charge.settlement });
        Ok(())
    }

    /// An expiry is provisional until someone corrects or voids it, so an expired Turn passes too.
    pub(crate) fn ensure_settleable(&self) -> Ruling {
        match &self.charge {
            Some(Charge { settlement: Settlement::Expired, corrected: false, voided: None, .. }) => Ok(()),
            _ => self.ensure_unsettled(),
        }
    }

    pub(crate) fn ensure_no_poll_pending(&self) -> Ruling {
        refuse_if!(self.poll_pending, Refusal::PollPending { turn: self.id.clone() });
        Ok(())
    }

    /// The refusal for a command that `needs` another binding.
    pub(crate) fn bound_elsewhere(&self, needs: &str) -> Stop {
        Refusal::BoundElsewhere { turn: self.id.clone(), needs: needs.into() }.into()
    }

    pub(super) fn expiry(&self) -> (Time, TimerKind, Seq) {
        (self.deadline, TimerKind::TurnExpiry, self.seq)
    }

    /// Takes in what a writeback or a spend adds.
    pub(super) fn annotate(&mut self, labels: Option<&Labels>, reference: Option<&Text>) {
        if let Some(labels) = labels {
            for (name, value) in labels.iter() {
                self.labels.insert(name.clone(), value.clone());
            }
        }
        if reference.is_some() {
            self.r#ref = reference.cloned();
        }
    }
}

/// Whether a Turn's admission still permits work.
pub(crate) fn is_live(cx: &Cx<'_>, key: &TurnKey) -> Result<bool, Fault> {
    let goal = cx.existing::<Goal>(&key.0)?;
    let turn = cx.existing::<Turn>(key)?;
    Ok(turn.state() == TurnState::Admitted && goal.ending.is_none() && goal.holds.stopping_work().is_none())
}

/// How far a Turn has come.
#[stored]
pub enum TurnState {
    /// It may work.
    Admitted,
    /// Its outcome is in, and its usage is not.
    WrittenBack,
    /// It is charged.
    Settled,
}

/// One Turn or call.
#[input]
pub struct TurnView {
    pub goal: GoalId,
    pub turn: TurnId,
}

/// All about a Turn.
#[shown]
pub struct TurnDetail {
    pub goal: GoalId,
    pub turn: TurnId,
    /// The record that admitted it.
    pub seq: Seq,
    /// Whose Turn it is.
    pub agent: Actor,
    /// How far it has come.
    pub state: TurnState,
    /// When it was admitted, which is the date of its debits.
    pub admitted_at: Time,
    /// When it expires unless settled.
    pub deadline: Time,
    pub todo: Option<TodoId>,
    pub obligation: Option<ObligationId>,
    pub run: Option<RunId>,
    /// The ledger's budgets that it is charged to.
    pub budgets: Vec<BudgetId>,
    /// Its account in each of those that has `each`.
    pub accounts: Vec<TurnAccount>,
    /// What it reserved.
    pub reserve: Amounts,
    /// The metered units that it should not use.
    pub free: Vec<Unit>,
    /// Whether it is a call.
    pub call: bool,
    /// The Turn that a call is within.
    pub within: Option<TurnId>,
    /// How many calls were admitted within it. A call has no such count.
    pub calls: Option<u64>,
    /// What those were debited, as corrected and net of voids.
    pub call_debits: Option<Totals>,
    /// What its writeback reported.
    pub outcome: Option<TurnOutcome>,
    /// How it was settled.
    pub settlement: Option<Settlement>,
    /// What it was debited, as corrected. A voided Turn still shows them.
    pub debits: Amounts,
    /// Whether some of the debits are an estimate.
    pub estimated: bool,
    /// The units whose debits are.
    pub estimated_units: Vec<Unit>,
    /// Whether its settlement replaced an expiry.
    pub late: bool,
    /// Whether its debits were corrected.
    pub corrected: bool,
    /// Whether its debits were taken off its budgets.
    pub voided: bool,
    /// Its labels.
    pub labels: Labels,
    /// The provider's id for the bill.
    pub r#ref: Option<Text>,
    /// Why it was blocked, as frozen then.
    pub proof: Option<FrozenProof>,
    /// Whether it began a poll that is neither reported nor cancelled.
    pub poll_pending: bool,
}

/// An account that a Turn is charged to.
#[shown]
pub struct TurnAccount {
    pub budget: BudgetId,
    /// The account.
    pub of: Vec<AccountValue>,
}

impl From<&Turn> for TurnDetail {
    fn from(turn: &Turn) -> Self {
        let charge = turn.charge.as_ref();
        let calls = turn.call.is_none().then(|| turn.calls.as_deref().cloned().unwrap_or_default());
        let accounts =
            turn.accounts.iter().filter_map(|(id, key)| Some(TurnAccount { budget: id.clone(), of: key.values()? }));
        Self {
            goal: turn.goal.clone(),
            turn: turn.id.clone(),
            seq: turn.seq,
            agent: turn.actor.clone(),
            state: turn.state(),
            admitted_at: turn.admitted_at,
            deadline: turn.deadline,
            todo: turn.todo().cloned(),
            obligation: turn.binding.obligation().cloned(),
            run: turn.accounts.run.clone(),
            budgets: turn.accounts.budgets.to_vec(),
            accounts: accounts.collect(),
            reserve: turn.reserve.clone(),
            free: turn.free.clone(),
            call: turn.call.is_some(),
            within: turn.call.as_ref().and_then(|call| call.within.clone()),
            calls: calls.as_ref().map(|calls| calls.admitted),
            call_debits: calls.map(|calls| calls.debits),
            outcome: turn.writeback.map(|(_, outcome)| outcome),
            settlement: charge.map(|charge| charge.settlement),
            debits: charge.map(|charge| charge.debits.clone()).unwrap_or_default(),
            estimated: charge.is_some_and(|charge| charge.estimated),
            estimated_units: charge.map(|charge| charge.guessed.clone()).unwrap_or_default(),
            late: charge.is_some_and(|charge| charge.late),
            corrected: charge.is_some_and(|charge| charge.corrected),
            voided: charge.is_some_and(|charge| charge.voided.is_some()),
            labels: turn.labels.clone(),
            r#ref: turn.r#ref.clone(),
            proof: turn.proof.as_deref().cloned(),
            poll_pending: turn.poll_pending,
        }
    }
}

impl Projection for TurnView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<TurnDetail> {
        Ok(TurnDetail::from(&*Turn::named(&lookahead.cx(), &self.goal, &self.turn)?))
    }
}
