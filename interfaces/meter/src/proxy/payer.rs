//! Whose calls a request becomes, and what their admissions share.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, RwLock};
use turnledger::prelude::{Actor, Amounts, GoalId, Labels, Ledger, Span, TurnAdmit, TurnId, Unit};

use crate::call::METER;

/// A Turn or a Goal, to which calls are booked. It is cheap to clone, and clones wait for each other's calls.
#[derive(Clone)]
pub struct Payer {
    pub(super) ledger: Ledger,
    pub(super) admit: TurnAdmit,
    pub(super) gate: Arc<Gate>,
}

/// Keeps one payer's admissions from being refused for the record when they only have to wait.
#[derive(Default)]
pub(super) struct Gate {
    /// Shared by admissions that fit together, and held alone by one that has to bargain.
    pub(super) turnstile: RwLock<()>,
    /// What the admissions that share the turnstile are asking for.
    pub(super) pending: Mutex<Amounts>,
    pub(super) settled: Notify,
    /// The units that budgets have turned out to be in.
    pub(super) units: Mutex<Vec<Unit>>,
}

impl Payer {
    /// Books calls within a Turn. If the meter dies, they expire after `ttl`.
    pub fn within(ledger: &Ledger, goal: &GoalId, turn: &TurnId, ttl: Span) -> Self {
        Self::new(ledger, TurnAdmit::new(goal).within(turn).ttl(ttl))
    }

    /// Books calls by themselves on a Goal, as an agent's or else as the meter's own.
    pub fn on_goal(ledger: &Ledger, goal: &GoalId, agent: Option<Actor>, ttl: Span) -> Self {
        let mut admit = TurnAdmit::new(goal).call(true).ttl(ttl);
        admit.agent = agent;
        Self::new(ledger, admit)
    }

    /// The same payer, for one call with this id.
    #[must_use]
    pub fn named(mut self, call: TurnId) -> Self {
        self.admit.turn = Some(call);
        self
    }

    /// The same payer, whose calls have these labels.
    #[must_use]
    pub fn labelled(mut self, labels: Labels) -> Self {
        self.admit.labels = Some(labels);
        self
    }

    fn new(ledger: &Ledger, admit: TurnAdmit) -> Self {
        Self { ledger: ledger.acting_as(METER), admit, gate: Arc::default() }
    }
}
