//! Reporting what a Turn did.

use super::proofs::{FrozenProof, Proof, Retry};
use super::settle::{Settlement, TurnReport, check_estimated, settle_and_report};
use super::state::{Binding, Turn};
use crate::goals::Goal;
use crate::kit::*;
use crate::todos::{self, Todo};

/// Reports a Turn's outcome. With `usage`, or if it was blocked, this settles it too. Once only.
#[input]
pub struct TurnWriteback {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What came of it.
    pub outcome: TurnOutcome,
    /// What was done.
    pub summary: Option<Text>,
    /// What shows it. A blocked Turn needs some.
    pub evidence: Option<Vec<Text>>,
    /// What the provider billed.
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
    /// A stable id for what blocked it.
    pub blocker: Option<BlockerId>,
    /// What the ledger should check to see that it was blocked.
    pub proof: Option<Proof>,
}

/// What came of a Turn.
#[stored]
pub enum TurnOutcome {
    /// It moved the Goal on. This is the only delivery credit.
    Progress,
    /// It worked, and got nowhere.
    NoProgress,
    /// It met a real dependency, and pays no `turns`.
    Blocked,
}

impl Rule for TurnWriteback {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        let blocked = self.outcome == TurnOutcome::Blocked;
        let when = "when the outcome is blocked";
        required("blocker", &self.blocker, blocked, when)?;
        required("evidence", &self.evidence.as_ref().filter(|list| !list.is_empty()), blocked, when)?;
        required("proof", &self.proof, blocked, when)?;
        only_if("blocker", &self.blocker, blocked, when)?;
        only_if("proof", &self.proof, blocked, when)?;
        if let Some(proof) = &self.proof {
            proof.coherent().map_err(|invalid| invalid.inside("proof"))?;
        }
        check_estimated(self.estimated.as_deref(), self.usage.as_ref())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<TurnReport> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        cx.once(turn.writeback.map(|(seq, _)| seq))?;
        turn.ensure_sender(cx.by)?;
        turn.ensure_no_call()?;
        turn.ensure_settleable()?;
        match &self.proof {
            Some(proof) => proof.ensure_fits(&turn)?,
            None => refuse_if!(turn.binding.is_monitor(), Refusal::MonitorTurn { turn: self.turn.clone() }),
        }
        let settlement = if self.proof.is_some() { Settlement::Blocked } else { Settlement::Paid };
        let settles = self.usage.is_some() || self.proof.is_some();
        let settled =
            if settles { Some(turn.settle(settlement, self.usage.as_ref(), self.estimated.as_deref())?) } else { None };
        let proof = self.proof.as_ref().map(|proof| proof.freeze(cx, &turn).map(Box::new)).transpose()?;

        cx.emit(TurnWrittenBack {
            goal: self.goal.clone(),
            turn: self.turn.clone(),
            outcome: self.outcome,
            summary: self.summary.clone(),
            evidence: self.evidence.clone(),
            labels: self.labels.clone(),
            r#ref: self.r#ref.clone(),
            blocker: self.blocker.clone(),
            proof: proof.clone(),
        });
        Ok(match settled {
            Some(settled) => TurnReport { proof, ..settle_and_report(cx, settled) },
            None => TurnReport::unsettled(&turn),
        })
    }
}

/// A Turn's outcome was reported.
#[stored]
pub struct TurnWrittenBack {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What came of it.
    pub outcome: TurnOutcome,
    /// What was done.
    pub summary: Option<Text>,
    /// What shows it.
    pub evidence: Option<Vec<Text>>,
    /// Labels merged over the Turn's.
    pub labels: Option<Labels>,
    /// The provider's id for the bill.
    pub r#ref: Option<Text>,
    pub blocker: Option<BlockerId>,
    /// What the ledger saw of the blocker.
    pub proof: Option<Box<FrozenProof>>,
}

impl Apply for TurnWrittenBack {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let at = fold.at;
        let turn = Turn::edit(fold, &self.goal, &self.turn)?;
        turn.writeback = Some((seq, self.outcome));
        turn.proof.clone_from(&self.proof);
        turn.annotate(self.labels.as_ref(), self.r#ref.as_ref());
        let actor = turn.actor.clone();
        let admitted = turn.seq;
        let binding = turn.binding.clone();

        let goal = Goal::edit(fold, &self.goal)?;
        goal.turns.delivered += u64::from(self.outcome == TurnOutcome::Progress);
        goal.hosting.aborts = 0;
        goal.holds.note_writeback(admitted);
        if let Ok(place) = goal.turns.place(&actor, admitted) {
            goal.turns.unsettled[place].active_at = at;
        }
        let retries = match &binding {
            Binding::Nothing => &mut goal.work.retries,
            Binding::Work(todo) => &mut Todo::edit(fold, &self.goal, todo)?.retries,
            Binding::Monitor(todo) => {
                Todo::edit(fold, &self.goal, todo)?.note_unavailable(admitted);
                return Ok(());
            }
            Binding::Obligation(_) => return Ok(()),
        };
        retries.note_writeback(admitted, at);
        if let Some(due_at) = self.proof.as_ref().and_then(|proof| proof.due_at) {
            let turn = self.turn.clone();
            let todo = binding.todo().cloned();
            retries.start(admitted, Retry { turn, todo, agent: actor, recorded_at: at, due_at });
        }
        binding.todo().map_or(Ok(()), |todo| todos::note_attempt(fold, todo, self))
    }
}
